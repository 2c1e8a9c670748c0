"""Finds the reviews that report something grave, however rare.

The whole text is read, not only its complaints: a model may take "cả nhà nhập viện" for narration.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from khenche.text import fold, split, strip_accents
from khenche.topics.phrases import PhraseTree, Rules, data_lines, expand
from khenche.topics.records import Alert, Passage, TopicList
from khenche.topics.spelling import expand_chat, syllables
from khenche.topics.thesaurus import load_thesaurus
from khenche.topics.tokens import Tokens

_NAMES = re.compile(r"(.+) \((.+)\)")
# In syllables: between the sides of a pair, and quoted on either side.
_REACH, _LONGEST_PASSAGE = 12, 25
_UNSAYING_REACH, _LIKENING_REACH = 6, 3  # from a denial or a simile to its phrase
_BATCH = 3_000_000  # bytes
_SAMPLE, _OF_STORIES = 300, 0.15  # reviews, and the share of them that speak of a film or a book
_STORY_WORDS = 3  # different ones, for a review of a story in a file on other things
_CAUSING = ("làm", "khiến")
_FULL_STOPS = frozenset([".", "!", "?", "..", "!!", "??"])


def find_alerts(
    texts: pl.Series, remarks: pl.DataFrame, extra: TopicList | None = None
) -> tuple[Alert, ...]:
    """The alerts that have a report, the gravest kind first and the user's own kinds last.

    `remarks` has the columns of `remark_frame`, in row order. A null text is passed over.
    """
    watch = _Watch(extra or {}, texts.gather_every(len(texts) // _SAMPLE + 1).drop_nulls())
    found: dict[str, dict[int, Passage]] = {name: {} for name in watch.english}
    rows, passages = remarks["row"].to_numpy(), remarks["kind", "start", "end"]
    batches = (texts.str.len_bytes().fill_null(0).cast(pl.Int64).cum_sum() // _BATCH).rle()
    for start, end in pairwise(accumulate(batches.struct.field("len"), initial=0)):
        for place, review in watch.suspects(texts[start:end]):
            row = start + place
            for hit in watch.search(review):
                names = (hit.name, *watch.illnesses) if hit.is_aftermath else (hit.name,)
                if any(row in found[name] for name in names):
                    continue
                first, last = np.searchsorted(rows, np.array([row, row + 1], rows.dtype))
                if span := _passage(review, hit, passages[first:last].rows()):
                    found[hit.name][row] = Passage(row, *span)
    return tuple(
        Alert(name, watch.english[name], tuple(own.values())) for name, own in found.items() if own
    )


class Match(NamedTuple):
    start: int  # in syllables
    end: int
    phrase: str


class _Hit(NamedTuple):
    name: str
    offset: int
    sentence: tuple[int, int]
    is_hint: bool
    is_aftermath: bool


@dataclass
class _Review:
    text: str
    words: Sequence[str]
    matches: list[Match]

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """Where each syllable's piece lies in the text."""
        offset, pieces = split(self.text)
        spans = zip(
            pairwise(accumulate(map(len, pieces), initial=offset)), expand_chat(pieces), strict=True
        )
        return [span for span, spelled in spans for _ in spelled.split()]


def _passage(
    review: _Review, hit: _Hit, remarks: list[tuple[str, int, int]]
) -> tuple[int, int] | None:
    """What to quote for a phrase, unless it stands in praise or is a hint outside blame."""
    kinds, span, blamed = {kind for kind, _, _ in remarks}, hit.sentence, False
    for kind, start, end in remarks:
        if start <= hit.offset < end:
            kinds, span, blamed = {kind}, (start, end), kind in ("complaint", "request")
    if hit.is_hint and not blamed:
        return None
    # The model's word is not enough: it can carry a review's praise over to a bare report.
    words = review.words[slice(*(bisect(review.spans, (offset,)) for offset in span))]
    praising = not load_thesaurus().good.isdisjoint([*words, *map(" ".join, pairwise(words))])
    if kinds == {"praise"} and praising and "bị" not in words:
        return None
    return min(span[0], hit.sentence[0]), max(span[1], hit.sentence[1])


