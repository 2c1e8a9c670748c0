import json

import polars as pl
import pytest

from khenche.labelled.reading import read_labelled
from khenche.scoring.evaluation import evaluate
from khenche.tables.vlsp import format_block
from khenche.text import strip_accents

SHEET = """review,polarity,stars,spam,ROOMS#CLEANLINESS,SERVICE#GENERAL
Phòng rất bẩn,negative,1,0,negative,
,,4,,,
Nhân viên thân thiện,positive,5,0,,positive
Phòng sạch nhưng lễ tân khó chịu,neutral,3,0,positive,negative
hjkl asdf nhận xu,neutral,5,1,,
"""
RECORDS = [
    ("Phòng rất bẩn", [("ROOMS#CLEANLINESS", "negative")]),
    ("Nhân viên thân thiện", [("SERVICE#GENERAL", "positive")]),
    ("Phòng sạch nhưng lễ tân khó chịu", [("SERVICE#GENERAL", "positive")]),
    ("hjkl asdf nhận xu", [("HOTEL#GENERAL", "neutral")]),
]


def blocks(records):
    return "".join(format_block(number, *record) for number, record in enumerate(records, 1))


@pytest.fixture
def run(khenche, tmp_path):
    (tmp_path / "gold.csv").write_text(SHEET, "utf-8")

    def evaluate_files(*arguments, **files):
        names = [name.replace("_", ".") for name in files]
        for name, content in zip(names, files.values(), strict=True):
            (tmp_path / name).write_text(content, "utf-8")
        return khenche("evaluate", "gold.csv", *names, *arguments, cwd=tmp_path)

    return evaluate_files


def scores_of(process):
    assert process.returncode == 0, process.stderr
    scores = json.loads(process.stdout)
    scores.pop("signature", None)
    return scores


def test_a_submission_is_scored_on_what_it_predicts(run):
    scores = scores_of(run("--json", a_txt=blocks(RECORDS)))
    assert (scores["phase_a"]["f1"], scores["phase_b"]["f1"]) == (75, 50)
    assert "accuracy" not in scores


@pytest.mark.parametrize(
    "files",
    [
        {"a_csv": "polarity\nnegative\npositive\npositive\nneutral\n"},
        {"a_txt": "NEG\nPOS\nPOS\nNEU\n"},
        {"a_csv": "id,prediction,label\n1,-1,-1\n2,1,1\n3,1,0\n4,0,0\n"},
        {"a_jsonl": "".join(f'{{"polarity": {label}}}\n' for label in (-1, 0, 1, 1, 0))},
    ],
)
def test_predictions_need_no_texts(run, files):
    scores = scores_of(run("--json", **files))
    assert (scores["accuracy"], scores["average_f1"]) == (75, 83.33)
    assert "phase_a" not in scores


def test_results_saved_from_python_need_no_texts(run, analyzer, tmp_path):
    texts = [one.text for one in read_labelled(tmp_path / "gold.csv")]
    results = analyzer.analyze_many(texts, domain="hotel")
    saved = "\n".join(json.dumps(result.to_dict()) for result in results)
    assert scores_of(run("--json", a_jsonl=saved)) == scores_of(run("--json"))


def test_tables_and_the_error_listing(run, tmp_path):
    rows = run("--errors", "errors.csv", a_txt=blocks(RECORDS)).stdout.splitlines()
    assert ["SERVICE#GENERAL", "2", *["100.00"] * 3, *["50.00"] * 3] in map(str.split, rows)
    assert pl.read_csv(tmp_path / "errors.csv").select("record", "gold", "predicted").rows() == [
        (
            4,
            "{ROOMS#CLEANLINESS, positive}, {SERVICE#GENERAL, negative}",
            "{SERVICE#GENERAL, positive}",
        ),
        (5, None, "{HOTEL#GENERAL, neutral}"),
    ]


def test_several_files_are_ranked(run):
    files = {"a_txt": blocks(RECORDS), "b_csv": SHEET}
    ranking = scores_of(run("--json", **files))
    assert ranking["ranked_by"] == "phase_b_f1"
    assert [(one["file"], one["phase_b"]["f1"]) for one in ranking["systems"]] == [
        ("b.csv", 100),
        ("a.txt", 50),
    ]
    assert "1. b.csv" in run(**files).stdout


