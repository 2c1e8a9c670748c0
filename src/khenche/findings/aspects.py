"""Praise and blame by aspect."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import polars as pl

from khenche.domains import is_catch_all
from khenche.findings.quotes import Quote, typical_quotes, word_shares
from khenche.findings.reviews import Reviews
from khenche.findings.subjects import TopicFinding
from khenche.findings.tally import Tally, tallies
from khenche.schema import SIDES

_LONG_LIST = 12
_TOPICS_SHOWN = 8
# A topic belongs under an aspect that this share of its remarks have.
_BELONGS = 0.2
_ENOUGH = 300


@dataclass(frozen=True)
class Aspect:
    """An aspect, or an entity with its aspects as `parts`. An entity's key ends in `#`."""

    key: str
    tally: Tally
    quotes: dict[str, list[Quote]] = field(default_factory=dict)
    topics: dict[str, list[tuple[TopicFinding, int]]] = field(default_factory=dict)
    """For each side, with how many of that side's reviews raise each."""
    parts: tuple["Aspect", ...] = ()

    @property
    def specific(self) -> bool:
        return not is_catch_all(self.key)


def find_aspects(reviews: Reviews, topics: list[TopicFinding]) -> list[Aspect]:
    """The most discussed first."""
    remarks = reviews.remarks
    usual = word_shares(remarks)
    side = pl.col("kind").replace_strict(SIDES, return_dtype=pl.Categorical)
    said = remarks.select("aspects", side=side).with_row_index("place").explode("aspects")
    quotes: dict[str, dict[str, list[Quote]]] = defaultdict(dict)
    for (aspect, polarity), own in said.drop_nulls().group_by("aspects", "side"):
        quotes[aspect][polarity] = typical_quotes(reviews, own["place"].to_numpy(), usual)
    under = _topics_by_aspect(reviews, topics)
    return _by_mentions(
        [
            Aspect(key, tally, quotes[key], under[key])
            for key, tally in tallies(reviews.sides, "subject").items()
        ]
    )


def _topics_by_aspect(
    reviews: Reviews, topics: list[TopicFinding]
) -> dict[str, dict[str, list[tuple[TopicFinding, int]]]]:
    under: dict[str, dict[str, list[tuple[TopicFinding, int]]]] = defaultdict(dict)
    sides = reviews.sides.partition_by("subject", "polarity", as_dict=True) if topics else {}
    for topic in topics:
        # An even sample tells a share as well as all the remarks do.
        sample = topic.remarks[:: len(topic.remarks) // _ENOUGH + 1]
        aspects = reviews.remarks["aspects"].gather(sample).to_list()
        for aspect, uses in Counter(chain.from_iterable(filter(None, aspects))).items():
            rows = sides.get((aspect, topic.polarity))
            if rows is not None and uses >= max(2, _BELONGS * len(sample)):
                count = int(np.isin(topic.rows, rows["row"].to_numpy(), kind="table").sum())
                own = under[aspect].setdefault(topic.polarity, [])
                own[:] = sorted([*own, (topic, count)], key=lambda pair: -pair[1])[:_TOPICS_SHOWN]
    return under


def under_entities(reviews: Reviews, aspects: list[Aspect]) -> list[Aspect]:
    """A hotel's aspects, or any long list of them. A review counts once on an entity's side."""
    if reviews.domain != "hotel" and len(aspects) <= _LONG_LIST:
        return aspects
    entities = defaultdict(list)
    for aspect in aspects:
        entities[aspect.key.partition("#")[0]].append(aspect)

    def entity(name: str, parts: list[Aspect]) -> Aspect:
        keys = [part.key for part in parts]
        if keys in ([name], [f"{name}#GENERAL"]):
            return parts[0]
        sides = reviews.sides.filter(pl.col("subject").is_in(keys))
        return Aspect(f"{name}#", Tally.of(sides.unique(["row", "polarity"])), parts=tuple(parts))

    return _by_mentions([entity(name, parts) for name, parts in entities.items()])


def _by_mentions(aspects: list[Aspect]) -> list[Aspect]:
    return sorted(aspects, key=lambda one: (-one.tally.positive - one.tally.negative, one.key))
