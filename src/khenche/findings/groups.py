"""The comparison of hotels, branches or products."""

from dataclasses import dataclass

import polars as pl

from khenche.findings.claims import Claim
from khenche.findings.reviews import Reviews
from khenche.findings.subjects import FEWEST, TopicFinding
from khenche.findings.tally import Tally, tallies
from khenche.text import fold

_COMPLAINTS = 3


@dataclass(frozen=True)
class Group:
    name: str
    tally: Tally
    stars: float | None
    complaints: list[tuple[str, int]]
    """Subjects' keys, with their counts of reviews."""


@dataclass(frozen=True)
class GroupRanking:
    column: str
    ranked: list[Group]
    """Those that are getting worse, and then from the lowest net sentiment."""
    uncertain: list[Group]
    unlisted: int
    unlisted_reviews: int


def compare_groups(
    reviews: Reviews,
    column: str | None,
    complaints: pl.DataFrame,
    topics: list[TopicFinding],
    claims: list[Claim],
) -> GroupRanking | None:
    if column is None or not reviews.groups:
        return None
    counts = tallies(reviews.counted, "group")
    stars = dict(reviews.counted.group_by("group").agg(pl.col("stars").mean()).iter_rows())
    main = _main_complaints(reviews, complaints, topics)
    worse = {claim.group for claim in claims if claim.kind == "worse" and claim.subject is None}
    groups = [Group(name, counts[name], stars[name], main.get(name, [])) for name in reviews.groups]

    def rank(group: Group) -> tuple[bool, float]:
        return group.name not in worse, group.tally.net or 0

    return GroupRanking(
        column,
        ranked=sorted((group for group in groups if not group.tally.uncertain), key=rank),
        uncertain=sorted((g for g in groups if g.tally.uncertain), key=lambda g: fold(g.name)),
        unlisted=len(counts) - len(groups),
        unlisted_reviews=len(reviews.counted) - sum(group.tally.total for group in groups),
    )


def _main_complaints(
    reviews: Reviews, complaints: pl.DataFrame, topics: list[TopicFinding]
) -> dict[str, list[tuple[str, int]]]:
    """Each group's largest topics or, where it has none, aspects."""
    is_topic = pl.col("subject").is_in([topic.key for topic in topics])
    repeated = (
        reviews.beside(complaints, "group")
        .group_by("group", "subject")
        .len()
        .filter(pl.col("len") >= FEWEST)
        .filter(is_topic | ~is_topic.any().over("group"))
        .sort("len", pl.col("subject").cast(pl.String), descending=[True, False])
    )
    largest = repeated.group_by("group").head(_COMPLAINTS)
    return largest.rows_by_key("group")
