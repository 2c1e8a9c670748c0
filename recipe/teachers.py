"""The first half of the recipe: pretraining, and the networks that learn from the sources."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch.nn import functional

from khenche.training.dataset import Dataset
from khenche.training.encoder import Encoder
from khenche.training.network import TrainableNetwork
from recipe import settings
from recipe.distillation import without_aspects
from recipe.library import Library, Reviews
from recipe.pretraining import Guesser, word_vectors
from recipe.progress import rough_scores
from recipe.settings import Training
from recipe.sources import FORUM, LAYOUT
from recipe.transformer import Transformer
from recipe.workspace import Workspace


@dataclass
class Teachers:
    work: Workspace
    library: Library
    transformer_name: str

    def train(
        self, name: str, start: TrainableNetwork, dataset: Dataset, training: Training
    ) -> TrainableNetwork:
        """A copy of `start`, trained further."""
        network, (schedule, dropout, *rates, _) = copy.deepcopy(start), training
        noise, network.encoder.dropout.p = self.library.noise(*rates), dropout
        held_out = self.held_out
        return self.work.train(
            name,
            network,
            dataset,
            lambda own, rows: network.loss(own.batch(rows), noise, locating=training.ships),
            schedule,
            (dropout, noise),
            lambda trained: rough_scores(trained.predict(held_out.dataset), held_out),
        )

    @cached_property
    def held_out(self) -> Reviews:
        return self.library.held_out()

    def untrained(self) -> Encoder:
        inputs = self.transformer_name, list(self.library.spellings.values())
        vectors = self.work.cached("vectors", inputs, lambda: word_vectors(*inputs))
        torch.manual_seed(self.work.seed)
        return Encoder(vectors, min(settings.SIZE, vectors.shape[1]))

    @cached_property
    def guesser(self) -> Guesser:
        """An encoder, after guessing masked words in all the text."""
        schedule, dropout, *rates, _ = settings.PRETRAINING
        reviews, noise = self.library.train(self.library.pretraining), self.library.noise(*rates)
        mixed = np.zeros_like(reviews.dataset.domains)
        texts = replace(reviews.dataset, domains=mixed, repeats=reviews.use("pretraining"))
        guesser = Guesser(self.untrained())
        guesser.encoder.dropout.p = dropout
        sample = np.flatnonzero(texts.lengths < 60)[::200]
        return self.work.train(
            "pretrained",
            guesser,
            texts,
            lambda own, rows: guesser.loss(own.batch(rows), noise),
            schedule,
            (dropout, noise),
            lambda trained: f"loss {trained.loss(texts.batch(sample), noise):.2f}",
        )

    @cached_property
    def pretrained(self) -> TrainableNetwork:
        encoder = self.guesser.encoder
        torch.manual_seed(self.work.seed)
        return TrainableNetwork(encoder, LAYOUT)

    @cached_property
    def generalist(self) -> TrainableNetwork:
        """That network, after learning every task."""
        dataset = replace(self._early.dataset, repeats=self._early.use("teachers"))
        return self.train("generalist", self.pretrained, dataset, settings.GENERALIST)

    def aspect_teachers(self, field: str) -> list[TrainableNetwork]:
        dataset, repeats = self._early.dataset, self._early.use("teachers").clip(max=1)
        domains = [list(LAYOUT.domains).index(domain) for domain in settings.FIELDS[field]]
        # Marked remarks go on teaching which words praise and which blame.
        repeats *= np.select([_has_aspects(dataset), _is_marked(dataset)], [1, 0.5])
        dataset = replace(dataset, repeats=repeats * np.isin(dataset.domains, domains))
        return self._pair(f"aspects-{field}", dataset, settings.ASPECT_TEACHER)

    def remark_teachers(self) -> list[TrainableNetwork]:
        """Teachers of all but the aspects."""
        reviews = self.library.train(self.library.sources)
        dataset = reviews.dataset
        shares = np.select([_is_marked(dataset), _has_aspects(dataset)], [0.7, 0.1], 0.5)
        dataset = replace(without_aspects(dataset), repeats=reviews.use("teachers") * shares)
        return self._pair("remarks", dataset, settings.REMARK_TEACHER)

    def _pair(self, name: str, dataset: Dataset, training: Training) -> list[TrainableNetwork]:
        """Two teachers, whose different pasts make them err differently."""
        longer = replace(training.schedule, epochs=training.schedule.epochs + 2, seed=1)
        return [
            self.train(f"{name}-from-generalist", self.generalist, dataset, training),
            self.train(name, self.pretrained, dataset, training._replace(schedule=longer)),
        ]

    @cached_property
    def transformer(self) -> Transformer:
        texts = [review.example.text for review in self.library.parts("vlsp2016").train]
        torch.manual_seed(self.work.seed)
        network = Transformer(self.transformer_name)

        def loss(own: Dataset, rows: np.ndarray) -> torch.Tensor:
            logits, gold = network([texts[row] for row in rows]), own.labels.polarity[rows, FORUM]
            misses = functional.cross_entropy(logits, gold.float(), reduction="sum")
            return misses / settings.TRANSFORMER.batch_rows

        comments = self.library.encoded("vlsp2016").train
        return self.work.train(
            "transformer", network, comments, loss, settings.TRANSFORMER, (), lambda _: "done"
        )

    @cached_property
    def _early(self) -> Reviews:
        sources = self.library.sources
        return self.library.train(name for name in sources if not sources[name].use.late)


def _has_aspects(dataset: Dataset) -> np.ndarray:
    return dataset.labels.opinions.flatten(1).any(1).numpy()


def _is_marked(dataset: Dataset) -> np.ndarray:
    return np.logical_or.reduceat(dataset.marks.any(1).numpy(), dataset.bounds[:-1])
