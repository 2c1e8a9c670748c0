"""Which columns hold the dates and the stars: the ones named, or else the clear choice."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl

from khenche.errors import KhencheError
from khenche.report.dates import Dates, read_dates
from khenche.report.options import plain
from khenche.report.stars import Stars, read_stars

_SAMPLE = 1000
_READABLE = 0.7


def _any_word(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b")


@dataclass(frozen=True)
class _Kind:
    """What the headers of one kind of column say, and how its cells are read."""

    option: str
    examples: str
    # The flag says that a number with nothing else around it may be read.
    read: Callable[[pl.Series, bool], Dates | Stars]
    familiar: re.Pattern[str]
    preferred: re.Pattern[str]
    misleading: re.Pattern[str]


DATE = _Kind(
    "date",
    "31/12/2024 or 2024-12-31",
    lambda cells, numbers: read_dates(cells, numbers=numbers),
    familiar=_any_word("date|c?time|datetime|timestamp|at|created|ngay|thoi gian|thoi diem"),
    preferred=_any_word(
        "review(ed)?|comment|created?|ctime|posted|published|danh gia|binh luan|nhan xet|ngay dang"
        "|^date$|^ngay$"
    ),
    misleading=_any_word("birth(day)?|dob|sinh|crawl(ed)?|scraped?|export(ed)?|joined|id|ma"),
)
STARS = _Kind(
    "stars",
    "5, 4,5 or 8/10",
    lambda cells, numbers: read_stars(cells, bare=numbers),
    familiar=_any_word("stars?|ratings?|rate|score|sao|diem|danh gia|xep hang"),
    preferred=_any_word("review|overall|tong|^(stars?|rating|score|(so )?sao|diem)$"),
    misleading=_any_word(
        "hotel|class|hang sao|khach san|product|avg|average|trung binh|count|luot|so danh gia|id|ma"
        "|predicted|sentiment|dia diem|thoi diem|ngay"
    ),
)


@dataclass(frozen=True)
class Note:
    """Something to tell the reader: a key of the wording's `notes`, and what fills its gaps."""

    key: str
    details: dict[str, Any]


def choose_dates(frame: pl.DataFrame, named: str | None) -> tuple[pl.Series | None, list[Note]]:
    column, notes = _choose(frame, named, DATE)
    if column is None:
        return None, notes
    dates = read_dates(frame[column])
    if dates.order == "mixed":
        if named is not None:
            raise KhencheError(
                f"The column {column!r} has both day-first and month-first dates. "
                "Write them all one way, such as 2024-12-31."
            )
        return None, [Note("mixed", {"column": column})]
    if dates.order in ("month_first", "assumed"):
        notes.append(Note(dates.order, {"column": column}))
    return dates.values, notes + _unread(frame[column], dates.values)


def choose_stars(frame: pl.DataFrame, named: str | None) -> tuple[Stars | None, list[Note]]:
    column, notes = _choose(frame, named, STARS)
    if column is None:
        return None, notes
    stars = read_stars(frame[column])
    notes[0].details["scale"] = stars.scale
    return stars, notes + _unread(frame[column], stars.values)


def _choose(frame: pl.DataFrame, named: str | None, kind: _Kind) -> tuple[str | None, list[Note]]:
    if named is None:
        fitting = [column for column in frame.columns if _fits(frame[column], kind)]
        best = [column for column in fitting if kind.preferred.search(_header(column))] or fitting
        if len(best) > 1:
            return None, [Note(f"{kind.option}_unclear", {"columns": ", ".join(best)})]
        if not best:
            return None, []
        named = best[0]
    elif (filled := _filled(frame[named])).is_empty():
        return None, [Note("empty", {"column": named})]
    elif not kind.read(filled, True).values.count():
        raise KhencheError(
            f"--{kind.option} cannot read the column {named!r}: it holds {filled[0][:40]!r}. "
            f"Name a column with values such as {kind.examples}."
        )
    return named, [Note(kind.option, {"column": named})]


def _fits(cells: pl.Series, kind: _Kind) -> bool:
    header = _header(cells.name)
    if kind.misleading.search(header):
        return False
    sample = _filled(cells).head(_SAMPLE)
    # An id can look like an epoch and a quantity like stars, so numbers need a familiar header.
    values = kind.read(sample, bool(kind.familiar.search(header))).values
    return values.count() > _READABLE * len(sample)


def _header(column: str) -> str:
    """The words of `createdAt`, `created_at` or `Created At`."""
    return " ".join(re.findall("[a-z]+", plain(re.sub("(?<=[a-z])(?=[A-Z])", " ", column))))


def _filled(cells: pl.Series) -> pl.Series:
    """The cells that say something, as text."""
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration, pl.Object):
        return pl.Series(cells.name, dtype=pl.String)
    text = cells.cast(pl.String)
    return text.filter(~text.str.contains(r"(?i)^\s*(?:0(?:\.0)?|-|n/?a|nan|null|none)?\s*$"))


def _unread(cells: pl.Series, values: pl.Series) -> list[Note]:
    unread = _filled(cells.filter(values.is_null()))
    if unread.is_empty():
        return []
    return [Note("unread", {"column": cells.name, "count": len(unread), "cell": unread[0][:40]})]
