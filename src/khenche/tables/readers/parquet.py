"""Read Parquet, with its own types."""

import json
import os
from collections.abc import Iterator
from itertools import chain, islice

import polars as pl

from khenche.tables.cells import flat, literal_name
from khenche.tables.readers.nesting import holds_reviews
from khenche.tables.readers.records import read_records
from khenche.tables.source import Source
from khenche.tables.table import CHUNK_ROWS

# For each frequency of pandas' periods: its length, and how pandas prints one.
_PERIODS = {
    "D": ("d", "%Y-%m-%d"),
    "M": ("mo", "%Y-%m"),
    "Q-DEC": ("q", "%YQ%q"),
    "Y-DEC": ("y", "%Y"),
}


def read_parquet(source: Source) -> Iterator[pl.DataFrame]:
    start = list(islice(frames := _frames(source), 1))
    frames = chain(start, frames)
    if start and pl.List in start[0].dtypes:
        sample = map(json.loads, _records(start[0].head(200)))
        if any(map(holds_reviews, sample)):
            return read_records(chain.from_iterable(map(_records, frames)), source)
    return frames


def _records(frame: pl.DataFrame) -> pl.Series:
    return flat(frame.to_struct())


def _frames(source: Source) -> Iterator[pl.DataFrame]:
    source.typed = True
    # Otherwise polars panics at a time zone such as +05:30.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    try:
        rows = pl.scan_parquet(source.path, glob=False)
        # In slices, because `collect_batches` can swallow a panic and end early.
        for start in range(0, rows.select(pl.len()).collect().item(), 5 * CHUNK_ROWS):
            frame = rows.slice(start, 5 * CHUNK_ROWS).collect()
            columns = (column.alias(literal_name(column.name)) for column in frame)
            yield pl.DataFrame({column.name: _plain(column) for column in columns})
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise source.refusal(
            "{file} is damaged or is not Parquet. Export it again.", code="damaged_parquet"
        ) from None


def _plain(column: pl.Series) -> pl.Series:
    """The same values in a type that every output can hold."""
    kind = column.dtype
    if isinstance(kind, pl.Datetime) and (kind.time_zone or "").startswith(("+", "-")):
        return column.to_physical().cast(pl.Datetime(kind.time_unit, "UTC"))
    if not isinstance(kind, pl.BaseExtension):
        return column
    stored = column.ext.storage()
    if kind.ext_name() == "pandas.period":
        frequency = json.loads(kind.ext_metadata() or "{}").get("freq")
        if frequency in _PERIODS:
            unit, pattern = _PERIODS[frequency]
            starts = pl.date(1970, 1, 1).dt.offset_by(pl.lit(stored.cast(pl.String) + unit))
            return pl.select(starts.dt.to_string(pattern)).to_series()
    return stored
