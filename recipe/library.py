"""The sources that are present: read, split, and encoded with one vocabulary."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from khenche.labelled.splitting import fingerprint, split_positions
from khenche.model.vocabulary import LINE_BREAK, RESERVED, Vocabulary
from khenche.text import is_blank, normalise, split, strip_accents, token_length
from khenche.training.dataset import Dataset
from khenche.training.noise import Noise
from recipe import reading
from recipe.encoding import encode_reviews
from recipe.frames import fill_frames
from recipe.joining import join_reviews
from recipe.sources import LONGEST, SOURCES, Review, Source
from recipe.workspace import Workspace

_STOCK_PHRASE = 5  # Many people write the same five words; a longer match is a copy.


class Parts(NamedTuple):
    train: list[Review]
    held_out: list[Review]


class Encoded(NamedTuple):
    train: Dataset
    train_keys: NDArray[np.str_]  # what copies of a review share
    held_out: Dataset
    held_out_keys: NDArray[np.str_]


@dataclass(frozen=True)
class Reviews:
    """Encoded reviews, each with the name of its source."""

    dataset: Dataset
    sources: NDArray[np.str_]

    def use(self, setting: str) -> NDArray[np.float64]:
        """For each review, one of its source's `Use` settings."""
        names, places = np.unique(self.sources, return_inverse=True)
        return np.array([float(getattr(SOURCES[name].use, setting)) for name in names])[places]

    def select(self, chosen: NDArray[np.bool_]) -> "Reviews":
        return Reviews(self.dataset.select(np.flatnonzero(chosen)), self.sources[chosen])


