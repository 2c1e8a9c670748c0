"""Finds the reviews that report something grave, however rare.

The whole text is read, not only its complaints: a model may take "cả nhà nhập viện" for narration.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

import numpy as np
import polars as pl

from khenche.text import fold, split, strip_accents
from khenche.topics.phrases import Match, PhraseTree, Rules, data_lines, expand
from khenche.topics.records import Alert, Passage, TopicList
from khenche.topics.spelling import respell, syllables
from khenche.topics.thesaurus import load_thesaurus

_NAMES = re.compile(r"(.+) \((.+)\)")
# In syllables: between the sides of a pair, from a denial to its phrase, and quoted on either side.
_REACH, _UNSAYING_REACH, _LONGEST_PASSAGE = 12, 6, 25
_FULL_STOPS = frozenset([".", "!", "?", "..", "!!", "??"])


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
                if row in found[name]:
                    continue
                if span := _passage(text, place, sentence, own):
                    found[name][row] = Passage(row, *span)
    return tuple(
        Alert(name, watch.english[name], tuple(own.values())) for name, own in found.items() if own
    )


def _passage(
    text: str, place: int, sentence: tuple[int, int], remarks: list[tuple[str, int, int]]
) -> tuple[int, int] | None:
    """What to quote for a phrase at a place, unless it stands in praise."""
    kinds, span = {kind for kind, _, _ in remarks}, sentence
    for kind, start, end in remarks:
        if start <= place < end:
            kinds, span = {kind}, (start, end)
    # The model's word is not enough: it can carry a review's praise over to a bare report.
    words = syllables(text[slice(*span)])
    praising = not load_thesaurus().good.isdisjoint([*words, *map(" ".join, pairwise(words))])
    if kinds == {"praise"} and praising and "bị" not in words:
        return None
    return min(span[0], sentence[0]), max(span[1], sentence[1])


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
                self._roles |= {phrase: section for item in items for phrase in expand(item)}
        listed = {fold(name): name for name in self.english}
        for typed, phrases in extra.items():
            name = listed.get(fold(typed), typed)
            self.english.setdefault(name, name)
            # Where accents are missing, a phrase may get other ones back than the user typed.
            for spelling in [*phrases, *map(strip_accents, phrases)]:
                phrase = " ".join(_counted(syllables(spelling)))
                self._rules.sure.setdefault(phrase, []).append(name)
                self._roles.pop(phrase, None)
        known = load_thesaurus()
        links = {term for term, role in known.roles.items() if role == "link"}
        self._breaks = links - {"và", "hoặc", "nếu"}  # A denial reaches over these three.
        self._phrases = PhraseTree([*self._rules.sure, *self._roles], known.fillers)

    def search(self, text: str) -> list[tuple[str, int, tuple[int, int]]]:
        """Each alert's name, the offset of its phrase, and the span of its sentence."""
        offset, pieces = split(text)
        spelled = respell(pieces)
        words = _counted(" ".join(spelled).split())
        matches = self._phrases.find_all(words)
        if not (hits := list(self._hits(matches))):
            return []
        offsets = list(accumulate(map(len, pieces), initial=offset))
        owners = [place for place, piece in enumerate(spelled) for _ in piece.split()]
        stops = [
            words[place] in _FULL_STOPS or "\n" in pieces[at] for place, at in enumerate(owners)
        ]
        roles = _Cover(match for match in matches if match.phrase in self._roles)
        found = []
        for name, first, last in hits:
            if any(stops[first.start : last.end - 1]) or any(
                self._is_idiom(one, roles) or self._is_unsaid(one, roles, words, stops)
                for one in {first, last}
            ):
                continue
            start, end = first.start, last.end - 1
            while start and not stops[start - 1] and first.start - start < _LONGEST_PASSAGE:
                start -= 1
            while end + 1 < len(stops) and not stops[end] and end - last.end < _LONGEST_PASSAGE:
                end += 1
            start, end = offsets[owners[start]], offsets[owners[end] + 1]
            sentence = start, start + len(text[start:end].rstrip())
            found.append((name, offsets[owners[last.start]], sentence))
        return found

    def _hits(self, matches: list[Match]) -> Iterator[tuple[str, Match, Match]]:
        """Each alert's name, with its phrase twice or with the two sides of its pair."""
        sure, pairs = self._rules.sure, self._rules.pairs
        lines = [(line, match) for match in matches for line in sure.get(match.phrase, ())]
        present: dict[str, list[Match]] = {}
        for line, match in lines:
            present.setdefault(line, []).append(match)
        for line, match in lines:
            if line in self.english:
                yield line, match, match
            for second, name in pairs.get(line, ()):
                if others := present.get(second):
                    near = bisect(others, match)
                    for other in others[max(near - 1, 0) : near + 1]:
                        first, last = sorted((match, other))
                        if 0 <= last.start - first.end <= _REACH:
                            yield name, first, last

    def _is_idiom(self, match: Match, roles: "_Cover") -> bool:
        return any(
            self._roles[other.phrase] == "harmless"
            and (other == match or other.start < match.start or other.end > match.end)
            for place in range(match.start, match.end)
            for other in roles[place]
        )

    def _is_unsaid(
        self, match: Match, roles: "_Cover", words: list[str], stops: list[bool]
    ) -> bool:
        """Whether the words before a phrase, in its clause, deny it or only fear it."""
        for gap, place in enumerate(range(match.start - 1, -1, -1), 1):
            word = words[place]
            if gap > _UNSAYING_REACH or stops[place] or word in self._breaks:
                break
            if not (word[0].isalnum() or word == "#"):
                break
            own = {self._roles[other.phrase] for other in roles[place]}
            if "unsaying" in own and not own & {"affirming", "harmless"}:
                return True
        return False


class _Cover(defaultdict[int, list[Match]]):
    """The matches that cover each syllable."""

    def __init__(self, matches: Iterable[Match]) -> None:
        super().__init__(list)
        for match in matches:
            for place in range(match.start, match.end):
                self[place].append(match)


def _counted(spelled: list[str]) -> list[str]:
    return ["#" if syllable[0].isdigit() else syllable for syllable in spelled]
