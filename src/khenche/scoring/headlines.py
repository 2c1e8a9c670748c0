"""The headline figures, each defined by what it counts in one review."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from khenche.labelled.example import Example
from khenche.schema import POLARITIES, SPAM_THRESHOLD, Polarity, Result
from khenche.scoring import remarks
from khenche.scoring.aspects import aspects_only
from khenche.scoring.measures import matches
from khenche.scoring.polarity import RANKED
from khenche.scoring.resampling import Array, Statistic

Task = Literal["opinions", "polarity", "spam", "rating", "complaints", "targets", "passages"]

CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Headline:
    title: str
    task: Task
    """The kind of label that it needs."""
    count: Callable[[Example, Result], Sequence[float]]
    formula: Callable[..., Array]
    is_error: bool = False
    """An error is better when lower. Every other figure is a percentage."""

    @property
    def digits(self) -> int:
        return 3 if self.is_error else 2

    def statistic(self, reviews: Iterable[tuple[Example, Result]]) -> Statistic:
        counts = [self.count(example, result) for example, result in reviews]
        return Statistic(np.array(counts, np.float64), self.formula)


def pairs_of(result: Result) -> set[tuple[str, str]]:
    return {(opinion.aspect, opinion.polarity) for opinion in result.opinions}


def is_spam(result: Result) -> bool | None:
    return None if result.spam_probability is None else result.spam_probability >= SPAM_THRESHOLD


def _mean(total: Array, count: Array) -> Array:
    return total / np.where(count, count, np.nan)


def _mean_f1(*sums: Array) -> Array:
    """The mean F1 of the classes, from the `matches` of one class after another."""
    right, listed = np.array(sums[::2]), np.array(sums[1::2])
    return np.asarray((200 * right / np.maximum(listed, 1)).mean(axis=0))


def _f1(right: Array, listed: Array) -> Array:
    return _mean(200 * right, listed)


def _class_matches(gold: object, predicted: object, classes: Iterable[object]) -> list[int]:
    return [count for name in classes for count in matches({gold} & {name}, {predicted} & {name})]


def _accuracy(example: Example, result: Result) -> Sequence[float]:
    return 100 * (example.polarity == result.polarity), 1


def _average_f1(example: Example, result: Result) -> Sequence[float]:
    return _class_matches(example.polarity, result.polarity, RANKED)


def _phase_a(example: Example, result: Result) -> Sequence[float]:
    return matches(aspects_only(example.opinions or ()), aspects_only(pairs_of(result)))


def _phase_b(example: Example, result: Result) -> Sequence[float]:
    return matches(set(example.opinions or ()), pairs_of(result))


def _phase_b_of(side: Polarity, example: Example, result: Result) -> Sequence[float]:
    gold, predicted = example.opinions or (), pairs_of(result)
    return matches(*({pair for pair in pairs if pair[1] == side} for pairs in (gold, predicted)))


def _spam(example: Example, result: Result) -> Sequence[float]:
    return _class_matches(example.spam, is_spam(result), (True, False))


def _rating(example: Example, result: Result) -> Sequence[float]:
    if example.rating is None or result.predicted_rating is None:
        return 0, 0
    return abs(example.rating - result.predicted_rating), 1


def _evidence(example: Example, result: Result) -> Sequence[float]:
    """The character F1 of each opinion that is right, has marked passages and points at words."""
    marked: dict[tuple[str, str], set[int]] = {}
    for start, end, aspect, polarity in example.passages:
        marked.setdefault((aspect, polarity), set()).update(range(start, end))
    pointed: dict[tuple[str, str], set[int]] = {}
    for opinion in result.opinions:
        pair = opinion.aspect, opinion.polarity
        if pair in marked and opinion.start is not None and opinion.end is not None:
            characters = range(len(example.text))[opinion.start : opinion.end]
            pointed.setdefault(pair, set()).update(characters)
    counts = [matches(marked[pair], characters) for pair, characters in pointed.items()]
    return sum(200 * right / max(listed, 1) for right, listed in counts), len(counts)


def _polarity_calibration(example: Example, result: Result) -> Sequence[float]:
    return _binned([(result.confidence, example.polarity == result.polarity)])


def _opinion_calibration(example: Example, result: Result) -> Sequence[float]:
    gold = example.opinions or ()
    return _binned((one.confidence, (one.aspect, one.polarity) in gold) for one in result.opinions)


def _binned(answers: Iterable[tuple[float | None, bool]]) -> Sequence[float]:
    """How many answers state a confidence, then its excess over the truth in each bin."""
    count, excess = 0, [0.0] * CALIBRATION_BINS
    for confidence, right in answers:
        if confidence is not None:
            count += 1
            index = min(int(confidence * CALIBRATION_BINS), CALIBRATION_BINS - 1)
            excess[index] += confidence - right
    return count, *excess


def _calibration_error(count: Array, *excess: Array) -> Array:
    return _mean(np.abs(excess).sum(axis=0), count)


HEADLINES = {
    "accuracy": Headline("Polarity accuracy", "polarity", _accuracy, _mean),
    "average_f1": Headline("Polarity average F1", "polarity", _average_f1, _mean_f1),
    "phase_a_f1": Headline("Phase A F1", "opinions", _phase_a, _mean_f1),
    "phase_b_f1": Headline("Phase B F1", "opinions", _phase_b, _mean_f1),
    **{
        f"phase_b_{side}_f1": Headline(
            f"Phase B F1, {side}", "opinions", partial(_phase_b_of, side), _f1
        )
        for side in POLARITIES
    },
    "evidence_f1": Headline("Evidence character F1", "opinions", _evidence, _mean),
    "complains_f1": Headline('"This review complains" F1', "complaints", remarks.complains, _f1),
    "complaint_character_f1": Headline(
        "Complaint character F1", "passages", remarks.complaint_characters, _f1
    ),
    **{
        f"{side}_targets_blamed": Headline(
            f"{side.title()} targets in a complaint or request",
            "targets",
            partial(remarks.targets_blamed, side),
            _mean,
        )
        for side in reversed(RANKED)
    },
    "targets_named": Headline("Targets named", "targets", remarks.targets_named, _mean),
    "spam_macro_f1": Headline("Spam macro F1", "spam", _spam, _mean_f1),
    "rating_mae": Headline("Rating mean absolute error", "rating", _rating, _mean, True),
    "polarity_ece": Headline(
        "Polarity calibration error", "polarity", _polarity_calibration, _calibration_error, True
    ),
    "opinion_ece": Headline(
        "Opinion calibration error", "opinions", _opinion_calibration, _calibration_error, True
    ),
}
RANKINGS = ("phase_b_f1", "average_f1", "spam_macro_f1", "rating_mae")
"""Systems are ranked by the first of these that all of them have."""
