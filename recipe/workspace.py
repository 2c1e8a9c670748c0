"""The work folder. Each stage leaves a file there, and is skipped once that file exists."""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from khenche.files import replacing
from khenche.training.dataset import Dataset
from khenche.training.loop import fit
from khenche.training.network import TrainableNetwork, best_device
from recipe.material import Material, choose_words, encode_reviews, readable
from recipe.progress import guessing_loss, rough_scores
from recipe.settings import TRAININGS
from recipe.sources import Review

Arrays = dict[str, Any]


@dataclass
class Workspace:
    data: Path
    folder: Path
    seed: int = 0
    without: Sequence[str] = ()  # domains whose text is kept out of everything
    most_epochs: int = 100

    @cached_property
    def material(self) -> Material:
        def prepare(path: Path) -> None:
            from recipe.reading import read_chat_spellings, read_reviews

            train, held_out = read_reviews(self.data)
            train = [review for review in train if review.domain not in self.without]
            chat = read_chat_spellings(self.data)
            Material(train, held_out, choose_words(train), chat).write(path)

        return Material.read(self._stage("material.json.xz", prepare))

    def arrays(self, name: str, make: Callable[[], Arrays]) -> Arrays:
        path = self._stage(f"{name}.npz", lambda draft: np.savez_compressed(draft, **make()))
        with np.load(path) as file:
            return dict(file)

    def train(
        self, name: str, start: Callable[[], TrainableNetwork], dataset: Callable[[], Dataset]
    ) -> TrainableNetwork:
        """The network from `start`, trained by the settings that `name` begins with."""
        torch.manual_seed(self.seed)
        network = start().to(best_device())
        schedule, dropout, unaccented = TRAININGS[name.split("-")[0]]
        schedule = replace(schedule, seed=self.seed, epochs=min(schedule.epochs, self.most_epochs))
        checkpoint = self.folder / f"{name}.checkpoint"
        for module in network.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = dropout

        def run(path: Path) -> None:
            noise, (reviews, held_out) = self.material.noise(unaccented), self._held_out
            epochs = fit(network, dataset(), noise, schedule, checkpoint=checkpoint)
            for epoch, trained in enumerate(epochs, 1):
                if schedule.label_weight:
                    scores = rough_scores(trained, held_out, reviews)
                else:
                    scores = guessing_loss(trained, held_out, noise, schedule)
                _log(f"{name}, epoch {epoch}: {scores}")
            torch.save(trained.state_dict(), path)

        path = self._stage(f"{name}.pt", run)
        checkpoint.unlink(missing_ok=True)
        network.load_state_dict(torch.load(path, network.device, weights_only=True))
        return network

    @cached_property
    def _held_out(self) -> tuple[list[Review], Dataset]:
        reviews = readable(self.material.held_out)
        return reviews, encode_reviews(reviews, self.material.vocabulary)

    def _stage(self, name: str, write: Callable[[Path], None]) -> Path:
        path = self.folder / name
        if not path.exists():
            _log(f"making {name}")
            with replacing(path) as draft:
                write(draft)
        return path


def _log(message: str) -> None:
    print(time.strftime("%X"), message, file=sys.stderr, flush=True)
