"""Decides what each remark is about, where nobody has named the topics.

A remark belongs to every subject of the thesaurus that it names, and to its target. Failing those,
it follows a hint, then a wide thing or a quality, then its most topical word.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from khenche.topics.reading import Reading
from khenche.topics.thesaurus import Thesaurus
from khenche.topics.vocabulary import load_vocabulary

OWN = "="  # starts the key of a thing that the file's own word names
_MOST_WORDS = 2000
_TOPICAL = 0.3
_SYNONYM = 0.8  # the cosine of two words' vectors
_COMPANION = 0.6  # the share of a word's remarks that name one other thing


class Things:
    """What the words of one file are about, learned from a sample of its remarks."""

    def __init__(self, readings: Sequence[Reading], thesaurus: Thesaurus) -> None:
        self._known = thesaurus
        attested = Counter(subject for reading in readings for subject in reading.subjects)
        self._hints = {
            phrase: best
            for phrase, subjects in thesaurus.rules.hints.items()
            if attested[best := max(subjects, key=attested.__getitem__)] >= 2
        }
        self._words = self._place_words(readings, self._own_words(readings), attested)

    def of(self, reading: Reading) -> list[str]:
        """The keys of the things that a remark is about. Empty for a bare quality or verdict."""
        known, terms, things = self._known, reading.terms, list(reading.subjects)
        for term in reading.target:
            if term in known.cues or (things and term in self._hints):
                break
            if thing := self._hints.get(term) or self._words.get(term):
                return things if thing in things else [*things, thing]
        if things:
            return things
        for table, among in ((self._hints, terms), (known.broad, reading.target + terms)):
            for term in among:
                if term in table:
                    return [table[term]]
        if self.quality(reading):
            return []
        return [self._words[term] for term in terms if term in self._words][:1]

    def quality(self, reading: Reading) -> str:
        qualities = self._known.qualities
        return next((qualities[term] for term in reading.terms if term in qualities), "")

    def stands_for(self, term: str) -> Sequence[str]:
        """The things and qualities that a term may name."""
        guess = self._hints.get(term) or self._words.get(term)
        rules = self._known.rules
        # "giao hàng" is the thing of "giao hàng + chậm".
        paired = [name for _, name in rules.pairs.get(self._known.broad.get(term, ""), ())]
        return [*rules.sure.get(term, ()), *paired, *([guess] if guess else ())]

    def _own_words(self, readings: Sequence[Reading]) -> list[str]:
        """The commonest words beyond the thesaurus that are often a target, or are topical."""
        known, vocabulary = self._known, load_vocabulary()
        taken = {*known.roles, *known.cues, *known.broad, *known.qualities, *self._hints}
        counts = Counter(term for one in readings for term in dict.fromkeys(one.terms))
        heads = Counter(
            next((term for term in one.target if term not in known.roles), "") for one in readings
        )
        words = []
        for word, count in counts.most_common():
            if word in taken or len(word) < 2 or not word.replace(" ", "").isalpha():
                continue
            place = vocabulary.places.get(word)
            topical = place is None or vocabulary.topicality[place] >= _TOPICAL
            if heads[word] >= 0.3 * count or (topical and " " in word):
                words.append(word)
        return words[:_MOST_WORDS]

    def _place_words(
        self, readings: Sequence[Reading], words: list[str], attested: Counter[str]
    ) -> dict[str, str]:
        """Each word joins a subject or a commoner word that it goes with, or else stands alone."""
        vocabulary, rank = load_vocabulary(), {word: place for place, word in enumerate(words)}
        counts, beside = Counter[str](), defaultdict[str, Counter[str]](Counter)
        for reading in readings:
            own = sorted({term for term in reading.terms if term in rank}, key=rank.__getitem__)
            for place, word in enumerate(own[:8]):
                counts[word] += 1
                beside[word].update([*reading.subjects, *(OWN + one for one in own[:place])])
        vectors = np.array([vocabulary.vector(word) for word in words])
        placed: dict[str, str] = {}
        for place, word in enumerate(words):
            home = OWN + word
            companion, shared = (beside[word].most_common(1) or [("", 0)])[0]
            likeness = vectors[:place] @ vectors[place]
            if shared >= max(3, _COMPANION * counts[word]):
                home = companion if companion in attested else placed[companion[1:]]
            elif place and likeness.max() >= _SYNONYM:
                home = placed[words[likeness.argmax()]]
            placed[word] = home
        return placed
