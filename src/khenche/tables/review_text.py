"""The text to analyse: one column, or several joined."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from khenche.errors import KhencheError
from khenche.tables.layout import JOINED, POINTER, our_names
from khenche.tables.review_column import choose_review_column, find_column
from khenche.tables.table import is_empty
from khenche.tables.writing import as_text, flat


@dataclass(frozen=True)
class ReviewText:
    """`column` is the output column that offsets refer to. `pointer`, if any, repeats its name."""

    sources: tuple[str, ...]
    column: str
    pointer: str | None

    def of(self, frame: pl.DataFrame) -> pl.Series:
        parts = [as_text(flat(frame[name])) for name in self.sources]
        if len(parts) == 1:
            return parts[0]
        written = [pl.lit(part.set(is_empty(part), None)) for part in parts]
        return pl.select(pl.concat_str(written, separator="\n", ignore_nulls=True)).to_series()

    def added_columns(self, texts: pl.Series) -> pl.DataFrame:
        added = {self.column: texts} if len(self.sources) > 1 else {}
        if self.pointer:
            added[self.pointer] = pl.repeat(self.column, len(texts), eager=True)
        return pl.DataFrame(added)


def plan_review_text(sample: pl.DataFrame, asked: Sequence[str]) -> ReviewText:
    try:
        obvious = choose_review_column(sample)
    except KhencheError:
        if not asked:
            raise
        obvious = None
    sources = tuple(dict.fromkeys(find_column(name, sample.columns) for name in asked))
    names = our_names([JOINED, POINTER], sample.columns)
    column = names[JOINED] if len(sources) > 1 else sources[0] if sources else obvious
    assert column is not None
    # A pointer from an earlier run must not outlive the column that it named.
    needs_pointer = column != obvious or names[POINTER] != POINTER
    return ReviewText(sources or (column,), column, names[POINTER] if needs_pointer else None)
