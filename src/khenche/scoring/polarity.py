"""The VLSP 2016 scorer: one polarity for each comment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from khenche.schema import POLARITIES, Polarity
from khenche.scoring.measures import Measures, percent, require_same_length

RANKED: tuple[Polarity, ...] = ("positive", "negative")


@dataclass(frozen=True, slots=True)
class PolarityScores:
    """`average_f1`, the campaign's ranking, is the mean of the positive and the negative F1."""

    accuracy: float
    average_f1: float
    macro_f1: float
    classes: dict[Polarity, Measures]
    confusion: dict[Polarity, dict[str, int]]
    """For each gold class, how often each class was predicted."""


def score_polarity(
    gold: Sequence[Polarity], predicted: Sequence[Polarity | None]
) -> PolarityScores:
    """Score one answer for each comment. `None` is no answer, which is never right."""
    require_same_length(gold, predicted)
    pairs = Counter(zip(gold, predicted, strict=True))
    expected, given = Counter(gold), Counter(predicted)
    classes = {
        name: Measures.of(gold=expected[name], predicted=given[name], right=pairs[name, name])
        for name in POLARITIES
    }
    answers = (*POLARITIES, None) if given[None] else POLARITIES
    return PolarityScores(
        accuracy=percent(sum(measures.right for measures in classes.values()), len(gold)),
        average_f1=sum(classes[name].f1 for name in RANKED) / len(RANKED),
        macro_f1=sum(measures.f1 for measures in classes.values()) / len(classes),
        classes=classes,
        confusion={
            name: {answer or "none": pairs[name, answer] for answer in answers}
            for name in POLARITIES
        },
    )
