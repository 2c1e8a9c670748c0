"""Frames set aside in a temporary file, so that memory holds one at a time."""

import os
import tempfile
import weakref
from io import BytesIO

import polars as pl

_IN_MEMORY = 32_000_000

Span = tuple[int, int]  # offset and size


class Spool:
    """The file has no name, and goes when the spool does."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def put(self, frame: pl.DataFrame) -> Span:
        packed = frame.write_ipc(None, compression="lz4").getvalue()
        return self._file.seek(0, os.SEEK_END), self._file.write(packed)

    def get(self, span: Span) -> pl.DataFrame:
        self._file.seek(span[0])
        return pl.read_ipc(BytesIO(self._file.read(span[1])))
