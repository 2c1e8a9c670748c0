"""Counts of praise and blame, and how far they can be trusted."""

from dataclasses import dataclass
from math import sqrt
from typing import Any

import polars as pl

from khenche.schema import POLARITIES

FEW = 10
_Z_95 = 1.96

COUNTS = [(pl.col("polarity") == polarity).sum().alias(polarity) for polarity in POLARITIES]


@dataclass(frozen=True)
class Tally:
    """How many reviews take each side."""

    positive: int = 0
    negative: int = 0
    neutral: int = 0

    @classmethod
    def of(cls, frame: pl.DataFrame) -> "Tally":
        return cls(**frame.select(COUNTS).row(0, named=True))

    def __getitem__(self, polarity: str) -> int:
        count: int = vars(self)[polarity]
        return count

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
        return self[polarity] / self.total if self.total else 0.0


def tallies(frame: pl.DataFrame, key: str) -> dict[Any, Tally]:
    counts = frame.group_by(key).agg(COUNTS).iter_rows()
    return {name: Tally(*row) for name, *row in counts}


def interval(count: int, total: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share."""
    centre = count + _Z_95**2 / 2
    margin = _Z_95 * sqrt(count * (total - count) / total + _Z_95**2 / 4)
    return (centre - margin) / (total + _Z_95**2), (centre + margin) / (total + _Z_95**2)
