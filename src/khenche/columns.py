"""Results as table columns: the one shape that files, data frames and Spark share."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from operator import attrgetter

import numpy as np
import polars as pl

from khenche.results import Result

PREFIX = "khenche_"
OPINION_SCHEMA = pl.Schema(
    {
        "aspect": pl.String(),
        "polarity": pl.String(),
        "confidence": pl.Float64(),
        "start": pl.Int64(),
        "end": pl.Int64(),
        "evidence": pl.String(),
    }
)
RESULT_SCHEMA = pl.Schema(
    {
        "polarity": pl.String(),
        "confidence": pl.Float64(),
        "domain": pl.String(),
        "opinions": pl.List(pl.Struct(OPINION_SCHEMA)),
        "predicted_rating": pl.Float64(),
        "spam_probability": pl.Float64(),
    }
)


def result_columns(results: Sequence[Result]) -> pl.DataFrame:
    """A row for each result, in `RESULT_SCHEMA`."""
    # Polars builds nested values from Python objects slowly, so opinions are gathered by index.
    nested = [result.opinions for result in results]
    opinions = _columns(list(chain.from_iterable(nested)), OPINION_SCHEMA).to_struct("opinions")
    counts = np.fromiter(map(len, nested), np.int64, len(nested))
    rows = np.repeat(np.arange(len(nested)), counts)
    grouped = pl.DataFrame({"row": rows, "opinions": opinions}).group_by("row").agg("opinions")
    flat = pl.Schema({name: kind for name, kind in RESULT_SCHEMA.items() if name != "opinions"})
    return (
        _columns(results, flat)
        .with_columns(row=pl.int_range(pl.len()))
        .join(grouped, on="row", how="left", maintain_order="left")
        .with_columns(pl.col("opinions").fill_null(pl.lit([], RESULT_SCHEMA["opinions"])))
        .select(RESULT_SCHEMA.names())
    )


def free_names(ours: Iterable[str], taken: Collection[str]) -> dict[str, str]:
    """A name for each of our columns, prefixed where needed to spare a user's column.

    Case is ignored, as Excel and Spark ignore it.
    """
    used = {name.casefold() for name in taken}
    names = {}
    for name in ours:
        free = name
        while free.casefold() in used:
            free = PREFIX + free
        used.add(free.casefold())
        names[name] = free
    return names


def _columns(records: Sequence[object], schema: pl.Schema) -> pl.DataFrame:
    return pl.DataFrame({name: list(map(attrgetter(name), records)) for name in schema}, schema)
