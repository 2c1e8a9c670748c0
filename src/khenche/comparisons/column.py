"""Comparisons as a column of results."""

import json
from collections.abc import Iterable

import polars as pl

from khenche.columns import schema_of
from khenche.comparisons.finder import find_comparisons_many
from khenche.comparisons.records import Comparison
from khenche.tables.layout import COMPARISONS

COMPARISONS_TYPE = pl.List(pl.Struct(schema_of(Comparison)))


def comparison_column(texts: Iterable[str | None]) -> pl.Series:
    # polars reads JSON far faster than it reads nested Python values.
    cells = [json.dumps([one.to_dict() for one in found]) for found in find_comparisons_many(texts)]
    return pl.Series(COMPARISONS, cells, pl.String).str.json_decode(COMPARISONS_TYPE)
