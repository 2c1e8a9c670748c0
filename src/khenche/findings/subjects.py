"""Topics and alerts, with what the rest of the file says about their reviews."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from khenche.findings.quotes import (
    CANDIDATES,
    Quote,
    candidates,
    quote,
    topic_quotes,
    typical_quotes,
)
from khenche.findings.reviews import POLARITY, Reviews
from khenche.findings.tally import interval
from khenche.schema import KINDS, POLARITIES, SIDES, Kind, Polarity
from khenche.text import words
from khenche.topics import Alert, TopicList, group_remarks

FEWEST = 3
_MOST_QUOTED = 50
_WITHIN = 0.7

Places = NDArray[np.uint32]


@dataclass(frozen=True)
class GroupShare:
    group: str
    count: int
    total: int


@dataclass(frozen=True)
class TopicFinding:
    name: str
    kind: Kind
    rows: Places = field(repr=False)
    remarks: Places = field(repr=False)
    """Places among the counted reviews' remarks."""
    quotes: list[Quote]
    said: tuple[str, ...]
    phrases: tuple[str, ...]
    named: bool
    stars: tuple[float, float] | None
    """The mean of its reviews, and of all the others."""
    most_in: GroupShare | None

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.name}"

    @property
    def polarity(self) -> Polarity:
        return SIDES[self.kind]

    @property
    def count(self) -> int:
        return len(self.rows)

    def mentions(self) -> pl.DataFrame:
        subject, polarity = pl.lit(self.key, pl.Categorical), pl.lit(self.polarity, POLARITY)
        return pl.DataFrame({"row": self.rows}).with_columns(subject=subject, polarity=polarity)


@dataclass(frozen=True)
class Incidents:
    """The reviews that raise one kind of alert."""

    name: str
    label_en: str
    passages: pl.DataFrame = field(repr=False)
    quotes: list[Quote]

    @property
    def key(self) -> str:
        return f"alert:{self.name}"

    @property
    def count(self) -> int:
        return len(self.passages)


def list_topics(
    reviews: Reviews, named: TopicList | None
) -> tuple[list[TopicFinding], dict[Kind, TopicFinding]]:
    """The topics, and for each kind the remarks that fit none, as a topic with no name."""
    remarks = reviews.remarks
    describe = _Describer(reviews)
    found = group_remarks(remarks, named) if len(remarks) else ()
    topics = [
        describe(one.name, one.kind, one.remarks, one.said, one.phrases, named=one.named)
        for one in found
    ]
    if reviews.marked_topics is not None:
        topics = _as_marked(topics, reviews.only_counted(reviews.marked_topics), describe)
    placed = np.zeros(len(remarks), bool)
    for topic in topics:
        placed[topic.remarks] = True
    left = {kind: np.flatnonzero(~placed & (remarks["kind"] == kind).to_numpy()) for kind in KINDS}
    return topics, {
        kind: describe("", kind, own.astype(np.uint32)) for kind, own in left.items() if len(own)
    }


def watched_texts(reviews: Reviews) -> pl.Series:
    """A grave report counts even in a review that looks like spam."""
    return reviews.rows.select(pl.when(pl.col("status") != "duplicate").then("text")).to_series()


def list_incidents(reviews: Reviews, alerts: Iterable[Alert]) -> list[Incidents]:
    return [
        Incidents(
            alert.name,
            alert.label_en,
            pl.DataFrame(
                alert.passages, dict.fromkeys(("row", "start", "end"), pl.UInt32), orient="row"
            ),
            sorted(
                (quote(reviews, *passage) for passage in alert.passages[: 4 * _MOST_QUOTED]),
                key=_vagueness,
            )[:_MOST_QUOTED],
        )
        for alert in alerts
    ]


def _vagueness(report: Quote) -> int:
    """Low for an account of what befell someone, high for a bare accusation or a question."""
    own = words(report.evidence)
    told = ("bị" in own) + any(word[0].isdigit() for word in own) + (len(own) >= 8)
    return ("?" in report.evidence) - told


