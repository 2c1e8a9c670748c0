"""The rows of one or more files and sheets, read once and set aside in chunks.

So a broken record, the number of rows and every column's type are known before the analysis
starts, while memory holds one chunk at a time.
"""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import polars as pl

from khenche.errors import Note
from khenche.tables.cells import as_text, exact_as_float, is_empty, spliced
from khenche.tables.layout import our_names
from khenche.tables.source import HIDDEN, LINE, RECORD, ROW, Source
from khenche.tables.spool import Span, Spool
from khenche.text import fold

SOURCE = "source"
CHUNK_ROWS = 10_000
SAMPLE_ROWS = 2000

Frames = Iterable[pl.DataFrame]


class Chunk(NamedTuple):
    frame: pl.DataFrame
    records: pl.Series | None = None


@dataclass
class Part:
    """One file or sheet of a table."""

    source: Source
    label: str = ""
    height: int = 0
    columns: dict[str, str] = field(default_factory=dict)  # the table's name for each, and its own
    spans: list[Span] = field(default_factory=list)


class Table:
    """Columns of the same name are one. With several parts, a last column names each row's."""

    def __init__(self, sources: Iterable[tuple[Source, Frames]], notes: list[Note]) -> None:
        self.notes = notes
        self._spool = Spool()
        self._types: dict[str, set[pl.DataType]] = {}
        self._too_long_for_float: set[str] = set()
        self._places: list[pl.DataFrame] = []
        self.parts = [part for one in sources if (part := self._read(*one)).height]
        self.height = sum(part.height for part in self.parts)
        self.schema = pl.Schema(
            (name, _common_type(found, fits_float=name not in self._too_long_for_float))
            for name, found in self._types.items()
        )
        self.source_column = our_names([SOURCE], self.schema)[SOURCE] if self.parts[1:] else None
        if self.source_column:
            self.schema[self.source_column] = pl.String()
        _label(self.parts)

    @property
    def typed(self) -> bool:
        return all(part.source.typed for part in self.parts)

    @property
    def number_formats(self) -> dict[str, str]:
        """Excel's format for each column, where its sheets agree on one."""
        found: dict[str, set[str | None]] = {}
        for part in self.parts:
            for name, own in part.columns.items():
                found.setdefault(name, set()).add(part.source.number_formats.get(own))
        return {name: code for name, (code, *others) in found.items() if code and not others}

    @cached_property
    def frame(self) -> pl.DataFrame:
        """All the rows at once."""
        return pl.concat(chunk.frame for chunk in self.chunks())

    def chunks(self, parts: Iterable[Part] | None = None) -> Iterator[Chunk]:
        for part in parts or self.parts:
            for span in part.spans:
                yield self._aligned(self._spool.get(span), part)

    def sample(self, parts: list[Part] | None = None) -> pl.DataFrame:
        """Rows from all over, since exports come sorted by product, date or stars."""
        share = min(1, SAMPLE_ROWS / sum(part.height for part in parts or self.parts))
        # Through bytes, because rows taken from a chunk would keep all of its text alive.
        taken = [
            frame.sample(math.ceil(frame.height * share), seed=0).serialize()
            for frame, _ in self.chunks(parts)
        ]
        return pl.concat(pl.DataFrame.deserialize(BytesIO(rows)) for rows in taken)

    def place(self, index: int) -> str:
        """Where a user finds a row, such as `labels.csv, row 9, line 11`."""
        for part, places in zip(self.parts, self._places, strict=True):
            if index >= part.height:
                index -= part.height
                continue
            row, line = places.row(index)
            where = [f"row {row}"] * bool(row) + [f"line {line}"] * bool(line and line != row)
            sheet = [f"sheet {part.source.sheet!r}"] * (part.source.sheet is not None)
            return ", ".join([part.source.name, *sheet, *(where or [f"record {index + 1}"])])
        raise IndexError(index)

    def _read(self, source: Source, frames: Frames) -> Part:
        part = Part(source)
        types: dict[str, set[pl.DataType]] = {}
        written, too_long, places = set(), set(), []
        for frame in filter(len, frames):
            for column in own_columns(frame):
                types.setdefault(column.name, set()).add(column.dtype)
                if column.name not in source.unnamed_columns or not is_empty(column).all():
                    written.add(column.name)
                if column.dtype == pl.Int64 and not exact_as_float(column):
                    too_long.add(column.name)
            source.check_width(len(types))
            numbers = {name: _column(frame, name).cast(pl.UInt32) for name in (ROW, LINE)}
            places.append(pl.DataFrame(numbers))
            part.spans += map(self._spool.put, frame.iter_slices(CHUNK_ROWS))
        if not written:
            return part
        known = {fold(name): name for name in self._types if name not in types and fold(name)}
        for own in filter(written.__contains__, types):
            name = own if own in self._types else known.pop(fold(own), own)
            part.columns[name] = own
            self._types.setdefault(name, set()).update(types[own])
            self._too_long_for_float |= {name} if own in too_long else set()
        self._places.append(pl.concat(places))
        part.height = self._places[-1].height
        return part

    def _aligned(self, stored: pl.DataFrame, part: Part) -> Chunk:
        columns = {}
        for name, kind in self.schema.items():
            column = _column(stored, part.columns.get(name))
            columns[name] = as_text(column) if kind == pl.String else column.cast(kind)
        records = stored.get_column(RECORD, default=None)
        if self.source_column:
            columns[self.source_column] = pl.repeat(part.label, stored.height, eager=True)
            if records is not None and list(part.columns) == list(part.columns.values()):
                added = json.dumps({self.source_column: part.label}, ensure_ascii=False)
                records = spliced(records, added)
            else:
                records = None
        return Chunk(pl.DataFrame(columns), records)


def own_columns(frame: pl.DataFrame) -> list[pl.Series]:
    return [column for column in frame if column.name not in HIDDEN]


def _column(frame: pl.DataFrame, name: str | None) -> pl.Series:
    there = name is not None and name in frame
    return frame[str(name)] if there else pl.repeat(None, frame.height, eager=True)


def _label(parts: list[Part]) -> None:
    """Name each part as briefly as tells it from the others."""
    files = Counter(part.source.name for part in parts)
    short = Counter(Path(name).name for name in files)
    for part in parts:
        name, sheet = part.source.name, part.source.sheet
        file = Path(name).name if short[Path(name).name] == 1 else name
        if files[name] == 1:
            part.label = file
        else:
            part.label = f"{file}: {sheet}" if len(files) > 1 else str(sheet)


def _common_type(types: set[pl.DataType], *, fits_float: bool) -> pl.DataType:
    types = types - {pl.Null()}
    if len(types) == 1:
        return types.pop()
    if types == {pl.Date(), pl.Datetime("ms")}:
        return pl.Datetime("ms")
    return pl.Float64() if types == {pl.Int64(), pl.Float64()} and fits_float else pl.String()
