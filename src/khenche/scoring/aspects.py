"""The VLSP 2018 scorer: phase A scores aspects, and phase B (aspect, polarity) pairs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from khenche.scoring.measures import Measures, require_same_length

Pairs = Iterable[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class Phases:
    phase_a: Measures
    phase_b: Measures


@dataclass(frozen=True, slots=True)
class AspectScores:
    """Both phases over all reviews together, and for each aspect, the most frequent first."""

    phase_a: Measures
    phase_b: Measures
    aspects: dict[str, Phases]


def score_aspects(gold: Sequence[Pairs], predicted: Sequence[Pairs]) -> AspectScores:
    """Score each review's pairs as a set: neither their order nor a repeat counts."""
    require_same_length(gold, predicted)
    phase_a, phase_b = _Tally(), _Tally()
    for expected, given in zip(map(set, gold), map(set, predicted), strict=True):
        phase_a.add(aspects_only(expected), aspects_only(given))
        phase_b.add(expected, given)
    names = sorted(phase_a.gold | phase_a.predicted, key=lambda name: (-phase_a.gold[name], name))
    return AspectScores(
        phase_a.measures(),
        phase_b.measures(),
        {name: Phases(phase_a.measures(name), phase_b.measures(name)) for name in names},
    )


def aspects_only(pairs: Pairs) -> set[tuple[str, str]]:
    """The pairs as phase A sees them, with the polarity blanked."""
    return {(aspect, "") for aspect, _ in pairs}


class _Tally:
    def __init__(self) -> None:
        self.gold: Counter[str] = Counter()
        self.predicted: Counter[str] = Counter()
        self.right: Counter[str] = Counter()

    def add(self, gold: set[tuple[str, str]], predicted: set[tuple[str, str]]) -> None:
        self.gold.update(aspect for aspect, _ in gold)
        self.predicted.update(aspect for aspect, _ in predicted)
        self.right.update(aspect for aspect, _ in gold & predicted)

    def measures(self, aspect: str | None = None) -> Measures:
        gold, predicted, right = (
            counts.total() if aspect is None else counts[aspect]
            for counts in (self.gold, self.predicted, self.right)
        )
        return Measures.of(gold=gold, predicted=predicted, right=right)
