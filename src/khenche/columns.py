"""Results as table columns: the one shape that files, data frames and Spark share."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import is_dataclass
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np
import polars as pl

from khenche.analyzer import Analyzer
from khenche.records import Column, Records, Tuples
from khenche.schema import Opinion, Remark, Result, field_names

PREFIX = "khenche_"


def schema_of(record: Any) -> pl.Schema:
    hints = get_type_hints(record)
    return pl.Schema({name: _column_type(hints[name]) for name in field_names(record)})


def _column_type(hint: Any) -> Any:
    if get_origin(hint) in (Union, UnionType):  # with None
        return _column_type(get_args(hint)[0])
    if get_origin(hint) is tuple:
        return pl.List(_column_type(get_args(hint)[0]))
    if is_dataclass(hint):
        return pl.Struct(schema_of(hint))
    return pl.DataType.from_python(str if get_origin(hint) is Literal else hint)


RESULT_SCHEMA, OPINION_SCHEMA, REMARK_SCHEMA = map(schema_of, (Result, Opinion, Remark))


def result_columns(results: Sequence[Result]) -> pl.DataFrame:
    """A row for each result, in `RESULT_SCHEMA`."""
    return _frame(Records.of(Result, results))


def analyze_to_columns(analyzer: Analyzer, texts: pl.Series, domain: str) -> pl.DataFrame:
    """The same for texts, without making a `Result` of each on the way."""
    parts, places = analyzer.analyze_into(_frame, texts.to_list(), domain)
    return pl.concat(parts, rechunk=True)[pl.Series(places, dtype=pl.UInt32)]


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


def _frame(records: Records, schema: Iterable[Any] = RESULT_SCHEMA.items()) -> pl.DataFrame:
    columns = records.by_name()
    return pl.DataFrame({name: _series(columns[name], kind) for name, kind in schema})


def _series(column: Column, kind: Any) -> pl.Series:
    """Polars builds nested values from Python objects slowly, so they are built flat."""
    if isinstance(column, Records):
        return _frame(column, kind).to_struct()
    if not isinstance(column, Tuples):
        return pl.Series(column, dtype=kind)
    counts, items = np.array(column.counts, np.int64), _series(column.items, kind.inner)
    rows = pl.DataFrame({"row": np.arange(len(counts)).repeat(counts), "items": items})
    lists = rows.set_sorted("row").group_by("row", maintain_order=True).agg("items")["items"]
    # Rows with no item take one more, empty list.
    places = np.where(counts > 0, (counts > 0).cumsum() - 1, len(lists))
    return lists.append(pl.Series([[]], dtype=kind)).gather(places)
