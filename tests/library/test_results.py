"""What holds for every result, whatever the text."""

import dataclasses
import json
import pickle
import random
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import khenche
from khenche import Analyzer, KhencheError
from khenche.schema import SIDES

# All reviews in these tests are invented.
CLAUSES = [
    "phòng rộng và sạch",
    "Nhân viên hoà nhã",
    "wifi yếu quá",
    "ăn sáng ngonnnn",
    "giá hơi cao 😡",
    "gần biển 👨‍👩‍👧 👍🏻",
    "nha ve sinh hoi",
    "İSTANBUL ẞ ﬁ ½ …",
    unicodedata.normalize("NFD", "điều hòa bị hỏng"),
]
GLUE = [", ", ".", " nhưng ", "\r\n", "\u00a0", " \u200b", "!!! ", "_", "\ud83d"]
reviews = st.lists(st.sampled_from(CLAUSES + GLUE) | st.text(max_size=6), max_size=14).map("".join)


def labels(result):
    remarks = [(remark.kind, remark.aspects) for remark in result.remarks]
    return (
        result.polarity,
        result.domain,
        {(o.aspect, o.polarity) for o in result.opinions},
        remarks,
    )


def confidences(result):
    return [result.confidence, *(one.confidence for one in result.opinions + result.remarks)]


@pytest.fixture(scope="module")
def many():
    draw = random.Random(0)
    sizes = [draw.choice([1, 2, 3, 8, 30]) for _ in range(300)] + [150, 400]
    return [", ".join(draw.choices(CLAUSES, k=size)) for size in sizes]


@given(reviews, st.sampled_from(["auto", "hotel", "shop"]))
def test_evidence_is_a_slice_of_the_text_as_given(analyzer, text, domain):
    result = analyzer.analyze(text, domain=domain)
    aspects = [opinion.aspect for opinion in result.opinions]
    assert len(set(aspects)) == len(aspects)
    assert set(aspects) <= set(analyzer.domains[result.domain])
    for opinion in result.opinions:
        assert 0 <= opinion.start < opinion.end <= len(text)
        assert opinion.evidence == text[opinion.start : opinion.end] == opinion.evidence.strip()
        assert 0 <= opinion.confidence <= 1
    json.dumps(result.to_dict(), allow_nan=False)


@given(reviews, st.sampled_from(["auto", "hotel", "general"]))
def test_remarks_lie_in_order_and_hold_their_targets(analyzer, text, domain):
    result, done = analyzer.analyze(text, domain=domain), 0
    for remark in result.remarks:
        assert done <= remark.start < remark.end
        assert remark.evidence == text[remark.start : remark.end] == remark.evidence.strip()
        assert "\n" not in remark.evidence
        assert set(remark.aspects) <= set(analyzer.domains[result.domain])
        assert 0 <= remark.confidence <= 1
        if remark.target is None:
            assert remark.target_start is remark.target_end is None
        else:
            assert remark.start <= remark.target_start < remark.target_end <= remark.end
            assert remark.target == text[remark.target_start : remark.target_end]
            assert len(remark.target.split()) <= 5
        done = remark.end


@given(reviews, st.sampled_from(["hotel", "restaurant", "phone", "beauty", "shop"]))
def test_an_opinions_evidence_is_a_remark_on_its_aspect_and_side(analyzer, text, domain):
    result = analyzer.analyze(text, domain=domain)
    said = {(r.start, r.end, SIDES[r.kind], aspect) for r in result.remarks for aspect in r.aspects}
    for one in result.opinions:
        assert one.polarity == "neutral" or (one.start, one.end, one.polarity, one.aspect) in said


def test_both_sides_of_one_aspect_are_kept():
    result = khenche.analyze("Nhân viên thân thiện nhưng bảo vệ rất khó chịu.", domain="hotel")
    assert [(r.kind, r.target, r.aspects) for r in result.remarks] == [
        ("praise", "Nhân viên", ("SERVICE#GENERAL",)),
        ("complaint", "bảo vệ", ("SERVICE#GENERAL",)),
    ]
    assert result.subjective and result.mixed
    assert not khenche.analyze("Tôi đặt phòng cho tuần sau.").subjective
    assert not khenche.analyze("Phòng rất bẩn").mixed


