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
    dated = reviews.counted.drop_nulls(["date", "polarity"])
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
    rises = []
    for aspect in aspects:
        complaints = [tally.negative for tally in by_aspect[aspect.key]]
        before, lately = sum(complaints[:split]), sum(complaints[split:])
        z = z_score(lately, recent.total, before, earlier.total)
        if z >= Z_99 and lately >= FEW_COMPLAINTS and is_specific(aspect.key):
            rises.append((z, Rise(aspect, before / earlier.total, lately / recent.total)))
    rise = max(rises, key=lambda pair: pair[0])[1] if rises else None
    return Trend(unit, periods, by_aspect, starts[split], earlier, recent, rise)


def _unit(dates: pl.Series) -> str:
    """The shortest period that is readable on a chart and holds enough reviews."""
    # Dates that give only a month are read as its first day.
    units = list(_UNITS)[2 if (dates.dt.day() == 1).all() else 0 :]
    chosen = units[0]
    for unit in units:
        periods = len(_starts(dates, unit))
        if periods < _FEWEST_PERIODS:
            break
        chosen = unit
        if periods <= _MOST_PERIODS and len(dates) >= FEW * periods:
            break
    return chosen


def _starts(dates: pl.Series, unit: str) -> list[date]:
    periods = pl.lit(dates.dt.truncate(_UNITS[unit]))
    return (
        pl.select(pl.date_range(periods.min(), periods.max(), _UNITS[unit])).to_series().to_list()
    )
