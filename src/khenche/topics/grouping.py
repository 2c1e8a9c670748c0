"""From a file's remarks to its topics: learn on a sample, place every remark, then name."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from math import ceil, log10
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from khenche.errors import KhencheError
from khenche.schema import KINDS, Kind
from khenche.text import fold
from khenche.topics.discovery import OWN, Things
from khenche.topics.matching import NamedTopics
from khenche.topics.naming import Namer, as_typed
from khenche.topics.reading import Reader, Reading
from khenche.topics.records import Topic, TopicList
from khenche.topics.thesaurus import Thesaurus, load_thesaurus

_SAMPLE = 60_000  # the remarks that words are learned from
_NAMED_FROM = 150  # the remarks that a name is chosen from
_MOST_TOPICS = {"complaint": 200, "request": 50, "praise": 100}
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
    grouping = _Grouping(remarks, named or {}, thesaurus or load_thesaurus())
    grouping.place(discover)
    return (*grouping.named_topics(), *grouping.found_topics())


class _Grouping:
    def __init__(self, remarks: pl.DataFrame, named: TopicList, thesaurus: Thesaurus) -> None:
        self._remarks, self._named, self._known = remarks, named, thesaurus
        self._rows = remarks["row"].to_numpy()
        self._evidence, self._targets = remarks["evidence"], remarks["target"]
        self._reader = Reader(thesaurus, self._targets)
        self._step = ceil(remarks.height / _SAMPLE)
        sample = remarks["evidence", "target", "aspects"].gather_every(self._step)
        self._sample = [self._reader.read(*remark) for remark in sample.iter_rows()]
        self._things = Things(self._sample, thesaurus)
        self._of_name: dict[tuple[str, Kind], array[int]] = defaultdict(lambda: array("I"))
        self._of_thing: dict[tuple[Kind, str], dict[str, array[int]]] = defaultdict(
            lambda: defaultdict(lambda: array("I"))
        )
        self._taken = {(kind, fold(name)) for name in named for kind in KINDS}

    def place(self, discover: bool) -> None:
        things = self._things
        user = self._named and NamedTopics(self._named, self._sample, self._reader, things)
        for place, (kind, reading) in enumerate(self._readings()):
            names = user.of(reading) if user else []
            for name in names:
                self._of_name[name, kind].append(place)
            if discover and not names and kind != "neutral":
                quality = things.quality(reading)
                for thing in things.of(reading) or [""]:
                    self._of_thing[kind, thing][quality].append(place)

    def _readings(self) -> Iterator[tuple[Kind, Reading]]:
        rows = self._remarks["kind", "evidence", "target", "aspects"].iter_rows()
        for place, (kind, *remark) in enumerate(rows):
            yield kind, self._read(place, *remark)

    def _read(self, place: int, *remark: Any) -> Reading:
        sampled, skipped = divmod(place, self._step)
        return self._reader.read(*remark) if skipped else self._sample[sampled]

    def named_topics(self) -> Iterator[Topic]:
        for name in self._named:
            for kind in _KIND_ORDER:
                if places := self._of_name.get((name, kind)):
                    yield self._topic(kind, np.array(places, np.uint32), "", "", name)

    def found_topics(self) -> list[Topic]:
        sizes = dict(self._remarks.group_by("kind").agg(pl.col("row").n_unique()).iter_rows())
        groups = []
        for (kind, thing), by_quality in self._of_thing.items():
            least = max(3, round(log10(sizes[kind]) + 0.5)) + thing.startswith(OWN)
            for quality, places in self._split(thing, by_quality, least, sizes[kind]):
                if (count := len(np.unique(self._rows[places]))) >= least:
                    groups.append((-count, _KIND_ORDER.index(kind), thing, quality, places))
        topics, left = [], dict(_MOST_TOPICS)
        # The larger of two topics gets the name that would suit both.
        for _, order, thing, quality, places in sorted(groups, key=lambda group: group[:4]):
            if left[kind := _KIND_ORDER[order]]:
                left[kind] -= 1
                topics.append(self._topic(kind, places, thing, quality))
        return topics

    def _split(
        self, thing: str, by_quality: dict[str, "array[int]"], least: int, reviews: int
    ) -> Iterator[tuple[str, Places]]:
        """A thing's remarks, parted by what they say where the thing is wide or fills the file."""
        total = sum(map(len, by_quality.values()))
        rest = array("I")
        for quality, places in by_quality.items():
            if thing in self._known.subjects:
                apart = False
            elif thing.startswith(OWN):
                apart = quality != "hỏng" and len(places) >= max(15, total / 4, reviews / 25)
            else:
                apart = not thing or len(places) >= max(least + 1, total / 12)
            if quality and apart:
                yield quality, np.array(places, np.uint32)
            else:
                rest += places
        if thing and rest:
            yield "", np.sort(np.array(rest, np.uint32))

    def _topic(
        self, kind: Kind, places: Places, thing: str, quality: str, name: str | None = None
    ) -> Topic:
        # The remarks of the sample are read already, so they come first.
        places = places[np.argsort(places % self._step > 0, kind="stable")]
        enough = max(int(np.sum(places % self._step == 0)), _NAMED_FROM // 10)
        chosen = slice(0, enough, ceil(enough / _NAMED_FROM))
        sample, others = places[chosen], np.delete(places, chosen)
        texts = [self._evidence[place] for place in sample.tolist()]
        readings = [
            self._read(place, text, self._targets[place])
            for place, text in zip(sample.tolist(), texts, strict=True)
        ]
        key, stands_for = thing or quality, self._things.stands_for
        namer = Namer(self._known, kind, readings, lambda term: key in stands_for(term))
        order = np.argsort([-one for one in map(namer.typicality, readings, texts)], kind="stable")
        typical = [texts[place] for place in order]
        if name is not None:
            named, phrases = True, self._named[name]
        else:
            names = namer.names(self._known.names.get(key, []) if kind == "complaint" else [])
            free = (one for one in names if (kind, fold(one)) not in self._taken)
            name = next(free, None) or " ".join(re.findall(r"\w+", typical[0])[:8])
            self._taken.add((kind, fold(name)))
            named, phrases = False, tuple(namer.phrases(quality if thing else "")) or (name,)
            name = as_typed(name, typical)
        return Topic(
            name=name,
            kind=kind,
            rows=tuple(np.unique(self._rows[places]).tolist()),
            said=tuple(as_typed(one, typical) for one in namer.said()[:5] if one not in name)[:4],
            quotes=tuple(dict.fromkeys(typical))[:3],
            phrases=phrases,
            named=named,
            remarks=np.concatenate([sample[order], others]),
        )
