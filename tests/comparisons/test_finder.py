"""Every sentence here is invented, and none is among those that the finder learned from."""

import random
import unicodedata

import pytest

import khenche
from khenche.comparisons import find_comparisons_many
from khenche.comparisons.scoring import evaluate_files
from khenche.text import strip_accents

SENTENCE = "Giá ở đây rẻ hơn tiệm đầu ngõ."


def texts_of(comparison):
    spans = comparison.subject, comparison.object, comparison.aspect, comparison.predicate
    return (*(span and span.text for span in spans), comparison.label)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SENTENCE, ("ở đây", "tiệm đầu ngõ", "Giá", "rẻ hơn", "COM+")),
        (
            "Galaxy S23 có màn hình đẹp hơn iPhone 14.",
            ("Galaxy S23", "iPhone 14", "màn hình", "đẹp hơn", "COM+"),
        ),
        pytest.param(
            "Galaxy S23 có màn hình sáng hơn iPhone 14.",
            ("Galaxy S23", "iPhone 14", "màn hình", "sáng hơn", "COM+"),
            marks=pytest.mark.xfail(reason="read as COM, like a lighter colour", strict=True),
        ),
        (
            "Bữa sáng không ngon bằng khách sạn đối diện",
            (None, "khách sạn đối diện", "Bữa sáng", "không ngon bằng", "COM-"),
        ),
        (
            "Cả hai điện thoại đều có sạc nhanh.",
            ("Cả hai điện thoại", "Cả hai điện thoại", "sạc nhanh", "đều có", "EQL"),
        ),
    ],
)
def test_a_plain_comparison_is_taken_apart(text, expected):
    assert list(map(texts_of, khenche.find_comparisons(text))) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        *(None, "", "Phòng sạch, nhân viên dễ thương."),
        "Mình phải đợi hơn 40 phút.",
        "Mong shop giao hàng nhanh hơn.",
        "Phòng ổn, hi vọng lần tới wifi mạnh hơn",
        "Quán nên làm nước chấm đậm đà hơn.",
        "Lần sau nhất định sẽ ghé lại.",
        "Cửa làm bằng kính.",
        "Ốp không phải bằng da thật",
    ],
)
def test_what_only_looks_like_a_comparison_is_none(text):
    assert khenche.find_comparisons(text) == ()


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Lễ tân không niềm nở như lần trước", "COM-"),
        ("Phòng không ồn như khách sạn lần trước", "COM+"),
        ("Giá không đắt hơn quán bên cạnh", "EQL"),
    ],
)
def test_a_negated_comparison_turns_on_its_quality(text, label):
    assert [one.label for one in khenche.find_comparisons(text)] == [label]


@pytest.mark.parametrize("typed", [strip_accents, lambda t: unicodedata.normalize("NFD", t)])
def test_offsets_refer_to_the_text_as_typed(typed):
    [found] = khenche.find_comparisons(typed(f" 😍 Tuyệt!\n{SENTENCE} Sẽ quay lại."))
    assert (found.predicate.text, found.evidence) == (typed("rẻ hơn"), typed(SENTENCE))


def test_any_text_gives_true_offsets_whatever_its_batch():
    draw = random.Random(0)
    parts = [*SENTENCE.split(), "không bằng", "nhất", "A52s", ",", "\n", "😀", "e\u0301", "\ud800"]
    texts = [" ".join(draw.choices(parts, k=draw.choice([1, 8, 8, 130]))) for _ in range(24)]
    together = find_comparisons_many(texts)
    assert any(together)
    for text, found in zip(texts, together, strict=True):
        assert found == khenche.find_comparisons(text)
        for one in found:
            assert text[one.start : one.end] == one.evidence
            for span in filter(None, (one.subject, one.object, one.aspect, one.predicate)):
                assert one.start <= span.start < span.end <= one.end
                assert text[span.start : span.end] == span.text


def test_many_texts_keep_their_order():
    texts = [SENTENCE if row % 701 == 0 else "Phòng sạch" for row in range(3000)]
    found = find_comparisons_many(texts)
    assert len(found) == 3000
    assert [row for row, own in enumerate(found) if own] == [0, 701, 1402, 2103, 2804]


def test_a_comparison_is_found_at_the_end_of_a_long_run_on_sentence():
    [found] = khenche.find_comparisons("quán sạch sẽ thoáng mát, " * 400 + SENTENCE.lower())
    assert found.predicate.text == "rẻ hơn"


def test_the_dev_scores_hold(data):
    scores = evaluate_files(data / "vlsp2023/dev.txt")
    assert scores.comparative_sentences.f1 > 83.5
    assert scores.elements.f1 > 63.2
    assert scores.quintuples.f1 > 30
