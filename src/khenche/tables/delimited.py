"""Read CSV and its kin. Every cell is text, so that `00123` stays `00123`."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import polars as pl

from khenche.tables.formulas import unguard
from khenche.tables.header import column_names, filled, find_header
from khenche.tables.source import MAX_RECORD_CHARACTERS, Source
from khenche.tables.vocabulary import names_review

_SEPARATORS = "\t,;|"
# In a file of one column, commas are part of the reviews.
_NO_SEPARATOR = "\ud800"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)

Cells = Sequence[str | None]


@dataclass(frozen=True)
class Shape:
    """How a file is laid out, judged from its first lines."""

    separator: str
    padded: bool
    titled: bool
    header: list[str] | None
    width: int
    lines_before_data: int
    regularity: float
    notes: list[str]

    @property
    def names_review(self) -> bool:
        return any(map(names_review, self.header or ()))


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
    header = shape.header and unguard(pl.Series(shape.header)).to_list()
    names = column_names(header, shape.width, source)
    source.notes += shape.notes
    for rows in _rows(source, shape):
        columns = zip(*rows, strict=True) if rows else [()] * shape.width
        frame = pl.DataFrame(
            {
                name: unguard(pl.Series(cells, dtype=pl.String))
                for name, cells in zip(names, columns, strict=True)
            }
        )
        yield _without_header_rows(frame, header) if header and shape.width > 1 else frame


def _without_header_rows(frame: pl.DataFrame, header: list[str]) -> pl.DataFrame:
    """Exports that were pasted one after another bring a header each."""
    repeats = frame.to_series(0).str.strip_prefix("\ufeff") == header[0]
    for column, name in zip(frame.get_columns()[1:], header[1:], strict=False):
        repeats &= column == name
    return frame.filter(~repeats.fill_null(False))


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
    header, data = (rows[found.position], rows[found.position + 1 :]) if found else (None, rows)
    if header and header[1:] and not padded and all(name[:1] == " " for name in header[1:]):
        return _shape(source, separator, skip=skip, padded=True)
    widths = Counter(len(row) for row in data if filled(row))
    width = widths.most_common(1)[0][0] if widths else 1
    if header and (width > len(header) or filled(header[width:])):
        width = len(header)
    regularity = widths[width] / widths.total() if widths else 1
    return Shape(
        separator=separator,
        padded=padded,
        titled=found is not None and any(map(filled, rows[: found.position])),
        header=header,
        width=width,
        lines_before_data=ends[found.position] if found else skip,
        regularity=regularity,
        notes=found.note(rows) if found else [],
    )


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


def _rows(source: Source, shape: Shape) -> Iterator[list[Cells]]:
    """The records of each block of lines. One that runs past its block waits for the next."""
    parse = partial(_reader, separator=shape.separator, padded=shape.padded, strict=True)
    lines: list[str] = []
    lines_before, start = 0, shape.lines_before_data
    for block in chain(source.blocks(), [None]):
        lines += block or ()
        rows: list[Cells] = []
        while start < len(lines):
            first = start
            reader = parse(map(lines.__getitem__, range(first, len(lines))))
            try:
                for row in reader:
                    end = first + reader.line_num
                    if len(row) == shape.width and end == start + 1:
                        rows.append(row)
                    else:
                        rows += _unusual(row, lines[start:end], lines_before + start, shape, source)
                    start = end
            except csv.Error as error:
                if block and "end of data" in str(error):
                    break
                if literal := _literal(lines[start], shape):
                    rows.append(literal)
                else:
                    fault = "a quote mark opens a cell and does not close it at the cell's end"
                    source.reject(lines_before + start + 1, fault)
                start += 1
        yield rows
        lines, lines_before, start = lines[start:], lines_before + start, 0


def _unusual(
    row: list[str], lines: list[str], lines_before: int, shape: Shape, source: Source
) -> Sequence[Cells]:
    """The rows of a record that spans several lines, or that has the wrong number of cells."""
    literal = [cells for line in lines if (cells := _literal(line, shape))]
    if len(literal) == len(lines):
        return literal
    if len(row) == shape.width:
        return [row]
    if not filled(row):
        return [[None] * shape.width]
    # A program that ends every row with a separator leaves no row of the header's width.
    if len(row) > shape.width and not filled(row[shape.width :]) and shape.regularity == 0:
        return [row[: shape.width]]
    source.reject(lines_before + 1, f"the row has {len(row)} cell(s), and the table {shape.width}")
    return []


def _literal(line: str, shape: Shape) -> list[str] | None:
    """A whole row of tab-separated text, in which quote marks are often only quote marks."""
    if shape.separator != "\t":
        return None
    cells = line.rstrip("\r\n").split("\t")
    return cells if len(cells) == shape.width else None
