"""Which columns hold the dates and the stars: the ones named, or else the clear choice."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import polars as pl

from khenche.errors import KhencheError, Note
from khenche.findings.dates import Dates, read_dates
from khenche.findings.stars import Stars, read_stars
from khenche.text import fold

_SAMPLE = 1000
_READABLE = 0.7
_MOST_SOURCES = 500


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
        "|predicted|sentiment|parent|dia diem|thoi diem|ngay"
    ),
)


_NOTES = {
    "date": "Dates come from the column “{column}”.",
    "stars": "Stars come from the column “{column}”, out of {scale}.",
    "date_unclear": "Several columns hold dates ({columns}). Name one with --date to get a trend.",
    "stars_unclear": "Several columns hold stars ({columns}). Name one with --stars.",
    "month_first": "The dates in “{column}” put the month first, and were read that way.",
    "assumed": "The dates in “{column}” were read day first, though no day above 12 proves it.",
    "mixed": "There is no trend, because “{column}” has both day-first and month-first dates. "
    "Write them all one way, such as 2024-12-31.",
    "swapped": "There is no trend, because “{column}” mixes date cells with text dates: Excel has "
    "probably swapped the day and the month of some. Use the file as it was exported.",
    "empty_column": "The column “{column}” is empty, so it was not used.",
    "unread": "Unreadable cells of “{column}” count as empty: {count}, such as “{cell}”.",
}
_UNTRUSTED = ("mixed", "swapped")


def _note(code: str, **values: str | int) -> Note:
    return Note(_NOTES[code], code=code, **values)


def choose_dates(
    frame: pl.DataFrame, named: str | None, sources: pl.Series | None
) -> tuple[pl.Series, list[Note]]:
    dates = pl.repeat(None, len(frame), dtype=pl.Date, eager=True)
    notes: list[Note] = []
    for column, parts in _choices(frame, named, DATE, sources, notes).items():
        # One source's days above 12 settle the order for the others, unless they disagree.
        together = pl.concat(parts)
        readings = [(together, read_dates(frame[column].gather(together)))]
        if readings[0][1].order in _UNTRUSTED and len(parts) > 1:
            readings = [(rows, read_dates(frame[column].gather(rows))) for rows in parts]
        notes.append(_note("date", column=column))
        for rows, (values, order) in readings:
            if order in _UNTRUSTED and column == named:
                raise KhencheError(_NOTES[order], code=order, column=column)
            if order in _UNTRUSTED:
                return dates.clear(len(frame)), [_note(order, column=column)]
            if order in ("month_first", "assumed"):
                notes.append(_note(order, column=column))
            dates.scatter(rows, values)
        notes += _unread(frame[column].gather(together), dates.gather(together))
    return dates, list(dict.fromkeys(notes))


def choose_stars(
    frame: pl.DataFrame, named: str | None, sources: pl.Series | None
) -> tuple[Stars, list[Note]]:
    """Sources that differ in their scale are all brought to five stars."""
    notes: list[Note] = []
    readings = []
    for column, parts in _choices(frame, named, STARS, sources, notes).items():
        own = [(rows, read_stars(frame[column].gather(rows))) for rows in parts]
        notes += [_note("stars", column=column, scale=read.scale) for _, read in own]
        values = pl.concat(read.values for _, read in own)
        notes += _unread(frame[column].gather(pl.concat(parts)), values)
        readings += own
    scale = min((read.scale for _, read in readings), default=5)
    stars = pl.repeat(None, len(frame), dtype=pl.Float64, eager=True)
    for rows, read in readings:
        stars.scatter(rows, read.values * scale / read.scale)
    return Stars(stars, scale), list(dict.fromkeys(notes))


def _choices(
    frame: pl.DataFrame,
    named: str | None,
    kind: _Kind,
    sources: pl.Series | None,
    notes: list[Note],
) -> dict[str, list[pl.Series]]:
    """Each chosen column, with the rows of each source that uses it."""
    if named is not None:
        if (filled := _filled(frame[named])).is_empty():
            notes.append(_note("empty_column", column=named))
            return {}
        if not kind.read(filled, True).values.count():
            raise KhencheError(
                "--{option} cannot read the column {column!r}: it holds {cell!r}. "
                "Name a column with values such as {examples}.",
                code="unreadable_column",
                option=kind.option,
                column=named,
                cell=filled[0][:40],
                examples=kind.examples,
            )
    choices: dict[str, list[pl.Series]] = {}
    for rows in _rows_of_each(sources, len(frame)):
        part = frame[rows]
        if named is not None and part[named].count():
            best = [named]
        else:
            fitting = [column.name for column in part if fits(column, kind)]
            fitting = [name for name in fitting if not _is_parents(part[name], kind)]
            best = [name for name in fitting if kind.preferred.search(_header(name))] or fitting
        if len(best) > 1:
            notes.append(_note(f"{kind.option}_unclear", columns=", ".join(best)))
        elif best:
            choices.setdefault(best[0], []).append(rows)
    return choices


def _is_parents(cells: pl.Series, kind: _Kind) -> bool:
    """Whether these are averages of places, repeated beside their reviews, and not just sorted."""
    if kind is not STARS or len(runs := cells.rle()) * 5 > len(cells):
        return False
    stars = read_stars(runs.struct.field("value"))
    values = stars.values.drop_nulls()
    in_order = values.is_sorted() or values.is_sorted(descending=True)
    return bool((values * 2 % 1 > 0).any()) and not (in_order and stars.scale == 10)


def _rows_of_each(sources: pl.Series | None, height: int) -> Iterator[pl.Series]:
    rows = pl.int_range(height, dtype=pl.UInt32, eager=True).alias("row")
    # A user's own column of that name may hold a link for each review.
    if sources is None or sources.n_unique() > min(max(height / 3, 12), _MOST_SOURCES):
        return iter([rows])
    return iter(rows.to_frame().group_by(source=sources, maintain_order=True).agg("row")["row"])


def fits(cells: pl.Series, kind: _Kind) -> bool:
    header = _header(cells.name)
    if kind.misleading.search(header):
        return False
    sample = _filled(cells.drop_nulls().head(20 * _SAMPLE)).head(_SAMPLE)
    # An id can look like an epoch and a quantity like stars, so numbers need a familiar header.
    values = kind.read(sample, bool(kind.familiar.search(header))).values
    return values.count() > _READABLE * len(sample)


def _header(column: str) -> str:
    return " ".join(re.findall("[a-z]+", fold(column)))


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
    return [_note("unread", column=cells.name, count=len(unread), cell=unread[0][:40])]