@pytest.mark.parametrize("prepare", [str, strip_accents])
def test_a_model_gets_the_library_s_scores(run, analyzer, tmp_path, prepare):
    examples = read_labelled(tmp_path / "gold.csv")
    results = analyzer.analyze_many([prepare(one.text) for one in examples], domain="hotel")
    expected = evaluate(examples, results).to_dict()
    del expected["signature"]
    process = run("--json", *["--strip-accents"] * (prepare is strip_accents))
    assert scores_of(process) == expected
    assert "domain hotel" in process.stderr


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.xlsx", "out.parquet"])
def test_an_analysis_scores_as_its_model_does(run, khenche, tmp_path, name):
    khenche("analyze", "gold.csv", "--domain", "hotel", "-o", name, cwd=tmp_path)
    assert scores_of(run(name, "--json")) == scores_of(run("--json"))


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        ((), blocks(RECORDS[:3]), "record 4 is missing"),
        ((), blocks([RECORDS[0], *RECORDS[2:]]), "record 2 is missing"),
        ((), blocks([*RECORDS, *RECORDS]), "record 5 is extra"),
        ((), blocks(RECORDS[::-1]), "record 1: this review stands elsewhere"),
        ((), blocks(RECORDS).replace("HOTEL#", "HOTL#"), "(record 4): unknown aspect"),
        ((), "NEG\nPOS\nGOOD\nNEU\n", "line 3 (record 3): unknown label 'GOOD'"),
        (("--domain", "hotle"), blocks(RECORDS), "phone, restaurant"),
        (("--strip-accents",), blocks(RECORDS), "for scoring a model"),
        (("--errors", "gold.csv"), blocks(RECORDS), "also the input"),
    ],
)
def test_a_mistake_gets_one_line(run, arguments, content, message):
    process = run(*arguments, a_txt=content)
    assert (process.returncode, process.stdout) == (1, "")
    [line] = process.stderr.splitlines()
    assert message in line


def test_complaints_are_scored_in_a_field_that_the_model_has_no_aspects_for(run, tmp_path):
    (tmp_path / "gold.csv").write_text("text,nội thất,tiếp đón\nPhòng rất bẩn,NEG,NEU\n", "utf-8")
    scores = scores_of(process := run("--json", "--domain", "hotel"))
    assert scores["complains_f1"] == 100 and "phase_a" not in scores
    assert "not scored" in process.stderr


def test_comparisons_are_scored(khenche, data):
    gold = data / "vlsp2023/dev.txt"
    assert scores_of(khenche("evaluate", gold, gold, "--json"))["quintuples"]["f1"] == 100


def test_the_published_2016_row(khenche, data):
    files = (
        data / "vlsp2016/campaign" / n for n in ("test_tokenized_ANS.txt", "submission-sa3.txt")
    )
    scores = scores_of(khenche("evaluate", *files, "--json"))
    assert (scores["accuracy"], scores["average_f1"]) == (69.62, 71.22)
    assert list(scores["classes"]["positive"].values())[:3] == [74.77, 71.14, 72.91]
    assert list(scores["classes"]["negative"].values())[:3] == [72.09, 67.14, 69.53]


@pytest.mark.parametrize(
    ("domain", "phase_a", "phase_b"),
    [
        ("hotel", [82.63, 2584, 2310, 2022], [77.40, 2584, 2310, 1894]),
        ("restaurant", [83.45, 2419, 2554, 2075], [71.67, 2419, 2554, 1782]),
    ],
)
def test_the_published_2018_submissions(khenche, data, domain, phase_a, phase_b):
    files = (data / "vlsp2018" / domain / name for name in ("test.txt", "submission-phobert.txt"))
    scores = scores_of(khenche("evaluate", *files, "--json"))
    assert [list(scores[phase].values())[2:] for phase in ("phase_a", "phase_b")] == [
        phase_a,
        phase_b,
    ]
