"""Whether some reviews complain more than others by more than chance would give.

The reviews are compared within strata (branches, or months), so that a shift between the strata
is never taken for a difference. Arrays hold the strata on their last axis.
"""

from dataclasses import dataclass
from math import exp
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
FEWEST_REVIEWS = 5
_FEWEST_COMPLAINTS = 3
_NEGLIGIBLE = 1e-20


@dataclass(frozen=True)
class Split:
    """`size` of a stratum's `all_reviews` are set apart, and hold `hits` of its `all_hits`."""

    hits: Numbers
    size: Numbers
    all_hits: Numbers
    all_reviews: Numbers

    @classmethod
    def of(cls, hits: Numbers, size: Numbers, all_hits: Numbers, all_reviews: Numbers) -> "Split":
        """A stratum with reviews on only one side compares nothing, so it is emptied."""
        both = (size > 0) & (size < all_reviews)
        return cls(*(both * counts for counts in (hits, size, all_hits, all_reviews)))

    def __getitem__(self, place: int | tuple[int, ...]) -> "Split":
        return Split(*(counts[place] for counts in vars(self).values()))

    def strength(self) -> Numbers:
        """The likelihood ratio, as a z-score: above zero where the part complains more."""
        hits, size, all_hits, everyone = (counts.sum(-1) for counts in vars(self).values())
        expected = self._expected()

        def cells(inside: Numbers) -> Numbers:
            outside = all_hits - inside
            return np.stack([inside, size - inside, outside, everyone - size - outside])

        seen, due = (np.maximum(cells(inside), _NEGLIGIBLE) for inside in (hits, expected))
        score = np.sign(hits - expected) * np.sqrt(np.abs(2 * (seen * np.log(seen / due)).sum(0)))
        enough = np.minimum(size, everyone - size) >= FEWEST_REVIEWS
        return np.where(enough & (all_hits >= _FEWEST_COMPLAINTS), score, 0)

    def shares(self) -> tuple[float, float]:
        """The part's share of complaints, and what the rest of its strata would have it be."""
        rest = (self.all_hits - self.hits) / np.maximum(self.all_reviews - self.size, 1)
        return self.hits.sum() / self.size.sum(), (self.size * rest).sum() / self.size.sum()

    def is_real(self, level: float) -> bool:
        """Whether the difference matters, and its one-sided exact p-value is within `level`."""
        if abs(strength := float(self.strength())) < least_strength(level):
            return False
        low, high = sorted(self.shares())
        if high < 1.2 * low and high - low < 0.1:
            return False
        if strength > 0:
            return self._upper_tail_within(level)
        misses = (self.size - self.hits, self.size, self.all_reviews - self.all_hits)
        return Split(*misses, self.all_reviews)._upper_tail_within(level)

    def _expected(self) -> Numbers:
        expected: Numbers = (self.size * self.all_hits / np.maximum(self.all_reviews, 1)).sum(-1)
        return expected

    def _upper_tail_within(self, level: float) -> bool:
        size, hits, everyone = (
            counts[self.size > 0] for counts in (self.size, self.all_hits, self.all_reviews)
        )
        spread = size * hits * (everyone - size) * (everyone - hits)
        variance = (spread / (everyone**2 * (everyone - 1))).sum()
        excess = self.hits.sum() - self._expected()
        # Bernstein's bound holds for sums of hypergeometric counts, and spares large files the sum.
        if exp(-(excess**2) / (2 * variance + 2 * excess / 3)) <= level:
            return True
        lowest, chances = 0, np.ones(1)
        for stratum in zip(size, hits, everyone, strict=True):
            start, own = _hypergeometric(*map(int, stratum))
            lowest, chances = _trimmed(lowest + start, np.convolve(chances, own))
        return bool(chances[max(int(self.hits.sum()) - lowest, 0) :].sum() <= level)


def least_strength(level: float) -> float:
    """A quick and generous first test: anything weaker is not worth an exact one."""
    return -NormalDist().inv_cdf(min(10 * level, 0.1))


def _hypergeometric(size: int, hits: int, everyone: int) -> tuple[int, Numbers]:
    """The fewest hits that a random part may hold, and the chances of each count from there."""
    lowest = max(0, size + hits - everyone)
    k = np.arange(lowest, min(size, hits), dtype=float)
    steps = (hits - k) * (size - k) / ((k + 1) * (everyone - hits - size + k + 1))
    logs = np.concatenate([[0], np.log(steps).cumsum()])
    chances = np.exp(logs - logs.max())
    return _trimmed(lowest, chances / chances.sum())


def _trimmed(lowest: int, chances: Numbers) -> tuple[int, Numbers]:
    kept = np.flatnonzero(chances > _NEGLIGIBLE)
    return lowest + int(kept[0]), chances[kept[0] : kept[-1] + 1]
