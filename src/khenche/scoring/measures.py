"""Precision, recall and F1, as percentages. A share of nothing is 0."""

from collections.abc import Set, Sized
from dataclasses import dataclass
from typing import Self

from khenche.errors import KhencheError


@dataclass(frozen=True, slots=True)
class Measures:
    precision: float
    recall: float
    f1: float
    gold: int
    predicted: int
    right: int

    @classmethod
    def of(cls, *, gold: int, predicted: int, right: int) -> Self:
        f1 = percent(2 * right, gold + predicted)
        return cls(percent(right, predicted), percent(right, gold), f1, gold, predicted, right)


def matches(gold: Set[object], predicted: Set[object]) -> tuple[int, int]:
    """The two counts that an F1 is made of."""
    return len(gold & predicted), len(gold) + len(predicted)


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def require_same_length(gold: Sized, predicted: Sized) -> None:
    if len(gold) != len(predicted):
        raise KhencheError(f"There are {len(predicted):,} predictions for {len(gold):,} reviews.")