class Library:
    def __init__(self, data: Path, work: Workspace, without: Iterable[str] = ()) -> None:
        """`without` are domains whose text is kept out of everything."""
        self._data, self._work, self._without = data, work, sorted(without)
        self._parts: dict[str, Parts] = {}
        self._encoded: dict[str, Encoded] = {}
        self.sources = {
            name: source
            for name, source in SOURCES.items()
            if all(path.exists() for path in source.paths(data))
        }
        self.pretraining = [name for name, own in self.sources.items() if own.use.pretraining]

    def parts(self, name: str) -> Parts:
        if name not in self._parts:
            train, held_out = self._read(self.sources[name])
            self._parts[name] = Parts([r for r in train if r.domain not in self._without], held_out)
        return self._parts[name]

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Each word of the vocabulary, as it is most often typed."""
        return self._work.cached("words", map(self._identity, self.pretraining), self._choose_words)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary([*RESERVED, *self.spellings])

    def noise(self, unaccented: float, masked: float) -> Noise:
        return Noise.of(self.vocabulary, [(".", LINE_BREAK), *self._chat], unaccented, masked)

    def train(self, names: Iterable[str]) -> Reviews:
        """These sources' training reviews, without any that one of them holds out."""
        encoded = {name: self.encoded(name) for name in names}
        unseen = np.concatenate([own.held_out_keys for own in encoded.values()])
        keys = np.concatenate([own.train_keys for own in encoded.values()])
        reviews = _together({name: own.train for name, own in encoded.items()})
        # A cut would falsify the labels of the few overlong reviews.
        fits = reviews.dataset.lengths <= LONGEST
        return reviews.select(fits & ~np.isin(keys, unseen[unseen != ""]))

    def held_out(self) -> Reviews:
        return _together({name: self.encoded(name).held_out for name in self.sources})

    def held_out_reviews(self, name: str) -> list[Review]:
        inputs = self._identity(name)
        return self._work.cached(f"{name}-held-out", inputs, lambda: self.parts(name).held_out)

    @cached_property
    def _chat(self) -> list[tuple[str, str]]:
        path = self._data / reading.CHAT_SPELLINGS
        pairs = reading.read_chat_spellings(path) if path.exists() else []
        return [pair for pair in pairs if all(word in self.spellings for word in pair)]

    def encoded(self, name: str) -> Encoded:
        def encode() -> Encoded:
            train, held_out = (
                (encode_reviews(part, SOURCES[name], self.vocabulary), _copy_keys(part))
                for part in self.parts(name)
            )
            return Encoded(*train, *held_out)

        if name not in self._encoded:
            inputs = self._identity(name), self.spellings
            self._encoded[name] = self._work.cached(name, inputs, encode)
        return self._encoded[name]

    def _identity(self, name: str) -> list[object]:
        """All that a source's reviews depend on."""
        source = self.sources[name]
        made_from = self._markable if source.layout in reading.MARK_READERS else source.joins
        return [
            replace(source, use=None, origin="", terms=""),
            self._without,
            *source.paths(self._data),
            *(self._identity(other) for other in made_from if other in self.sources),
        ]

    @property
    def _markable(self) -> list[str]:
        return [name for name in (*self.pretraining, "film") if name in self.sources]

    def _read(self, source: Source) -> Parts:
        joined = {name: self.parts(name).train for name in source.joins if name in self.sources}
        if source.layout == "invented frames":
            (path,) = source.paths(self._data)
            return Parts(list(fill_frames(path, chain(*joined.values()))), [])
        if source.joins:
            return Parts(list(join_reviews(source.layout, joined)), [])
        parts = Parts([], [])
        for path, share in source.paths(self._data).items():
            if read := reading.MARK_READERS.get(source.layout):
                known, unseen = self._by_hash
                for key, *labels in map(str.split, path.read_text("utf-8").splitlines()):
                    if key in known:
                        is_held_out = key in unseen or int(key[:4], 16) < share * 16**4
                        parts[is_held_out].append(read(known[key], *labels))
                continue
            found = reading.READERS[source.layout](path, source)
            reviews = [review for review in found if not is_blank(review.example.text)]
            examples = [review.example for review in reviews]
            for part, own in zip(parts, split_positions(examples, (1 - share, share)), strict=True):
                part.extend(reviews[position] for position in own)
        return parts

    @cached_property
    def _by_hash(self) -> tuple[dict[str, Review], set[str]]:
        """The reviews that may be marked, and which of them are held out."""
        train, held_out = (
            {reading.text_hash(r.example.text): r for part in parts for r in part}
            for parts in zip(*map(self.parts, self._markable), strict=True)
        )
        return train | held_out, set(held_out)

    def _choose_words(self) -> dict[str, str]:
        """The words worth a vector, and their accentless forms."""
        pieces: Counter[str] = Counter()
        for name in self.pretraining:
            # Every word of the invented sentences was put there to be learned.
            weight = 4 if name.startswith("invented") else 1
            for review in self.parts(name).train:
                pieces.update(split(review.example.text)[1] * weight)
        typed: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for piece, count in pieces.items():
            spelling = unicodedata.normalize("NFC", piece[: token_length(piece)].lower())
            typed[normalise(piece)][spelling] += count
        spellings = {
            word: counts.most_common(1)[0][0][:20]
            for word, counts in sorted(typed.items(), key=lambda item: -item[1].total())
            # A rare number could be someone's telephone.
            if counts.total() >= (100 if word[0].isdigit() else 3) and len(word) <= 15
        }
        for word in [word for word in spellings if word.isalpha()]:
            bare = normalise(strip_accents(word))
            spellings.setdefault(bare, bare)
        return spellings


def _copy_keys(reviews: list[Review]) -> NDArray[np.str_]:
    prints = (fingerprint(review.example.text) for review in reviews)
    keys = [reading.text_hash(own) if own.count(" ") >= _STOCK_PHRASE else "" for own in prints]
    return np.array(keys, str)


def _together(datasets: dict[str, Dataset]) -> Reviews:
    sources = np.repeat(list(datasets), [len(dataset) for dataset in datasets.values()])
    return Reviews(Dataset.join(list(datasets.values())), sources)
