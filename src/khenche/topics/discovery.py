"""Decides what each remark is about, where nobody has named the topics.

A remark belongs to every subject of the thesaurus that it names, and to its target. Failing those,
it follows a hint, then a wide thing or a quality, then its most topical word.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from khenche.topics.reading import Reading
from khenche.topics.thesaurus import Thesaurus
from khenche.topics.vocabulary import load_vocabulary

OWN = "="  # starts the key of a thing that the file's own word names
_MOST_WORDS = 2000
_MOST_HINTED = 2
_SHORT = 12  # terms: in a longer remark, a hint is likely to be incidental
_TOPICAL = 0.3
_OFTEN_A_THING, _ALWAYS_A_THING = 0.35, 0.6  # shares of a word's remarks
_SYNONYM = 0.8  # the cosine of two words' vectors
_COMPANION = 0.6  # the share of a word's remarks that name one other thing


class Things:
    """What the words of one file are about, learned from a sample of its remarks."""

    def __init__(self, readings: Sequence[Reading], thesaurus: Thesaurus) -> None:
        self._known = thesaurus
        attested = Counter(subject for reading in readings for subject in reading.subjects)
        counts = Counter(term for one in readings for term in dict.fromkeys(one.terms))
        self._hints: dict[str, str] = {}
        for phrase, subjects in thesaurus.rules.hints.items():
            best = max(subjects, key=attested.__getitem__)
            # A hint far commoner than its subject means something else in this file.
            if attested[best] >= max(2, counts[phrase] / _MOST_HINTED):
                self._hints[phrase] = best
        self.stands_for = lru_cache(_MOST_WORDS * 20)(self._stands_for)
        words = self._own_words(readings, counts)
        self._words = self._place_words(readings, list(words), attested)
        self._targets = {word for word, share in words.items() if share >= _ALWAYS_A_THING}

    def of(self, reading: Reading) -> list[str]:
        """The keys of the things that a remark is about. Empty for a bare quality or verdict."""
        known, terms, things = self._known, reading.terms, list(reading.subjects)
        for term in terms:
            # A hint of one syllable is too weak to stand beside a subject.
            if term in self._hints and (" " in term or (term in reading.target and not things)):
                things.append(self._hints[term])
            elif term in self._words and (term in reading.target or term in self._targets):
                things.append(self._words[term])
        things = list(dict.fromkeys(things))
        if things:
            return things
        if all(term in known.roles for term in reading.target) and len(terms) <= _SHORT:
            things = [self._hints[term] for term in terms if term in self._hints]
        things += [known.broad[term] for term in reading.target + terms if term in known.broad]
        if things:
            return things[:1]
        if self.quality(reading):
            return []
        return [self._words[term] for term in terms if term in self._words][:1]

    def quality(self, reading: Reading) -> str:
        qualities = self._known.qualities
        return next((qualities[term] for term in reading.terms if term in qualities), "")

    def _stands_for(self, term: str) -> Sequence[str]:
        """The things and qualities that a term may name."""
        guess = self._hints.get(term) or self._words.get(term)
        rules = self._known.rules
        # "giao hàng" is the thing of "giao hàng + chậm".
        paired = [name for _, name in rules.pairs.get(self._known.broad.get(term, ""), ())]
        return [*rules.sure.get(term, ()), *paired, *([guess] if guess else ())]

    def _own_words(self, readings: Sequence[Reading], counts: Counter[str]) -> dict[str, float]:
        """The commonest words beyond the thesaurus that are often a target or are topical, each
        with the share of its remarks in which it is in the target."""
        known, vocabulary = self._known, load_vocabulary()
        taken = {*known.roles, *known.cues, *known.broad, *known.qualities, *self._hints}
        targets = Counter(term for one in readings for term in one.target if term in one.terms)
        heads = Counter(one.target[0] for one in readings if one.target)
        words = {}
        for word, count in counts.most_common():
            if word in taken or len(word) < 2 or not word.replace(" ", "").isalpha():
                continue
            place, share = vocabulary.places.get(word), targets[word] / count
            topical = place is None or vocabulary.topicality[place] >= _TOPICAL
            # An everyday syllable that never starts a target is a scrap of a longer word.
            whole = topical or " " in word or heads[word] >= targets[word] / 2
            if (share >= _OFTEN_A_THING and whole) or (topical and " " in word):
                words[word] = share
            if len(words) == _MOST_WORDS:
                break
        return words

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
