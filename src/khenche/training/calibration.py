"""Thresholds and confidences, tuned on held-out reviews."""

from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from khenche.model.decoding import Calibration, Floats, choose_opinions, log_odds
from khenche.training.dataset import Dataset
from khenche.training.heads import Labels
from khenche.training.network import TrainableNetwork

_THRESHOLDS = np.arange(0.1, 0.7, 0.02)
_TEMPERATURES = 2 ** torch.linspace(-1, 2, 61)


def calibrate(network: TrainableNetwork, held_out: Dataset) -> dict[str, dict[str, Any]]:
    """Set the network's temperatures, and return each domain's `Calibration` for the manifest."""
    predicted = Labels(*(label.float() for label in network.predict(held_out)))
    for habit, temperature in enumerate(network.heads.temperatures):
        gold = held_out.labels.polarity[:, habit].float()
        if gold.sum() >= 20:
            logs = (predicted.polarity[:, habit] + 1e-6).log()
            fits = (gold * (logs / _TEMPERATURES[:, None, None]).log_softmax(2)).sum((1, 2))
            temperature.mul_(_TEMPERATURES[fits.argmax()].item())

    chances = predicted.mixed_opinions().numpy()
    targets: Any = held_out.labels.opinions.amax(1).numpy() > 0
    owners = np.array([domain for domain, _ in network.layout.aspects])
    tuned = {}
    for domain in network.layout.domains:
        rows = targets[:, owners == domain].any(2).all(1)
        gold_pairs = targets[rows][:, owners == domain, :-1]
        if gold_pairs.any():
            own = chances[rows][:, owners == domain]
            tuned[domain] = asdict(_tune(own, gold_pairs, network.layout.exclusive))
    return tuned


def _tune(chances: Floats, gold: Any, exclusive: bool) -> Calibration:
    right = np.take_along_axis(gold, chances.argmax(2)[..., None], 2)[..., 0]
    choices = np.array([choose_opinions(chances, value, exclusive) for value in _THRESHOLDS])
    # Phase A plus phase B F1. The top of a smooth curve through them is steadier than the best one.
    hits = (choices & right).sum((1, 2)) + (choices & gold.any(2)).sum((1, 2))
    scores = hits / (choices.sum((1, 2)) + gold.sum())
    smoothed = np.polynomial.Polynomial.fit(_THRESHOLDS, scores, 3)(_THRESHOLDS)
    best = int(smoothed.argmax())
    threshold, chosen = round(float(_THRESHOLDS[best]), 2), choices[best]
    if min(right[chosen].sum(), (~right[chosen]).sum()) < 10:
        return Calibration(threshold)
    platt = LogisticRegression().fit(log_odds(chances.max(2)[chosen])[:, None], right[chosen])
    return Calibration(threshold, round(platt.coef_.item(), 4), round(platt.intercept_.item(), 4))
