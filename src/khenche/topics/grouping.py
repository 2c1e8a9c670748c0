"""From a file's remarks to its topics: learn on a sample, place every remark, then name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from math import ceil, log10
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from khenche.errors import KhencheError
from khenche.schema import KINDS, Kind
from khenche.text import fold
from khenche.topics.discovery import OWN, Things
from khenche.topics.matching import NamedTopics
from khenche.topics.naming import Namer, as_typed
from khenche.topics.reading import Reader
from khenche.topics.records import EVIDENCE, Topic, TopicList
from khenche.topics.statements import Reading
from khenche.topics.thesaurus import Thesaurus, load_thesaurus

_SAMPLE = 60_000  # the remarks that words are learned from
_NAMED_FROM = 120  # the remarks that a name is chosen from
_MOST_TOPICS = {"complaint": 200, "request": 50, "praise": 100}
_OF_ANYTHING = ("sạch", "cũ")  # qualities that are one problem, whatever has them
_KIND_ORDER: tuple[Kind, ...] = ("complaint", "request", "praise", "neutral")

Places = NDArray[np.uint32]


def group_remarks(
    remarks: pl.DataFrame,
    named: TopicList | None = None,
    *,
    discover: bool = True,
    thesaurus: Thesaurus | None = None,
) -> tuple[Topic, ...]:
    """The named topics in their order, then those found in the other remarks, the largest first.

    `remarks` has the columns of `remark_frame`. A remark on two things is in both topics.
    """
    if any(isinstance(phrases, str) for phrases in (named or {}).values()):
        raise KhencheError('Give each topic a list of phrases, as {"Giao hàng": ["ship"]}.')
    if remarks.is_empty() or not (named or discover):
        return ()
    return _merged(_Grouping(remarks, named or {}, thesaurus or load_thesaurus()).topics(discover))


def _merged(topics: Iterable[Topic]) -> tuple[Topic, ...]:
    """Topics that came to one name are one."""
    kept: dict[tuple[Kind, str], Topic] = {}
    for topic in topics:
        if first := kept.get(key := (topic.kind, topic.name)):
            topic = replace(
                first,
                rows=tuple(sorted({*first.rows, *topic.rows})),
                phrases=tuple(dict.fromkeys(first.phrases + topic.phrases)),
                remarks=np.append(first.remarks, np.setdiff1d(topic.remarks, first.remarks)),
            )
        kept[key] = topic
    return tuple(sorted(kept.values(), key=lambda one: (0, 0) if one.named else (1, -one.count)))


class _Group(NamedTuple):
    kind: Kind
    places: Places
    thing: str = ""
    quality: str = ""
    name: str | None = None


class _Grouping:
    def __init__(self, remarks: pl.DataFrame, named: TopicList, thesaurus: Thesaurus) -> None:
        self._remarks, self._named, self._known = remarks, named, thesaurus
        self._rows = remarks["row"].to_numpy()
        # Each batch is spread over the whole file, and the first is the sample.
        self._step = ceil(remarks.height / _SAMPLE)
        sample = remarks.gather_every(self._step)
        self._reader = Reader(thesaurus, sample["target"])
        self._sample = self._reader.read(sample)
        self._things = Things(self._sample, thesaurus)
        self._taken = {(kind, fold(name)) for name in named for kind in KINDS}
        self._stated: dict[tuple[Kind, str], str] = {}  # the names that say more than a thing

    def topics(self, discover: bool) -> Iterator[Topic]:
        of_name, of_thing = self._place()
        groups = [
            _Group(kind, of_name[kind, name], name=name)
            for name in self._named
            for kind in _KIND_ORDER
            if (kind, name) in of_name
        ]
        groups += self._largest(of_thing) if discover else ()
        samples = [one.places[:: ceil(len(one.places) / _NAMED_FROM)] for one in groups]
        chosen = self._remarks[np.concatenate([self._rows[:0], *samples])].select(
            EVIDENCE, "target"
        )
        readings = map(Reading, *(self._reader.terms(column).lists() for column in chosen))
        texts = iter(chosen["evidence"].to_list())
        for group, sample in zip(groups, samples, strict=True):
            size = len(sample)
            own = [*islice(readings, size)], [*islice(texts, size)]
            if topic := self._topic(group, sample, *own):
                yield topic

    def _place(self) -> tuple[dict[Any, Places], dict[Any, Places]]:
        """The remarks of each kind and name, and the others of each kind, thing and quality."""
        things = self._things
        user = self._named and NamedTopics(self._named, self._sample, self._reader, things)
        of_name, of_thing = [], []
        for first in range(self._step):
            batch = self._remarks.gather_every(self._step, first)
            readings = self._reader.read(batch) if first else self._sample
            names = user.of(readings) if user else readings.terms[np.arange(0)]
            place = pl.int_range(pl.len())
            own = batch.select(
                "kind", owner=place, place=(place * self._step + first).cast(pl.UInt32)
            )
            about = (
                own.filter(names.per_text() == 0, pl.col("kind") != "neutral")
                .join(things.of(readings).frame("thing"), "owner", "left")
                .join(things.qualities(readings).frame("quality"), "owner", "left")
                .select("kind", pl.col("thing", "quality").fill_null(""), "place")
            )
            # Grouped now, since a key for each remark of a large file would fill the memory.
            of_name.append(_grouped(own.join(names.frame("name"), "owner").drop("owner")))
            of_thing.append(_grouped(about))
        return _by_key(of_name), _by_key(of_thing)

    def _largest(self, of_thing: dict[Any, Places]) -> Iterator[_Group]:
        """In order, so that the larger of two topics gets the name that would suit both."""
        sizes = dict(self._remarks.group_by("kind").agg(pl.col("row").n_unique()).iter_rows())
        by_thing: dict[tuple[Kind, str], dict[str, Places]] = {(kind, ""): {} for kind in sizes}
        for (kind, thing, quality), places in of_thing.items():
            whole = quality in self._known.places.get(thing, ())
            own = by_thing.setdefault((kind, "" if whole else thing), {})
            own[quality] = np.union1d(own[quality], places) if quality in own else places
        groups, placed = [], np.zeros(len(self._rows), bool)
        # The bare qualities come last, to take in what is said of things too rare for a topic.
        for (kind, thing), by_quality in sorted(by_thing.items(), key=lambda one: not one[0][1]):
            least = max(3, round(log10(sizes[kind]) + 0.5)) + thing.startswith(OWN)
            for quality in () if thing else _OF_ANYTHING:
                said = [own for key, own in of_thing.items() if key[::2] == (kind, quality)]
                places = np.unique(np.concatenate([self._rows[:0], *said]))
                by_quality[quality] = places[~placed[places]]
            for quality, places in self._split(thing, by_quality, least, sizes[kind]):
                if len(places) >= least and (count := len(self._rows_of(places))) >= least:
                    groups.append((-count, _KIND_ORDER.index(kind), thing, quality, places))
                    placed[places] = True
        left = dict(_MOST_TOPICS)
        for _, order, thing, quality, places in sorted(groups, key=lambda group: group[:4]):
            if left[kind := _KIND_ORDER[order]]:
                left[kind] -= 1
                yield _Group(kind, places, thing, quality)

    def _rows_of(self, places: Places) -> Places:
        rows = self._rows[places]  # in order, as the places are
        return rows.compress(np.append(True, rows[1:] != rows[:-1]))

    def _split(
        self, thing: str, by_quality: dict[str, Places], least: int, reviews: int
    ) -> Iterator[tuple[str, Places]]:
        """A thing's remarks, parted by what they say where the thing is wide or fills the file."""
        total = sum(map(len, by_quality.values()))
        rest = []
        for quality, places in by_quality.items():
            if thing in self._known.subjects:
                apart = False
            elif thing.startswith(OWN):
                apart = quality != "hỏng" and len(places) >= max(15, total / 4, reviews / 25)
            else:
                apart = not thing or len(places) >= max(least + 1, total / 12)
            if quality and apart:
                yield quality, places
            else:
                rest.append(places)
        if thing and rest:
            yield "", np.sort(np.concatenate(rest))

    def _topic(
        self, group: _Group, sample: Places, readings: list[Reading], texts: list[str]
    ) -> Topic | None:
        kind, places, thing, quality, name = group
        key, stands_for = thing or quality, self._things.stands_for
        namer = Namer(self._known, kind, readings, lambda term: key in stands_for(term))
        if thing.startswith(OWN) and namer.is_scrap():
            return None
        order = np.argsort([-one for one in map(namer.typicality, readings, texts)], kind="stable")
        typical = [texts[place] for place in order]
        if name is not None:
            named, phrases = True, self._named[name]
        else:
            names = namer.names(self._known.names.get(key, []) if kind == "complaint" else [])
            if quality not in _OF_ANYTHING and names and namer.is_idle(names[0]):
                return None
            free = (one for one in names if self._taken.isdisjoint(_claims(kind, one)))
            best = next(free, None) or " ".join(re.findall(r"\w+", typical[0])[:8])
            named, phrases = False, tuple(namer.phrases(quality if thing else "")) or (best,)
            if not (name := self._stated.get((kind, names[0])) if names else None):
                name = as_typed(best, typical)
                self._taken |= _claims(kind, best)
                if best not in namer.anchors:
                    self._stated[kind, best] = name
        return Topic(
            name=name,
            kind=kind,
            rows=tuple(self._rows_of(places).tolist()),
            said=tuple(as_typed(one, typical) for one in namer.said()[:5] if one not in name)[:4],
            quotes=tuple({text.lower(): text for text in typical}.values())[:3],
            phrases=phrases,
            named=named,
            remarks=np.concatenate([sample[order], np.delete(places, places.searchsorted(sample))]),
        )


def _claims(kind: Kind, name: str) -> set[tuple[Kind, str]]:
    """A second fault tells no two names apart: "loa rè, nhỏ" takes "loa rè" too."""
    return {(kind, fold(name)), (kind, fold(name.partition(",")[0]))}


def _grouped(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.group_by(pl.exclude("place")).agg("place")


def _by_key(parts: list[pl.DataFrame]) -> dict[Any, Places]:
    """The places, in order, for each set of values in the other columns."""
    groups = _grouped(pl.concat(parts))
    return {
        key: np.sort(own.explode().to_numpy())
        for key, own in zip(groups.drop("place").iter_rows(), groups["place"], strict=True)
    }
