"""The first half of the recipe: pretraining, and the networks that learn from the sources."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray

from khenche.training.dataset import Dataset
from khenche.training.encoder import Encoder
from khenche.training.network import TrainableNetwork
from recipe import settings
from recipe.library import Library, Reviews
from recipe.pretraining import DeepEncoder, Guesser, word_vectors
from recipe.progress import rough_scores
from recipe.settings import Training
from recipe.sources import LAYOUT
from recipe.workspace import Workspace


@dataclass
class Teachers:
    """The networks of one size, each trained on from the one before."""

    work: Workspace
    library: Library
    transformer_name: str
    size: str = "small"

    def untrained(self) -> Encoder:
        inputs = self.transformer_name, list(self.library.spellings.values())
        vectors = self.work.cached("vectors", inputs, lambda: word_vectors(*inputs))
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
        torch.manual_seed(self.work.seed)
        start, training = TrainableNetwork(encoder, LAYOUT), settings.GENERALIST[self.size]
        return self.train(f"generalist-{self.size}", start, dataset, training)

    def specialist(self, field: str) -> TrainableNetwork:
        """The generalist, given over to one field."""
        reviews = self.library.train(self.library.sources)
        repeats = reviews.use("teachers").clip(max=1) * shares_read(reviews, settings.FIELDS[field])
        dataset = replace(reviews.dataset, repeats=repeats)
        training = settings.SPECIALIST[self.size]
        return self.train(f"{field}-{self.size}", self.generalist, dataset, training)

    def train(
        self, name: str, start: TrainableNetwork, dataset: Dataset, training: Training
    ) -> TrainableNetwork:
        """A copy of `start`, trained further."""
        network, (schedule, dropout, *rates, _) = copy.deepcopy(start), training
        noise, network.encoder.dropout.p = self.library.noise(*rates), dropout
        held_out = self.library.held_out()
        return self.work.train(
            name,
            network,
            dataset,
            lambda own, rows: network.loss(own.batch(rows), noise, locating=training.ships),
            schedule,
            (dropout, noise),
            lambda trained: rough_scores(trained.predict(held_out.dataset), held_out),
        )


def in_domains(texts: Dataset, domains: tuple[str, ...]) -> NDArray[np.bool_]:
    return np.isin(texts.domains, [list(LAYOUT.domains).index(name) for name in domains])


def shares_read(reviews: Reviews, domains: tuple[str, ...]) -> NDArray[np.float64]:
    """A network for these domains reads all their reviews, and a share of the others."""
    least = max(settings.LEAST_REREAD.get(domain, 0) for domain in domains)
    return np.where(in_domains(reviews.dataset, domains), 1, reviews.use("reread").clip(min=least))
