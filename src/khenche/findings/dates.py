"""Dates as exports write them."""

from typing import Literal, NamedTuple

import polars as pl

# How cells such as 03/04/2024 were read: proved by a day above 12, or only assumed.
Order = Literal["day_first", "month_first", "assumed", "mixed", "swapped"]

_YEARS = (1995, 2099)
_VIETNAM = pl.duration(hours=7)
_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NUMBERS = {name: str(number) for number, name in enumerate(_MONTH_NAMES, 1)}

_WEEKDAY = r"(?:thứ \w+|chủ nhật|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*),? "
_TIME = r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?[ ,|-]+"
_PREAMBLE = rf"^'?(?:{_WEEKDAY})?(?:{_TIME})?(?:ngày )?"
_END = r"(?:\D|$)"
_NAME = rf"(?<month>{'|'.join(_MONTH_NAMES)})[a-z]*\.?"
_DAY = r"(?<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?<year>\d{4}|\d\d)"
_MONTH = r"(?<month>\d\d?)"
_EITHER_ORDER = rf"^{_DAY} ?[-/.] ?{_MONTH} ?[-/.] ?{_YEAR}{_END}"
_ZONED = (
    r"^(?<day>\d{4}-\d\d-\d\d)[ t](?<hour>\d\d):(?<minute>\d\d)[:.\d]* ?"
    r"(?:z|utc|(?<sign>[+-])(?<hours>\d\d):?(?<minutes>\d\d)?)(?:$|[ \[])"
)
_SPELLINGS = (
    rf"^(?<year>\d{{4}})[-/.]{_MONTH}(?:[-/.]{_DAY}{_END}|$)",
    r"^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)(?:\d{6})?(?:[ t]|$)",
    rf"^(?:{_DAY},? )?(?:tháng|thang|thg|th) ?{_MONTH}(?:,? n[aă]m |[ ,/-]+){_YEAR}{_END}",
    rf"^{_DAY}[ /-]{_NAME}[ ,/-]+{_YEAR}{_END}",
    rf"^{_NAME} (?:{_DAY},? )?(?<year>\d{{4}}){_END}",
    rf"^(?<day>){_MONTH}[-/](?<year>\d{{4}})$",
)


class Dates(NamedTuple):
    values: pl.Series
    order: Order | None = None


def read_dates(cells: pl.Series, *, numbers: bool = True) -> Dates:
    """The date that each cell starts with, or null. An instant has its day in Vietnam's time.

    A `mixed` or `swapped` order cannot be trusted. `numbers` lets in epochs and Excel's days.
    """
    if cells.dtype == pl.Date:
        return Dates(_believable([cells]))
    spellings = cells.cast(pl.String).str.slice(0, 80)
    distinct = spellings.unique(maintain_order=True)
    if (distinct := distinct.filter(distinct.str.contains(r"\d.*\d.*\d.*\d"))).is_empty():
        return Dates(pl.Series(dtype=pl.Date).clear(len(cells)))
    dates, order = _read(distinct, numbers)
    return Dates(spellings.replace_strict(distinct, dates, default=None), order)


def _read(cells: pl.Series, numbers: bool) -> Dates:
    text = cells.str.normalize("NFKC").str.to_lowercase()
    text = text.str.replace_all(r"\s+", " ").str.strip_chars().str.replace(_PREAMBLE, "")
    either = text.str.extract_groups(_EITHER_ORDER).struct.unnest()
    order = _order(either)
    swapped = either.rename({"day": "month", "month": "day"})
    ordered = {"month_first": [swapped], "mixed": [either, swapped]}.get(order or "", [either])
    spelled = [text.str.extract_groups(spelling).struct.unnest() for spelling in _SPELLINGS]
    readings = [
        _zoned_dates(text),
        *(_dates(one) for one in ordered + spelled if one["year"].count()),
    ]
    if _half_swapped(either, spelled[0]):
        order = "swapped"
    if numbers:
        readings.append(_counted_dates(text))
    return Dates(_believable(readings), order)


def _believable(readings: list[pl.Series]) -> pl.Series:
    within = [pl.when(dates.dt.year().is_between(*_YEARS)).then(dates) for dates in readings]
    return pl.select(pl.coalesce(within)).to_series()


def _order(parts: pl.DataFrame) -> Order | None:
    first, second = (parts[name].cast(pl.Int32, strict=False) for name in ("day", "month"))
    if not first.count():
        return None
    day_first = ((first > 12) & (second <= 12)).sum()
    month_first = ((second > 12) & (first <= 12)).sum()
    if not (day_first or month_first):
        return "assumed"
    # A rare cell in the other order is a slip of the hand, and is left unread.
    if min(day_first, month_first) * 20 > max(day_first, month_first):
        return "mixed"
    return "day_first" if day_first > month_first else "month_first"


def _half_swapped(typed: pl.DataFrame, iso: pl.DataFrame) -> bool:
    """Whether Excel took 05/03 for May the third, and left as text what it could not so misread."""
    day, month = (pl.col(name).cast(pl.Int32) for name in ("day", "month"))
    typed, iso = typed.drop_nulls("day"), iso.drop_nulls("day")
    return bool(
        len(typed)
        and typed.select((pl.max_horizontal(day, month) > 12).all()).item()
        and iso.select((day <= 12).all() & (day != month).any()).item()
    )


def _zoned_dates(text: pl.Series) -> pl.Series:
    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64).fill_null(0)

    sign = pl.when(sign="-").then(-1).otherwise(1)
    offset = sign * (number("hours") * 60 + number("minutes"))
    since_midnight = pl.duration(minutes=number("hour") * 60 + number("minute") - offset)
    moment = pl.col("day").str.to_datetime("%Y-%m-%d", strict=False) + since_midnight + _VIETNAM
    return text.str.extract_groups(_ZONED).struct.unnest().select(moment.dt.date()).to_series()


def _dates(parts: pl.DataFrame) -> pl.Series:
    year, month, day = pl.col("year"), pl.col("month"), pl.col("day")
    written = pl.concat_str(
        pl.when(year.str.len_chars() == 2).then("20" + year).otherwise(year),
        month.replace(_MONTH_NUMBERS),
        day.replace("", "1").fill_null("1"),
        separator="-",
    )
    return parts.select(written.str.to_date("%Y-%m-%d", strict=False)).to_series()


def _counted_dates(text: pl.Series) -> pl.Series:
    """Excel's days since 1899, and seconds to nanoseconds since 1970, told apart by their size."""
    number = pl.lit(text.str.replace(",", ".").cast(pl.Float64, strict=False))
    excel = pl.when(number.is_between(1e4, 1e5)).then((number.floor() - 25569) * 86400)
    epochs = [
        pl.when((number / unit).is_between(1e9, 5e9)).then(number / unit)
        for unit in (1, 1e3, 1e6, 1e9)
    ]
    moment = pl.from_epoch(pl.coalesce(excel, *epochs).cast(pl.Int64)) + _VIETNAM
    return pl.select(moment.dt.date()).to_series()