def test_a_frame_is_not_taken_for_its_column_names(analyzer):
    import pandas as pd
    import polars as pl

    for library in (pd, pl):
        frame = library.DataFrame({"review": ["Rất tốt"]})
        with pytest.raises(TypeError, match="analyze_frame"):
            analyzer.analyze_many(frame)
        assert analyzer.analyze_many(frame["review"])[0].polarity == "positive"


def test_a_result_does_not_depend_on_its_batch(analyzer, many):
    for text, together in zip(many, analyzer.analyze_many(many), strict=True):
        alone = analyzer.analyze(text)
        assert together.text == text
        assert labels(together) == labels(alone)
        assert confidences(together) == pytest.approx(confidences(alone), abs=0.001)


def test_threads_share_one_analyzer(analyzer, many):
    expected = list(map(labels, Analyzer.load(threads=1).analyze_many(many)))
    with ThreadPoolExecutor(4) as pool:
        for results in pool.map(analyzer.analyze_many, [many] * 4):
            assert list(map(labels, results)) == expected


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("oà", "òa").replace("uỷ", "ủy"),
        str.upper,
        lambda text: "  " + text.replace(" ", "\u00a0 \u200b") + "\n",
        lambda text: text.replace("sạch", "sạ\u200bch"),
        lambda text: text.replace(", ", ","),
        lambda text: text.replace("quá", "quáaaaa"),
        lambda text: text.replace("👍", "👍🏾"),
    ],
)
def test_the_way_of_typing_does_not_matter(analyzer, retype):
    text = "Phòng sạch, điều hoà ồn quá, lễ tân huỷ đơn không báo 👍"
    plain, retyped = analyzer.analyze_many([text, retype(text)])
    assert plain.opinions
    assert labels(retyped) == labels(plain)
    assert confidences(retyped) == pytest.approx(confidences(plain), abs=0.001)


@pytest.mark.parametrize("sentences", [25, 31, 170, 3000])
def test_a_complaint_at_the_very_end_is_found(analyzer, sentences):
    text = "Chúng tôi khởi hành từ Huế vào sáng thứ bảy tuần trước. " * sentences
    result = analyzer.analyze(text + "Nhân viên rất thô lỗ.", domain="hotel")
    [opinion] = [each for each in result.opinions if each.aspect == "SERVICE#GENERAL"]
    assert (opinion.polarity, opinion.start) == ("negative", len(text))


def test_blank_reviews_keep_their_place(analyzer):
    results = analyzer.analyze_many([None, "", " \u200b\n", float("nan"), "Rất tốt"])
    assert [result.polarity for result in results] == [None] * 4 + ["positive"]
    assert all(result.opinions == () and result.confidence is None for result in results[:4])
    assert analyzer.analyze_many([]) == []


def test_results_are_frozen_and_travel(analyzer):
    result = khenche.analyze("Phòng rất bẩn")
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.polarity = "positive"
    assert pickle.loads(pickle.dumps(result)) == result
    assert pickle.loads(pickle.dumps(analyzer)).analyze("Phòng rất bẩn") == result


def test_mistakes_name_their_cause(analyzer):
    with pytest.raises(KhencheError, match=r"'hotell'.*hotel, phone"):
        analyzer.analyze("tốt", domain="hotell")
    with pytest.raises(TypeError, match="not one string"):
        analyzer.analyze_many("tốt")
    with pytest.raises(TypeError, match="Review 2 is int"):
        analyzer.analyze_many(["tốt", 5])
    with pytest.raises(KhencheError, match="limit is 1,000,000"):
        analyzer.analyze("a" * 1_000_001)


@pytest.mark.parametrize("unit", ["a", " ", "\u0301\u0323", "a\u200b", "1.", ":", "👍\u200d"])
def test_a_million_characters_of_anything_are_read(analyzer, unit):
    assert analyzer.analyze(
        "tệ" + unit * (999_990 // len(unit) // (1 + 9 * (unit == ":")))
    ).polarity
