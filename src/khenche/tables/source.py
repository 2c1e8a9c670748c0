"""A file or sheet being read: how to read it, its lines, and what its reader learns about it."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from khenche.errors import KhencheError, Note

MAX_RECORD_CHARACTERS = 16_000_000
MAX_COLUMNS = 16_384
_BLOCK_CHARACTERS = 2_000_000
_BYTE_ORDER_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

# What a reader may add after a file's own columns: a row's number as a spreadsheet shows it, its
# first line as an editor does, and a JSON record's own text.
ROW, LINE, RECORD = HIDDEN = "\x1frow", "\x1fline", "\x1frecord"


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What a user can say about a file. `header_row` counts from 1, and 0 means no header."""

    columns: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    header_row: int | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False
    results: bool = False
    """The file is read for its results, and is not to be written back."""


@dataclass
class Source:
    path: Path
    name: str
    options: ReadOptions
    sheet: str | None = None  # only in a workbook of several
    sheet_names: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    unnamed_columns: set[str] = field(default_factory=set)
    parent_columns: set[str] = field(default_factory=set)  # of the place that nested reviews are on
    number_formats: dict[str, str] = field(default_factory=dict)  # Excel's, by column
    typed: bool = False  # JSON and Parquet have lists and nulls of their own
    longest_line: int = MAX_RECORD_CHARACTERS
    vlsp_format: str | None = None

    def __str__(self) -> str:
        return self.name if self.sheet is None else f"{self.name} [{self.sheet}]"

    def note(self, message: str, *, code: str, **values: Any) -> None:
        self.notes.append(Note(message, code=code, file=str(self), **values))

    def refusal(self, message: str, *, code: str, **values: Any) -> KhencheError:
        return KhencheError(message, code=code, file=str(self), **values)

    def archive_refusal(self) -> KhencheError:
        message = "{file} is an archive, not a table. Unpack it, and name the files in it."
        return self.refusal(message, code="archive")

    def reject(self, line: int, fault: str) -> None:
        """Stop at a broken record, or remember it if the user chose to go on."""
        if not self.options.skip_bad_rows:
            raise self.refusal(
                "{file}, line {line}: {fault}. Mend it, or let --skip-bad-rows go on without it.",
                code="broken_row",
                line=line,
                fault=fault,
            )
        self.note(
            "Skipped line {line} of {file}: {fault}.", code="skipped_row", line=line, fault=fault
        )

    def check_width(self, columns: int) -> None:
        if columns > MAX_COLUMNS:
            raise self.refusal(
                "{file} has more than {limit:,} columns, which is the limit. "
                "Give each review a row of its own.",
                code="too_many_columns",
                limit=MAX_COLUMNS,
            )

    @cached_property
    def head(self) -> list[str]:
        """The first lines: enough to tell the layout from."""
        return next(self.blocks(), [])[:1000]

    def lines(self) -> Iterator[str]:
        return (line.rstrip("\r\n") for line in chain.from_iterable(self.blocks()))

    def blocks(self) -> Iterator[list[str]]:
        """The lines, with their endings, a few megabytes at a time."""
        with self.path.open("rb") as file:
            marked = file.read(2) in _BYTE_ORDER_MARKS
        encoding = "utf-16" if marked else self.options.encoding or "utf-8"
        count = 0
        try:
            with self.path.open(encoding=encoding, newline="") as text:
                while lines := self._block(text):
                    too_long = len(lines[-1]) >= self.longest_line
                    if not count:
                        start = "".join(lines[:1000])[:1000]
                        if start.count("\0") > len(start) / 10:
                            raise self._wrong_encoding(encoding)
                        lines[:1] = filter(None, [lines[0].lstrip("\ufeff")])
                    count += len(lines)
                    if too_long:
                        raise self.refusal(
                            "{file}, line {line}: the line is past the limit of {limit:,} "
                            "characters. Give each review a line of its own.",
                            code="line_too_long",
                            line=count,
                            limit=self.longest_line,
                        )
                    yield lines
        except LookupError:
            raise KhencheError(
                "Unknown encoding {encoding!r}. Try utf-8, utf-16-le or cp1258.",
                code="unknown_encoding",
                encoding=encoding,
            ) from None
        except UnicodeError:
            raise self._wrong_encoding(encoding) from None

    def _block(self, text: TextIO) -> list[str]:
        lines, size = [], 0
        while size < _BLOCK_CHARACTERS and (line := text.readline(self.longest_line)):
            lines.append(line)
            size += len(line)
        return lines

    def _wrong_encoding(self, encoding: str) -> KhencheError:
        with self.path.open(encoding=encoding, errors="replace") as text:
            line = next((number for number, line in enumerate(text, 1) if "\ufffd" in line), 1)
        return self.refusal(
            "{file} is not {encoding} text (line {line}). Save the original as .xlsx or "
            "'CSV UTF-8', or name its encoding with --encoding, such as cp1258 or utf-16-le.",
            code="wrong_encoding",
            encoding=encoding.upper(),
            line=line,
        )
