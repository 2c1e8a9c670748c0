"""What a file of reviews says, as plain data. The page, the workbook and the terminal show it."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from khenche.columns import result_columns
from khenche.errors import Note
from khenche.findings.aspects import Aspect, find_aspects
from khenche.findings.claims import Claim, find_claims
from khenche.findings.compared import RivalFinding, list_rivals
from khenche.findings.contradictions import Contradiction, find_contradictions
from khenche.findings.groups import GroupRanking, compare_groups
from khenche.findings.options import Options
from khenche.findings.reviews import Counts, ReviewCollector, Reviews
from khenche.findings.subjects import (
    FEWEST,
    Incidents,
    TopicFinding,
    list_incidents,
    list_topics,
    watched_texts,
)
from khenche.findings.tally import Tally
from khenche.findings.trend import Trend, find_trend
from khenche.schema import SIDES, Kind, Result
from khenche.tables.results import Results
from khenche.topics import Topic, TopicList, find_alerts, group_remarks, read_topic_list

__all__ = ["Collector", "Findings", "Options", "find", "find_topics"]
_LEADING = 5


@dataclass(frozen=True)
class Findings:
    reviews: Reviews
    mentions: pl.DataFrame
    """Which counted review takes which side on which aspect or topic: row, subject, polarity."""
    counts: Counts
    mood: Tally
    aspects: list[Aspect]
    topics: list[TopicFinding]
    leftovers: dict[Kind, TopicFinding]
    """The remarks that fit no topic."""
    alerts: list[Incidents]
    claims: list[Claim]
    trend: Trend | None
    groups: GroupRanking | None
    rivals: list[RivalFinding] | None
    contradictions: list[Contradiction]

    @property
    def notes(self) -> list[Note]:
        return self.reviews.notes

    def topics_of(self, kind: Kind) -> list[TopicFinding]:
        """The largest first."""
        return sorted((one for one in self.topics if one.kind == kind), key=lambda one: -one.count)

    def leading(self, kind: Kind) -> list[TopicFinding | Aspect]:
        """The largest topics and, if there is room, the aspects that no topic speaks for."""
        side = SIDES[kind]
        bare = [
            aspect
            for aspect in self.aspects
            if aspect.specific and aspect.tally[side] >= FEWEST and side not in aspect.topics
        ]
        bare = sorted(bare, key=lambda aspect: -aspect.tally[side]) if kind != "request" else []
        found: list[TopicFinding | Aspect] = [*self.topics_of(kind), *bare]
        return found[:_LEADING]


class Collector(ReviewCollector):
    """Takes a file's results chunk by chunk, and then gives their findings.

    Unless it is `detailed` it keeps no text, and finds only the counts, the mood and the aspects.
    """

    _found: Findings | None = None

    def findings(self) -> Findings:
        self._found = self._found or _findings(self.finish(), self.options)
        return self._found


def find(results: Results, options: Options | None = None) -> Findings:
    collector = Collector(options or Options())
    collector.add(results)
    return collector.findings()


def find_topics(
    results: Iterable[Result], topics: str | Path | TopicList | None = None
) -> tuple[Topic, ...]:
    """The report's topics for these results. `topics` is a file of named topics, or a dict."""
    results = list(results)
    texts = pl.DataFrame({"text": [result.text for result in results]}, {"text": pl.String})
    collector = ReviewCollector(Options())
    collector.add(Results(texts, "text", result_columns(results)))
    named = read_topic_list(topics) if isinstance(topics, str | Path) else topics
    return group_remarks(collector.finish().remarks, named)


def _findings(reviews: Reviews, options: Options) -> Findings:
    # Both are mostly work on arrays, so each can have a core.
    with ThreadPoolExecutor(1) as pool:
        watched = watched_texts(reviews), reviews.passages, options.alerts
        alerts = pool.submit(find_alerts, *watched) if reviews.detailed else None
        topics, leftovers = list_topics(reviews, options.topics)
    aspects = find_aspects(reviews, topics)
    mentions = pl.concat([reviews.sides, *(topic.mentions() for topic in topics)])
    # Nobody can act on "the hotel overall", so such aspects have bars but are never findings.
    blamed = [aspect.key for aspect in aspects if aspect.specific]
    blamed += [topic.key for topic in topics if topic.polarity == "negative"]
    complaints = mentions.filter(pl.col("subject").is_in(blamed), polarity="negative")
    claims = find_claims(reviews, complaints)
    return Findings(
        reviews=reviews,
        mentions=mentions,
        counts=reviews.counts,
        mood=Tally.of(reviews.counted),
        aspects=aspects,
        topics=topics,
        leftovers=leftovers,
        alerts=list_incidents(reviews, alerts.result() if alerts else ()),
        claims=claims,
        trend=find_trend(reviews, mentions, {claim.group for claim in claims if claim.since}),
        groups=compare_groups(reviews, options.group_by, complaints, topics, claims),
        rivals=list_rivals(reviews),
        contradictions=find_contradictions(reviews),
    )
