"""What the search for topics and alerts takes and gives back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from khenche.schema import Kind, Remark, Result

TopicList = dict[str, tuple[str, ...]]  # each name's phrases


class Mention(NamedTuple):
    """One remark of one review."""

    row: int
    remark: Remark


@dataclass(frozen=True, slots=True)
class Topic:
    """The remarks of one kind that are about one thing."""

    name: str
    kind: Kind
    rows: tuple[int, ...] = field(repr=False)
    mentions: tuple[Mention, ...] = field(repr=False)
    """The most typical come first."""
    said: tuple[str, ...]
    """What is most often said of it."""
    phrases: tuple[str, ...] = field(repr=False)
    """The wordings that would find it again."""
    named: bool = field(default=False, repr=False)

    @property
    def count(self) -> int:
        """How many reviews raise it."""
        return len(self.rows)

    @property
    def quotes(self) -> tuple[str, ...]:
        return tuple(mention.remark.evidence for mention in self.mentions[:3])


@dataclass(frozen=True, slots=True)
class Alert:
    """The reports of one kind of grave incident, one for each review."""

    name: str
    rows: tuple[int, ...]
    mentions: tuple[Mention, ...] = field(repr=False)
    """The surest come first."""
    label_en: str = field(repr=False)


def mentions_of(results: Iterable[Result]) -> list[Mention]:
    return [Mention(row, remark) for row, result in enumerate(results) for remark in result.remarks]


def rows_of(mentions: Iterable[Mention]) -> tuple[int, ...]:
    return tuple(sorted({mention.row for mention in mentions}))
