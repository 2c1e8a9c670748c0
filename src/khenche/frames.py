"""Analyse a column of a pandas or polars frame. Neither library is imported until it is used."""

import sys
from collections.abc import Hashable, Iterable
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

from khenche.analyzer import Analyzer
from khenche.errors import KhencheError
from khenche.schema import AUTO

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

Frame = TypeVar("Frame")

_bundled = cache(Analyzer.load)


def analyze_frame(
    frame: Frame, column: Hashable, *, domain: str = AUTO, analyzer: Analyzer | None = None
) -> Frame:
    """A new pandas or polars frame: the same rows and index, with the result columns added.

    Where a column's name is taken, ours gets the prefix `khenche_`.
    """
    for library, add_results in (("pandas", _add_to_pandas), ("polars", _add_to_polars)):
        if library in sys.modules and isinstance(frame, sys.modules[library].DataFrame):
            return cast(Frame, add_results(frame, column, domain, analyzer or _bundled()))
    raise TypeError(
        f"Expected a pandas or polars DataFrame, not {type(frame).__name__}. "
        "Collect a lazy frame first, and give a Spark frame to khenche.spark.analyze()."
    )


def position_of(column: Hashable, columns: Iterable[Hashable]) -> int:
    """Where the one column of this name stands."""
    names = list(columns)
    if column not in names:
        choices = ", ".join(map(repr, names[:20])) + (", …" if len(names) > 20 else "")
        raise KhencheError(f"There is no column {column!r}. Choose from: {choices}.")
    if names.count(column) > 1:
        raise KhencheError(f"Several columns are named {column!r}. Rename the one to analyse.")
    return names.index(column)


def not_text(column: Hashable, kind: object) -> KhencheError:
    return KhencheError(f"The column {column!r} holds {kind}, not text. Name the reviews' column.")


def _add_to_polars(frame: "pl.DataFrame", column: Hashable, domain: str, analyzer: Analyzer) -> Any:
    import polars as pl

    from khenche.columns import analyze_to_columns, free_names

    texts = frame.to_series(position_of(column, frame.columns))
    if texts.dtype.is_float():
        texts = texts.fill_nan(None)
    if texts.dtype not in (pl.String, pl.Categorical, pl.Enum) and texts.count():
        raise not_text(column, texts.dtype)
    added = analyze_to_columns(analyzer, texts, domain)
    return frame.hstack(added.rename(free_names(added.columns, frame.columns)))


def _add_to_pandas(frame: "pd.DataFrame", column: Hashable, domain: str, analyzer: Analyzer) -> Any:
    import pandas as pd

    from khenche.columns import RESULT_SCHEMA, free_names

    cells = frame.iloc[:, position_of(column, frame.columns)]
    values = cells.astype(object).where(cells.notna(), None).tolist()
    if cells.count() and not any(isinstance(value, str) for value in values):
        raise not_text(column, type(cells.dropna().iloc[0]).__name__)
    # A spreadsheet stores the review "10" as a number, amid the text.
    texts = [None if value is None else str(value) for value in values]
    records = [result.to_dict() for result in analyzer.analyze_many(texts, domain=domain)]

    extended = frame.copy()
    lower_levels = [""] * (frame.columns.nlevels - 1)
    taken = [str(name) for name in frame.columns.get_level_values(0)]
    for name, free in free_names(RESULT_SCHEMA, taken).items():
        kind = RESULT_SCHEMA[name]
        added = pd.Series(
            [record[name] for record in records],
            dtype=object if kind.is_nested() else kind.to_python(),
        )
        # The same index on both sides, so that pandas aligns nothing and labels may repeat.
        extended[(free, *lower_levels) if lower_levels else free] = added.set_axis(extended.index)
    return extended
