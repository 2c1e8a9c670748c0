import random
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score

from khenche import KhencheError, Opinion, Remark, Result
from khenche.domains import DOMAINS
from khenche.labelled.example import Example, Passage
from khenche.schema import POLARITIES
from khenche.scoring.aspects import score_aspects
from khenche.scoring.evaluation import evaluate, rank
from khenche.scoring.gold import choose_domain, without_accents
from khenche.scoring.polarity import score_polarity
from khenche.scoring.resampling import holm

polarities = st.sampled_from(POLARITIES)
pairs = st.lists(st.tuples(st.sampled_from("ABC"), polarities), max_size=3).map(tuple)


def answer(polarity=None, confidence=None, opinions=(), **estimates):
    return Result("ổn", polarity, confidence, "general", tuple(opinions), **estimates)


def figures(examples, results, **options):
    scores = evaluate(examples, results, resamples=5, **options)
    return {name: pytest.approx(figure.value) for name, figure in scores.figures.items()}


@given(st.lists(st.tuples(polarities, polarities), min_size=1, max_size=20))
def test_polarity_agrees_with_scikit_learn(answers):
    gold, predicted = zip(*answers, strict=True)
    ranked = {"labels": ["positive", "negative"], "average": "macro", "zero_division": 0}
    expected = {
        "accuracy": 100 * accuracy_score(gold, predicted),
        "average_f1": 100 * f1_score(gold, predicted, **ranked),
    }
    scores = score_polarity(gold, predicted)
    assert {name: getattr(scores, name) for name in expected} == pytest.approx(expected)
    assert figures([Example("ổn", one) for one in gold], list(map(answer, predicted))) == expected


def test_no_answer_is_wrong():
    scores = score_polarity(["positive", "positive"], ["positive", None])
    assert (scores.accuracy, scores.classes["positive"].precision) == (50, 100)
    assert scores.confusion["positive"]["none"] == 1


def test_phases_count_sets_over_all_reviews():
    gold = [[("A", "positive"), ("B", "negative")], [], [("A", "neutral")]]
    predicted = [[("B", "positive"), ("A", "positive"), ("A", "positive")], [("C", "neutral")], []]
    scores = score_aspects(gold, predicted)
    assert (scores.phase_a.gold, scores.phase_a.predicted, scores.phase_a.right) == (3, 3, 2)
    assert scores.phase_b.f1 == pytest.approx(100 / 3)
    assert (scores.aspects["A"].phase_b.precision, scores.aspects["A"].phase_b.recall) == (100, 50)
    with pytest.raises(KhencheError, match="2 predictions for 3"):
        score_aspects(gold, predicted[:2])


@given(st.lists(st.tuples(pairs, pairs), min_size=1, max_size=8))
def test_the_resampled_figures_are_the_scorers(answers):
    scores = score_aspects(*zip(*answers, strict=True))
    examples = [Example("ổn", opinions=gold) for gold, _ in answers]
    results = [answer(opinions=[Opinion(*pair) for pair in given]) for _, given in answers]
    expected = {"phase_a_f1": scores.phase_a.f1, "phase_b_f1": scores.phase_b.f1}
    for side in POLARITIES:
        own = [[[pair for pair in pairs if pair[1] == side] for pairs in one] for one in answers]
        if any(map(any, own)):
            expected[f"phase_b_{side}_f1"] = score_aspects(*zip(*own, strict=True)).phase_b.f1
    assert figures(examples, results) == expected


TEXT = "phòng sạch lắm luôn, máy lạnh kêu to quá, mong thêm thang máy, wifi yếu lắm nha"


def span(words):
    return TEXT.index(words), TEXT.index(words) + len(words)


def marked(**sides):
    passages = [Passage(*span(words), "A", side) for side in sides for words in sides[side]]
    return Example(TEXT, None, tuple({one[2:] for one in passages}), tuple(passages))


def remark(kind, words, target=None):
    return Remark(kind, (), 1, *span(words), words, target, *(span(target) if target else ()))


REMARKS = (
    remark("praise", "phòng sạch lắm luôn", "phòng"),
    remark("complaint", "máy lạnh kêu to quá, mong", "máy lạnh kêu to quá, mong"),
    remark("request", "thêm thang máy", "thang"),
)


def test_remarks_against_marked_targets():
    example = marked(positive=["phòng"], negative=["máy lạnh", "thang máy", "wifi"])
    assert figures([example], [answer(remarks=REMARKS)], aspects=False) == {
        "complains_f1": 100,
        "negative_targets_blamed": 200 / 3,
        "positive_targets_blamed": 0,
        "targets_named": 50,
    }


def test_complaints_against_marked_passages():
    examples = [marked(negative=["máy lạnh kêu to quá", "wifi yếu lắm nha"]), marked()]
    results = [answer(remarks=REMARKS)] * 2
    assert figures(examples, results, aspects=False) == {
        "complains_f1": 200 / 3,
        "complaint_character_f1": 200 * 19 / (19 + 16 + 2 * 25),
    }
    assert "targets_named" in figures(examples, results, marks="targets")