class _Watch:
    def __init__(self, extra: TopicList, sample: pl.Series) -> None:
        self.english: dict[str, str] = {}
        self._rules, self._roles = Rules(), dict[str, str]()
        settings = {section: set[str]() for section in ("story", "life", "aftermath", "illnesses")}
        for section, name, items in data_lines("alerts.txt"):
            if names := _NAMES.fullmatch(name):
                name, self.english[names[1]] = names[1], names[2]
            if section in ("", "parts"):
                self._rules.add(name, items)
            elif section in settings:
                settings[section].update(phrase for item in items for phrase in expand(item))
            else:
                self._roles |= {phrase: section for item in items for phrase in expand(item)}
        listed = {fold(name): name for name in self.english}
        for typed, phrases in extra.items():
            name = listed.get(fold(typed), typed)
            self.english.setdefault(name, name)
            # Where accents are missing, a phrase may get other ones back than the user typed.
            spellings = pl.Series([*phrases, *map(strip_accents, phrases)], dtype=pl.String)
            for phrase in map(" ".join, _counted(spellings).lists()):
                self._rules.sure.setdefault(phrase, []).append(name)
                self._roles.pop(phrase, None)
                settings["aftermath"].discard(phrase)
        self._hints = self._rules.hints.keys() - self._rules.sure.keys()
        for phrase, lines in self._rules.hints.items():
            self._rules.sure.setdefault(phrase, []).extend(lines)
        known = load_thesaurus()
        links = {term for term, role in known.roles.items() if role == "link"}
        self._breaks = links - {"và", "hoặc", "nếu"}  # A denial reaches over these three.
        self._story, self._life, self._aftermath, self.illnesses = settings.values()
        self._phrases = PhraseTree(
            [*self._rules.sure, *self._roles, *self._story, *self._life], known.fillers
        )
        said = self._phrases.find_all(_counted(sample.str.head(1000))).phrases
        stories = len(said[said.among(self._story)].first().ids)
        self._of_stories = stories >= max(10, _OF_STORIES * len(sample))

    def suspects(self, texts: pl.Series) -> Iterator[tuple[int, _Review]]:
        """The few texts that have an alert's phrase, or both sides of a pair, with their places."""
        words = _counted(texts)
        starts, ends, phrases = self._phrases.find_all(words)
        lines = phrases.expand(self._rules.sure.get)
        suspect = (lines[lines.among(self.english)] + self._rules.paired(lines)).per_text() > 0
        own = np.flatnonzero(suspect[phrases.owners])
        firsts = words.owners.searchsorted(phrases.owners[own])
        found = map(
            Match,
            (starts[own] - firsts).tolist(),
            (ends[own] - firsts).tolist(),
            phrases[own].spelled(),
        )
        matches = defaultdict[int, list[Match]](list)
        for place, match in zip(phrases.owners[own].tolist(), found, strict=True):
            matches[place].append(match)
        for place, spelled in enumerate(words[suspect[words.owners]].lists()):
            if spelled:
                yield place, _Review(texts[place], spelled, sorted(matches[place]))

    def search(self, review: _Review) -> list[_Hit]:
        text, words, matches = review.text, review.words, review.matches
        if not (hits := list(self._hits(matches))):
            return []
        spans = review.spans
        stops = [
            word in _FULL_STOPS or "\n" in text[start:end]
            for word, (start, end) in zip(words, spans, strict=True)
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
            if self._is_plot(matches, start, end):
                continue
            start, end = spans[start][0], spans[end][1]
            sentence = start, start + len(text[start:end].rstrip())
            alone = first.phrase if first == last else None
            weak = alone in self._hints, alone in self._aftermath
            found.append(_Hit(name, spans[last.start][0], sentence, *weak))
        return sorted(found, key=lambda hit: hit.is_aftermath)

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

    def _is_plot(self, matches: list[Match], start: int, end: int) -> bool:
        """Whether a sentence, in a review of a film or a book, is likely to retell the story."""
        words = self._story.intersection(one.phrase for one in matches)
        return len(words) >= (1 if self._of_stories else _STORY_WORDS) and not any(
            one.phrase in self._life and start <= one.start <= end for one in matches
        )

    def _is_idiom(self, match: Match, roles: "_Cover") -> bool:
        return any(
            self._roles[other.phrase] == "harmless"
            and (other == match or other.start < match.start or other.end > match.end)
            for place in range(match.start, match.end)
            for other in roles[place]
        )

    def _is_unsaid(
        self, match: Match, roles: "_Cover", words: Sequence[str], stops: list[bool]
    ) -> bool:
        """Whether the words before a phrase, in its clause, deny it, fear it or liken to it."""
        limit = match.start - _UNSAYING_REACH
        for place in range(match.start - 1, -1, -1):
            word = words[place]
            if place < limit or stops[place] or word in self._breaks:
                break
            if word in _CAUSING:  # "không hề làm" denies, and "không có thảm làm" tells the cause.
                limit = max(limit, place - 2)
            if not (word[0].isalnum() or word == "#"):
                break
            own = {self._roles[other.phrase] for other in roles[place]}
            likens = "likening" in own and match.start - place <= _LIKENING_REACH
            if (likens or "unsaying" in own) and not own & {"affirming", "harmless"}:
                return True
        return False


class _Cover(defaultdict[int, list[Match]]):
    """The matches that cover each syllable."""

    def __init__(self, matches: Iterable[Match]) -> None:
        super().__init__(list)
        for match in matches:
            for place in range(match.start, match.end):
                self[place].append(match)


def _counted(texts: pl.Series) -> Tokens:
    """Their syllables, with # for any number."""
    own = syllables(texts)
    return own.renamed(["#" if one[0].isdigit() else one for one in own.words], own.ids, own.owners)
