"""Rough held-out scores for the training log, before thresholds are tuned."""

import numpy as np
import torch
from torch import Tensor

from khenche.model.marks import NO_TARGET, OPENS, TARGET
from khenche.schema import KINDS
from khenche.training.dataset import Dataset
from khenche.training.heads import Labels
from recipe.library import Reviews

_COMPLAINT = KINDS.index("complaint")


def rough_scores(said: Dataset, held_out: Reviews) -> str:
    """By source: phase B F1, polarity's average F1, and token F1 of complaints and targets."""
    scores = []
    for name in dict.fromkeys(held_out.sources):
        rows = np.flatnonzero(held_out.sources == name)
        gold, own = held_out.dataset.select(rows), said.select(rows)
        labels, figures = Labels(*(label.float() for label in own.labels)), {}
        if (pairs := gold.labels.opinions.amax(1)[..., :-1] > 0).any():
            chances = labels.mixed_opinions()
            named = (chances == chances.amax(2, True)) & (chances.sum(2, True) > 0.45)
            figures["B"] = _f1(named, pairs)
        elif (known := (polarity := gold.labels.polarity.sum(1)).amax(1) >= 1).any():
            guess, truth = labels.mixed_polarity().argmax(1)[known], polarity.argmax(1)[known]
            figures["polarity"] = sum(_f1(guess == side, truth == side) for side in (0, 1)) / 2
        if (known := gold.marks[:, :OPENS].sum(1) > 0).any():
            guess, truth = (each.marks[known, :OPENS].argmax(1) for each in (own, gold))
            figures["complaints"] = _f1(guess == _COMPLAINT, truth == _COMPLAINT)
        if (targets := gold.marks[:, TARGET] > gold.marks[:, NO_TARGET]).any():
            figures["targets"] = _f1(own.marks[:, TARGET] > 0.4, targets)
        scores += [" ".join([name, *(f"{k} {v:.1f}" for k, v in figures.items())])] * bool(figures)
    return "; ".join(scores)


def _f1(guess: Tensor, truth: Tensor) -> float:
    return float(200 * (guess & truth).sum() / torch.clamp(guess.sum() + truth.sum(), min=1))
