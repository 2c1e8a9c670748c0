"""Finds the remarks of the topics that a user has named, in the user's words and in others.

A remark matches by a phrase, or by what the thesaurus takes the phrase to mean. One that matches
no topic goes by its other words: how often they stand in a topic's matches in this file, and how
near they lie to its phrases.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from khenche.text import PieceCache, strip_accents
from khenche.topics.discovery import Things
from khenche.topics.reading import Reader, Reading
from khenche.topics.records import TopicList
from khenche.topics.vocabulary import load_vocabulary

_LINE = "@"  # starts a clue that is a line of the thesaurus, not a term
_LIKENESS_WEIGHT = 0.6
_LEAST_AFFINITY = 0.7
_DOUBT = 3  # remarks that a word is taken to have elsewhere, so that a rare one proves little


class NamedTopics:
    def __init__(
        self, named: TopicList, readings: Sequence[Reading], reader: Reader, things: Things
    ) -> None:
        self._known, self._things = reader.thesaurus, things
        phrases = {
            name: [(phrase, reader.read(phrase)) for phrase in (*own, name) if reader.terms(phrase)]
            for name, own in named.items()
        }
        self._typed: dict[str, list[tuple[str, bool, str]]] = defaultdict(list)
        for name, own in phrases.items():
            for phrase, reading in own:
                words, bare = " ".join(reading.terms), phrase.isascii()
                words = strip_accents(words) if bare else words
                self._typed[words.split()[0]].append((f" {words} ", bare, name))
        self._meant = self._meanings(
            {name: [one for _, one in own] for name, own in phrases.items()}
        )
        self._affinity = self._learn(readings, phrases)

    def of(self, reading: Reading) -> list[str]:
        clues = self._clues(reading)
        if names := self._matched(reading, clues):
            return names
        best = max((self._affinity[clue] for clue in clues if clue in self._affinity), default=None)
        return [best[1]] if best else []

    def _content(self, terms: Iterable[str]) -> list[str]:
        known = self._known
        return [
            term
            for term in terms
            if term[0].isalnum() and (term not in known.roles or self._things.stands_for(term))
        ]

    def _clues(self, reading: Reading) -> dict[str, None]:
        """A remark's telling terms, and the lines that it stands for."""
        known, terms = self._known, self._content(reading.terms)
        lines = [
            *self._things.of(reading),
            *(
                table[term]
                for term in terms
                for table in (known.broad, known.qualities)
                if term in table
            ),
        ]
        return dict.fromkeys([*terms, *(_LINE + line for line in lines)])

    def _meanings(self, phrases: dict[str, list[Reading]]) -> dict[str, list[tuple[set[str], str]]]:
        """Under one of its clues, each set of clues that means a topic."""
        known, owners = self._known, defaultdict[tuple[str, ...], dict[str, None]](dict)
        for name, own in phrases.items():
            for reading in own:
                terms = self._content(reading.terms)
                lines = [known.broad.get(term) or known.qualities.get(term) for term in terms]
                if reading.subjects and (len(terms) == 1 or len(reading.subjects) == 1):
                    clues = [_LINE + reading.subjects[0]]
                elif len(terms) == 1 and not lines[0]:
                    clues = [_LINE + one for one in self._things.stands_for(terms[0])[-1:]]
                else:
                    clues = [
                        _LINE + line if line else term
                        for term, line in zip(terms, lines, strict=True)
                    ]
                if clues:
                    owners[tuple(clues)][name] = None
        for clues, names in list(owners.items()):
            for line in known.families.get(clues[0][1:], ()) if len(clues) == 1 else ():
                owners.setdefault((_LINE + line,), names)
        meant = defaultdict(list)
        for clues, names in owners.items():
            # A user who gives two topics one meaning tells them apart by their words.
            if len(names) == 1:
                meant[clues[0]].append((set(clues), *names))
        return dict(meant)

    def _matched(self, reading: Reading, clues: dict[str, None]) -> list[str]:
        names = [
            name
            for clue in clues
            for needed, name in self._meant.get(clue, ())
            if needed <= clues.keys()
        ]
        text = f" {' '.join(reading.terms)} "
        for bare, form in (
            (False, text),
            (True, " ".join(map(_BARE.__getitem__, text.split(" ")))),
        ):
            for word in form.split():
                for phrase, is_bare, name in self._typed.get(word, ()):
                    if is_bare == bare and phrase in form and not self._hidden(phrase, reading):
                        names.append(name)
        return list(dict.fromkeys(names))

    def _hidden(self, phrase: str, reading: Reading) -> bool:
        """Whether a phrase is only part of a word that means something else: "giá" of "đánh giá"."""
        holders = [term for term in reading.terms if phrase in f" {term} "]
        return bool(holders) and all(
            f" {term} " != phrase and term in self._known.roles for term in holders
        )

    def _learn(
        self, readings: Sequence[Reading], phrases: dict[str, list[tuple[str, Reading]]]
    ) -> dict[str, tuple[float, str]]:
        """For the clues that point to a topic, how strongly and to which."""
        counts, within = Counter[str](), defaultdict[str, Counter[str]](Counter)
        for reading in readings:
            clues = self._clues(reading)
            counts.update(clues.keys())
            for name in self._matched(reading, clues):
                within[name].update(clues.keys())
        vocabulary = load_vocabulary()
        clues = [clue for clue in counts if clue.removeprefix(_LINE) not in self._known.qualities]
        if not clues:
            return {}
        vectors = np.array([vocabulary.vector(clue) for clue in clues])
        totals = np.array([counts[clue] for clue in clues])
        affinity: dict[str, tuple[float, str]] = {}
        for name, own in phrases.items():
            seeds = [vocabulary.vector(term) for _, one in own for term in self._content(one.terms)]
            likeness = (vectors @ np.array(seeds).T).max(axis=1) if seeds else 0
            shares = np.array([within[name][clue] for clue in clues]) / (totals + _DOUBT)
            scores = shares + _LIKENESS_WEIGHT * likeness
            for place in np.flatnonzero(scores >= _LEAST_AFFINITY):
                clue, score = clues[place], (float(scores[place]), name)
                affinity[clue] = max(score, affinity.get(clue, score))
        return affinity


_BARE = PieceCache(strip_accents)
