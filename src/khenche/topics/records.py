"""What the search for topics and alerts takes and gives back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from khenche.schema import Kind, Result

TopicList = dict[str, tuple[str, ...]]  # each name's phrases
# Remarks share their review's text, and are cut from it as they are read: a cut is a copy.
EVIDENCE = pl.col("text").str.slice("start", pl.col("end") - pl.col("start")).alias("evidence")


@dataclass(frozen=True, slots=True)
class Topic:
    """The remarks of one kind that are about one thing."""

    name: str
    kind: Kind
    rows: tuple[int, ...] = field(repr=False)
    said: tuple[str, ...]
    """What is most often said of it, beyond its name."""
    quotes: tuple[str, ...]
    phrases: tuple[str, ...] = field(repr=False)
    """The wordings that would find it again."""
    named: bool = field(repr=False)
    remarks: NDArray[np.uint32] = field(repr=False, compare=False)
    """Places in the frame of remarks, the most typical first."""

    @property
    def count(self) -> int:
        """How many reviews raise it."""
        return len(self.rows)


class Passage(NamedTuple):
    row: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Alert:
    """The reports of one kind of grave incident."""

    name: str
    label_en: str
    passages: tuple[Passage, ...]
    """One for each review, in the rows' order."""

    @property
    def rows(self) -> tuple[int, ...]:
        return tuple(passage.row for passage in self.passages)


def remark_frame(results: Iterable[Result]) -> pl.DataFrame:
    """A row for each remark, with the columns that topics and alerts read."""
    schema = pl.Schema(
        {"row": pl.UInt32(), "start": pl.UInt32(), "end": pl.UInt32()}
        | dict.fromkeys(("kind", "text", "target"), pl.String())
        | {"aspects": pl.List(pl.String)}
    )
    rows = [
        (row, one.start, one.end, one.kind, result.text, one.target, list(one.aspects))
        for row, result in enumerate(results)
        for one in result.remarks
    ]
    return pl.DataFrame(rows, schema, orient="row")
