"""`khenche train`, on invented bank reviews."""

import csv
import json
import random
import subprocess
import sys

import pytest

from khenche import Analyzer

SUBJECTS = {
    "app": ["ứng dụng", "app ngân hàng", "phần mềm"],
    "Thẻ": ["thẻ tín dụng", "thẻ ghi nợ", "cái thẻ"],
    "lãi suất": ["lãi suất", "mức lãi", "lãi tiết kiệm"],
}
VERDICTS = {
    "tích cực": ["rất tốt", "tuyệt vời", "quá ổn", "khiến tôi hài lòng"],
    "NEG": ["rất tệ", "quá kém", "không tốt", "làm tôi thất vọng"],
}


def invent(count, aspects_each):
    draw = random.Random(0)
    for _ in range(count):
        aspects = draw.sample(list(SUBJECTS), draw.choice(aspects_each))
        labels = {aspect: draw.choice(list(VERDICTS)) for aspect in aspects}
        clauses = [f"{draw.choice(SUBJECTS[a])} {draw.choice(VERDICTS[labels[a]])}" for a in labels]
        yield ", ".join(clauses), labels


def write(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    rows = [(text, *map(labels.get, SUBJECTS)) for text, labels in invent(100, [1, 2])]
    return write(tmp_path_factory.mktemp("bank") / "bank.csv", [("text", *SUBJECTS), *rows])


@pytest.fixture(scope="module")
def trained(khenche, sheet):
    run = khenche("train", sheet, "-o", sheet.parent / "model", "--domain", "bank")
    assert run.returncode == 0, run.stderr
    return sheet.parent / "model", run


def test_the_model_learns_the_teams_aspects(trained):
    result = Analyzer.load(trained[0]).analyze("Ứng dụng rất tốt nhưng lãi suất quá kém.")
    assert result.domain == "bank"
    assert [(o.aspect, o.polarity, o.evidence) for o in result.opinions] == [
        ("APP", "positive", "Ứng dụng rất tốt"),
        ("LÃI SUẤT", "negative", "lãi suất quá kém"),
    ]


def test_it_ends_with_scores_beside_a_baseline(trained):
    assert all(word in trained[1].stdout for word in ("Baseline", "phase B", "THẺ"))


def test_the_folder_works_without_torch(trained, sheet):
    program = "import sys; sys.modules['torch'] = None; from khenche.cli import main; main()"
    arguments = ["evaluate", sheet, "--model", trained[0], "--json"]
    run = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True)
    assert json.loads(run.stdout)["phase_b"]["f1"] > 90


def test_the_same_seed_gives_the_same_model(khenche, trained, sheet, tmp_path):
    khenche("train", sheet, "-o", tmp_path / "again", "--domain", "bank")
    assert contents(tmp_path / "again") == contents(trained[0])


def test_one_aspect_for_each_text_stays_one(khenche, tmp_path):
    rows = [(text, *next(iter(labels.items()))) for text, labels in invent(120, [1])]
    path = write(tmp_path / "topics.csv", [("text", "aspect", "polarity"), *rows])
    assert khenche("train", path, "-o", tmp_path / "model").returncode == 0
    results = Analyzer.load(tmp_path / "model").analyze_many(["thẻ quá kém", "lãi tốt, app tệ"])
    assert [len(result.opinions) for result in results] == [1, 1]
    assert results[0].opinions[0].aspect == "THẺ"


def test_polarity_alone_is_enough(khenche, tmp_path):
    rows = [(text, *labels.values()) for text, labels in invent(120, [1])]
    path = write(tmp_path / "moods.csv", [("text", "polarity"), *rows])
    run = khenche("train", path, "-o", tmp_path / "model", "--dev", path)
    assert run.returncode == 0, run.stderr
    result = Analyzer.load(tmp_path / "model").analyze("thẻ dùng chán lắm")
    assert (result.polarity, result.opinions, result.predicted_rating) == ("negative", (), None)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["positive", "negative"] * 5, "Too few rows"),
        (["positive"] * 50, "one class only"),
        (["positive", "negative"] * 25 + ["tuyệt"], "tuyệt"),
    ],
)
def test_a_refusal_leaves_the_earlier_model(khenche, trained, tmp_path, labels, message):
    before = contents(trained[0])
    rows = [(f"giao dịch lần thứ {number} như vậy", label) for number, label in enumerate(labels)]
    run = khenche(
        "train", write(tmp_path / "bad.csv", [("text", "polarity"), *rows]), "-o", trained[0]
    )
    assert run.returncode == 1
    assert message in run.stderr
    assert "Traceback" not in run.stderr
    assert contents(trained[0]) == before


def test_a_folder_of_other_files_is_not_replaced(khenche, sheet):
    run = khenche("train", sheet, "-o", sheet.parent)
    assert "no part of a model" in run.stderr
    assert sheet.exists()


def test_a_missing_extra_names_its_install_command(sheet, tmp_path):
    program = "import sys; sys.modules['onnx'] = None; from khenche.cli import main; main()"
    command = [sys.executable, "-c", program, "train", sheet, "-o", tmp_path / "model"]
    assert b'pip install ".[train]"' in subprocess.run(command, capture_output=True).stderr
