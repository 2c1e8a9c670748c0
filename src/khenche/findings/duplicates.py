"""Reviews that were exported twice.

Only rows that are the same in every cell can be duplicates. Even those may come from two people
who both wrote "Tốt", unless the text is long or a cell, such as an id, tells reviews apart.
"""

import re
from collections.abc import Collection

import polars as pl

from khenche.findings.dates import read_dates
from khenche.tables.cells import as_text, flat
from khenche.text import fold

LONG_WORDS = 10
_SAMPLE = 1000
_ENOUGH_ROWS = 10
_NAMES_AN_ID = re.compile(r"\b(id|stt|ma)\b")


def fingerprints(frame: pl.DataFrame, texts: pl.Series, ids: Collection[str]) -> pl.DataFrame:
    """What `earlier_copy` needs of some rows. `ids` are their `id_columns`."""
    long = texts.str.contains(rf"^\s*(?:\S+\s+){{{LONG_WORDS - 1}}}\S")
    return frame.select(
        fingerprint=_hashes(frame),
        long=long,
        has_id=pl.any_horizontal(False, *(frame[name].is_not_null() for name in ids)),
    )


def id_columns(frame: pl.DataFrame, texts: pl.Series, names: Collection[str]) -> set[str]:
    """Those of the names with a value of its own for nearly every review: ids, authors, times."""
    first = _hashes(frame).is_first_distinct() & (texts != "")
    sample, texts = frame.filter(first).head(_SAMPLE), texts.filter(first).head(_SAMPLE)
    return {name for name in names if _is_id(as_text(sample[name]), texts)}


def _hashes(frame: pl.DataFrame) -> pl.Series:
    return pl.DataFrame([flat(column) for column in frame]).hash_rows()


def _is_id(column: pl.Series, texts: pl.Series) -> bool:
    filled = column.drop_nulls()
    enough = 1 if _NAMES_AN_ID.search(fold(column.name)) else _ENOUGH_ROWS
    if len(filled) < enough or filled.n_unique() < 0.9 * len(filled):
        return False
    part_of_text = (
        pl.select(pl.lit(texts).str.contains(pl.lit(column), literal=True).mean()).item() or 0
    )
    timed = filled.str.contains(r"\d:\d") & ~filled.str.contains("00:00:00")
    days = read_dates(filled.filter(~timed), numbers=False).values.count()
    return bool(part_of_text < 0.9 and days * 2 < len(filled))


def earlier_copy(rows: pl.DataFrame) -> pl.Series:
    """For each duplicate, the row that it repeats."""
    same = rows.select("row", "long", "has_id", "fingerprint").with_columns(
        copies=pl.len().over("fingerprint"),
        turn=pl.col("row").cum_count().over("fingerprint"),
        first=pl.col("row").first().over("fingerprint"),
    )
    # Where most long reviews are there twice, so are the short ones.
    long = same.filter("long", turn=1)["copies"]
    exports = long.quantile(0.25, "lower") if len(long) >= _ENOUGH_ROWS else 1
    telling = pl.col("long") | pl.col("has_id")
    kept = pl.when(telling).then(1).otherwise((pl.col("copies") / exports).ceil())
    return same.select(pl.when(pl.col("turn") > kept).then("first")).to_series()
