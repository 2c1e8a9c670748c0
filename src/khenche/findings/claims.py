"""The statistical statements: what got worse or better and since when, and which group stands out.

One budget of error is divided among every group, subject, date and direction that is tested
(Bonferroni), so that a file with no change seldom gets any claim at all.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import compress
from typing import Literal

import numpy as np
import polars as pl

from khenche.findings.reviews import Reviews, largest
from khenche.findings.significance import FEWEST_REVIEWS, Numbers, Split, least_strength
from khenche.findings.tally import FEW

ERROR_BUDGET = 0.04
# Its parts, for the mood and for all subjects together.
_WEIGHTS = {"file": (6, 2), "group": (6, 2), "stands_out": (3, 1)}
_FOR_WORSE = 0.75
# For what lies behind a change of mood. It is spent only once that change is proved.
_CAUSES_BUDGET = 0.01
_SUBJECTS_PER_GROUP = 4
_FEWEST_PERIODS = 6


@dataclass(frozen=True)
class Claim:
    kind: Literal["worse", "better", "stands_out"]
    group: str | None
    subject: str | None
    """An aspect's or a topic's key, or None for the mood."""
    since: date | None
    share: float
    """Of negative reviews, or of reviews that complain of the subject."""
    usual: float
    """The same before `since`, or in the other groups."""
    like_for_like: bool
    """Whether the shares allow for a different mix of branches or periods."""
    strength: float


def find_claims(reviews: Reviews, complaints: pl.DataFrame) -> list[Claim]:
    """The mood's claims and then the subjects', the best proved first."""
    if not reviews.detailed or len(reviews.counted) < FEW:
        return []
    grid = _Grid(reviews)
    blamed = (
        complaints.group_by("subject").agg("row").filter(pl.col("row").list.len() >= FEWEST_REVIEWS)
    )
    subjects = dict(zip(blamed["subject"], blamed["row"], strict=True))
    tested = {
        "file": len(grid.starts) > 1,
        "group": len(grid.groups) * (len(grid.starts) > 1),
        "stands_out": len(grid.groups),
    }
    whole = sum(sum(_WEIGHTS[family][: 1 + bool(subjects)]) for family in tested if tested[family])

    def claims_on(subject: str | None, hits: Numbers) -> Iterator[Claim]:
        def level(family: str) -> float:
            weight = _WEIGHTS[family][0] if subject is None else _WEIGHTS[family][1] / len(subjects)
            return ERROR_BUDGET * weight / whole / tested[family]

        if tested["file"]:
            yield from grid.changes(None, subject, hits, level("file"))
        if tested["group"]:
            for group in grid.changeable_groups(hits, level("group")):
                yield from grid.changes(group, subject, hits, level("group"))
        if tested["stands_out"]:
            yield from grid.standing_out(subject, hits, level("stands_out"))

    moods = list(claims_on(None, grid.count(reviews.counted.filter(polarity="negative")["row"])))
    found = {}
    for subject in sorted(subjects):
        hits = grid.count(subjects[subject])
        causes = (grid.cause(mood, subject, hits, _CAUSES_BUDGET / len(subjects)) for mood in moods)
        for claim in (*claims_on(subject, hits), *filter(None, causes)):
            found[claim.group, subject, claim.kind == "stands_out"] = claim
    return _strongest_first(moods) + _shortlist(_strongest_first(list(found.values())))


def _strongest_first(claims: list[Claim]) -> list[Claim]:
    return sorted(claims, key=lambda claim: -claim.strength)


def _shortlist(claims: list[Claim]) -> list[Claim]:
    """All but a group's less clear changes."""
    changes: Counter[str | None] = Counter()
    kept = []
    for claim in claims:
        changes[claim.group] += claim.since is not None
        if not (claim.group and claim.since) or changes[claim.group] <= _SUBJECTS_PER_GROUP:
            kept.append(claim)
    return kept


