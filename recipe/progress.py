"""Rough held-out scores for the training log, before thresholds are tuned."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from khenche.schema import POLARITIES
from khenche.scoring.aspects import score_aspects
from khenche.scoring.polarity import score_polarity
from khenche.training.dataset import Dataset
from khenche.training.loop import Schedule, batch_loss
from khenche.training.network import TrainableNetwork
from khenche.training.noise import Noise
from recipe.sources import LAYOUT, SOURCES, Review


@torch.no_grad()
def guessing_loss(
    network: TrainableNetwork, dataset: Dataset, noise: Noise, schedule: Schedule
) -> str:
    batch = dataset.to(network.device).batch(np.arange(0, len(dataset.lengths), 60))
    return f"loss {batch_loss(network.eval(), batch, noise.to(network.device), schedule):.2f}"


def rough_scores(network: TrainableNetwork, dataset: Dataset, reviews: Sequence[Review]) -> str:
    predicted = network.predict(dataset)
    polarities, chances = predicted.mixed_polarity().argmax(1), predicted.mixed_opinions()
    found: list[list[Any]] = [[] for _ in reviews]
    verdicts = chances.argmax(2).numpy()
    for row, column in (chances.sum(2) > 0.4).nonzero().tolist():
        domain, aspect = LAYOUT.aspects[column]
        if domain == reviews[row].domain:
            found[row].append((aspect, POLARITIES[verdicts[row, column]]))
    scores = []
    for source in SOURCES:
        rows = [row for row, review in enumerate(reviews) if review.source == source]
        gold: list[Any] = [reviews[row].example for row in rows]
        if any(example.opinions for example in gold):
            both = score_aspects([e.opinions for e in gold], [found[row] for row in rows])
            scores.append(f"{source} {both.phase_a.f1:.1f}/{both.phase_b.f1:.1f}")
        elif gold and all(example.polarity for example in gold):
            guesses = [POLARITIES[index] for index in polarities[rows]]
            score = score_polarity([example.polarity for example in gold], guesses)
            figure = score.average_f1 if source == "vlsp2016" else score.accuracy
            scores.append(f"{source} {figure:.1f}")
    return ", ".join(scores)
