"""Finds the remarks of the topics that a user has named, in the user's words and in others.

A remark matches by a phrase, or by what the thesaurus takes the phrase to mean. The matches then
teach which other words point to each topic in this file, and those place the remarks left over.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import polars as pl

from khenche.text import strip_accents
from khenche.topics.discovery import Things
from khenche.topics.phrases import PhraseTree
from khenche.topics.reading import Reader, Readings
from khenche.topics.records import TopicList
from khenche.topics.tokens import Tokens
from khenche.topics.vocabulary import load_vocabulary

_LINE = "@"  # starts a clue that is a line of the thesaurus or an aspect, not a term
_LEAST_AFFINITY = 0.7  # a clue's share in a topic, plus its likeness to the topic's words
_OTHER_THING = 0.75
_SETTLED = 50  # clues in a topic, before its usual words count half as much as they can
_TINY = 500  # clues, or about 100 remarks
_DOUBT = 3  # remarks that a word is taken to have elsewhere, so that a rare one proves little


class NamedTopics:
    def __init__(self, named: TopicList, sample: Readings, reader: Reader, things: Things) -> None:
        self._known, self._things = reader.thesaurus, things
        self._lines = self._known.qualities | self._known.broad
        listed = [(name, one) for name, own in named.items() for one in dict.fromkeys((*own, name))]
        read = reader.terms(pl.Series([phrase for _, phrase in listed]))
        # The topics of the phrases that were typed with accents, and of those without.
        self._typed = {bare: defaultdict[str, list[str]](list) for bare in (False, True)}
        self._seeds = defaultdict[str, list[str]](list)
        meanings = defaultdict[tuple[str, ...], set[str]](set)
        readings = zip(listed, read.lists(), reader.subjects(read).lists(), strict=True)
        for (name, phrase), terms, subjects in readings:
            words, bare = " ".join(terms), phrase.isascii()
            self._typed[bare][strip_accents(words) if bare else words].append(name)
            self._seeds[name] += (content := list(filter(self._tells, terms)))
            if clues := self._meaning(content, subjects):
                meanings[clues].add(name)
        self._meant = self._with_families(meanings)
        whole = {clues[0]: name for clues, name in self._meant if len(clues) == 1}
        seeds = {seed for own in self._seeds.values() for seed in own}
        for word, line in self._known.members.items():
            if _LINE + line in whole and word not in seeds:
                self._meant.append(((word,), whole[_LINE + line]))
        self._pointers = self._learn(sample)

    def of(self, readings: Readings) -> Tokens:
        """The names of the remarks' topics."""
        clues = self._clues(readings)
        matched = self._matched(readings, clues)
        return matched + clues.translate(self._pointers).outside(matched).distinct()

    def _tells(self, term: str) -> bool:
        plain = term in self._known.roles and not self._things.stands_for(term)
        return term in self._known.members or (term[0].isalnum() and not plain)

    def _clues(self, readings: Readings) -> Tokens:
        """The remarks' telling terms, and the lines and aspects that they stand for."""
        terms = readings.terms[readings.terms.values(self._tells)]
        lines = self._things.of(readings) + terms.translate(self._lines)
        lines += Tokens.of(readings.aspects)
        return (terms + lines.expand(lambda line: [_LINE + line])).distinct()

    def _meaning(self, terms: list[str], subjects: Sequence[str]) -> tuple[str, ...]:
        """The clues that a remark needs, to say what a phrase says."""
        if subjects:
            return tuple(_LINE + subject for subject in subjects)
        if len(terms) == 1 and terms[0] not in self._lines:
            return tuple(_LINE + thing for thing in self._things.stands_for(terms[0])[-1:])
        return tuple(_LINE + self._lines[term] if term in self._lines else term for term in terms)

    def _with_families(
        self, meanings: dict[tuple[str, ...], set[str]]
    ) -> list[tuple[tuple[str, ...], str]]:
        """Each set of clues that means a topic, with its name."""
        for (first, *others), names in list(meanings.items()):
            for line in () if others else self._known.families.get(first.removeprefix(_LINE), ()):
                meanings.setdefault((_LINE + line,), names)
        # A user who gives two topics one meaning tells them apart by their words.
        return [(clues, min(names)) for clues, names in meanings.items() if len(names) == 1]

    def _matched(self, readings: Readings, clues: Tokens) -> Tokens:
        """By meaning, or by a phrase in the remark, but not as the "giá" of "đánh giá"."""
        terms, names = readings.terms, clues.having(self._meant)
        sizes = terms.values(lambda term: term.count(" ") + 1, np.intp)
        term_of, plain = np.arange(len(sizes)).repeat(sizes), terms.among(self._known.roles)
        for bare, typed in self._typed.items():
            syllables = terms.expand(_bare_syllables if bare else str.split)
            starts, ends, phrases = PhraseTree(typed).find_all(syllables)
            term = term_of[starts]
            hidden = plain[term] & (term == term_of[ends - 1]) & (ends - starts < sizes[term])
            names += phrases[~hidden].expand(typed.get)
        return names.distinct()

    def _learn(self, sample: Readings) -> dict[str, str]:
        """The topic that each clue points to most strongly, if to any."""
        pointers, strengths = dict[str, str](), dict[str, float]()
        clues, vector = self._clues(sample), load_vocabulary().vector
        seen = clues.words
        vectors, totals = np.array(list(map(vector, seen))), np.bincount(clues.ids)
        # The fridge lies near the television, but the thesaurus knows it for another thing.
        trust = np.array([_OTHER_THING if clue in self._known.cues else 1 for clue in seen])
        matched = self._matched(sample, clues).by_word()
        for name, seeds in self._seeds.items() if seen else ():
            within = np.isin(clues.owners, matched.get(name, np.array([], int)), kind="table")
            counts = np.bincount(clues.ids[within], minlength=len(seen))
            # Any word is often in a topic that fills the file, though a tiny file cannot show that.
            chance = totals * within.sum() / (len(within) + _TINY)
            excess = np.maximum(counts - chance, 0)
            scores = excess / (totals - chance + _DOUBT)
            if seeds:
                # Not `@`, whose BLAS threads would spin.
                likeness = np.einsum("ij,kj->ik", vectors, np.array(list(map(vector, seeds))))
                # The topic's usual words in this file show which sense of its phrases is meant.
                usual = np.einsum("i,ij->j", excess * scores, vectors)
                nearness = np.einsum("ij,j", vectors, usual) / (np.linalg.norm(usual) or 1)
                weight, nearest = excess.sum() / (excess.sum() + _SETTLED), likeness.max(axis=1)
                scores += trust * (nearest + weight * (0.65 * nearness - 0.5 * nearest))
            for place in np.flatnonzero(scores >= _LEAST_AFFINITY).tolist():
                if scores[place] > strengths.get(clue := seen[place], 0):
                    strengths[clue], pointers[clue] = scores[place], name
        return pointers


def _bare_syllables(term: str) -> list[str]:
    return [strip_accents(syllable) or syllable for syllable in term.split()]