class _Grid:
    """Counts reviews by branch and period. The last of each holds the reviews that have none."""

    def __init__(self, reviews: Reviews) -> None:
        branches = largest(reviews.counted["branch"])
        unit = _step(reviews.counted["date"])
        self.starts = (
            reviews.counted["date"].dt.truncate(unit).drop_nulls().unique().sort().to_list()
        )
        self._shape = len(branches) + 1, len(self.starts) + 1

        def places(values: pl.Series, known: list[str] | list[date]) -> pl.Series:
            old = pl.Series(known, dtype=values.dtype)
            return values.replace_strict(old, range(len(old)), default=len(old)).cast(pl.Int64)

        branch = places(reviews.rows["branch"].cast(pl.String), branches)
        period = places(reviews.rows["date"].dt.truncate(unit), self.starts)
        self._cells = (branch * self._shape[1] + period).to_numpy()
        self._totals = self.count(reviews.counted["row"])
        sizes = self._totals.sum(1)
        self.groups = {
            name: place
            for place, name in enumerate(reviews.groups)
            if name and FEW <= sizes[place] < sizes.sum()
        }

    def count(self, rows: pl.Series) -> Numbers:
        counts = np.bincount(self._cells[rows.to_numpy()], minlength=np.prod(self._shape))
        return counts.reshape(self._shape).astype(float)

    def changeable_groups(self, hits: Numbers, level: float) -> list[str]:
        """Those worth a closer look, found for all of them at once."""
        dated = np.s_[list(self.groups.values()), :-1, None]
        strongest = np.abs(_at_each_cut(hits[dated], self._totals[dated]).strength()).max(1)
        return list(compress(self.groups, strongest >= least_strength(level)))

    def changes(
        self, group: str | None, subject: str | None, hits: Numbers, level: float
    ) -> list[Claim]:
        """The change that still holds, if there is one."""
        hits, totals = self._over_time(hits, group), self._over_time(self._totals, group)
        claims: list[Claim] = []
        first = 0
        while cut := _change_point(hits[first:], totals[first:], level):
            new = self._change(group, subject, hits, totals, first, first + cut)
            first += cut
            old = claims[0] if claims else None
            # A slight recovery must not hide the collapse before it.
            if not old or (old.kind, new.kind) == ("better", "worse") or _undoes(new, old):
                claims = [new]
        return claims

    def cause(self, mood: Claim, subject: str, hits: Numbers, level: float) -> Claim | None:
        """The subject's change, if it came with that of the mood."""
        if mood.since is None:
            return None
        hits, totals = self._over_time(hits, mood.group), self._over_time(self._totals, mood.group)
        cut = self.starts.index(mood.since)
        if not _at_each_cut(hits, totals)[cut].is_real(level):
            return None
        claim = self._change(mood.group, subject, hits, totals, 0, cut)
        return claim if claim.kind == mood.kind else None

    def standing_out(self, subject: str | None, hits: Numbers, level: float) -> list[Claim]:
        """The groups that do worse than others in the same periods: for a subject, the worst."""
        places, totals = list(self.groups.values()), self._totals
        splits = Split.of(hits[places], totals[places], hits.sum(0), totals.sum(0))
        strengths = splits.strength()
        claims = []
        groups = enumerate(self.groups.items())
        for index, (group, place) in compress(groups, strengths >= least_strength(level)):
            if splits[index].is_real(level):
                own = np.arange(len(hits)) == place
                shares = _shares(splits[index], hits, totals, own)
                claims.append(Claim("stands_out", group, subject, None, *shares, strengths[index]))
        return _strongest_first(claims)[: None if subject is None else 1]

    def _over_time(self, counts: Numbers, group: str | None) -> Numbers:
        """Periods by strata: all the branches, or one group."""
        return counts[slice(None) if group is None else [self.groups[group]], :-1].T

    def _change(
        self,
        group: str | None,
        subject: str | None,
        hits: Numbers,
        totals: Numbers,
        first: int,
        cut: int,
    ) -> Claim:
        hits, totals = hits[first:], totals[first:]
        split = _at_each_cut(hits, totals)[cut - first]
        strength = float(split.strength())
        shares = _shares(split, hits, totals, np.arange(len(hits)) >= cut - first)
        kind: Literal["worse", "better"] = "worse" if strength > 0 else "better"
        return Claim(kind, group, subject, self.starts[cut], *shares, abs(strength))


def _step(dates: pl.Series) -> str:
    """A change is dated to its month, or more finely in a file that spans only a few."""
    fitting = (step for step in ("1mo", "1w") if _periods(dates, step) >= _FEWEST_PERIODS)
    step = next(fitting, "1d")
    return "1mo" if _periods(dates, step) == _periods(dates, "1mo") else step


def _periods(dates: pl.Series, step: str) -> int:
    return dates.drop_nulls().dt.truncate(step).n_unique()


def _at_each_cut(hits: Numbers, totals: Numbers) -> Split:
    """The reviews from each period on, against those before. Periods are the last axis but one."""
    hits, totals = (np.flip(np.flip(counts, -2).cumsum(-2), -2) for counts in (hits, totals))
    return Split.of(hits, totals, hits[..., :1, :], totals[..., :1, :])


def _change_point(hits: Numbers, totals: Numbers, level: float) -> int | None:
    """The period in which a real change most likely began."""
    splits = _at_each_cut(hits, totals)
    cuts = np.flatnonzero(totals.sum(1))[1:]
    if not len(cuts):
        return None
    strengths = splits.strength()[cuts]
    # The latest cuts get most of the budget: they matter most, and have the fewest reviews.
    weights = 1 / np.arange(len(cuts), 0, -1)
    for sign, part in ((1, _FOR_WORSE), (-1, 1 - _FOR_WORSE)):
        own = np.maximum(sign * strengths, 0)
        best = np.argmax(np.where(own > 0, own**2 / 2 + np.log(weights), -np.inf))
        if own[best] and splits[cuts[best]].is_real(level * part * weights[best] / weights.sum()):
            return int(cuts[own.argmax()])
    return None


def _undoes(new: Claim, old: Claim) -> bool:
    return new.kind != old.kind and abs(new.share - new.usual) * 2 >= abs(old.share - old.usual)


def _shares(
    split: Split, hits: Numbers, totals: Numbers, part: np.ndarray
) -> tuple[float, float, bool]:
    """The plain shares, which a reader can check, unless they tell another story."""
    share, usual = (float(hits[side].sum() / totals[side].sum()) for side in (part, ~part))
    fair_share, fair_usual = map(float, split.shares())
    gap, fair_gap = share - usual, fair_share - fair_usual
    if gap * fair_gap > 0 and 0.5 <= gap / fair_gap <= 2:
        return share, usual, False
    return fair_share, fair_usual, True
