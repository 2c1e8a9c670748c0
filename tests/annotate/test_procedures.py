import pytest
from sklearn.metrics import cohen_kappa_score

from khenche.labelled.reading import read_labelled

ASPECTS = ("--aspects", "Ứng dụng,Phí,Nhân viên")


def texts_of(reviews):
    return {review["text"] for review in reviews}


def test_2016_parts_rotate_and_the_export_can_drop_balance_and_split(team, truth, refused):
    texts = list(truth)[:30]
    useless, late_useless, disputed, corrected = texts[:4]
    *annotators, adjudication = team.start(texts, "--annotators", "An,Bình,Chi", "--overlap", "0")

    def round_with(changes):
        def judge(text):
            return changes.get(text) or truth[text]["polarity"]

        return [texts_of(person.work(judge)) for person in annotators]

    first = round_with({useless: "useless", disputed: "positive", corrected: "positive"})
    team.run("rotate")
    second = round_with({late_useless: "useless", disputed: "negative", corrected: "negative"})
    assert second == [first[index - 1] - {useless} for index in range(3)]
    team.run("rotate")
    assert adjudication.look()["task"] is None  # Not before the third person has labelled.
    third = round_with({disputed: "positive", corrected: "positive"})
    assert third == [second[index - 1] - {late_useless} for index in range(3)]
    team.run("rotate")
    assert "Nothing to pass on" in team.notes

    # Everybody's last word on this review is the same, but it once had two labels.
    person = next(one for one, part in zip(annotators, second, strict=True) if corrected in part)
    ((review,),) = team.query(f"SELECT id FROM reviews WHERE text = '{corrected}'")
    person.correct({"review": review}, "positive").raise_for_status()

    assert set(team.export()) == {corrected, *texts[4:]}
    assert "1 disputed, 2 removed as useless" in team.notes
    (shown,) = adjudication.work("neutral")
    assert sorted(label["polarity"] for _, label in shown["others"]) == [
        "negative",
        "positive",
        "positive",
    ]
    assert team.export()[disputed]["polarity"] == "neutral"
    assert list(team.export("--unanimous")) == texts[4:]

    team.run("export", "-o", "set.csv", "--unanimous", "--balance", "--split", "2,1")
    train, test = (read_labelled(team.folder / f"set-{name}.csv") for name in ("train", "test"))
    polarities = [truth[text]["polarity"] for text in texts[4:]]
    rarest = min(map(polarities.count, polarities))
    assert sorted(one.polarity for one in train + test) == sorted([*set(polarities)] * rarest)
    assert len(train) == 2 * len(test)
    refused(team.attempt("export", "-o", "raw.csv"), "exists")


def test_2018_a_checker_sees_everything_and_disagreements_are_adjudicated(team, truth, refused):
    texts = list(truth)[:8]
    an, binh, chi, adjudication = team.start(
        texts, "--annotators", "An,Bình", "--checker", "Chi", "--overlap", "2", *ASPECTS
    )
    refused(team.attempt("rotate"), "2016")
    shared, _, changed, *_ = an.work(truth.get)
    assert chi.look()["total"] == 3  # The overlap waits for Bình.
    binh.work(lambda text: "useless" if text == shared["text"] else truth[text])
    refused(team.attempt("export", "-o", "out.csv"), "7 waiting for the checker")
    assert len(team.export("--unchecked")) == 7

    checked = chi.work(lambda text: "neutral" if text == changed["text"] else truth[text])
    assert texts_of(checked) == set(texts)
    assert an.correct(changed, "neutral").status_code == 423
    disputes = adjudication.work(truth.get)
    assert texts_of(disputes) == texts_of([shared, changed])
    assert [name for name, _ in disputes[0]["others"]] == ["An", "Bình", "Chi"]
    assert chi.correct(changed, "positive").status_code == 423

    for name in ("out.csv", "out.xlsx", "out.parquet"):
        team.run("export", "-o", name)
        labels = {
            one.text: {"polarity": one.polarity, "aspects": dict(one.opinions)}
            for one in read_labelled(team.folder / name)
        }
        assert labels == {text: truth[text] for text in texts}


def test_an_adjudicated_review_is_not_passed_on(team):
    an, binh, chi, adjudication = team.start(
        ["Ứng dụng tạm được"], "--annotators", "An,Bình,Chi", "--overlap", "0"
    )
    binh.work("positive")
    team.run("rotate")
    (task,) = chi.work("negative")
    adjudication.work("neutral")
    team.run("rotate")
    assert an.look()["total"] == 0
    assert chi.correct(task, "neutral").status_code == 423


def test_only_a_slip_that_was_put_right_at_once_is_forgiven(team, truth):
    an, binh, _ = team.start(list(truth)[:9], "--annotators", "An,Bình", "--overlap", "9")
    binh.work("positive")
    slip, slow, far = an.work("negative", limit=3)
    an.correct(slip, "positive").raise_for_status()
    team.query("UPDATE history SET saved_at = datetime(saved_at, '-10 minutes')")
    an.correct(slow, "positive").raise_for_status()
    (further,) = an.work("negative", limit=1)
    an.correct(far, "positive").raise_for_status()
    an.work("positive")
    an.correct(further, "positive").raise_for_status()
    assert team.export().keys() - team.export("--unanimous") == texts_of([slow, far, further])


