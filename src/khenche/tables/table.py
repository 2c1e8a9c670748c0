"""A file's rows, read once and set aside in chunks.

So a broken record, the number of rows and every column's type are known before the analysis
starts, while memory holds one chunk at a time.
"""

import math
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import IO, NamedTuple

import polars as pl

from khenche.tables.source import Source

# The column in which a JSON reader passes on each record's own text.
RECORD = "\x1frecord"
CHUNK_ROWS = 10_000
SAMPLE_ROWS = 2000


class Chunk(NamedTuple):
    frame: pl.DataFrame
    records: pl.Series | None = None


class Table:
    def __init__(self, source: Source, frames: Iterable[pl.DataFrame], spool: IO[bytes]) -> None:
        self.source = source
        self.height = 0
        self._spool = spool
        self._sizes: list[int] = []
        types: dict[str, set[pl.DataType]] = {}
        written: set[str] = set()
        too_long_for_float: set[str] = set()
        for frame in frames:
            for column in frame:
                types.setdefault(column.name, set()).add(column.dtype)
                if column.name in source.unnamed_columns and not is_empty(column).all():
                    written.add(column.name)
                if column.dtype == pl.Int64 and not exact_as_float(column):
                    too_long_for_float.add(column.name)
            source.check_width(len(types))
            for chunk in frame.iter_slices(CHUNK_ROWS):
                self._store(chunk)
        left_out = {RECORD} | (source.unnamed_columns - written)
        self.schema = pl.Schema(
            (name, _common_type(found, fits_float=name not in too_long_for_float))
            for name, found in types.items()
            if name not in left_out
        )

    def chunks(self) -> Iterator[Chunk]:
        offset = 0
        for size in self._sizes:
            self._spool.seek(offset)
            stored = pl.read_ipc(BytesIO(self._spool.read(size)))
            offset += size
            absent = pl.repeat(None, stored.height, eager=True)
            columns = {
                name: stored.get_column(name, default=absent).cast(kind)
                for name, kind in self.schema.items()
            }
            yield Chunk(pl.DataFrame(columns), stored.get_column(RECORD, default=None))

    def whole(self) -> pl.DataFrame:
        return pl.concat([self.schema.to_frame(), *(chunk.frame for chunk in self.chunks())])

    def sample(self) -> pl.DataFrame:
        """Rows from all over the file, since exports come sorted by product, date or stars."""
        share = min(1, SAMPLE_ROWS / self.height)
        # Through bytes, because rows taken from a chunk would keep all of its text alive.
        parts = [
            frame.sample(math.ceil(frame.height * share), seed=0).serialize()
            for frame, _ in self.chunks()
        ]
        return pl.concat(pl.DataFrame.deserialize(BytesIO(part)) for part in parts)

    def _store(self, chunk: pl.DataFrame) -> None:
        packed = chunk.write_ipc(None, compression="lz4")
        self._sizes.append(self._spool.write(packed.getvalue()))
        self.height += chunk.height


def without_empty_rows(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Drop empty rows. In a table of one column they are blank reviews, unless they end it."""
    waiting = 0
    for frame in frames:
        if frame.width > 1:
            yield frame.filter(~_empty_rows(frame))
        elif (written := frame.to_series().is_not_null().arg_true()).len():
            end = written[-1] + 1
            yield pl.concat([frame.clear(waiting), frame.head(end)]).fill_null("")
            waiting = frame.height - end
        else:
            waiting += frame.height


def _empty_rows(frame: pl.DataFrame) -> pl.Series:
    empty = pl.repeat(True, frame.height, eager=True)
    for column in frame:
        if not (empty := empty & is_empty(column)).any():
            break
    return empty


def is_empty(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        return ~column.str.contains(r"\S").fill_null(False)
    return column.is_null()


def exact_as_float(numbers: pl.Series) -> bool:
    """Whether whole numbers fit in the 15 digits that a float, and so Excel, keeps."""
    return bool((numbers.cast(pl.Float64).abs() < 1e15).all())


def _common_type(types: set[pl.DataType], *, fits_float: bool) -> pl.DataType:
    types = types - {pl.Null()}
    if len(types) == 1:
        return types.pop()
    return pl.Float64() if types == {pl.Int64(), pl.Float64()} and fits_float else pl.String()
