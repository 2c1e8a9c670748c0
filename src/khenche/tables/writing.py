"""Write tables, chunk by chunk, so that an output appears whole or not at all."""

import codecs
import errno
import os
import re
import tempfile
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from khenche.errors import KhencheError
from khenche.files import replacing
from khenche.tables.cells import as_text, flat, without_bytes, written_name
from khenche.tables.formulas import guard
from khenche.tables.table import Frames
from khenche.tables.workbook import write_workbook


def write_table(frame: pl.DataFrame, path: Path) -> None:
    """Write a frame in the format that the path's suffix names."""
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in WRITERS:
        choices = ", ".join(f".{name}" for name in WRITERS)
        raise KhencheError(f"Cannot tell a format from {path.name}. End it with one of: {choices}.")
    with replacing(path) as draft, draft.open("wb") as file:
        WRITERS[suffix]([frame], file)


def write_csv(frames: Frames, file: BinaryIO, *, separator: str = ",") -> None:
    # Without the mark, Excel takes the file for a legacy encoding and breaks every accent.
    file.write(codecs.BOM_UTF8)
    for index, frame in enumerate(frames):
        header = pl.DataFrame([[*map(written_name, frame.columns)]], orient="row")
        for part in [frame] if index else [header, frame]:
            cells = pl.DataFrame({str(n): _csv_cells(column) for n, column in enumerate(part)})
            _write_rows(cells, file, separator=separator, line_terminator="\r\n")


def write_json_lines(frames: Frames, file: BinaryIO) -> None:
    for frame in frames:
        _for_json(frame).write_ndjson(rows := BytesIO())
        file.write(rows.getbuffer())


def write_parquet(frames: Frames, file: BinaryIO) -> None:
    # Polars cannot append to a file, but it can stream many files into one.
    with tempfile.TemporaryDirectory() as scratch:
        parts = []
        for index, frame in enumerate(frames):
            parts.append(Path(scratch, f"{index}.arrow"))
            named = pl.DataFrame({written_name(column.name): column for column in frame})
            parts[-1].write_bytes(named.write_ipc(None, compression="lz4").getvalue())
        try:
            pl.scan_ipc(parts, glob=False).sink_parquet(file, row_group_size=20_000)
        except pl.exceptions.ComputeError as error:
            # Polars hides the system's error, and in the file's footer even its number.
            if not (found := re.search(r"os error (\d+)|transport error", str(error))):
                raise
            number = int(found[1] or errno.ENOSPC)
            raise OSError(number, os.strerror(number)) from None


def json_records(frame: pl.DataFrame) -> pl.Series:
    return _for_json(frame).to_struct().struct.json_encode()


def _for_json(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame({written_name(column.name): without_bytes(column) for column in frame})


def write_lines(lines: pl.Series, file: BinaryIO) -> None:
    _write_rows(lines.to_frame(), file, quote_style="never")


def _write_rows(frame: pl.DataFrame, file: BinaryIO, **dialect: Any) -> None:
    # Through memory, so that a full disk or a closed pipe raises Python's own error.
    frame.write_csv(rows := BytesIO(), include_header=False, **dialect)
    file.write(rows.getbuffer())


def _csv_cells(column: pl.Series) -> pl.Series:
    column = flat(column)
    if column.dtype.is_temporal():
        column = as_text(column)
    if column.dtype != pl.String or column.null_count() == column.len():
        return column
    # Polars would write an empty string as a pair of quote marks.
    return guard(column).set(column == "", None)


WRITERS: dict[str, Callable[[Frames, BinaryIO], None]] = {
    "csv": write_csv,
    "tsv": partial(write_csv, separator="\t"),
    "xlsx": write_workbook,
    "jsonl": write_json_lines,
    "parquet": write_parquet,
}