def test_agreement_matches_the_definitions(team, truth):
    texts = list(truth)[:20]
    an, binh, _ = team.start(
        texts, "--annotators", "An,Bình", "--overlap", "20", "--aspects", "Phí,Thẻ"
    )
    assert "no review has two" in team.run("status")
    first = ["positive"] * 10 + ["negative"] * 10
    second = ["positive"] * 7 + ["negative"] * 12 + ["positive"]
    for person, polarities in ((an, first), (binh, second)):
        labels = (
            {"polarity": one, "aspects": {"PHÍ": "negative"} if one == "negative" else {}}
            for one in polarities
        )
        person.work(dict(zip(texts, labels, strict=True)).get)
    agreement = team.status()["agreement"]
    # Four of twenty pairs differ, among 18 positive and 22 negative labels.
    alpha = 1 - (4 / 20) / (2 * 18 * 22 / (40 * 39))
    for figures in (agreement["polarity"], agreement["aspects"]["PHÍ"]):
        assert figures["alpha"] == pytest.approx(alpha)
        assert figures["pairs"][0]["kappa"] == pytest.approx(cohen_kappa_score(first, second))
    assert agreement["aspects"]["PHÍ"]["reviews"] == 13
    assert agreement["aspects"]["THẺ"]["alpha"] is None
    shown = " ".join(team.run("status").split())
    assert "Overall polarity 20 0.61 0.60" in shown
    assert '"useless" counts as a fourth class' in shown


def test_suggestions_come_least_sure_first_and_stay_out_of_agreement(team, truth, analyzer):
    texts = list(truth)[:24]
    an, binh, _ = team.start(texts, "--annotators", "An,Bình", "--overlap", "4")
    team.run("suggest")
    results = dict(
        zip(texts, analyzer.analyze_many(texts, domain=analyzer.detect_domain(texts)), strict=True)
    )
    seen = an.work("positive")
    assert [review["suggestion"] for review in seen[:4]] == [None] * 4
    suggested = [results[review["text"]] for review in seen[4:]]
    assert [one["suggestion"]["polarity"] for one in seen[4:]] == [r.polarity for r in suggested]
    assert suggested == sorted(suggested, key=lambda result: result.confidence)

    team.run("suggest", "--off")
    assert not any(review["suggestion"] for review in binh.work("positive"))
    team.run("rotate")
    team.run("suggest")
    assert not any(review["suggestion"] for one in (an, binh) for review in one.work("positive"))
    assert team.status()["agreement"]["polarity"]["reviews"] == 14

    records = team.export().values()
    assert {one["text"] for one in records if one["suggested"]} == texts_of(seen[4:])
    assert {one["text"] for one in records if one["suggestion_kept"]} == {
        result.text for result in suggested if result.polarity == "positive"
    }
    assert [one["review_no"] for one in records] == list(range(1, 25))


@pytest.mark.parametrize("aspects", [{}, {"PHÍ": "neutral"}])
def test_awkward_texts_come_back_from_every_export_format(team, aspects):
    texts = [
        "=1+1 phí cao",
        "- app chậm\r\n- phí đắt\n",
        '  "tốt", nhưng\tchậm ',
        "+84 gọi mãi không được",
        "Pho\u0300ng giao dịch 😍\x0b\x1b _x000D_",
        "TRUE",
        "00123",
    ]
    (an,) = team.start(texts, "--annotators", "An", "--column", "2", "--aspects", "Phí")
    an.work({"polarity": "neutral", "aspects": aspects})
    for suffix in ("csv", "tsv", "xlsx", "jsonl", "parquet"):
        team.run("export", "-o", f"out.{suffix}")
        examples = read_labelled(team.folder / f"out.{suffix}")
        assert [(one.text, dict(one.opinions)) for one in examples] == [(t, aspects) for t in texts]


def test_the_parts_of_a_split_have_the_same_columns(team, truth):
    names = ["Thái độ", "Kết quả", "Đánh giá chung", "Sóng 4G"]
    (an,) = team.start(list(truth)[:10], "--annotators", "An", "--aspects", ",".join(names))
    marks = {"THÁI ĐỘ": "negative", "KẾT QUẢ": "positive", "ĐÁNH GIÁ CHUNG": "neutral"}
    an.work({"polarity": "positive", "aspects": marks}, limit=1)
    an.work("negative")
    team.run("export", "-o", "set.csv", "--split", "6,2,2")
    parts = list(team.folder.glob("set-*.csv"))
    (header,) = {path.read_text("utf-8").splitlines()[0] for path in parts}
    assert "Sóng 4G" in header
    labels = [(one.polarity, dict(one.opinions)) for path in parts for one in read_labelled(path)]
    assert labels.count(("positive", marks)) == 1
    assert labels.count(("negative", {})) == 9
