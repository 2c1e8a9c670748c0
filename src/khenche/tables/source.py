"""The file being read: how to read it, its lines, and what the user should hear about it."""

import codecs
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from khenche.errors import KhencheError

MAX_RECORD_CHARACTERS = 16_000_000
MAX_COLUMNS = 16_384
_BLOCK_CHARACTERS = 2_000_000
_BYTE_ORDER_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What a user can say about a file. `header_row` counts from 1, and 0 means no header."""

    columns: tuple[str, ...] = ()
    sheet: str | None = None
    header_row: int | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False


@dataclass
class Source:
    path: Path
    name: str
    options: ReadOptions
    notes: list[str] = field(default_factory=list)
    skipped: list[tuple[int, str]] = field(default_factory=list)
    unnamed_columns: set[str] = field(default_factory=set)
    longest_line: int = MAX_RECORD_CHARACTERS
    vlsp_format: str | None = None

    def reject(self, line: int, fault: str) -> None:
        """Stop at a broken record, or remember it if the user chose to go on."""
        if not self.options.skip_bad_rows:
            raise KhencheError(
                f"{self.name}, line {line}: {fault}. "
                "Mend it, or let `khenche analyze --skip-bad-rows` go on without it."
            )
        self.skipped.append((line, fault))

    def check_width(self, columns: int) -> None:
        if columns > MAX_COLUMNS:
            raise KhencheError(
                f"{self.name} has more than {MAX_COLUMNS:,} columns, which is the limit. "
                "Give each review a row of its own."
            )

    @cached_property
    def head(self) -> list[str]:
        """The first lines: enough to tell the layout from."""
        return next(self.blocks(), [])[:1000]

    def blocks(self) -> Iterator[list[str]]:
        """The lines, with their endings, a few megabytes at a time."""
        with self.path.open("rb") as file:
            marked = file.read(2) in _BYTE_ORDER_MARKS
        encoding = "utf-16" if marked else self.options.encoding or "utf-8"
        count = 0
        try:
            with self.path.open(encoding=encoding, newline="") as text:
                while block := text.read(_BLOCK_CHARACTERS) + text.readline(self.longest_line):
                    if not count:
                        block = self._checked_start(block)
                    lines = io.StringIO(block, newline="").readlines()
                    count += len(lines)
                    if lines and len(lines[-1]) >= self.longest_line:
                        raise KhencheError(
                            f"{self.name}, line {count}: the line is past the limit of "
                            f"{self.longest_line:,} characters. Give each review a line of its own."
                        )
                    yield lines
        except LookupError:
            raise KhencheError(
                f"Unknown encoding {encoding!r}. Try utf-8, utf-16-le or cp1258."
            ) from None
        except UnicodeError:
            raise self._wrong_encoding(encoding) from None

    def _checked_start(self, block: str) -> str:
        start = block[:1000]
        if start.count("\0") > len(start) / 10:
            raise self._wrong_encoding(self.options.encoding or "utf-8")
        return block.lstrip("\ufeff")

    def _wrong_encoding(self, encoding: str) -> KhencheError:
        with self.path.open(encoding="utf-8", errors="replace") as text:
            faulty = (number for number, line in enumerate(text, 1) if "\ufffd" in line)
            line = next(faulty, None) if encoding == "utf-8" else None
        return KhencheError(
            f"{self.name} is not {encoding.upper()} text{f' (line {line})' if line else ''}. "
            "Save it as 'CSV UTF-8', or name its encoding with `khenche analyze --encoding`, "
            "such as cp1258 or utf-16-le."
        )
