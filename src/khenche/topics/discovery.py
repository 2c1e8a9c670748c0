"""Decides what each remark is about, where nobody has named the topics.

A remark belongs to every subject of the thesaurus that it names, and to its target. Failing those,
it follows a hint, then a wide thing or a quality, then its most topical word.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from khenche.topics.reading import Readings
from khenche.topics.thesaurus import Thesaurus
from khenche.topics.tokens import Tokens
from khenche.topics.vocabulary import load_vocabulary

OWN = "="  # starts the key of a thing that the file's own word names
_MOST_WORDS = 2000
_MOST_HINTED = 3
_SHORT = 12  # terms: in a longer remark, a hint or a wide thing is likely to be incidental
_TOPICAL = 0.3
_OFTEN_A_THING, _ALWAYS_A_THING = 0.35, 0.6  # shares of a word's remarks
_SYNONYM = 0.8  # the cosine of two words' vectors
_COMPANION = 0.6  # the share of a word's remarks that name one other thing


class Things:
    """What the words of one file are about, learned from a sample of its remarks."""

    def __init__(self, readings: Readings, thesaurus: Thesaurus) -> None:
        self._known = thesaurus
        attested, terms = readings.subjects.counts(), readings.terms.distinct()
        counts = terms.counts()
        self._hints: dict[str, str] = {}
        for phrase, subjects in thesaurus.rules.hints.items():
            best = max(subjects, key=attested.__getitem__)
            # A hint far commoner than its subject means something else in this file.
            if attested[best] >= max(2, counts[phrase] / _MOST_HINTED):
                self._hints[phrase] = best
        words = self._own_words(terms, readings.targets)
        self._words = self._place_words(terms, readings.subjects, list(words))
        self._targets = {word for word, share in words.items() if share >= _ALWAYS_A_THING}
        self.stands_for = lru_cache(_MOST_WORDS * 20)(self._stands_for)

    def of(self, readings: Readings) -> Tokens:
        """The keys of the things that remarks are about. None for a bare quality or verdict."""
        known, (terms, targets, subjects, _) = self._known, readings
        hints, own = terms[terms.among(self._hints)], terms[terms.among(self._words)]
        # A hint of one syllable is too weak to stand beside a subject.
        things = subjects + hints[hints.values(lambda term: " " in term)].translate(self._hints)
        things += hints[hints.shared_with(targets)].outside(things).translate(self._hints)
        things += own[own.shared_with(targets) | own.among(self._targets)].translate(self._words)
        hints = hints.outside(targets[~targets.among(known.roles)])
        short = terms.per_text() <= _SHORT
        guesses = (
            hints[short[hints.owners]].translate(self._hints)
            + targets.translate(known.broad)
            + terms[short[terms.owners]].outside(targets).translate(known.broad)
            + own.outside(self.qualities(readings)).translate(self._words)
        )
        return things.distinct() + guesses.outside(things).first()

    def qualities(self, readings: Readings) -> Tokens:
        return readings.terms.translate(self._known.qualities).first()

    def _stands_for(self, term: str) -> Sequence[str]:
        """The things and qualities that a term may name."""
        guess = self._hints.get(term) or self._words.get(term)
        rules = self._known.rules
        # "giao hàng" is the thing of "giao hàng + chậm".
        paired = [name for _, name in rules.pairs.get(self._known.broad.get(term, ""), ())]
        return [*rules.sure.get(term, ()), *paired, *([guess] if guess else ())]

    def _own_words(self, terms: Tokens, target_terms: Tokens) -> dict[str, float]:
        """The commonest words beyond the thesaurus that are often a target or are topical, each
        with the share of its remarks in which it is in the target."""
        known, vocabulary = self._known, load_vocabulary()
        taken = {*known.roles, *known.cues, *known.broad, *known.qualities, *self._hints}
        taken.update(side for side in known.rules.sure if " " in side)
        targets = target_terms[target_terms.shared_with(terms)].counts()
        heads = target_terms.first().counts()
        words = {}
        for word, count in terms.counts().most_common():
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

    def _place_words(self, terms: Tokens, subjects: Tokens, words: list[str]) -> dict[str, str]:
        """Each word joins a subject or a commoner word that it goes with, or else stands alone."""
        vocabulary, rank = load_vocabulary(), {word: place for place, word in enumerate(words)}
        counts, beside = Counter[str](), defaultdict[str, Counter[str]](Counter)
        for unsorted, named in zip(terms[terms.among(rank)].lists(), subjects.lists(), strict=True):
            own = sorted(unsorted, key=rank.__getitem__)
            for place, word in enumerate(own[:8]):
                counts[word] += 1
                beside[word].update([*named, *(OWN + one for one in own[:place])])
        vectors = np.array([vocabulary.vector(word) for word in words])
        placed: dict[str, str] = {}
        for place, word in enumerate(words):
            home = OWN + word
            companion, shared = (beside[word].most_common(1) or [("", 0)])[0]
            likeness = np.einsum("ij,j", vectors[:place], vectors[place])  # `@` wakes BLAS threads
            if shared >= max(3, _COMPANION * counts[word]):
                home = placed[companion[1:]] if companion.startswith(OWN) else companion
            elif place and likeness.max() >= _SYNONYM:
                home = placed[words[likeness.argmax()]]
            placed[word] = home
        return placed
