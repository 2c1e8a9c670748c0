"""A column of any type as cells: flat, as text, or empty."""

from typing import Any

import polars as pl

_UNSEEN = "\u2060"


def literal_name(name: str) -> str:
    """Polars takes `*` and `^giá$` for patterns, so such a name ends unseen until it is written."""
    is_pattern = name == "*" or (name.startswith("^") and name.endswith("$"))
    return name + _UNSEEN if is_pattern else name


def written_name(name: str) -> str:
    return name[:-1] if literal_name(name[:-1]) == name else name


def is_empty(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        return ~column.str.contains(r"\S").fill_null(False)
    return column.is_null()


def exact_as_float(numbers: pl.Series) -> bool:
    """Whether whole numbers fit in the 15 digits that a float, and so Excel, keeps."""
    return bool((numbers.cast(pl.Float64).abs() < 1e15).all())


def flat(column: pl.Series) -> pl.Series:
    """A column that fits in cells: nested values as JSON, categories as their text."""
    column = without_bytes(column)
    if column.dtype.is_nested():
        return as_json(column)
    if column.dtype in (pl.Categorical, pl.Enum, pl.Null):
        return column.cast(pl.String)
    return column.fill_nan(None) if column.dtype.is_float() else column


def as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_temporal():
        return column.dt.to_string("iso").str.replace(r"\.0+($|[+-])", "$1")
    return flat(column).cast(pl.String)


def as_json(column: pl.Series) -> pl.Series:
    wrapped = column.to_frame("v").to_struct(column.name).struct.json_encode()
    return wrapped.str.slice(len('{"v":')).str.head(-1).set(column.is_null(), None)


def spliced(records: pl.Series, fields: pl.Series | str) -> pl.Series:
    """JSON objects with another's fields at their end, and otherwise letter for letter."""
    opened = (records.str.head(-1).str.strip_chars_end() + ",").replace("{,", "{")
    return opened + (fields[1:] if isinstance(fields, str) else fields.str.slice(1))


def without_bytes(column: pl.Series) -> pl.Series:
    """Bytes as Base64, however deeply they are nested."""
    if "Binary" not in str(column.dtype):
        return column
    return pl.select(_base64(pl.lit(column), column.dtype)).to_series().alias(column.name)


def _base64(values: pl.Expr, kind: Any) -> pl.Expr:
    if isinstance(kind, pl.List | pl.Array):
        return values.cast(pl.List(kind.inner)).list.eval(_base64(pl.element(), kind.inner))
    if isinstance(kind, pl.Struct):
        return values.struct.with_fields(_base64(pl.field(f.name), f.dtype) for f in kind.fields)
    return values.bin.encode("base64") if kind == pl.Binary else values
