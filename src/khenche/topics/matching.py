"""Finds the remarks of the topics that a user has named, in the user's words and in others.

A remark matches by a phrase, or by what the thesaurus takes the phrase to mean. The matches then
teach which other words point to each topic in this file, and those place the remarks left over.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from khenche.text import PieceCache, strip_accents
from khenche.topics.discovery import Things
from khenche.topics.reading import Reader, Reading
from khenche.topics.records import TopicList
from khenche.topics.vocabulary import load_vocabulary

_LINE = "@"  # starts a clue that is a line of the thesaurus or an aspect, not a term
_LEAST_AFFINITY = 0.7  # a clue's share in a topic, plus its likeness to the topic's phrases
_OTHER_THING = 0.75
_DOUBT = 3  # remarks that a word is taken to have elsewhere, so that a rare one proves little
_BARE = PieceCache(strip_accents)


class NamedTopics:
    def __init__(
        self, named: TopicList, readings: Sequence[Reading], reader: Reader, things: Things
    ) -> None:
        self._known, self._things = reader.thesaurus, things
        # Under its first syllable, each phrase, whether it has no accents, and its topic.
        self._typed = defaultdict[str, list[tuple[str, bool, str]]](list)
        self._phrases: dict[str, list[Reading]] = {name: [] for name in named}
        for name, own in named.items():
            for phrase in dict.fromkeys((*own, name)):
                if (reading := reader.read(phrase)).terms:
                    self._phrases[name].append(reading)
                    words, bare = " ".join(reading.terms), phrase.isascii()
                    words = strip_accents(words) if bare else words
                    self._typed[words.split()[0]].append((f" {words} ", bare, name))
        self._meant = self._meanings()
        self._pointers = self._learn(readings)

    def of(self, reading: Reading) -> list[str]:
        """The names of a remark's topics."""
        clues = self._clues(reading)
        pointers = [self._pointers[clue] for clue in clues if clue in self._pointers]
        return self._matched(reading, clues) or ([max(pointers)[1]] if pointers else [])

    def _content(self, terms: Iterable[str]) -> list[str]:
        roles, stands_for = self._known.roles, self._things.stands_for
        return [one for one in terms if one[0].isalnum() and (one not in roles or stands_for(one))]

    def _line(self, term: str) -> str | None:
        return self._known.broad.get(term) or self._known.qualities.get(term)

    def _clues(self, reading: Reading) -> dict[str, None]:
        """A remark's telling terms, and the lines and aspects that it stands for."""
        terms = self._content(reading.terms)
        lines = [*self._things.of(reading), *filter(None, map(self._line, terms)), *reading.aspects]
        return dict.fromkeys([*terms, *(_LINE + line for line in lines)])

    def _meaning(self, phrase: Reading) -> tuple[str, ...]:
        """The clues that a remark needs, to say what a phrase says."""
        terms = self._content(phrase.terms)
        if phrase.subjects:
            return tuple(_LINE + subject for subject in phrase.subjects)
        if len(terms) == 1 and not self._line(terms[0]):
            return tuple(_LINE + thing for thing in self._things.stands_for(terms[0])[-1:])
        return tuple(_LINE + line if (line := self._line(term)) else term for term in terms)

    def _meanings(self) -> dict[str, list[tuple[set[str], str]]]:
        """Under one of its clues, each set of clues that means a topic."""
        owners: dict[tuple[str, ...], set[str]] = {}
        for name, phrases in self._phrases.items():
            for clues in filter(None, map(self._meaning, phrases)):
                owners.setdefault(clues, set()).add(name)
        for (first, *others), names in list(owners.items()):
            for line in () if others else self._known.families.get(first.removeprefix(_LINE), ()):
                owners.setdefault((_LINE + line,), names)
        meant: dict[str, list[tuple[set[str], str]]] = {}
        for clues, names in owners.items():
            # A user who gives two topics one meaning tells them apart by their words.
            if len(names) == 1:
                meant.setdefault(clues[0], []).append((set(clues), min(names)))
        return meant

    def _matched(self, reading: Reading, clues: dict[str, None]) -> list[str]:
        meant = (pair for clue in clues for pair in self._meant.get(clue, ()))
        names = [name for needed, name in meant if needed <= clues.keys()]
        return list(dict.fromkeys([*names, *self._spelled_out(reading)]))

    def _spelled_out(self, reading: Reading) -> Iterator[str]:
        """The topics that have a phrase in the remark, but not as the "giá" of "đánh giá"."""
        for bare in (False, True):
            terms = [_BARE[term] for term in reading.terms] if bare else reading.terms
            text = f" {' '.join(terms)} "
            for word in self._typed.keys() & text.split():
                for phrase, is_bare, name in self._typed[word]:
                    if is_bare == bare and phrase in text:
                        hidden = [
                            f" {form} " != phrase and term in self._known.roles
                            for form, term in zip(terms, reading.terms, strict=True)
                            if phrase in f" {form} "
                        ]
                        if not (hidden and all(hidden)):
                            yield name

    def _learn(self, readings: Sequence[Reading]) -> dict[str, tuple[float, str]]:
        """For the clues that point to a topic, how strongly and to which."""
        counts, within = Counter[str](), {name: Counter[str]() for name in self._phrases}
        for reading in readings:
            clues = self._clues(reading)
            counts.update(clues.keys())
            for name in self._matched(reading, clues):
                within[name].update(clues.keys())
        vector, seen = load_vocabulary().vector, list(counts)
        vectors, totals = np.array([vector(clue) for clue in seen]), np.array([*counts.values()])
        places = {clue: place for place, clue in enumerate(seen)}
        # The fridge lies near the television, but the thesaurus knows it for another thing.
        trust = np.array([_OTHER_THING if clue in self._known.cues else 1 for clue in seen])
        pointers: dict[str, tuple[float, str]] = {}
        for name, phrases in self._phrases.items():
            scores = np.zeros(len(seen))
            for clue, count in within[name].items():
                scores[places[clue]] = count
            scores /= totals + _DOUBT
            seeds = [vector(term) for one in phrases for term in self._content(one.terms)]
            if seeds and seen:
                scores += trust * (vectors @ np.array(seeds).T).max(axis=1)
            for place in np.flatnonzero(scores >= _LEAST_AFFINITY).tolist():
                pointer = float(scores[place]), name
                pointers[seen[place]] = max(pointer, pointers.get(seen[place], pointer))
        return pointers