def test_an_opinion_on_none_of_a_domain_s_aspects_is_only_a_complaint():
    example = Example(TEXT, opinions=(("SMELL", "positive"), ("OTHERS", "negative")))
    scores = figures([example], [answer(opinions=[Opinion("SMELL", "positive")], remarks=REMARKS)])
    assert (scores["phase_b_f1"], scores["complains_f1"]) == (100, 100)


def test_rating_and_spam_count_the_reviews_that_have_them():
    examples = [Example("a", rating=5, spam=True), Example("b", spam=False)]
    examples += [Example("c", rating=1, spam=False), Example(" ", rating=1, spam=True)]
    estimates = [(4.5, 0.5), (1, 0.9), (2.5, 0.1), (None, None)]
    results = [answer("neutral", predicted_rating=r, spam_probability=s) for r, s in estimates]
    assert figures(examples, results) == {"rating_mae": 1, "spam_macro_f1": 200 / 3}


def test_evidence_meets_the_union_of_passages_of_right_opinions():
    marks = [(0, 4, "A", "positive"), (2, 6, "A", "positive"), (8, 10, "A", "positive")]
    marks += [(0, 4, "B", "negative"), (4, 6, "C", "neutral")]
    passages = tuple(Passage(*mark) for mark in marks)
    example = Example("0123456789", None, tuple({mark[2:] for mark in marks}), passages)
    found = [
        ("A", "positive", None, 4, 8),
        ("B", "positive", None, 0, 4),
        ("C", "neutral", None, 4, 6),
    ]
    result = answer(opinions=[Opinion(*one) for one in found])
    assert figures([example], [result])["evidence_f1"] == (100 * 2 * 2 / (8 + 4) + 100) / 2


def test_calibration_error_weighs_each_bin_by_its_size():
    stated = [("positive", 1.0), ("negative", 0.9), ("positive", 0.6), ("positive", 0.6)]
    examples = [Example("ổn", "positive", (("A", "positive"),))] * 4
    results = [answer(*one, [Opinion("A", *one)] * (n < 2)) for n, one in enumerate(stated)]
    scores = figures(examples, results)
    assert (scores["polarity_ece"], scores["opinion_ece"]) == ((0.45 + 0.4) / 2, 0.45)


def system(examples, accuracy, seed):
    chance = random.Random(seed)
    return [answer(one.polarity if chance.random() < accuracy else "neutral") for one in examples]


EXAMPLES = [Example("ổn", "positive"), Example("dở", "negative")] * 200


def test_intervals_are_seeded_and_as_wide_as_theory_says():
    results = system(EXAMPLES, 0.8, 0)
    first, again, other = (evaluate(EXAMPLES, results, seed=seed) for seed in (0, 0, 1))
    assert first.figures == again.figures != other.figures
    figure = first.figures["accuracy"]
    margin = 1.96 * (figure.value * (100 - figure.value) / len(EXAMPLES)) ** 0.5
    expected = figure.value - margin, figure.value + margin
    assert (figure.low, figure.high) == pytest.approx(expected, abs=0.6)


def test_ranking_tells_a_real_gap_from_chance():
    runs = {"weak": (0.6, 0), "good": (0.8, 1), "copy": (0.8, 1), "twin": (0.795, 1)}
    scores = {name: evaluate(EXAMPLES, system(EXAMPLES, *run)) for name, run in runs.items()}
    good, copy, twin, weak = rank(scores).placings
    assert [(one.name, one.rank) for one in (good, copy, twin, weak)] == [
        ("good", 1),
        ("copy", 1),
        ("twin", 3),
        ("weak", 4),
    ]
    assert (good.p_value, copy.p_value) == (None, 1)
    assert weak.p_value < 0.01 < 0.05 < twin.p_value


def test_holm_correction():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


@pytest.mark.parametrize(
    ("aspects", "domain"),
    [
        (["FOOD#QUALITY", "SERVICE#GENERAL"], "restaurant"),
        (["PRICE", "SMELL"], "beauty"),
        (["PRICE", "SHIPPING"], "auto"),
        (["BATTERY", "PHÍ", "THẺ"], "auto"),
        ([], "auto"),
    ],
)
def test_gold_aspects_identify_the_domain(aspects, domain):
    example = Example("ổn", opinions=tuple((aspect, "positive") for aspect in aspects))
    assert choose_domain([example], DOMAINS) == domain


def test_passages_follow_their_words_when_accents_go():
    text = unicodedata.normalize("NFD", "Máy đẹp, pin yếu")
    passage = Passage(text.index("pin"), len(text), "BATTERY", "negative")
    bare = without_accents(Example(text, passages=(passage,)))
    assert bare.text[bare.passages[0].start : bare.passages[0].end] == "pin yeu"
