"""The texts that the teachers label for the student: the reviews, and perturbed copies."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from khenche.model.vocabulary import LINE_BREAK, Integers, Vocabulary, places_of
from khenche.training.dataset import Dataset
from recipe.library import Reviews
from recipe.sources import LAYOUT, LONGEST

_CLAUSE_ENDS = (".", "..", ",", ",,", "!", "!!", "?", "??", ";", "-", "+", LINE_BREAK)
_LONE_CLAUSES = 0.4  # for each review


@dataclass(frozen=True)
class Variants:
    """Texts spelled out as places in the reviews' tokens. The reviews themselves come first."""

    places: Integers
    bounds: Integers
    origins: Integers  # the review that each text was made from
    domains: Integers
    rewritten: NDArray[np.bool_]  # the tokens to replace with a network's guesses

    def texts(self, reviews: Dataset) -> Dataset:
        return Dataset.unlabelled(
            reviews.ids.numpy()[self.places], self.bounds, self.domains, LAYOUT
        )


def clause_bounds(reviews: Dataset, vocabulary: Vocabulary) -> Integers:
    """Clauses end at punctuation, and before "nhưng" (but)."""
    ids = reviews.ids.numpy()
    ends = np.isin(ids, [vocabulary.id_of(mark) for mark in _CLAUSE_ENDS])
    starts = (ends[:-1] & ~ends[1:]) | (ids[1:] == vocabulary.id_of("nhưng"))
    return np.union1d(reviews.bounds, np.flatnonzero(starts) + 1)


def make_variants(reviews: Reviews, vocabulary: Vocabulary, seed: int) -> Variants:
    random, real = np.random.default_rng(seed), reviews.dataset
    clauses = clause_bounds(real, vocabulary)
    first_clauses = clauses.searchsorted(real.bounds)

    def stretches(rows: Integers, whole: NDArray[np.bool_]) -> Integers:
        """For each review, the start and end of all of it or of a run of its clauses."""
        first, count = first_clauses[rows], np.diff(first_clauses)[rows]
        taken = np.where(whole, count, random.integers(1, count + 1))
        first = first + random.integers(0, count - taken + 1)
        return np.stack([clauses[first], clauses[first + taken]], 1)

    # A text is two stretches of tokens, of which the second is often empty.
    everything = np.arange(len(real))
    origins, rates = [everything], [np.zeros(len(real))]
    texts = [np.pad(stretches(everything, np.ones(len(real), bool)), ((0, 0), (0, 2)))]
    copies = reviews.use("variants")
    for name, domain in sorted(set(zip(reviews.sources, real.domains, strict=True))):
        own = np.flatnonzero((reviews.sources == name) & (real.domains == domain))
        count = int(copies[own].sum())
        rows = np.resize(random.permutation(own), count)
        kind = random.choice(3, count, p=(0.55, 0.2, 0.25))  # whole, cropped, spliced
        second = stretches(random.choice(own, count), np.zeros(count, bool)) * (kind == 2)[:, None]
        texts.append(np.hstack([stretches(rows, kind == 0), second]))
        origins.append(rows)
        rates.append(random.uniform(0.1, 0.4, count) * np.where(kind == 0, 1, 0.4))
    # Exports are full of reviews of a few words, so short clauses are reviews of their own.
    owners = real.bounds.searchsorted(clauses[:-1], "right") - 1
    chances = np.where(copies > 0, 1, 0.2)[owners] / np.diff(clauses).clip(min=4)
    lone = random.choice(len(owners), int(_LONE_CLAUSES * len(real)), p=chances / chances.sum())
    texts.append(np.pad(np.stack([clauses[lone], clauses[lone + 1]], 1), ((0, 0), (0, 2))))
    origins.append(owners[lone])
    rates.append(np.zeros(len(lone)))

    starts, ends = np.vstack(texts).reshape(-1, 2).T
    places, origin = places_of(starts, ends), np.concatenate(origins)
    lengths = (ends - starts).reshape(-1, 2).sum(1)
    text_of = np.arange(len(lengths)).repeat(lengths)
    steps = np.arange(len(places)) - (lengths.cumsum() - lengths)[text_of]
    # Some copies lose their punctuation, as many real reviews do, and many their last full stop.
    is_copy = np.arange(len(lengths)) >= len(real)
    unpunctuated, open_ended = (is_copy & (random.random(len(lengths)) < p) for p in (0.15, 0.6))
    is_mark = np.isin(real.ids.numpy(), [vocabulary.id_of(m) for m in (*".,", LINE_BREAK)])[places]
    dropped = unpunctuated[text_of] | (open_ended[text_of] & (steps == lengths[text_of] - 1))
    kept = (steps < LONGEST) & ~(is_mark & dropped & (steps > 0))
    text_of = text_of[kept]
    # Users may name any domain for any text, and a few words may be taken for any.
    strays = is_copy & (random.random(len(lengths)) < np.where(lengths < 10, 0.4, 0.06))
    others = random.integers(len(LAYOUT.domains), size=len(lengths))
    return Variants(
        places[kept],
        np.concatenate([[0], np.bincount(text_of).cumsum()]),
        origin,
        np.where(strays, others, real.domains[origin]),
        random.random(len(text_of)) < np.concatenate(rates)[text_of],
    )
