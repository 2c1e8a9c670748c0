"""Read JSON and JSON Lines. Each record's own text is kept, to be written back untouched."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import polars as pl

from khenche.tables.cells import exact_as_float, literal_name
from khenche.tables.column_names import asks_opinion, mentions_review, names_review
from khenche.tables.readers.nesting import Record, holds_reviews, inherited, nested_reviews
from khenche.tables.source import LINE, RECORD, Source

MAX_JSON_BYTES = 500_000_000
_SURROGATE = re.compile("[\ud800-\udfff]")
# Python writes a missing value as NaN, which is no review.
_DECODER = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else float(name))
_LENIENT = json.JSONDecoder(parse_constant=_DECODER.parse_constant, strict=False)
_encode = json.JSONEncoder(ensure_ascii=False).encode


class _Entry(NamedTuple):
    record: Record
    text: str | None = None
    line: int | None = None


class _Fault(NamedTuple):
    line: int
    fault: str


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
    return _frames(_line_records(source), source)


def read_json(source: Source) -> Iterator[pl.DataFrame]:
    if source.path.stat().st_size > MAX_JSON_BYTES:
        raise source.refusal(
            "{file} is past the limit of {limit} MB for one JSON document. "
            "Save it as JSON Lines, which has no limit.",
            code="json_too_large",
            limit=MAX_JSON_BYTES // 10**6,
        )
    document = _parse("".join(chain.from_iterable(source.blocks())))
    if isinstance(document, _Fault):
        raise source.refusal(
            "{file}, line {line}: {fault}. Mend it.", code="broken_json", **document._asdict()
        )
    if isinstance(document, dict):
        document = _by_column(document) or document
    if isinstance(document, dict):
        lists = {} if nested_reviews(document) else _wrapped(document)
        if len(lists) > 1:
            raise source.refusal(
                "{file} holds several lists ({keys}). "
                "Save the list of reviews as a file of its own.",
                code="several_lists",
                keys=list(lists),
            )
        document = next(iter(lists.values()), [document])
    if not isinstance(document, list) or any(isinstance(item, list) for item in document):
        raise source.refusal(
            '{file} should hold a list of records, like [{{"review": "…"}}].', code="no_records"
        )
    entries = (_Entry(item if isinstance(item, dict) else {"text": item}) for item in document)
    return _frames(entries, source)


def read_records(records: Iterable[str], source: Source) -> Iterator[pl.DataFrame]:
    return _frames((_Entry(_parse(record)) for record in records), source)


def _line_records(source: Source) -> Iterator[_Entry]:
    """A record that a stray line break has cut is put together again."""
    cut: list[tuple[int, str]] = []
    parse = _parse_result if source.options.results else _parse
    for number, line in enumerate(chain(source.lines(), [None]), 1):
        if cut and (line is None or line.lstrip("\ufeff").startswith("{")):
            record = _parse("\n".join(piece for _, piece in cut), _LENIENT)
            if isinstance(record, dict):
                source.note(
                    "{file}: the record on line {line} goes on in the next, and is read whole.",
                    code="joined_lines",
                    line=cut[0][0],
                )
                yield _Entry(record, line=cut[0][0])
            else:
                yield from _whole_lines(cut, source)
            cut = []
        if line is None or not (cut or (text := line.strip().lstrip("\ufeff"))):
            continue
        if not cut and isinstance(record := parse(text), dict):
            yield _Entry(record, text, number)
        else:
            cut.append((number, line))


def _whole_lines(lines: list[tuple[int, str]], source: Source) -> Iterator[_Entry]:
    for number, line in lines:
        if isinstance(record := _parse(line), dict):
            yield _Entry(record, line=number)
        elif line.strip():
            other = 'this is not one whole record, like {"review": "…"}'
            source.reject(number, record.fault if isinstance(record, _Fault) else other)


def _parse(text: str, decoder: json.JSONDecoder = _DECODER) -> Any:
    try:
        return decoder.decode(text)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at').lower()} at character {error.colno}"
        return _Fault(error.lineno, f"invalid JSON ({cause})")
    except (RecursionError, ValueError):
        return _Fault(1, "the record is nested too deeply, or has a number of thousands of digits")


def _parse_result(text: str) -> Any:
    """Our own lists stay text. They are most of a line, and polars decodes them much faster."""
    rest, lists = text, {}
    for key in ("remarks", "opinions"):
        before, opening, after = rest.rpartition(f',"{key}":[{{')
        items, closing, after = after.partition('}],"')
        if opening and closing:
            rest, lists[key] = f'{before},"{key}":null,"{after}', f"[{{{items}}}]"
    record = _parse(rest)
    # Otherwise a cut fell inside a string, or inside a user's own record.
    if isinstance(record, dict) and all(record.get(key, "") is None for key in lists):
        return record | lists
    return _parse(text)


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


def _frames(entries: Iterator[_Entry], source: Source) -> Iterator[pl.DataFrame]:
    source.typed = True
    start = list(islice(entries, 200))
    entries = chain(start, entries)
    if any(holds_reviews(entry.record) for entry in start):
        source.note(
            "{file}: each nested review is a row, with the fields of the record that holds it.",
            code="nested_reviews",
        )
        entries = _unnested(entries, source)
    while batch := list(islice(entries, 5000)):
        yield _frame(batch, source)


def _unnested(entries: Iterator[_Entry], source: Source) -> Iterator[_Entry]:
    rows = ((*pair, entry.line) for entry in entries for pair in nested_reviews(entry.record))
    review_keys: set[str] = set()
    # Many at once, since a review may lack a field that the next one has.
    while batch := list(islice(rows, 5000)):
        review_keys.update(key.casefold() for review, _, _ in batch for key in review)
        for review, parents, line in batch:
            fields = inherited(parents, review_keys)
            source.parent_columns.update(fields)
            yield _Entry(fields | review, line=line)


def _frame(entries: list[_Entry], source: Source) -> pl.DataFrame:
    records, texts, lines = zip(*entries, strict=True)
    keys = dict.fromkeys(chain.from_iterable(records))
    source.check_width(len(keys))
    columns = {}
    for key in keys:
        values = [record.get(key) for record in records]
        columns[literal_name(_valid(key))] = _column(values)
        for name, inner in _inner_fields(key, values):
            if name not in keys:
                columns[_valid(name)] = inner
    if source.options.results:
        return pl.DataFrame({**columns, LINE: lines})
    own = [
        text or _SURROGATE.sub(_escaped, _encode(record))
        for record, text in zip(records, texts, strict=True)
    ]
    return pl.DataFrame({**columns, LINE: lines, RECORD: own})


def _inner_fields(key: str, values: list[Any]) -> Iterator[tuple[str, pl.Series]]:
    """Where a review is one level down, as in `{"data": {"text": "…"}}`, its fields get columns."""
    if (wraps := key in ("data", "node")) or mentions_review(key):
        objects = [value if type(value) is dict else {} for value in values]
        for name in islice(dict.fromkeys(chain.from_iterable(objects)), 100):
            if wraps or asks_opinion(name):
                yield f"{key}.{name}", _column([inner.get(name) for inner in objects])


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
