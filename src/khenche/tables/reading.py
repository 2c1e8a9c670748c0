"""Open any supported files as one table."""

import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import polars as pl

from khenche.errors import KhencheError, Note
from khenche.tables.layout import find_name
from khenche.tables.readers import lines, records
from khenche.tables.readers.delimited import Shape, find_shape, read_delimited
from khenche.tables.readers.parquet import read_parquet
from khenche.tables.source import ReadOptions, Source
from khenche.tables.table import Frames, Table

Input = Path | BinaryIO

_SUPPORTED = "CSV, TSV, Excel, JSON, JSON Lines, Parquet or plain text"
_TABLE_SUFFIXES = ".csv .tsv .xlsx .xlsm .xlsb .xls .ods .json .jsonl .ndjson .parquet".split()  # noqa: SIM905
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARCHIVE_SIGNATURES = (b"\x1f\x8b", b"Rar!", b"7z\xbc\xaf")
_FOREIGN_SIGNATURES = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"{\\rt")


def read_table(path: Path, options: ReadOptions | None = None) -> pl.DataFrame:
    """A whole file. Cells of CSV and text files are strings, with `""` for an empty one."""
    return load_table(path, options).frame


def load_table(given: Input | list[Input], options: ReadOptions | None = None) -> Table:
    """Read files, folders or a stream through, checking every record."""
    inputs, options = given if isinstance(given, list) else [given], options or ReadOptions()
    notes: list[Note] = []
    table = Table(_parts(inputs, options, notes), notes)
    if not table.height:
        names = ", ".join(map(_name, inputs))
        if skipped := next((note for note in notes if note.code == "skipped_row"), None):
            raise KhencheError(
                "Every row of {file} is broken. Line {line}: {fault}.",
                code="all_rows_broken",
                **skipped.values,
            )
        raise KhencheError("{file} is empty: it has no rows of reviews.", code="empty", file=names)
    if options.sheets and not any(part.source.sheet_names for part in table.parts):
        raise table.parts[0].source.refusal(
            "{file} is not an Excel workbook. Leave out --sheet.", code="no_sheets"
        )
    if table.source_column:
        notes.append(
            Note(
                "Reading {count} files or sheets: {sources}. The column {column!r} names each "
                "row's, and --group-by {column} compares them.",
                code="several_sources",
                count=len(table.parts),
                sources=[part.label for part in table.parts],
                column=table.source_column,
            )
        )
    return table


def _parts(
    inputs: Sequence[Input], options: ReadOptions, notes: list[Note]
) -> Iterator[tuple[Source, Frames]]:
    """Each file or sheet that has rows."""
    for file, named in _files(inputs, notes):
        with ExitStack() as stack:
            whole = Source(_on_disk(file, stack), _name(file), options, notes=notes)
            for source, frames in _read(whole):
                first = next(rest := filter(len, frames), None)
                if first is None:
                    source.note("{file} has no rows.", code="no_rows")
                elif not named and all(find_name(n, first.columns) for n in ("domain", "opinions")):
                    source.note("{file} holds results, and is left out.", code="results_left_out")
                else:
                    yield source, chain([first], rest)


def _files(inputs: Sequence[Input], notes: list[Note]) -> Iterable[tuple[Input, bool]]:
    """Each file once, and whether the user named it or only its folder."""
    files: dict[Input, tuple[Input, bool]] = {}
    for one in inputs:
        if isinstance(one, Path) and one.is_dir():
            for path in _folder_files(one, notes):
                files.setdefault(path.resolve(), (path, False))
        else:
            files[one.resolve() if isinstance(one, Path) else one] = one, True
    return files.values()


def _folder_files(folder: Path, notes: list[Note]) -> list[Path]:
    # `~$` marks the lock of a workbook that is open in Excel.
    entries = [path for path in folder.iterdir() if not path.name.startswith((".", "~$"))]
    entries.sort(key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.name.casefold()))
    files = [path for path in entries if path.is_file()]
    # Beside tables, a text file is more likely someone's notes.
    tables = [path for path in files if path.suffix.lower() in _TABLE_SUFFIXES]
    if not (tables := tables or [path for path in files if path.suffix.lower() == ".txt"]):
        raise KhencheError(
            f"The folder {{file}} has no file of reviews: {_SUPPORTED}.",
            code="empty_folder",
            file=str(folder),
        )
    if others := [path.name for path in entries if path not in tables]:
        message = "{file}: left out {others}. Name any that holds reviews."
        notes.append(Note(message, code="files_left_out", file=str(folder), others=others))
    return tables


def _name(file: Input) -> str:
    return str(file) if isinstance(file, Path) else "Standard input"


def _on_disk(file: Input, stack: ExitStack) -> Path:
    if isinstance(file, Path):
        if file.is_file():
            return file
        if not file.exists():
            raise KhencheError(
                "The file {file} does not exist. Check its name and folder.",
                code="no_file",
                file=str(file),
            )
        file = stack.enter_context(file.open("rb"))
    # A pipe can be read only once, and the layout is judged before the rows are read.
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "input")
    with copy.open("wb") as target:
        shutil.copyfileobj(file, target)
    return copy


def _read(source: Source) -> Iterable[tuple[Source, Frames]]:
    """Choose the reader. Content counts above the suffix, which exports often get wrong."""
    suffix = source.path.suffix.lower()
    with source.path.open("rb") as file:
        signature = file.read(4)
    if signature in _WORKBOOK_SIGNATURES or (signature and suffix == ".xlsx"):
        from khenche.tables.readers.excel import read_excel

        return read_excel(source)
    if signature == b"PAR1" or (signature and suffix == ".parquet"):
        return [(source, read_parquet(source))]
    if signature.startswith(_ARCHIVE_SIGNATURES):
        raise source.archive_refusal()
    if signature.startswith(_FOREIGN_SIGNATURES):
        raise source.refusal(f"{{file}} is not a table. Save it as {_SUPPORTED}.", code="no_table")
    return [(source, _read_text(source, suffix))]


def _read_text(source: Source, suffix: str) -> Frames:
    if suffix == ".json":  # A whole document is often one line.
        source.longest_line = records.MAX_JSON_BYTES
    start = "".join(source.head).lstrip()[:1000]
    if not start:
        return ()
    if re.match(r"<(\?xml|!doctype|html|table)", start, re.IGNORECASE):
        raise source.refusal(
            "{file} is a web page or XML. Save it as .xlsx or CSV.", code="web_page"
        )
    if suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\{\s*"|\[\s*(\{|"[^"]*"\s*,)', start):
        by_line = suffix in (".jsonl", ".ndjson") and not start.startswith("[")
        if by_line or records.is_json_lines(source):
            return records.read_json_lines(source)
        return records.read_json(source)
    if frames := lines.read_campaign_texts(source):
        return frames
    shape = find_shape(source)
    if suffix in (".csv", ".tsv") or source.options.header_row or _shows_table(shape, suffix):
        return read_delimited(source, shape)
    return lines.read_lines(source)


def _shows_table(shape: Shape, suffix: str) -> bool:
    """Whether a file that its name does not call a table is one, and not a review a line."""
    if shape.width == 1:
        return shape.names_review and not shape.titled
    if suffix != ".txt":
        return True
    return shape.regularity > 0.5 and (
        shape.separator == "\t" or (shape.names_review and not shape.padded)
    )
