import json
import re
import shutil

import pytest

from khenche.campaigns.reproduction import runs
from khenche.campaigns.reproduction.job import reproduce_campaigns
from khenche.campaigns.reproduction.paper_findings import verdict
from khenche.errors import KhencheError
from khenche.labelled.reading import read_labelled
from khenche.scoring.aspects import score_aspects
from khenche.scoring.polarity import score_polarity

GOLD = {
    "vlsp2016": "vlsp2016/test.tsv",
    "hotel": "vlsp2018/hotel/test.txt",
    "restaurant": "vlsp2018/restaurant/test.txt",
}


@pytest.fixture(scope="module")
def finished(khenche, invented_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reproduction") / "out"
    done = khenche("reproduce", invented_data, "-o", folder)
    assert done.returncode == 0, done.stderr
    assert done.stdout == f"{folder / 'index.html'}\n"
    assert "Runs: 38 of 38" in done.stderr
    assert "Warning" not in done.stderr
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def results(folder):
    return json.loads((folder / "results.json").read_bytes())


def notes_of(data, folder):
    notes = []
    reproduce_campaigns(data, folder, on_note=notes.append)
    return notes


def test_every_submission_scores_again_as_reported(finished, invented_data):
    best = [run for run in results(finished)["runs"] if re.fullmatch(r"201\d-sa\d", run["name"])]
    tested = {f"{run['name']}-{run['set']}": run for run in best if run["split"] == "test"}
    assert len(tested) == 13
    assert {path.stem for path in (finished / "predictions").iterdir()} == set(tested)
    for name, run in tested.items():
        files = invented_data / GOLD[run["set"]], finished / "predictions" / f"{name}.txt"
        gold, given = map(read_labelled, files)
        if run["set"] == "vlsp2016":
            f1 = score_polarity(*([e.polarity for e in side] for side in (gold, given))).average_f1
            assert run["scores"]["average_f1"] == round(f1, 2) > 70
        else:
            f1 = score_aspects(*([e.opinions for e in side] for side in (gold, given))).phase_b.f1
            assert run["scores"]["phase_b"]["f1"] == round(f1, 2) > 70


def test_evaluate_agrees_on_a_submission_and_on_the_bundled_model(khenche, finished, invented_data):
    submission = [finished / "predictions/2018-sa2-hotel.txt"]
    reported = {(r["name"], r["set"], r["split"]): r["scores"] for r in results(finished)["runs"]}
    for name, files in {"2018-sa2": submission, "khenche": []}.items():
        done = khenche("evaluate", invented_data / GOLD["hotel"], *files, "--json")
        assert json.loads(done.stdout)["phase_b"] == reported[name, "hotel", "test"]["phase_b"]


def test_resuming_trains_only_what_is_missing_and_scores_khenche_anew(
    finished, copy, invented_data
):
    next((copy / "runs").glob("2016-sa4-*")).unlink()
    next((copy / "runs").glob("2018-sa3-*-hotel-dev.json")).write_text('{"key"')
    (copy / "predictions/2016-sa1-vlsp2016.txt").unlink()
    (copy / "results.json").write_text("{}")
    assert notes_of(invented_data, copy) == [
        "Resuming: 36 of 38 runs are already finished.",
        "Training 2016-sa4 on vlsp2016 test",
        "Training 2018-sa3 on hotel dev",
    ]
    for name in ("results.json", "index.html", "predictions/2016-sa1-vlsp2016.txt"):
        assert (copy / name).read_bytes() == (finished / name).read_bytes()


def test_changed_data_is_trained_on_again(copy, invented_data, tmp_path):
    data = shutil.copytree(invented_data, tmp_path / "data")
    shutil.copy(data / "vlsp2018/hotel/test.txt", data / "vlsp2018/hotel/dev.txt")
    _, *trained = notes_of(data, copy)
    assert len(trained) == 6
    assert all("on hotel" in note for note in trained)


def test_without_torch_the_lstm_alone_is_left_out(copy, invented_data, monkeypatch):
    monkeypatch.setattr(runs, "find_spec", lambda name: None)
    next((copy / "runs").glob("*lstm-words*")).unlink()
    assert 'pip install ".[train]"' in notes_of(invented_data, copy)[-1]
    assert "| LSTM | words | not run" in (copy / "tables.md").read_text(encoding="utf-8")


def test_the_page_stands_alone_with_its_tables_and_charts(browser, finished):
    page = browser.new_page(viewport={"width": 400, "height": 800})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((finished / "index.html").as_uri())
    assert requests == [page.url]
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    assert page.locator("figure svg").count() == 4
    assert "ROOMS#GENERAL" in page.locator("figure svg").last.text_content()
    *_, sa8, own = page.locator("#table-2016 tbody tr").all_inner_texts()
    assert sa8.split()[-3:] == ["30.89", "–", "–"]
    assert own.startswith("khenche")
    on_dev = page.locator("#table-2018-dev tbody tr").last.inner_text()
    assert "trained on dev" in on_dev
    assert not re.search(r"\d", on_dev)


def test_markdown_and_latex_hold_the_same_rows(finished):
    markdown, latex = ((finished / f"tables.{kind}").read_text("utf-8") for kind in ("md", "tex"))
    assert "| 2016-sa8 | 21.25/4.86/7.91 | – | 44.72/67.71/53.86 | – | 30.89 | – | – |" in markdown
    assert r"2016-sa8 & 21.25/4.86/7.91 & -- & 44.72/67.71/53.86 & -- & 30.89 & -- & -- \\" in latex
    assert r"FOOD\#STYLE\&OPTIONS" in latex
    assert latex.isascii()
    assert latex.count("{") == latex.count("}")


def test_the_findings_test_the_dictionaries_and_the_best_team(finished):
    compared = [(found["winner"], found["loser"]) for found in results(finished)["findings"]]
    assert ("2016-sa1", "2016-sa1/maximum-entropy-n-grams") in compared
    assert compared.count(("2018-sa1", "2018-sa3")) == 4


def test_a_finding_needs_the_right_sign_and_significance():
    assert verdict(2.0, 0.01) == "holds"
    assert verdict(-2.0, 0.01) == "reversed"
    assert verdict(2.0, 0.2) == "no clear difference"


def test_missing_data_is_named_with_its_source(khenche, invented_data, tmp_path):
    data = shutil.copytree(invented_data, tmp_path / "data")
    (data / "vlsp2016/test.tsv").unlink()
    (data / "vlsp2018/hotel/dev.txt").unlink()
    done = khenche("reproduce", data, "-o", tmp_path / "out")
    assert done.returncode == 1
    assert "lacks vlsp2016/test.tsv, vlsp2018/hotel/dev.txt." in done.stderr
    assert "vlsp.org.vn/resources" in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("file", "content", "line"),
    [
        ("vlsp2018/hotel/test.txt", "#1\nPhòng ổn\n{ROOMS#GENERAL, great}\n", 3),
        ("vlsp2016/train.tsv", "Class\tData\n1\tMáy tốt\n7\tMáy xấu\n", 3),
    ],
)
def test_a_malformed_record_is_reported_with_its_line(file, content, line, invented_data, tmp_path):
    data = shutil.copytree(invented_data, tmp_path / "data")
    (data / file).write_text(content, encoding="utf-8")
    with pytest.raises(KhencheError, match=f"{file}, (line|row) {line}"):
        reproduce_campaigns(data, tmp_path / "out")


def test_a_users_files_are_not_replaced(invented_data, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(KhencheError, match=r"holds index\.html"):
        reproduce_campaigns(invented_data, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
