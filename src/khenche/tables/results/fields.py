"""A results file's columns back in their own types, whichever program saved them last."""

import json
import zlib
from ast import literal_eval
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from functools import partial
from itertools import islice
from typing import Any

import polars as pl

from khenche.columns import RESULT_SCHEMA, result_columns
from khenche.domains import BUILT_IN
from khenche.errors import KhencheError
from khenche.schema import KINDS, Opinion, Remark, Result, passages_as_remarks
from khenche.tables.cells import as_text
from khenche.tables.label_cells import Place, parse_cells
from khenche.tables.labels import parse_aspect, parse_number, parse_polarity
from khenche.tables.layout import TOPICS, TOPICS_TYPE, each
from khenche.tables.results.spreadsheet import PACKED, unpacked
from khenche.tables.table import CHUNK_ROWS

_TYPES = {**RESULT_SCHEMA, TOPICS: TOPICS_TYPE}
_LIMITS = {one.name: one.metadata for one in fields(Result)}
_NEEDED = {
    "opinions": ["aspect", "polarity"],
    "remarks": ["kind", "aspects", "confidence", "start", "end", "evidence"],
}
_CHANGED = "this is not as khenche wrote it. Restore the cell, or run `analyze` again."
_JSON = r'^\s*\[\s*(\]|\{\s*")'


def read_fields(ours: Mapping[str, pl.Series], place: Place) -> pl.DataFrame:
    """The results in `RESULT_SCHEMA`, from our columns by their plain names."""
    absent = pl.repeat(None, len(ours["polarity"]), dtype=pl.String, eager=True)
    results = pl.DataFrame({f: read_field(f, ours.get(f, absent), place) for f in RESULT_SCHEMA})
    if "remarks" in ours:
        return results
    rows = as_results(results, absent)
    return as_frame(replace(one, remarks=passages_as_remarks(one.opinions)) for one in rows)


def read_topics(ours: Mapping[str, pl.Series], place: Place) -> pl.DataFrame:
    """The named topics as they were found, as (row, name, polarity)."""
    lists = read_field(TOPICS, ours.get(TOPICS, pl.Series(dtype=TOPICS_TYPE)), place)
    return each(lists.to_frame(TOPICS), TOPICS)


def read_field(field: str, column: pl.Series, place: Place) -> pl.Series:
    kind = _TYPES[field]
    if kind.is_nested():
        lists = _lists(column, kind, place)
        needed = pl.all_horizontal(pl.col(_NEEDED.get(field, "row")).is_not_null())
        needed &= pl.col("kind").is_in(KINDS) if field == "remarks" else True
        items = each(lists.to_frame(field), field)
        for row in items.filter(~needed.fill_null(False))["row"].head(1):
            raise KhencheError(f"{place(row)}, column {column.name!r}: {_CHANGED}")
        return _spelled_alike(lists, items, place) if field == "opinions" else lists
    cells = as_text(column).replace("", None)
    if field == "domain":
        return cells.replace({domain.name["vi"]: name for name, domain in BUILT_IN.items()})
    if field == "polarity":
        values: dict[str, Any] = parse_cells(cells, parse_polarity, place)
    elif limits := _LIMITS[field]:
        number = partial(parse_number, name=field, low=limits["ge"], high=limits["le"])
        values = parse_cells(cells, number, place)
    else:
        return cells.cast(kind)
    return cells.replace_strict(values, default=None, return_dtype=kind)


def as_results(results: pl.DataFrame, texts: Iterable[str | None]) -> Iterator[Result]:
    for text, row in zip(texts, results.iter_rows(named=True), strict=True):
        row["opinions"] = tuple(Opinion(**one) for one in row["opinions"])
        row["remarks"] = tuple(
            Remark(**one | {"aspects": tuple(one["aspects"])}) for one in row["remarks"]
        )
        yield Result(text, **row)


def as_frame(results: Iterator[Result]) -> pl.DataFrame:
    chunks = iter(lambda: list(islice(results, CHUNK_ROWS)), [])
    return pl.concat([RESULT_SCHEMA.to_frame(), *map(result_columns, chunks)])


def json_cells(column: pl.Series, place: Place) -> pl.Series:
    """Lists as JSON, also those that were packed, or that pandas saved as Python shows them."""
    cells = as_text(column)
    is_json = cells.str.contains(_JSON).fill_null(False)
    others = parse_cells(cells.set(is_json, None), _as_json, place)
    return cells.zip_with(
        is_json, cells.replace_strict(others, default=None, return_dtype=pl.String)
    )


def _as_json(cell: str) -> str:
    try:
        return unpacked(cell) if cell.startswith(PACKED) else json.dumps([*literal_eval(cell)])
    except (ValueError, TypeError, SyntaxError, RecursionError, zlib.error):
        raise KhencheError(_CHANGED) from None


def _lists(column: pl.Series, kind: Any, place: Place) -> pl.Series:
    def decoded(cells: pl.Series) -> pl.Series:
        try:
            return cells.str.json_decode(kind)
        except pl.exceptions.PolarsError:
            raise KhencheError(_CHANGED) from None

    if column.dtype != kind:
        cells = json_cells(column, place)
        try:
            # In slices, because decoding takes many times the text's memory.
            starts = range(0, len(cells), CHUNK_ROWS)
            column = pl.concat(decoded(cells.slice(start, CHUNK_ROWS)) for start in starts)
        except KhencheError:
            parse_cells(cells, lambda cell: decoded(pl.Series([cell])), place)  # to name the row
            raise
    return column.fill_null(pl.lit([], kind))


def _spelled_alike(opinions: pl.Series, items: pl.DataFrame, place: Place) -> pl.Series:
    """People who correct JSON write `bãi xe` and `POS` there too."""
    spellings = {
        name: parse_cells(items[name], parse, lambda index: place(items["row"][index]))
        for name, parse in (("aspect", parse_aspect), ("polarity", parse_polarity))
    }
    changes = [
        pl.field(name).replace(values)
        for name, values in spellings.items()
        if any(typed != value for typed, value in values.items())
    ]
    return opinions.list.eval(pl.element().struct.with_fields(changes)) if changes else opinions
