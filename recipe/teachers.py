"""The first half of the recipe: pretraining, and the networks that learn from the sources."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray

from khenche.training.dataset import Dataset
from khenche.training.encoder import Encoder
from khenche.training.network import TrainableNetwork
from recipe import settings
from recipe.library import Library, Reviews
from recipe.pretraining import DeepEncoder, Guesser, reduced
from recipe.sources import LAYOUT
from recipe.trainer import Trainer
from recipe.tutor import Tutor
from recipe.workspace import Workspace


@dataclass
class Teachers(Trainer):
    """The networks of one size, each trained on from the one before."""

    tutor: Tutor
    size: str = "small"

    @classmethod
    def of(cls, work: Workspace, library: Library, transformer_name: str) -> Self:
        return cls(work, library, transformer_name, Tutor(work, library, transformer_name))

    def untrained(self) -> Encoder:
        means = self.word_vectors
        vectors = self.work.cached("vectors", [means], lambda: reduced(means))
        torch.manual_seed(self.work.seed)
        kind = DeepEncoder if self.size == "deep" else Encoder
        return kind(vectors, min(settings.SIZES[self.size], vectors.shape[1]))

    @cached_property
    def guesser(self) -> Guesser:
        """An encoder, after guessing masked words in all the text."""
        schedule, dropout, *rates, _ = settings.PRETRAINING[self.size]
        reviews, noise = self.library.train(self.library.pretraining), self.library.noise(*rates)
        mixed = np.zeros_like(reviews.dataset.domains)
        texts = replace(reviews.dataset, domains=mixed, repeats=reviews.use("pretraining"))
        guesser = Guesser(self.untrained())
        guesser.encoder.dropout.p = dropout
        sample = np.flatnonzero(texts.lengths < 60)[::200]
        return self.work.train(
            f"pretrained-{self.size}",
            guesser,
            texts,
            lambda own, rows: guesser.loss(own.batch(rows), noise),
            schedule,
            (dropout, noise),
            lambda trained: f"loss {trained.loss(texts.batch(sample), noise):.2f}",
        )

    @cached_property
    def generalist(self) -> TrainableNetwork:
        """That encoder, after learning every task."""
        encoder, reviews = self.guesser.encoder, self.library.train(self.library.sources)
        dataset = replace(reviews.dataset, repeats=reviews.use("teachers"))
        start, training = self.with_heads(encoder), settings.GENERALIST[self.size]
        return self.train(f"generalist-{self.size}", start, dataset, training)

    def specialist(self, field: str) -> TrainableNetwork:
        """The generalist, given over to one field."""
        reviews, domains = self.library.train(self.library.sources), settings.FIELDS[field]
        repeats = reviews.use("teachers").clip(max=1) * shares_read(reviews, domains)
        dataset = self.with_tutored(replace(reviews.dataset, repeats=repeats), domains)
        training = settings.SPECIALIST[self.size]
        return self.train(f"{field}-{self.size}", self.generalist, dataset, training)

    def with_tutored(self, dataset: Dataset, domains: tuple[str, ...]) -> Dataset:
        """These reviews, and the tutor's texts as a network for these domains reads them."""
        marked = self.tutor.marked
        is_own = in_domains(marked, domains)
        repeats = np.where(is_own, settings.TUTORED_OWN, settings.TUTORED_OTHERS)
        return Dataset.join([dataset, replace(marked, repeats=repeats)])


def in_domains(texts: Dataset, domains: tuple[str, ...]) -> NDArray[np.bool_]:
    return np.isin(texts.domains, [list(LAYOUT.domains).index(name) for name in domains])


def shares_read(reviews: Reviews, domains: tuple[str, ...]) -> NDArray[np.float64]:
    """A network for these domains reads all their reviews, and a share of the others."""
    least = max(settings.LEAST_REREAD.get(domain, 0) for domain in domains)
    return np.where(in_domains(reviews.dataset, domains), 1, reviews.use("reread").clip(min=least))