class _Describer:
    def __init__(self, reviews: Reviews) -> None:
        self.reviews, self.remarks = reviews, reviews.remarks
        self._rows = reviews.remarks["row"].to_numpy()
        self._stars = reviews.counted["stars"]
        sizes = reviews.counted["group"].value_counts().iter_rows()
        self._sizes = {group: size for group, size in sizes if group and group in reviews.groups}

    def __call__(
        self,
        name: str,
        kind: Kind,
        places: Places,
        said: tuple[str, ...] = (),
        phrases: tuple[str, ...] = (),
        *,
        named: bool = False,
        rows: Places | None = None,
    ) -> TopicFinding:
        if rows is None:
            rows = np.flatnonzero(np.bincount(self._rows[places])).astype(np.uint32)
        if name:
            typical = candidates(self.remarks[places[:CANDIDATES]])
            quotes = topic_quotes(self.reviews, typical, name, SIDES[kind])
        else:
            quotes = typical_quotes(self.reviews, places, {})
        stars, most_in = self._mean_stars(rows), self._most_in(rows)
        return TopicFinding(name, kind, rows, places, quotes, said, phrases, named, stars, most_in)

    def _mean_stars(self, rows: Places) -> tuple[float, float] | None:
        if not self._stars.count():
            return None
        own = self.reviews.rows["stars"].gather(rows)
        others = self._stars.count() - own.count()
        if min(own.count(), others) < FEWEST:
            return None
        total = float(own.sum())
        return total / own.count(), (float(self._stars.sum()) - total) / others

    def _most_in(self, rows: Places) -> GroupShare | None:
        """The group with the highest share, with a small group's taken at its least."""
        if len(self._sizes) < 2:
            return None
        counts = self.reviews.rows["group"].gather(rows).value_counts().iter_rows()
        shares = [
            GroupShare(group, count, self._sizes[group])
            for group, count in counts
            if count >= FEWEST and group in self._sizes
        ]
        return max(shares, key=lambda s: (interval(s.count, s.total)[0], s.group), default=None)


def _as_marked(
    topics: list[TopicFinding], cells: pl.DataFrame, describe: _Describer
) -> list[TopicFinding]:
    """A spreadsheet's columns of named topics may have been corrected, so their cells decide.

    A cell does not say which remark it means. The topic found under that name does, or else the
    discovered topics that lie within its reviews, or else the review has only one.
    """
    side = pl.col("kind").replace_strict(SIDES, return_dtype=pl.String)
    remarks = describe.remarks.select("row", "kind", polarity=side).with_row_index("place")
    marked, absorbed = [], set()
    for (name, polarity), own in cells.group_by("name", "polarity", maintain_order=True):
        rows = np.unique(own["row"].to_numpy())
        sided = [topic for topic in topics if topic.polarity == polarity]
        same = [topic for topic in sided if topic.named and topic.name == name] or [
            topic
            for topic in sided
            if not topic.named and np.isin(topic.rows, rows).mean() >= _WITHIN
        ]
        absorbed |= {topic.key for topic in same}
        fitting = remarks.filter(pl.col("row").is_in(own["row"].implode()), polarity=polarity)
        alone = fitting.filter(pl.col("row").is_unique())["place"].to_numpy()
        places = pl.Series("place", np.concatenate([*(topic.remarks for topic in same), alone]))
        meant = places.cast(pl.UInt32).unique(maintain_order=True).to_frame()
        meant = meant.join(fitting, on="place", maintain_order="left")
        usual = KINDS[POLARITIES.index(polarity)]
        phrases = tuple(phrase for topic in same for phrase in topic.phrases) or (name,)
        for kind in KINDS:
            part = meant.filter(kind=kind)
            unexplained = np.setdiff1d(rows, meant["row"]) if kind == usual else rows[:0]
            if len(own_rows := np.union1d(part["row"].to_numpy(), unexplained)):
                found = part["place"].to_numpy()
                marked.append(describe(name, kind, found, (), phrases, named=True, rows=own_rows))
    names = set(cells["name"])
    return marked + [one for one in topics if one.name not in names and one.key not in absorbed]
