"""What the systems know besides their training data: lexicons, word lists and word vectors.

The public resources come from the data folder. Without them, the word lists stand in for the
lexicons, and vectors are trained on the training text alone.
"""

import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from khenche.campaigns.documents import Document
from khenche.campaigns.terms import Terms, WordTable
from khenche.campaigns.vectors import train_vectors
from khenche.errors import KhencheError
from khenche.text import strip_accents, words

LexiconName = Literal["word lists", "phrase dictionaries", "VietSentiWordNet", "VnEmoLex"]
Entry = tuple[str, float, float]

FILES = {
    "VietSentiWordNet": "lexicons/VietSentiWordnet_Ver1.3.5.txt",
    "VnEmoLex": "lexicons/VnEmoLex.csv",
    "corpus": "corpus/reviews.parquet",
}
CORPUS_SAMPLE = 30_000
WORD_LISTS_FILE = Path(__file__).with_name("word_lists.toml")
DICTIONARIES_FILE = Path(__file__).with_name("phrase_dictionaries.toml")
WORD_LISTS_SOURCE = "model-labelled word lists"


def _spelling(phrase: str) -> str:
    return "_".join(words(phrase))


def _read_lists(path: Path) -> dict[str, list[str]]:
    return {
        name: list(dict.fromkeys(map(_spelling, phrases.split(","))))
        for name, phrases in tomllib.loads(path.read_text(encoding="utf-8")).items()
    }


WORD_LISTS = _read_lists(WORD_LISTS_FILE)


class Resources:
    """Reads each resource once, when a system first asks for it."""

    def __init__(self, folder: Path | None) -> None:
        paths = {name: folder / file for name, file in FILES.items()} if folder else {}
        self.paths = {name: path for name, path in paths.items() if path.is_file()}
        self._lexicons: dict[str, WordTable] = {}
        self._vectors: dict[tuple[str, ...], WordTable] = {}

    @property
    def missing(self) -> list[str]:
        return [file for name, file in FILES.items() if name not in self.paths]

    def lexicon(self, name: LexiconName) -> WordTable:
        if name not in self._lexicons:
            if name in self.paths:
                self._lexicons[name] = _lexicon(name, _READERS[name](self.paths[name]))
            elif name == "phrase dictionaries":
                self._lexicons[name] = _lexicon(f"model-labelled {name}", _dictionary_entries())
            else:
                self._lexicons[name] = _lexicon(WORD_LISTS_SOURCE, _listed_entries(WORD_LISTS))
        return self._lexicons[name]

    def vectors(self, documents: Sequence[Document]) -> WordTable:
        key = tuple(document.text for document in documents)
        if key not in self._vectors:
            source = "vectors from the training text"
            if self._corpus:
                source += f" and {len(self._corpus):,} corpus reviews"
            texts = [*(document.words for document in documents), *self._corpus]
            self._vectors[key] = WordTable(source, *train_vectors(texts))
        return self._vectors[key]

    @cached_property
    def _corpus(self) -> list[list[str]]:
        if not (path := self.paths.get("corpus")):
            return []
        try:
            texts = pl.read_parquet(path, columns=["text"])["text"].cast(pl.String).drop_nulls()
        except pl.exceptions.PolarsError as error:
            raise KhencheError(
                f"{path} is not a Parquet file with a column `text`. Replace or remove it."
            ) from error
        chosen = np.random.default_rng(0).permutation(len(texts))[:CORPUS_SAMPLE]
        return [Document(text).words for text in texts.gather(chosen)]


def _lexicon(source: str, entries: Iterable[Entry]) -> WordTable:
    """A term with several senses gets their mean scores."""
    senses = defaultdict(list)
    for term, positive, negative in entries:
        senses[_spelling(term)].append((positive, negative))
    scores = np.array([np.mean(scores, axis=0) for scores in senses.values()], np.float32)
    return WordTable(source, Terms(senses), scores)


def _listed_entries(lists: dict[str, list[str]]) -> Iterator[Entry]:
    yield from ((term, 1, 0) for term in lists["positive"])
    yield from ((term, 0, 1) for term in lists["negative"])


def _dictionary_entries() -> list[Entry]:
    """A phrase also counts without its accents. One syllable would then be another word."""
    entries = [*_listed_entries(WORD_LISTS), *_listed_entries(_read_lists(DICTIONARIES_FILE))]
    return entries + [(strip_accents(term), pos, neg) for term, pos, neg in entries if "_" in term]


def _read_sentiwordnet(path: Path) -> list[Entry]:
    def parse(line: str) -> list[Entry]:
        _, _, positive, negative, terms, *_ = line.split("\t")
        senses = terms.split("#")[:-1]  # "xấu#1 xấu_xí#1", where a term may hold spaces
        return [(term.lstrip("0123456789"), float(positive), float(negative)) for term in senses]

    return _read_entries(path, parse)


def _read_emolex(path: Path) -> list[Entry]:
    def parse(line: str) -> list[Entry]:
        term, positive, negative = line.rsplit(",", 2)
        return [] if positive == negative else [(term, float(positive), float(negative))]

    return _read_entries(path, parse)


def _read_entries(path: Path, parse: Callable[[str], list[Entry]]) -> list[Entry]:
    """The entries of a lexicon whose first line is a header."""
    entries = []
    for number, line in enumerate(path.read_bytes().splitlines()[1:], 2):
        try:
            if line.strip() and not line.startswith(b"#"):
                entries += parse(line.decode())
        except ValueError as error:
            raise KhencheError(
                f"{path}, line {number}: expected a term with a positive and a negative score, "
                "in UTF-8. Correct the line or remove it."
            ) from error
    if not entries:
        raise KhencheError(f"{path} holds no terms. Replace or remove it.")
    return entries


_READERS = {"VietSentiWordNet": _read_sentiwordnet, "VnEmoLex": _read_emolex}
