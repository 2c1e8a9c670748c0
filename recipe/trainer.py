"""What every stage that trains a network on labels needs."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass

import torch

from khenche.training.dataset import Dataset
from khenche.training.encoder import WordEncoder
from khenche.training.network import TrainableNetwork
from recipe.library import Library
from recipe.progress import rough_scores
from recipe.settings import Training
from recipe.sources import LAYOUT
from recipe.transformer import subword_means
from recipe.workspace import Workspace


@dataclass
class Trainer:
    work: Workspace
    library: Library
    transformer_name: str

    @property
    def word_vectors(self) -> torch.Tensor:
        inputs = self.transformer_name, list(self.library.spellings.values())
        return self.work.cached("subword-means", inputs, lambda: subword_means(*inputs))

    def with_heads(self, encoder: WordEncoder) -> TrainableNetwork:
        torch.manual_seed(self.work.seed)
        return TrainableNetwork(encoder, LAYOUT)

    def train(
        self,
        name: str,
        start: TrainableNetwork,
        dataset: Dataset,
        training: Training,
        scored_on: Iterable[str] | None = None,
    ) -> TrainableNetwork:
        """A copy of `start`, trained further. The log has its scores on some sources, or all."""
        network, (schedule, dropout, *rates, _) = copy.deepcopy(start), training
        noise, network.encoder.dropout.p = self.library.noise(*rates), dropout
        held_out = self.library.held_out(scored_on)
        return self.work.train(
            name,
            network,
            dataset,
            lambda own, rows: network.loss(own.batch(rows), noise, locating=training.ships),
            schedule,
            (dropout, noise),
            lambda trained: rough_scores(trained.predict(held_out.dataset), held_out),
        )
