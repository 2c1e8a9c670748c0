"""The reviews period by period."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from khenche.findings.reviews import Reviews
from khenche.findings.tally import COUNTS, FEW

_UNITS = {"day": "1d", "week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}
_MOST_PERIODS = 60
_FEWEST_PERIODS = 3
_GROUPS_IN_FULL = 50
_CHUNK = 200_000


@dataclass(frozen=True)
class Trend:
    unit: str
    starts: list[date]
    counts: pl.DataFrame
    """Reviews on each side by group, subject and period (a place in `starts`).

    The group is null for the whole file, and the subject for the mood.
    """
    in_full: list[str]
    """The groups that have more than their mood: the largest, and those that changed."""

    def over_time(self, subject: str | None, polarity: str | None = None) -> list[int]:
        """The whole file's reviews in each period: those on one side, or all."""
        own = self.counts.filter(pl.col("group").is_null(), pl.col("subject").eq_missing(subject))
        sides = pl.sum_horizontal(polarity or ["positive", "negative", "neutral"])
        found = dict(own.select("period", sides).iter_rows())
        return [found.get(period, 0) for period in range(len(self.starts))]


def find_trend(reviews: Reviews, mentions: pl.DataFrame, changed: set[str | None]) -> Trend | None:
    """The trend, where the reviews come from more than one day."""
    dates = reviews.counted["date"].drop_nulls()
    if dates.n_unique() < 2:
        return None
    unit = _unit(dates)
    starts = _starts(dates, unit)
    smaller = reviews.groups[_GROUPS_IN_FULL:]
    in_full = reviews.groups[:_GROUPS_IN_FULL] + [name for name in smaller if name in changed]
    period = pl.col("date").dt.truncate(_UNITS[unit]).replace_strict(starts, range(len(starts)))
    placed = reviews.rows.select("group", period=period.cast(pl.UInt16))

    def counts(sides: pl.DataFrame, groups: list[str]) -> pl.DataFrame:
        dated = sides.hstack(placed[sides["row"]]).drop_nulls("period")
        whole = dated.group_by("subject", "period").agg(COUNTS)
        own = dated.filter(pl.col("group").is_in(groups)).group_by("group", "subject", "period")
        return pl.concat([own.agg(COUNTS), whole], how="diagonal")

    moods = reviews.counted.select("row", subject=pl.lit(None, pl.Categorical), polarity="polarity")
    parts = [counts(moods, reviews.groups)]
    parts += [counts(part, in_full) for part in mentions.iter_slices(_CHUNK)]
    summed = pl.concat(parts).group_by("group", "subject", "period").sum()
    ordered = summed.cast({pl.Categorical: pl.String}).sort("group", "subject", "period")
    return Trend(unit, starts, ordered, in_full)


def _unit(dates: pl.Series) -> str:
    """The shortest period that is readable on a chart and holds enough reviews."""
    periods = {unit: dates.dt.truncate(length).n_unique() for unit, length in _UNITS.items()}
    units = [unit for unit, count in periods.items() if count >= _FEWEST_PERIODS] or ["day"]
    most = min(_MOST_PERIODS, len(dates) // FEW)
    unit = next((unit for unit in units if periods[unit] <= most), units[-1])
    # One date in each month means that the file knows only months.
    return "month" if periods[unit] == periods["month"] else unit


def _starts(dates: pl.Series, unit: str) -> list[date]:
    """The periods with reviews, and one empty period for each gap: a stray year costs no room."""
    filled = set(dates.dt.truncate(_UNITS[unit]).unique())
    following = set(pl.Series(list(filled)).dt.offset_by(_UNITS[unit]))
    return sorted(filled | following)[:-1]
