"""The training material: stored once as text, and encoded with every source's habits."""

import json
import lzma
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np
import torch

from khenche.labelled.example import Example, Passage
from khenche.model.vocabulary import RESERVED, Vocabulary
from khenche.schema import GENERAL
from khenche.text import normalise, split, strip_accents, token_length
from khenche.training.dataset import Dataset, encode_examples
from khenche.training.noise import Noise
from recipe.sources import FORUM, LAYOUT, LONGEST, REVIEW, SOURCES, UIT, Review


@dataclass(frozen=True)
class Material:
    train: list[Review]
    held_out: list[Review]
    spellings: dict[str, str]  # each word of the vocabulary, as it is most often typed
    chat: list[tuple[str, str]]

    @property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary([*RESERVED, *self.spellings])

    def noise(self, unaccented: float) -> Noise:
        known = [pair for pair in self.chat if all(word in self.spellings for word in pair)]
        return Noise.of(self.vocabulary, known, unaccented)

    def write(self, path: Path) -> None:
        path.write_bytes(lzma.compress(json.dumps(astuple(self)).encode(), preset=2))

    @classmethod
    def read(cls, path: Path) -> "Material":
        *parts, spellings, chat = json.loads(lzma.decompress(path.read_bytes()))
        train, held_out = (
            [Review(source, domain, _example(Example(*fields))) for source, domain, fields in part]
            for part in parts
        )
        return cls(train, held_out, spellings, chat)


def choose_words(reviews: Sequence[Review]) -> dict[str, str]:
    """The words worth a vector, each with its commonest spelling, and their accentless forms."""
    pieces: Counter[str] = Counter()
    for review in reviews:
        # Every word of the invented sentences was put there to be learned.
        weight = 4 if review.source.startswith("invented") else 1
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


def readable(reviews: Sequence[Review]) -> list[Review]:
    """Leave out the few reviews that overrun a transformer: a cut would falsify their labels."""
    return [
        review
        for review in reviews
        if len(review.example.text) <= LONGEST or len(split(review.example.text)[1]) <= LONGEST
    ]


def encode_reviews(reviews: Sequence[Review], vocabulary: Vocabulary) -> Dataset:
    examples, domains = [r.example for r in reviews], [r.domain for r in reviews]
    dataset = encode_examples(examples, domains, vocabulary, LAYOUT)
    labels = dataset.labels
    sources, fields = np.array([r.source for r in reviews]), np.array(domains)
    for name, source in SOURCES.items():
        rows = torch.from_numpy(sources == name)
        if source.habit is not None:
            own = torch.eye(LAYOUT.aspect_habits, dtype=torch.float16)[source.habit]
            labels.opinions[rows] *= own[:, None, None]
            labels.aspect_habit[rows] = own
        if "invented" in name:  # Plain cases hold under any habit, though they follow UIT's.
            labels.opinions[rows] *= (0.4 + 0.6 * torch.eye(LAYOUT.aspect_habits)[UIT])[
                :, None, None
            ]
        else:
            habit = FORUM if name == "vlsp2016" else REVIEW
            labels.polarity[rows, 1 - habit] = 0
            # Chat and app reviews could be either kind.
            labels.polarity_habit[rows, habit] = float(name not in ("vilexnorm", "viocd"))
        if name in ("shopee", "tiki", "books"):  # Shops also sell phones and lipstick.
            labels.domain[rows] *= 0.5
        if name.startswith(("vlsp", "uit", "traveloka-", "invented/other", "invented/aspects")):
            labels.spam[rows, 0] = 0.3

    labels.opinions[torch.from_numpy(sources == "invented/no-opinion"), ..., -1] = 1
    labels.domain[torch.from_numpy((sources == "vilexnorm") & (fields == GENERAL))] *= 0.7
    # Three stars are as often mild praise or blame as they are neutral.
    undecided = (labels.stars[:, 2] > 0) & (labels.polarity.sum((1, 2)) == 0)
    labels.polarity[undecided, REVIEW] = torch.tensor([0.15, 0.2, 0.15], dtype=torch.float16)
    # Complaints are the minority, and the ones that users must not miss.
    labels.polarity[labels.stars[:, :2].sum(1) > 0] *= 1.5
    # Hardly any shoe review blames the price, so the shop borrows these labels.
    for domain, aspect in (("beauty", "PRICE"), ("beauty", "SHIPPING"), ("phone", "PRICE")):
        rows = torch.from_numpy(fields == domain)
        ours, theirs = (LAYOUT.aspects.index((each, aspect)) for each in ("shop", domain))
        labels.opinions[rows, :, ours] = labels.opinions[rows, :, theirs] * 0.5
    return dataset


def _example(stored: Example) -> Example:
    """JSON gives lists where an example holds tuples."""
    opinions = stored.opinions and tuple((aspect, verdict) for aspect, verdict in stored.opinions)
    passages = tuple(Passage(*passage) for passage in stored.passages)
    return replace(
        stored, opinions=None if opinions is None else tuple(opinions), passages=passages
    )
