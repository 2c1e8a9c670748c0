"""Floors under the bundled model. The figures themselves are in docs/accuracy.md."""

import csv
import json
from pathlib import Path

import pytest

# Invented, model-labelled sentences, which training never sees. An empty cell accepts any answer.
CASES = Path(__file__).with_name("behaviour.tsv")


def passes(case, result):
    found = {f"{opinion.aspect}={opinion.polarity}" for opinion in result.opinions}
    wanted = set(case["opinions"].split(";")) - {"", "none"}
    spare = {"none": 0, "": len(found)}.get(case["opinions"], 1)
    right_polarity = case["polarity"] in ("", result.polarity)
    return right_polarity and wanted <= found and len(found - wanted) <= spare


def test_behaviour_cases(analyzer):
    with CASES.open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    results = [analyzer.analyze(case["text"], domain=case["domain"]) for case in cases]
    failures = [str(r) for case, r in zip(cases, results, strict=True) if not passes(case, r)]
    assert len(failures) <= 0.05 * len(cases), "\n".join(failures)


def has_its_remarks(case, result):
    for kind in ("complaint", "praise", "request"):
        passages = [remark.evidence for remark in result.remarks if remark.kind == kind]
        if case[kind] == "none" and passages:
            return False
        for words in sorted(set(case[kind].split(";")) - {"", "none"}):
            if not (holding := [passage for passage in passages if words in passage]):
                return False
            passages.remove(holding[0])
    return case["polarity"] in ("", result.polarity)


@pytest.mark.parametrize("text", ["Không có", "Ko", "Không có ý kiến", "Không có góp ý gì"])
def test_having_nothing_to_say_is_no_complaint(analyzer, text):
    for domain in ("hotel", "general"):
        assert analyzer.analyze(text, domain=domain).remarks == ()


def test_a_lead_in_is_no_remark(analyzer):
    text = "Thứ nhất, phở nguội. Thứ hai, bàn bẩn. Tóm lại là quán làm ăn chán."
    remarks = analyzer.analyze(text, domain="restaurant").remarks
    assert [remark.evidence for remark in remarks] == ["phở nguội", "bàn bẩn", "quán làm ăn chán"]


@pytest.mark.parametrize(
    "text",
    [
        "Ăn một lần xong về thèm không chịu được. Chè ngon lắm.",
        "Lúc đầu tìm mãi, tưởng đi nhầm đường. Phở ngon, nhân viên dễ thương.",
        "Không biết gọi gì nên hỏi hơi nhiều. Nhân viên tư vấn rất nhiệt tình.",
    ],
)
def test_the_story_in_a_pleased_review_is_no_complaint(analyzer, text):
    assert {one.kind for one in analyzer.analyze(text, domain="restaurant").remarks} == {"praise"}


def test_remark_cases(analyzer):
    with CASES.with_name("remarks.tsv").open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    results = [analyzer.analyze(c["text"].replace("\\n", "\n"), domain=c["domain"]) for c in cases]
    failures = [str(r) for c, r in zip(cases, results, strict=True) if not has_its_remarks(c, r)]
    assert len(cases) - len(failures) >= 35, "\n".join(failures)


@pytest.mark.parametrize("text", ["Tốt", "Tốt!", "ok", "Oke.", "hài lòng", "Tệ", "Giao hàng nhanh"])
def test_a_short_verdict_is_no_spam(analyzer, text):
    for domain in analyzer.domains:
        assert analyzer.analyze(text, domain=domain).spam_probability < 0.5


@pytest.mark.parametrize("text", ["👍", "👍🏻👍🏻👍🏻", "❤️", "😍😍😍 !", "👎"])
def test_a_few_emoji_are_a_verdict_and_no_spam(analyzer, text):
    for domain in analyzer.domains:
        result = analyzer.analyze(text, domain=domain)
        assert result.spam_probability < 0.5
        assert result.polarity == ("negative" if text == "👎" else "positive")


def test_a_line_of_emoji_is_filler(analyzer):
    assert analyzer.analyze("👍" * 30, domain="shop").spam_probability >= 0.5


@pytest.mark.parametrize(
    ("gold", "floors"),
    [
        ("vlsp2018/hotel/test.txt", {"phase_a": 84.9, "phase_b": 79.7}),
        ("vlsp2018/restaurant/test.txt", {"phase_a": 85.5, "phase_b": 75}),
        ("vlsp2016/test.tsv", {"average_f1": 76}),
        ("uit-hotel/dev.txt", {"phase_b": 71.8}),
        ("uit-restaurant/dev.txt", {"phase_b": 69.7, "complains_f1": 68.5}),
        ("traveloka-hotel/dev.csv", {"phase_b": 80.9}),
        ("uit-phone/dev.csv", {"phase_b": 81.8}),
        ("uit-phone/dev-spans.jsonl", {"evidence_f1": 77.8, "complaint_character_f1": 75.6}),
        ("beauty/dev.csv", {"phase_b": 89.4}),
        ("skincare/dev.csv", {"phase_b": 76.7, "complains_f1": 72.4}),
        ("shop/dev.csv", {"phase_b": 80.2}),
    ],
)
def test_accuracy_floors(khenche, data, gold, floors):
    scores = json.loads(khenche("evaluate", data / gold, "--json", "--resamples", 1).stdout)
    for name, floor in floors.items():
        assert (scores[name]["f1"] if name.startswith("phase") else scores[name]) >= floor


@pytest.mark.parametrize(
    ("domain", "blamed", "named"),
    [("hotel", 97, 91.5), ("restaurant", 78, 83.7), ("phone", 89, 87.2)],
)
def test_remark_floors(khenche, data, domain, blamed, named):
    gold = data / f"targets/{domain}-dev.jsonl"
    scores = json.loads(khenche("evaluate", gold, "--domain", domain, "--json").stdout)
    assert scores["negative_targets_blamed"] >= blamed
    assert scores["positive_targets_blamed"] <= 5
    assert scores["targets_named"] >= named


def test_spam_is_what_is_no_review(analyzer, data):
    with (data / "spam/dev.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))

    def flagged(kinds):
        results = analyzer.analyze_many(r["Comment"] for r in rows if r["SpamLabel"] in kinds)
        return sum((result.spam_probability or 0) >= 0.5 for result in results) / len(results)

    assert flagged("02") <= 0.015
    assert flagged("3") >= 0.5


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        (
            "Nhận phòng nhanh, giường êm, từ ban công nhìn thẳng ra biển, bữa sáng hơi ít món",
            "hotel",
        ),
        ("Nước lẩu đậm đà, thịt bò mềm, quán đông nên phải chờ bàn khá lâu", "restaurant"),
        ("Máy chạy nóng, pin chỉ được nửa ngày, bù lại chụp đêm rất nét", "phone"),
        ("Son lên môi mịn, màu đỏ gạch xinh, ăn uống thì trôi gần hết", "beauty"),
        ("Shop gói kỹ, áo đúng size nhưng vải hơi mỏng, đường may còn chỉ thừa", "shop"),
        (
            "Ứng dụng ngân hàng hay báo lỗi khi chuyển tiền, nhân viên tổng đài trả lời chậm",
            "general",
        ),
    ],
)
def test_the_domain_is_detected(analyzer, text, domain):
    result = analyzer.analyze(text)
    assert result.domain == domain
    assert bool(result.opinions) == (domain != "general")
