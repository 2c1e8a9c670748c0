"""The reviews period by period, and whether the latest are worse."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import polars as pl

from khenche.report.aspects import FEW_COMPLAINTS, Topic, is_specific
from khenche.report.reviews import Reviews
from khenche.report.tally import FEW, Z_95, Z_99, Tally, tallies, z_score

_UNITS = {"day": "1d", "week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}
_MOST_PERIODS = 36
_FEWEST_PERIODS = 3


class Rise(NamedTuple):
    """The share of reviews that complain of an aspect, before and lately."""

    aspect: Topic
    earlier: float
    recent: float


@dataclass(frozen=True)
class Trend:
    unit: str
    periods: dict[date, Tally]
    by_aspect: dict[str, list[Tally]]
    since: date
    earlier: Tally
    recent: Tally
    rise: Rise | None

    @property
    def verdict(self) -> str:
        recent, earlier = self.recent, self.earlier
        if min(recent.total, earlier.total) < FEW:
            return "unknown"
        z = z_score(recent.negative, recent.total, earlier.negative, earlier.total)
        return "worse" if z >= Z_95 else "better" if z <= -Z_95 else "steady"


def find_trend(reviews: Reviews, aspects: list[Topic]) -> Trend | None:
    """The trend, where the reviews come from more than one day."""
    dated = reviews.counted.drop_nulls("date")
    if dated["date"].n_unique() < 2:
        return None
    unit = _unit(dated["date"])
    starts = _starts(dated["date"], unit)
    period = pl.col("date").dt.truncate(_UNITS[unit])
    overall = tallies(dated.with_columns(period), "date")
    said = tallies(reviews.opinions.drop_nulls("date").with_columns(period), "aspect", "date")
    by_aspect = {a.key: [said.get((a.key, start), Tally()) for start in starts] for a in aspects}
    periods = {start: overall.get(start, Tally()) for start in starts}

    # "Lately" is the fewest last periods that hold a third of the reviews.
    split, recent = len(starts), Tally()
    while split > 1 and recent.total * 3 < len(dated):
        split -= 1
        recent += periods[starts[split]]
    earlier = Tally.of(dated) - recent
    since = next(start for start in starts[split:] if periods[start].total)
    rises = []
    for aspect in aspects:
        complaints = [tally.negative for tally in by_aspect[aspect.key]]
        before, lately = sum(complaints[:split]), sum(complaints[split:])
        z = z_score(lately, recent.total, before, earlier.total)
        if z >= Z_99 and lately >= FEW_COMPLAINTS and is_specific(aspect.key):
            rises.append((z, Rise(aspect, before / earlier.total, lately / recent.total)))
    rise = max(rises, key=lambda pair: pair[0])[1] if rises else None
    return Trend(unit, periods, by_aspect, since, earlier, recent, rise)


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
