"""Counts of praise and blame, and how far they can be trusted."""

from dataclasses import dataclass
from math import sqrt
from typing import Any

import polars as pl

from khenche.schema import POLARITIES

FEW = 10
Z_95 = 1.96
# For the most extreme of many comparisons, where the usual bar would find patterns in chance.
Z_99 = 2.58

COUNTS = [(pl.col("polarity") == polarity).sum().alias(polarity) for polarity in POLARITIES]


@dataclass(frozen=True)
class Tally:
    positive: int = 0
    negative: int = 0
    neutral: int = 0

    @classmethod
    def of(cls, frame: pl.DataFrame) -> "Tally":
        return cls(**frame.select(COUNTS).row(0, named=True))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(getattr(self, name) + getattr(other, name) for name in POLARITIES))

    def __sub__(self, other: "Tally") -> "Tally":
        return Tally(*(getattr(self, name) - getattr(other, name) for name in POLARITIES))

    @property
    def total(self) -> int:
        return self.positive + self.negative + self.neutral

    @property
    def net(self) -> float | None:
        sided = self.positive + self.negative
        return (self.positive - self.negative) / sided if sided else None

    @property
    def uncertain(self) -> bool:
        """Whether the net sentiment rests on too few."""
        return self.positive + self.negative < FEW

    def share(self, polarity: str) -> float:
        count: int = getattr(self, polarity)
        return count / self.total if self.total else 0.0


def tallies(frame: pl.DataFrame, *keys: str) -> dict[Any, Tally]:
    """A tally for each value of a key, or for each tuple of values of several."""
    counts = frame.group_by(*keys).agg(COUNTS).rows_by_key(keys, unique=True)
    return {key: Tally(*row) for key, row in counts.items()}


def interval(count: int, total: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share."""
    centre = count + Z_95**2 / 2
    margin = Z_95 * sqrt(count * (total - count) / total + Z_95**2 / 4)
    return (centre - margin) / (total + Z_95**2), (centre + margin) / (total + Z_95**2)


def z_score(count: int, total: int, other_count: int, other_total: int) -> float:
    """By how many standard errors one share exceeds another. Small counts show no difference."""
    if min(total, other_total) < FEW:
        return 0.0
    pooled = (count + other_count) / (total + other_total)
    error = sqrt(pooled * (1 - pooled) * (1 / total + 1 / other_total))
    return (count / total - other_count / other_total) / error if error else 0.0
