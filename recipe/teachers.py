"""The first half of the recipe: pretraining, and the networks that learn from the sources."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from khenche.training.dataset import Dataset
from khenche.training.encoder import Encoder, WordEncoder
from khenche.training.network import TrainableNetwork, best_device
from recipe import settings
from recipe.library import Library
from recipe.pretraining import Guesser, reduced
from recipe.progress import rough_scores
from recipe.settings import Training
from recipe.sources import LAYOUT
from recipe.transformer import TransformerGuesser, subword_means
from recipe.workspace import Workspace


@dataclass
class Teachers:
    work: Workspace
    library: Library
    transformer_name: str
    size: int = settings.SIZE

    @property
    def word_vectors(self) -> Tensor:
        inputs = self.transformer_name, list(self.library.spellings.values())
        return self.work.cached("subword-means", inputs, lambda: subword_means(*inputs))

    def untrained(self) -> Encoder:
        vectors = reduced(self.word_vectors)
        torch.manual_seed(self.work.seed)
        return Encoder(vectors, min(self.size, vectors.shape[1]))

    @cached_property
    def guesser(self) -> Guesser:
        """An encoder of the kind that ships, after guessing masked words in all the text."""
        return self._pretrain("pretrained", Guesser(self.untrained()), settings.PRETRAINING)

    @cached_property
    def generalist(self) -> TrainableNetwork:
        """That encoder, after learning every task with no teacher."""
        return self._learn_sources("generalist", self.guesser.encoder, settings.GENERALIST)

    @cached_property
    def teacher(self) -> TrainableNetwork:
        """The transformer, after the same two steps."""
        start = TransformerGuesser(self.transformer_name, self.word_vectors)
        adapted = self._pretrain("adapted", start, settings.ADAPTATION)
        return self._learn_sources("teacher", adapted.encoder, settings.TEACHER)

    def with_heads(self, encoder: WordEncoder) -> TrainableNetwork:
        torch.manual_seed(self.work.seed)
        return TrainableNetwork(encoder, LAYOUT)

    def train(
        self, name: str, start: TrainableNetwork, dataset: Dataset, training: Training
    ) -> TrainableNetwork:
        """A copy of `start`, trained further."""
        network, (schedule, dropout, *rates, _) = copy.deepcopy(start), training
        noise, network.encoder.dropout.p = self.library.noise(*rates).to(best_device()), dropout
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

    def _pretrain(self, name: str, guesser: Guesser, training: Training) -> Guesser:
        schedule, dropout, *rates, _ = training
        noise, guesser.encoder.dropout.p = self.library.noise(*rates).to(best_device()), dropout
        reviews = self.library.train(self.library.pretraining)
        mixed = np.zeros_like(reviews.dataset.domains)
        texts = replace(reviews.dataset, domains=mixed, repeats=reviews.use("pretraining"))
        sample = texts.select(np.flatnonzero(texts.lengths < 60)[::200]).to(best_device())
        return self.work.train(
            name,
            guesser,
            texts,
            lambda own, rows: guesser.loss(own.batch(rows), noise),
            schedule,
            (dropout, noise),
            lambda trained: f"loss {trained.loss(sample.batch(np.arange(len(sample))), noise):.2f}",
        )

    def _learn_sources(
        self, name: str, encoder: WordEncoder, training: Training
    ) -> TrainableNetwork:
        reviews = self.library.train(self.library.sources)
        dataset = replace(reviews.dataset, repeats=reviews.use("teachers"))
        return self.train(name, self.with_heads(encoder), dataset, training)
