"""Labelled reviews, in one shape whatever file they came from."""

from dataclasses import dataclass
from typing import NamedTuple

from khenche.schema import Polarity


class Passage(NamedTuple):
    """The words, `text[start:end]`, that a person marked as giving an opinion."""

    start: int
    end: int
    aspect: str
    polarity: Polarity


@dataclass(frozen=True, slots=True)
class Example:
    """A review and its labels. `None` means not labelled; empty `opinions` means none are given."""

    text: str
    polarity: Polarity | None = None
    opinions: tuple[tuple[str, Polarity], ...] | None = None
    passages: tuple[Passage, ...] = ()
    rating: float | None = None
    spam: bool | None = None
