"""Seeded bootstrap intervals and paired tests, for any figure that is made of sums over reviews."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Statistic:
    """A row of `counts` for each review, and the `formula` that makes a figure of their sums.

    The formula takes one argument for each column, and works on many samples at once.
    """

    counts: Array
    formula: Callable[..., Array]

    def value(self) -> float:
        return float(self.formula(*self.counts.sum(axis=0)))

    def interval(self, resamples: int, seed: int) -> tuple[float, float]:
        """The 95% percentile bootstrap interval."""
        random, reviews = np.random.default_rng(seed), len(self.counts)
        sums = [
            np.bincount(random.integers(reviews, size=reviews), minlength=reviews) @ self.counts
            for _ in range(resamples)
        ]
        low, high = np.nanpercentile(self.formula(*np.transpose(sums)), [2.5, 97.5])
        return float(low), float(high)


def paired_p_value(first: Statistic, second: Statistic, resamples: int, seed: int) -> float:
    """Approximate randomisation: how often swapping the systems' answers gives as wide a gap."""
    random, change = np.random.default_rng(seed), second.counts - first.counts
    moved = np.array([(random.random(len(change)) < 0.5) @ change for _ in range(resamples)])
    one = first.formula(*(first.counts.sum(axis=0) + moved).T)
    other = first.formula(*(second.counts.sum(axis=0) - moved).T)
    # The margin keeps a tie a tie, whatever the rounding.
    narrower = np.abs(one - other) < abs(first.value() - second.value()) - 1e-9
    return (int((~narrower).sum()) + 1) / (resamples + 1)


def holm(p_values: list[float]) -> list[float]:
    """The p-values, corrected for being tested together."""
    order = np.argsort(p_values)
    scaled = np.take(p_values, order) * np.arange(len(order), 0, -1)
    return [min(1.0, float(p)) for p in np.maximum.accumulate(scaled)[np.argsort(order)]]
