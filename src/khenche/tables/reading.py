"""Open any supported file as a table."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

import polars as pl

from khenche.errors import KhencheError
from khenche.tables import lines, records
from khenche.tables.delimited import Shape, find_shape, read_delimited
from khenche.tables.source import ReadOptions, Source
from khenche.tables.table import CHUNK_ROWS, Table, without_empty_rows

_SUPPORTED = "CSV, TSV, Excel, JSON, JSON Lines, Parquet or plain text"
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FOREIGN_SIGNATURES = (b"%PDF", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff", b"Rar!", b"{\\rt")
_SPOOL_MEMORY = 32_000_000


def read_table(path: Path, *, sheet: str | None = None) -> pl.DataFrame:
    """A whole file. Cells of CSV and text files are strings, with `""` for an empty one."""
    with open_table(path, ReadOptions(sheet=sheet)) as table:
        return table.whole()


@contextmanager
def open_table(file: Path | BinaryIO, options: ReadOptions) -> Iterator[Table]:
    """Read a file or a stream through, checking every record."""
    with ExitStack() as stack:
        source = _source(file, options, stack)
        spool = stack.enter_context(tempfile.SpooledTemporaryFile(_SPOOL_MEMORY))
        table = Table(source, _frames(source), spool)
        if source.skipped and not table.height:
            line, fault = source.skipped[0]
            raise KhencheError(f"Every row of {source.name} is broken. Line {line}: {fault}.")
        if not table.height or not table.schema:
            raise KhencheError(f"{source.name} is empty: it has no rows of reviews.")
        yield table


def _source(file: Path | BinaryIO, options: ReadOptions, stack: ExitStack) -> Source:
    name = "Standard input"
    if isinstance(file, Path):
        name = str(file)
        if file.is_file():
            return Source(file, name, options)
        if file.is_dir():
            raise KhencheError(f"{file} is a folder. Name a file in it: {_SUPPORTED}.")
        if not file.exists():
            raise KhencheError(f"The file {file} does not exist. Check its name and folder.")
        file = stack.enter_context(file.open("rb"))
    # A pipe can be read only once, and the layout is judged before the rows are read.
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "input")
    with copy.open("wb") as target:
        shutil.copyfileobj(file, target)
    return Source(copy, name, options)


def _frames(source: Source) -> Iterator[pl.DataFrame]:
    """Choose the reader. Content counts above the suffix, which exports often get wrong."""
    suffix = source.path.suffix.lower()
    with source.path.open("rb") as file:
        signature = file.read(4)
    if signature in _WORKBOOK_SIGNATURES or (signature and suffix == ".xlsx"):
        from khenche.tables.excel import read_excel

        return without_empty_rows(read_excel(source))
    if source.options.sheet is not None:
        raise KhencheError(f"{source.name} is not an Excel workbook. Leave out --sheet.")
    if signature == b"PAR1" or (signature and suffix == ".parquet"):
        return _read_parquet(source)
    if signature.startswith(_FOREIGN_SIGNATURES):
        raise KhencheError(f"{source.name} is not a table. Unpack it, or save it as {_SUPPORTED}.")
    return _text_frames(source, suffix)


def _text_frames(source: Source, suffix: str) -> Iterator[pl.DataFrame]:
    if suffix == ".json":  # A whole document is often one line.
        source.longest_line = records.MAX_JSON_BYTES
    start = "".join(source.head).lstrip()[:1000]
    if not start:
        return iter(())
    if re.match(r"<(\?xml|!doctype|html|table)", start, re.IGNORECASE):
        raise KhencheError(f"{source.name} is a web page or XML. Save it as .xlsx or CSV.")
    if suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\{\s*"|\[\s*(\{|"[^"]*"\s*,)', start):
        by_line = suffix in (".jsonl", ".ndjson") and not start.startswith("[")
        if by_line or records.is_json_lines(source):
            return records.read_json_lines(source)
        return records.read_json(source)
    if lines.is_vlsp_blocks(source):
        return lines.read_vlsp_blocks(source)
    if lines.is_vlsp_comments(source):
        return lines.read_vlsp_comments(source)
    shape = find_shape(source)
    is_table = (
        suffix in (".csv", ".tsv") or source.options.header_row or _shows_table(shape, suffix)
    )
    frames = read_delimited(source, shape) if is_table else lines.read_lines(source)
    return without_empty_rows(frames)


def _shows_table(shape: Shape, suffix: str) -> bool:
    """Whether a file that its name does not call a table is one, and not a review a line."""
    if shape.width == 1:
        return shape.names_review and not shape.titled
    if suffix != ".txt":
        return True
    return shape.regularity > 0.5 and (
        shape.separator == "\t" or (shape.names_review and not shape.padded)
    )


def _read_parquet(source: Source) -> Iterator[pl.DataFrame]:
    try:
        yield from pl.scan_parquet(source.path, glob=False).collect_batches(chunk_size=CHUNK_ROWS)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise KhencheError(
            f"{source.name} is damaged or is not Parquet. Export it again."
        ) from None
