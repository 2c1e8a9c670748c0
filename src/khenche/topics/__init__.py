"""What a file's remarks are about, and which of its reviews report something grave."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from khenche.schema import Remark, Result
from khenche.text import fold
from khenche.topics.lists import parse_topic_list, read_topic_list, write_topic_list
from khenche.topics.records import Alert, Mention, Topic, TopicList, mentions_of, rows_of

__all__ = [
    "Alert",
    "Mention",
    "Topic",
    "TopicList",
    "find_alerts",
    "find_topics",
    "group_mentions",
    "mentions_of",
    "parse_topic_list",
    "read_topic_list",
    "write_topic_list",
]
_ALERTS = {"ngộ độc": "poisoning", "dị ứng": "allergy", "lừa đảo": "fraud", "hàng giả": "fakes"}


def find_topics(
    results: Iterable[Result], topics: str | Path | TopicList | None = None
) -> tuple[Topic, ...]:
    named = read_topic_list(topics) if isinstance(topics, str | Path) else topics
    return group_mentions(mentions_of(results), named)


def group_mentions(
    mentions: Iterable[Mention], named: TopicList | None = None, *, discover: bool = True
) -> tuple[Topic, ...]:
    """Named topics by their phrases, then the other remarks by their target or first words."""
    named, groups = named or {}, {}  # type: ignore[var-annotated]
    for mention in mentions:
        remark = mention.remark
        text = f" {fold(remark.evidence)} "
        names = [name for name in named if any(f" {fold(one)} " in text for one in named[name])]
        if discover and not names and remark.kind != "neutral":
            names = [" ".join((remark.target or remark.evidence).lower().split()[:2])]
        for name in names:
            groups.setdefault((name, remark.kind), []).append(mention)
    found = [
        Topic(name, kind, rows_of(own), tuple(own), (), named.get(name, (name,)), name in named)
        for (name, kind), own in groups.items()
        if name in named or len(rows_of(own)) >= 3
    ]
    order = {name: place for place, name in enumerate(named)}
    return tuple(sorted(found, key=lambda one: (order.get(one.name, len(order)), -one.count)))


def find_alerts(
    reviews: Iterable[tuple[int, str, Sequence[Remark]]], extra: TopicList | None = None
) -> tuple[Alert, ...]:
    listed = {name: (name,) for name in _ALERTS} | (extra or {})
    blame = [Mention(row, r) for row, _, own in reviews for r in own if r.kind == "complaint"]
    return tuple(
        Alert(one.name, one.rows, one.mentions, _ALERTS.get(one.name, one.name))
        for one in group_mentions(blame, listed, discover=False)
    )
