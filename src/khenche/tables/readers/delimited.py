"""Read CSV and its kin. Every cell is text, so that `00123` stays `00123`."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import polars as pl

from khenche.tables.column_names import names_review
from khenche.tables.formulas import unguard
from khenche.tables.readers.body import body_rows
from khenche.tables.readers.header import Header, filled, find_header, name_columns
from khenche.tables.source import LINE, MAX_RECORD_CHARACTERS, ROW, Source

_SEPARATORS = "\t,;|"
# In a file of one column, commas are part of the reviews.
_NO_SEPARATOR = "\ud800"
_ID_OR_DATE = re.compile(r"[^\s\d]*\d\S*( [\d:]+)?")
_OPEN_QUOTE = "a quote mark opens a cell and does not close it at the cell's end"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)


@dataclass(frozen=True)
class Shape:
    """How a file is laid out, judged from its first lines."""

    separator: str
    padded: bool
    header: Header | None
    width: int
    lines_before_data: int
    regularity: float

    @property
    def names_review(self) -> bool:
        return any(map(names_review, self.header.names if self.header else ()))

    @property
    def titled(self) -> bool:
        return bool(self.header and self.header.titles)


def find_shape(source: Source) -> Shape:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    if source.head and (hint := _EXCEL_HINT.fullmatch(source.head[0])):
        return _shape(source, hint[1], skip=1)
    single = _shape(source, _NO_SEPARATOR)
    start = "".join(source.head)
    shapes = [_shape(source, separator) for separator in _SEPARATORS if separator in start]
    tables = [shape for shape in shapes if _is_table(shape, single, start)]
    return max(
        tables,
        key=lambda shape: (shape.names_review, bool(shape.header), shape.regularity),
        default=single,
    )


def read_delimited(source: Source, shape: Shape) -> Iterator[pl.DataFrame]:
    header = shape.header
    if header:
        header = header._replace(names=unguard(pl.Series(header.names)).to_list())
    names = name_columns(header, shape.width, source)
    frames = (_frame(rows, names) for rows in _rows(source, shape) if rows)
    return body_rows(frames, header, source)


def _frame(rows: list[list[Any]], names: list[str]) -> pl.DataFrame:
    *columns, numbers, lines = zip(*rows, strict=True)
    texts = (unguard(pl.Series(cells, dtype=pl.String)) for cells in columns)
    return pl.DataFrame(dict(zip(names, texts, strict=True)) | {ROW: numbers, LINE: lines})


def _reader(lines: Iterable[str], separator: str, *, padded: bool, strict: bool) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=strict)


def _shape(source: Source, separator: str, *, skip: int = 0, padded: bool = False) -> Shape:
    reader = _reader(source.head[skip:], separator, padded=padded, strict=False)
    rows, ends = [], []
    with suppress(csv.Error):  # The full reading reports it, with its line.
        for row in reader:
            rows.append(row)
            ends.append(skip + reader.line_num)
    source.check_width(len(rows[0]) if rows else 0)
    found = find_header(rows, source)
    header, data = (found.names, rows[found.last + 1 :]) if found else (None, rows)
    if header and header[1:] and not padded and all(name[:1] == " " for name in header[1:]):
        return _shape(source, separator, skip=skip, padded=True)
    widths = Counter(len(row) for row in data if filled(row))
    width = widths.most_common(1)[0][0] if widths else 1
    if header and (width > len(header) or filled(header[width:])):
        width = len(header)
    regularity = widths[width] / widths.total() if widths else 1
    return Shape(separator, padded, found, width, ends[found.last] if found else skip, regularity)


def _is_table(shape: Shape, single: Shape, start: str) -> bool:
    """Whether a separator divides columns, or only turns up in reviews."""
    if shape.width == 1:
        return False
    if shape.names_review or (shape.separator == "\t" and shape.regularity > 0.5):
        return True
    if single.names_review and not shape.titled:
        return False
    if shape.header and not shape.padded and (shape.regularity > 0.5 or shape.width > 2):
        return True
    # People type a space after a comma, and programs do not.
    unquoted = re.sub(r'"[^"]*"', "", start)
    spaced = unquoted.count(f"{shape.separator} ")
    return shape.regularity > 0.5 and 2 * spaced < unquoted.count(shape.separator)


def _rows(source: Source, shape: Shape) -> Iterator[list[list[Any]]]:
    """Each block's rows, at the table's width, and followed by their row's and line's numbers."""
    number = shape.header.last + 1 if shape.header else 0
    width, short = shape.width, []
    above = ""  # the first cell of the row before
    for records in _records(source, shape):
        rows = []
        for line, row in records:
            number += 1
            if row is None:
                source.reject(line, _OPEN_QUOTE)
                continue
            if len(row) == width:
                pass
            elif not filled(row):
                row = [None] * width
            # A program that ends every row with a separator leaves no row of the header's width.
            elif len(row) > width and not filled(row[width:]) and shape.regularity == 0:
                row = row[:width]
            elif len(row) > width or _continues(row[0], above):
                source.reject(line, f"the row has {len(row)} cell(s), and the table {width}")
                continue
            else:
                row += [""] * (width - len(row))
                short.append(line)
            above = row[0] or above
            row += number, line
            rows.append(row)
        yield rows
    if short:
        source.note(
            "{file}: the last cells are missing, and taken for empty, on line(s) {lines}.",
            code="short_rows",
            lines=short,
        )


def _continues(cell: str, above: str) -> bool:
    """Whether words stand under an id or a date, as when a bare line break has cut a review."""
    is_prose = cell[:1].islower() or len(cell.split()) > 3
    return is_prose and bool(_ID_OR_DATE.fullmatch(above)) and not _ID_OR_DATE.fullmatch(cell)


def _records(source: Source, shape: Shape) -> Iterator[list[tuple[int, list[Any] | None]]]:
    """Each block's records with their first lines. One that runs past its block waits for the next.

    A record whose quote marks do not pair up is `None`.
    """
    parse = partial(_reader, separator=shape.separator, padded=shape.padded, strict=True)
    lines: list[str] = []
    before, start = 1, shape.lines_before_data
    for block in chain(source.blocks(), [None]):
        lines += block or ()
        records: list[tuple[int, list[Any] | None]] = []
        while start < len(lines):
            first = start
            reader = parse(map(lines.__getitem__, range(first, len(lines))))
            try:
                for row in reader:
                    end = first + reader.line_num
                    usual = len(row) == shape.width and end == start + 1
                    if not usual and all(rows := [_tabbed(one, shape) for one in lines[start:end]]):
                        records += enumerate(rows, before + start)
                    else:
                        records.append((before + start, row))
                    start = end
            except csv.Error as error:
                if block and "end of data" in str(error):
                    break
                # In a file of one column, such a quote mark is the review's own.
                line = lines[start].rstrip("\r\n")
                records.append(
                    (before + start, [line] if shape.width == 1 else _tabbed(line, shape))
                )
                start += 1
        yield records
        lines, before, start = lines[start:], before + start, 0


def _tabbed(line: str, shape: Shape) -> list[str] | None:
    """A whole row of tab-separated text, in which quote marks are often only quote marks."""
    if shape.separator != "\t":
        return None
    cells = line.rstrip("\r\n").split("\t")
    return cells if len(cells) == shape.width else None
