"""The comparison of hotels, branches or products."""

from dataclasses import dataclass

import polars as pl

from khenche.report.aspects import Topic, is_specific
from khenche.report.options import plain
from khenche.report.reviews import Reviews
from khenche.report.tally import Z_99, Tally, tallies, z_score

MOST_GROUPS = 200
_COMPLAINTS = 2
_REPEATED = 3


@dataclass(frozen=True)
class Group:
    name: str
    tally: Tally
    stars: float | None
    complaints: list[tuple[Topic, int]]


@dataclass(frozen=True)
class Comparison:
    ranked: list[Group]
    uncertain: list[Group]
    unlisted: int
    unlisted_reviews: int
    # A group with clearly more complaints than all the others together, and those others.
    worst: tuple[Group, Tally] | None


def compare_groups(reviews: Reviews, aspects: list[Topic]) -> Comparison | None:
    counts = tallies(reviews.counted.drop_nulls("group"), "group")
    if not counts:
        return None
    largest = sorted(counts, key=lambda name: (-counts[name].total, name))[:MOST_GROUPS]
    stars = dict(reviews.counted.group_by("group").agg(pl.col("stars").mean()).iter_rows())
    said = tallies(reviews.opinions.filter(pl.col("group").is_in(largest)), "group", "aspect")
    specific = [aspect for aspect in aspects if is_specific(aspect.key)]
    groups = []
    for name in largest:
        blamed = [(aspect, said.get((name, aspect.key), Tally()).negative) for aspect in specific]
        repeated = sorted((p for p in blamed if p[1] >= _REPEATED), key=lambda pair: -pair[1])
        groups.append(Group(name, counts[name], stars[name], repeated[:_COMPLAINTS]))

    ranked = [group for group in groups if not group.tally.uncertain]
    uncertain = [group for group in groups if group.tally.uncertain]
    everyone = sum(counts.values(), Tally())
    return Comparison(
        ranked=sorted(ranked, key=lambda group: group.tally.net or 0),
        uncertain=sorted(uncertain, key=lambda group: plain(group.name)),
        unlisted=len(counts) - len(groups),
        unlisted_reviews=everyone.total - sum(group.tally.total for group in groups),
        worst=_worst(ranked, everyone),
    )


def _worst(groups: list[Group], everyone: Tally) -> tuple[Group, Tally] | None:
    def excess(group: Group) -> float:
        rest = everyone - group.tally
        return z_score(group.tally.negative, group.tally.total, rest.negative, rest.total)

    worst = max((group for group in groups if group.name), key=excess, default=None)
    return (worst, everyone - worst.tally) if worst and excess(worst) >= Z_99 else None
