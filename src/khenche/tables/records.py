"""Read JSON and JSON Lines. Each record's own text is kept, to be written back untouched."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import polars as pl

from khenche.errors import KhencheError
from khenche.tables.source import Source
from khenche.tables.table import RECORD, exact_as_float
from khenche.tables.vocabulary import mentions_review, names_review

MAX_JSON_BYTES = 500_000_000
_SURROGATE = re.compile("[\ud800-\udfff]")
# Python writes a missing value as NaN, which is no review.
_DECODER = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else float(name))
_encode = json.JSONEncoder(ensure_ascii=False).encode

Record = dict[str, Any]


def is_json_lines(source: Source) -> bool:
    """Whether the file has a record a line, and is not one JSON document."""
    lines = [line for line in source.head if line.strip()]
    if len(lines) == 1:
        return isinstance(record := _parse(lines[0].strip()), dict) and not (
            _by_column(record) or _wrapped(record)
        )
    opening = [line.startswith("{") and not line.rstrip().endswith(",") for line in lines]
    return not lines[0].lstrip().startswith("[") and 2 * sum(opening) > len(lines)


def read_json_lines(source: Source) -> Iterator[pl.DataFrame]:
    number = 0
    for block in source.blocks():
        records, texts = [], []
        for line in block:
            number += 1
            if not (text := line.strip().lstrip("\ufeff")):
                continue
            if isinstance(record := _parse(text), dict):
                records.append(record)
                texts.append(text)
            else:
                source.reject(number, record)
        yield _frame(records, texts, source)


def read_json(source: Source) -> Iterator[pl.DataFrame]:
    if source.path.stat().st_size > MAX_JSON_BYTES:
        raise KhencheError(
            f"{source.name} is past the limit of {MAX_JSON_BYTES // 10**6} MB for one JSON "
            "document. Save it as JSON Lines, which has no limit."
        )
    try:
        lines = chain.from_iterable(source.blocks())
        document = _DECODER.decode("".join(lines))
    except json.JSONDecodeError as error:
        raise KhencheError(
            f"{source.name}, line {error.lineno}: invalid JSON ({_cause(error)}). Mend it."
        ) from None
    except RecursionError:
        raise KhencheError(f"{source.name} is nested too deeply. Flatten its records.") from None
    if isinstance(document, dict):
        document = _by_column(document) or document
    if isinstance(document, dict):
        lists = _wrapped(document)
        if len(lists) > 1:
            raise KhencheError(
                f"{source.name} holds several lists ({', '.join(lists)}). "
                "Save the list of reviews as a file of its own."
            )
        source.notes += [f"Reading the list under {key!r}." for key in lists]
        document = next(iter(lists.values()), [document])
    if not isinstance(document, list) or any(isinstance(item, list) for item in document):
        raise KhencheError(
            f'{source.name} should hold a list of records, like [{{"review": "…"}}].'
        )
    for start in range(0, len(document), 10_000):
        items = document[start : start + 10_000]
        records = [item if isinstance(item, dict) else {"text": item} for item in items]
        texts = [_SURROGATE.sub(_escaped, _encode(record)) for record in records]
        yield _frame(records, texts, source)


def _parse(line: str) -> Record | str:
    """The record on a line, or what is wrong with it."""
    try:
        record, end = _DECODER.raw_decode(line)
    except json.JSONDecodeError as error:
        return f"this is not a whole JSON record ({_cause(error)})"
    except (RecursionError, ValueError):
        return "the record is nested too deeply, or has a number of thousands of digits"
    if end == len(line) and isinstance(record, dict):
        return record
    return 'this is not one whole record, like {"review": "…"}'


def _cause(error: json.JSONDecodeError) -> str:
    return f"{error.msg.removesuffix(' at').lower()} at character {error.colno}"


def _by_column(document: Record) -> list[Record]:
    """The records of a document that holds a list, or a numbered object, for each column."""
    columns = [
        list(values.values())
        if isinstance(values, dict) and "".join(values).isdecimal()
        else values
        for values in document.values()
    ]
    if not all(isinstance(values, list) and len(values) == len(columns[0]) for values in columns):
        return []
    if any(values and isinstance(values[0], dict) for values in columns[:1]):
        return []
    return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]


def _wrapped(document: Record) -> dict[str, list[Any]]:
    """The lists of records in a document such as `{"data": {"reviews": […]}}`."""
    if any(
        names_review(key) and isinstance(value, str) and " " in value
        for key, value in document.items()
    ):
        return {}
    lists: dict[str, list[Any]] = {}
    for key, value in document.items():
        if isinstance(value, dict):
            lists |= _wrapped(value)
        elif (
            isinstance(value, list) and value and (isinstance(value[0], dict) or names_review(key))
        ):
            lists[key] = value
    return {key: value for key, value in lists.items() if names_review(key)} or lists


def _frame(records: list[Record], texts: list[str], source: Source) -> pl.DataFrame:
    keys = dict.fromkeys(chain.from_iterable(records))
    source.check_width(len(keys))
    columns = {}
    for key in keys:
        values = [record.get(key) for record in records]
        columns[_valid(key)] = _column(values)
        if mentions_review(key):
            columns |= {
                _valid(f"{key}.{name}"): inner
                for name, inner in _inner_texts(values)
                if f"{key}.{name}" not in keys
            }
    return pl.DataFrame({**columns, RECORD: pl.Series(texts, dtype=pl.String)})


def _inner_texts(values: list[Any]) -> Iterator[tuple[str, pl.Series]]:
    """A review one level down, as in `{"review": {"text": "…"}}`, gets a column of its own."""
    objects = [value if type(value) is dict else {} for value in values]
    for name in filter(names_review, dict.fromkeys(chain.from_iterable(objects))):
        yield name, _column([inner.get(name) for inner in objects])


def _column(values: list[Any]) -> pl.Series:
    """Values of one plain type keep it. Nested and mixed values become their JSON text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {bool} or kinds == {float}:
        return pl.Series(values)
    if kinds <= {int, float}:
        whole = [value for value in values if type(value) is int]
        if min(whole) >= -(2**63) and max(whole) < 2**63:
            if kinds == {int}:
                return pl.Series(values, dtype=pl.Int64)
            if exact_as_float(pl.Series(whole)):
                return pl.Series(values, dtype=pl.Float64)
    if kinds != {str}:
        values = [v if v is None or type(v) is str else _encode(v) for v in values]
    try:
        return pl.Series(values, dtype=pl.String)
    except UnicodeEncodeError:
        return pl.Series([value and _valid(value) for value in values], dtype=pl.String)


def _valid(text: str) -> str:
    """Replace the half emoji that a site leaves when it shortens a review. Offsets hold."""
    return _SURROGATE.sub("\ufffd", text)


def _escaped(surrogate: re.Match[str]) -> str:
    return f"\\u{ord(surrogate[0]):04x}"
