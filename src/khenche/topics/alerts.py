"""Finds the reviews that report something grave, however rare.

The whole text is read, not only its complaints: a model may take "cả nhà nhập viện" for narration.
"""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import polars as pl

from khenche.text import fold, split, strip_accents
from khenche.topics.phrases import Cutter, Rules, data_lines, expand
from khenche.topics.records import Alert, Passage, TopicList
from khenche.topics.spelling import respell, syllables
from khenche.topics.thesaurus import load_thesaurus

_NAMES = re.compile(r"(.+) \((.+)\)")
_REACH = 10  # terms between the sides of a pair
_UNSAYING_REACH = {"negation": 4, "doubt": 5}  # terms before a phrase
_LONGEST_PASSAGE = 25  # pieces on either side, in a sentence that has no remark
_FULL_STOPS = frozenset([".", "!", "?", "..", "!!", "??"])


class _Hit(NamedTuple):
    name: str
    first: int
    last: int  # terms


def find_alerts(
    texts: pl.Series, remarks: pl.DataFrame, extra: TopicList | None = None
) -> tuple[Alert, ...]:
    """The alerts that have a report, the gravest kind first and the user's own kinds last.

    `remarks` has the columns of `remark_frame`, in row order. A null text is passed over.
    """
    watch = _Watch(extra or {})
    found: dict[str, dict[int, Passage]] = {name: {} for name in watch.english}
    rows = remarks["row"].to_numpy()
    for row, text in enumerate(texts):
        if text and (hits := watch.search(text)):
            first, last = np.searchsorted(rows, np.array([row, row + 1], rows.dtype))
            own = remarks["kind", "start", "end"][first:last].rows()
            for name, place, sentence in hits:
                if name not in found or row in found[name]:
                    continue
                if span := _passage(place, sentence, own):
                    found[name][row] = Passage(row, *span)
    return tuple(
        Alert(name, watch.english[name], tuple(own.values())) for name, own in found.items() if own
    )


def _passage(
    place: int, sentence: tuple[int, int], remarks: list[tuple[str, int, int]]
) -> tuple[int, int] | None:
    """What to quote for a phrase at a place, unless the review is not complaining there."""
    kinds = {kind for kind, _, _ in remarks}
    for kind, start, end in remarks:
        if start <= place < end:
            return None if kind == "praise" else (min(start, sentence[0]), max(end, sentence[1]))
    return None if kinds == {"praise"} else sentence


class _Watch:
    def __init__(self, extra: TopicList) -> None:
        self.english: dict[str, str] = {}
        self._rules, self._roles = Rules(), dict[str, str]()
        for section, name, items in data_lines("alerts.txt"):
            if names := _NAMES.fullmatch(name):
                name, self.english[names[1]] = names[1], names[2]
            if section in ("", "parts"):
                self._rules.add(name, items)
            else:
                self._roles |= {phrase: name for item in items for phrase in expand(item)}
        for phrase, role in self._roles.items():
            if role == "idioms":
                self._rules.sure.pop(phrase, None)
        listed = {fold(name): name for name in self.english}
        for typed, phrases in extra.items():
            name = listed.get(fold(typed), typed)
            self.english.setdefault(name, name)
            for phrase in phrases:
                for spelling in (phrase, strip_accents(phrase)):
                    self._rules.sure.setdefault(" ".join(_counted(syllables(spelling))), []).append(
                        name
                    )
        known = load_thesaurus()
        self._breaks = {term for term, role in known.roles.items() if role == "link"} - {
            "và",
            "hoặc",
        }
        ranks = {
            phrase: int(any(map(self.english.get, own))) for phrase, own in self._rules.sure.items()
        }
        self._cutter = Cutter(dict.fromkeys(self._roles, 1) | ranks, known.fillers)

    def search(self, text: str) -> list[tuple[str, int, tuple[int, int]]]:
        """Each alert's name, the offset of its phrase, and the span of its sentence."""
        offset, pieces = split(text)
        spelled = respell(pieces)
        terms, starts = self._cutter.cut(_counted(" ".join(spelled).split()))
        hits = list(self._hits(terms))
        if not hits:
            return []
        owners = [place for place, word in enumerate(spelled) for _ in word.split()]
        offsets = list(accumulate(map(len, pieces), initial=offset))
        # The piece of each term, and the pieces that end a sentence or a line.
        at = [owners[start] for start in starts]
        stops = [
            word in _FULL_STOPS or "\n" in piece
            for word, piece in zip(spelled, pieces, strict=True)
        ]
        found = []
        for name, first, last in hits:
            if any(stops[at[first] : at[last]]) or any(
                self._unsaid(terms, place, at, stops) for place in {first, last}
            ):
                continue
            start, end = at[first], at[last]
            while start and not stops[start - 1] and at[first] - start < _LONGEST_PASSAGE:
                start -= 1
            while end + 1 < len(stops) and not stops[end] and end - at[last] < _LONGEST_PASSAGE:
                end += 1
            length = len(text[offsets[start] : offsets[end + 1]].rstrip())
            found.append((name, offsets[at[last]], (offsets[start], offsets[start] + length)))
        return found

    def _hits(self, terms: list[str]) -> Iterator[_Hit]:
        sure, pairs = self._rules.sure, self._rules.pairs
        for place, term in enumerate(terms):
            for line in sure.get(term, ()):
                if line in self.english:
                    yield _Hit(line, place, place)
                if line in pairs:
                    near = range(max(place - _REACH, 0), min(place + _REACH + 1, len(terms)))
                    for other in near:
                        if other != place and (lines := sure.get(terms[other])):
                            for second, name in pairs[line]:
                                if second in lines:
                                    yield _Hit(name, min(place, other), max(place, other))

    def _unsaid(self, terms: list[str], place: int, at: list[int], stops: list[bool]) -> bool:
        """Whether the words before a phrase, in its clause, deny it or only fear it."""
        for gap, before in enumerate(range(place - 1, max(place - 8, -1), -1), 1):
            term = terms[before]
            if term in self._breaks - {"nếu"} or not (term[0].isalnum() or term == "#"):
                return False
            if any(stops[at[before] : at[place]]):
                return False
            if gap <= _UNSAYING_REACH.get(self._roles.get(term, ""), 0):
                return True
        return False


def _counted(spelled: list[str]) -> list[str]:
    return ["#" if syllable[0].isdigit() else syllable for syllable in spelled]
