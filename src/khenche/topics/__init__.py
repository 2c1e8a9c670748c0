"""What a file's remarks are about, and which of its reviews report something grave."""

import numpy as np
import polars as pl

from khenche.text import fold
from khenche.topics.lists import parse_topic_list, read_topic_list, write_topic_list
from khenche.topics.records import Alert, Passage, Topic, TopicList, remark_frame

__all__ = [
    "Alert",
    "Passage",
    "Topic",
    "TopicList",
    "find_alerts",
    "group_remarks",
    "parse_topic_list",
    "read_topic_list",
    "remark_frame",
    "write_topic_list",
]
_ALERTS = {"ngộ độc": "poisoning", "dị ứng": "allergy", "lừa đảo": "fraud", "hàng giả": "fakes"}


def group_remarks(
    remarks: pl.DataFrame, named: TopicList | None = None, *, discover: bool = True
) -> tuple[Topic, ...]:
    """Named topics by their phrases, then the other remarks by their target or first words."""
    named, groups, found = named or {}, {}, []  # type: ignore[var-annotated]
    for place, (kind, evidence, target) in enumerate(remarks["kind", "evidence", "target"].rows()):
        text = f" {fold(evidence)} "
        names = [name for name in named if any(f" {fold(one)} " in text for one in named[name])]
        if discover and not names and kind != "neutral":
            names = [" ".join((target or evidence).lower().split()[:2])]
        for name in names:
            groups.setdefault((name, kind), []).append(place)
    for (name, kind), own in groups.items():
        rows = tuple(remarks["row"][own].unique().sort())
        if name in named or len(rows) >= 3:
            quotes, phrases = tuple(remarks["evidence"][own[:3]]), named.get(name, (name,))
            places = np.array(own, np.uint32)
            found.append(Topic(name, kind, rows, (), quotes, phrases, name in named, places))
    order = {name: place for place, name in enumerate(named)}
    return tuple(sorted(found, key=lambda one: (order.get(one.name, len(order)), -one.count)))


def find_alerts(
    texts: pl.Series, remarks: pl.DataFrame, extra: TopicList | None = None
) -> tuple[Alert, ...]:
    listed = {name: (name,) for name in _ALERTS} | (extra or {})
    blame, alerts = remarks.filter(kind="complaint"), []
    for one in group_remarks(blame, listed, discover=False):
        own = blame[one.remarks].unique("row", keep="first").sort("row")
        passages = tuple(map(Passage._make, own["row", "start", "end"].rows()))
        alerts.append(Alert(one.name, _ALERTS.get(one.name, one.name), passages))
    return tuple(alerts)
