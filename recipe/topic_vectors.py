"""Makes the vocabulary that topics use: python -m recipe.topic_vectors DATA_FOLDER

It holds the corpus's words, how topical each is, a vector for each, and the usual accents of
syllables and pairs. Run it again after a large change to the thesaurus.
"""

import sys
from collections import Counter
from itertools import pairwise
from math import log
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from khenche.text import split, strip_accents
from khenche.topics.phrases import DATA, PhraseTree, Rules, data_lines
from khenche.topics.spelling import expand_chat
from khenche.topics.thesaurus import load_thesaurus
from khenche.topics.tokens import Tokens
from khenche.topics.vocabulary import FILE

MOST_PER_FIELD = 20_000  # reviews
DIMENSIONS, WINDOW, LEAST_COUNT = 96, 4, 12
LEAST_NPMI = 0.38
# When readings of bare letters compete, those that the thesaurus cares for count more.
LISTED_COUNT, LISTED_WEIGHT, CUE_WEIGHT = 4, 15, 4

Texts = list[list[str]]


def read_fields(data: Path) -> dict[str, Texts]:
    corpus = pl.read_parquet(data / "corpus/reviews.parquet")
    books = pl.col("source") == "books"
    corpus = corpus.with_columns(domain=pl.when(books).then("source").otherwise("domain"))
    fields = {name: own["text"] for (name,), own in corpus.group_by("domain")} | {
        "news": pl.read_parquet(data / "corpus/news-comments.parquet")["text"],
        "bank": pl.read_csv(data / "bank/comments.csv")["text"],
        "film": pl.read_csv(data / "film/reviews.csv")["text"],
    }
    spelled = {}
    for name, column in sorted(fields.items()):
        texts = column.drop_nulls().unique().sort().shuffle(seed=0).head(MOST_PER_FIELD)
        accented = (text for text in texts if len(text.encode()) > 1.1 * len(text))
        spelled[name] = [" ".join(expand_chat(split(text)[1])).split() for text in accented]
    return spelled


def find_words(singles: Counter[str], pairs: Counter[tuple[str, str]]) -> list[str]:
    """The pairs that hold together, but for those that would hide a word of the thesaurus."""
    known, total = load_thesaurus(), singles.total()
    apart = {*known.cues, *known.qualities, *known.broad, *known.fillers, "không", "chưa"}
    return [
        f"{a} {b}"
        for (a, b), count in pairs.items()
        if count >= LEAST_COUNT
        and apart.isdisjoint((a, b))
        and not (a in known.roles and b in known.roles)
        and log(count * total / singles[a] / singles[b]) / log(total / count) >= LEAST_NPMI
    ]


def usual_readings(singles: Counter[str], pairs: Counter[tuple[str, str]]) -> list[str]:
    """The commonest reading of each run of bare letters, the surest pairs first."""
    alerts = Rules()
    for _, name, items in data_lines("alerts.txt"):
        alerts.add(name, items)
    known = load_thesaurus()
    phrases = [*known.ranks, *alerts.sure]
    listed = sorted({pair for phrase in phrases for pair in pairwise(phrase.split())})
    cues = {*known.cues, *known.qualities}
    weighted = {pair: n * CUE_WEIGHT for pair, n in pairs.items() if n > 1 and cues & {*pair}}
    weighted |= {pair: pairs[pair] * LISTED_WEIGHT + LISTED_COUNT for pair in listed}
    pairs = Counter({**pairs, **weighted})
    readings: dict[str, str] = {}
    for reading, count in [*pairs.most_common(), *singles.most_common()]:
        text = reading if isinstance(reading, str) else " ".join(reading)
        if count >= 4 and text.replace(" ", "").isalpha():
            readings.setdefault(strip_accents(text), text)
    return list(readings.values())


def topicality(counts: np.ndarray) -> np.ndarray:
    """One less the entropy of each term's rates over the fields."""
    sizes = counts.sum(axis=0)
    # Rare terms shrink towards an even spread, since chance alone would make them uneven.
    rates = counts / sizes + 0.3 / sizes.mean()
    shares = rates / rates.sum(axis=1, keepdims=True)
    return 1 + (shares * np.log(shares)).sum(axis=1) / log(len(sizes))


def embed(texts: Texts, places: dict[str, int]) -> np.ndarray:
    """The factorised positive mutual information of near terms, which skip-gram approximates."""
    stream = np.array([places.get(term, -1) for text in texts for term in [*text, *[""] * WINDOW]])
    near = sparse.csr_array((len(places), len(places)))
    for gap in range(1, WINDOW + 1):
        left, right = stream[:-gap], stream[gap:]
        both = (left >= 0) & (right >= 0)
        weights = np.full(both.sum(), 1 - (gap - 1) / WINDOW)
        near += sparse.csr_array((weights, (left[both], right[both])), near.shape)
    near = (near + near.T).tocoo()
    own = near.sum(axis=1)
    context = own**0.75 / (own**0.75).sum()
    near.data = np.maximum(np.log(near.data / own[near.row] / context[near.col]), 0)
    vectors, strengths, _ = randomized_svd(near.tocsr(), DIMENSIONS + 1, random_state=0)
    vectors = (vectors * strengths**0.3)[:, 1:]  # The first direction only tells frequency.
    return np.round(vectors * 31 / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)


def main(data: Path) -> None:
    fields, known = read_fields(data), load_thesaurus()
    texts = [text for own in fields.values() for text in own]
    singles = Counter(syllable for text in texts for syllable in text)
    pairs = Counter(pair for text in texts for pair in pairwise(text))
    phrases = PhraseTree([*known.ranks, *find_words(singles, pairs)], known.fillers)
    read = (phrases.cut(Tokens.of(pl.Series(own)), known.ranks) for own in fields.values())
    cut = [list(map(list, own[~own.among(known.fillers)].lists())) for own in read]
    by_field = [Counter(term for text in own for term in set(text)) for own in cut]
    terms = [
        term
        for term, count in sorted(sum(by_field, Counter()).items())
        if count >= LEAST_COUNT and term.replace(" ", "").isalpha()
    ]
    counts = np.array([[field[term] for field in by_field] for term in terms])
    places = {term: place for place, term in enumerate(terms)}
    np.savez_compressed(
        str(DATA / FILE),
        terms=np.frombuffer("\n".join(terms).encode(), np.uint8),
        readings=np.frombuffer("\n".join(usual_readings(singles, pairs)).encode(), np.uint8),
        topicality=topicality(counts).astype(np.float16),
        vectors=embed([text for own in cut for text in own], places),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
