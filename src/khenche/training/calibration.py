"""Thresholds and confidences, tuned on held-out reviews."""

from typing import Any

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from khenche.model.decoding import Calibration, choose_opinions, log_odds
from khenche.model.ngrams import Floats
from khenche.training.dataset import Dataset
from khenche.training.heads import Labels
from khenche.training.network import TrainableNetwork

_THRESHOLDS = np.arange(0.1, 0.7, 0.02)
_TEMPERATURES = 2 ** torch.linspace(-1, 2, 61)


def calibrate(network: TrainableNetwork, held_out: Dataset, domain: str) -> Calibration:
    """Set the network's temperatures, and tune how it names one domain's aspects."""
    predicted = Labels(*(label.float() for label in network.predict(held_out).labels))
    for style, temperature in enumerate(network.heads.temperatures):
        gold = held_out.labels.polarity[:, style].float()
        if gold.sum() >= 20:
            logs = (predicted.polarity[:, style] + 1e-6).log()
            fits = (gold * (logs / _TEMPERATURES[:, None, None]).log_softmax(2)).sum((1, 2))
            temperature.mul_(_TEMPERATURES[fits.argmax()].item())

    domains = network.layout.domains
    aspects = slice(len(domains[domain]))
    targets: Any = held_out.labels.opinions.amax(1)[:, aspects].numpy() > 0
    rows = targets.any((1, 2)) & (held_out.domains == list(domains).index(domain))
    if not (pairs := targets[rows, :, :-1]).any():
        return Calibration()
    chances = predicted.mixed_opinions().numpy()[rows, aspects]
    return _tune(chances, pairs, network.layout.exclusive)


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
