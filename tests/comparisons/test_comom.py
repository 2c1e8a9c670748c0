"""The sentences are invented."""

import json

import pytest

from khenche import KhencheError
from khenche.comparisons.comom import is_comom
from khenche.comparisons.scoring import evaluate_files

FIRST = "Galaxy S23 có màn hình đẹp hơn iPhone 14.\tGalaxy S23 có màn hình đẹp hơn iPhone 14 ."
SECOND = "Máy đẹp.\tMáy đẹp ."


def quintuple(subject=(1, 2), object=(8, 9), aspect=(4, 5), predicate=(6, 7), label="COM+"):
    elements = {"subject": subject, "object": object, "aspect": aspect, "predicate": predicate}
    tokens = {name: [f"{number}&&x" for number in own] for name, own in elements.items()}
    return json.dumps(tokens | {"label": label})


@pytest.fixture
def write(tmp_path):
    def write(name, *lines, encoding="utf-8"):
        (tmp_path / name).write_text("\n".join(lines), encoding, newline="\r\n")
        return tmp_path / name

    return write


def test_scores_are_exact_matches_and_repeats_count_once(write):
    gold = write("gold", FIRST, quintuple(), quintuple(aspect=(), label="EQL"), "", SECOND)
    wrong = quintuple(object=(8,), aspect=(), label="EQL")
    extra = quintuple((1,), (), (), (2,))
    given = write("given", FIRST, quintuple(), quintuple(), wrong, "", SECOND, extra)
    scores = evaluate_files(gold, given).to_dict()
    counts = {
        name: [scores[name][count] for count in ("gold", "predicted", "right")]
        for name in ("comparative_sentences", "elements", "quintuples")
    }
    assert list(counts.values()) == [[1, 2, 1], [4, 7, 4], [2, 3, 1]]
    assert scores["quintuples"]["f1"] == 40
    assert scores["by_label"]["COM+"]["f1"] == 66.67
    assert scores["quintuples_macro_f1"] == 8.33


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("sentence", [FIRST, FIRST.split("\t")[1]])
def test_a_gold_file_alone_scores_the_bundled_finder(write, encoding, sentence):
    gold = write("gold.txt", SECOND, "", sentence, quintuple(), encoding=encoding)
    assert is_comom(gold)
    assert evaluate_files(gold).quintuples.f1 == 100


def test_other_files_are_not_taken_for_comom(write, tmp_path):
    assert not is_comom(write("blocks", "#1", "Phòng đẹp", "{ROOMS#GENERAL, positive}"))
    assert not is_comom(write("records", quintuple(), quintuple()))
    assert not is_comom(tmp_path / "missing")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([FIRST], "has 1 sentences, and the gold has 2"),
        ([SECOND, FIRST], "line 1: this sentence has 3 tokens"),
        ([quintuple(), FIRST], "line 1: expected a comparison below its sentence"),
        ([FIRST, quintuple(label="BETTER")], "line 2: expected.*COM\\+"),
        ([FIRST, quintuple(subject=(0,))], "line 2: expected"),
        ([FIRST, quintuple(subject=(11,))], "line 2: expected"),
        ([FIRST, quintuple()[:-1]], "line 2: expected"),
    ],
)
def test_a_bad_submission_is_refused_with_its_line(write, lines, message):
    with pytest.raises(KhencheError, match=message):
        evaluate_files(write("gold", FIRST, quintuple(), "", SECOND), write("given", *lines))
