"""An encoder with its heads, and the loss that trains them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from khenche.model.batching import batches
from khenche.model.marks import OPENS
from khenche.model.vocabulary import MASK, PADDING, Integers
from khenche.training.dataset import Batch, Dataset
from khenche.training.encoder import Encoder
from khenche.training.encoding import MOST_MARKED_ASPECTS
from khenche.training.heads import Heads, Labels, Layout, Outputs
from khenche.training.noise import Noise

_TASK_WEIGHTS = {"polarity": 2.0, "polarity_style": 0.3, "aspect_style": 0.5, "stars": 0.5}
_PASSAGE_WEIGHT, _MARK_WEIGHT, _LOCATING_WEIGHT = 0.2, 0.22, 0.04


class TrainableNetwork(nn.Module):
    def __init__(self, encoder: Encoder, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        self.encoder = encoder
        self.heads = Heads(layout, encoder.width)

    @property
    def device(self) -> torch.device:
        return self.encoder.offsets.device

    def forward(self, batch: Batch) -> Outputs:
        states = self.encoder(batch.ids, batch.lengths)
        outputs: Outputs = self.heads(states, batch.lengths, batch.domain)
        return outputs

    def loss(self, batch: Batch, noise: Noise, *, locating: bool = True) -> Tensor:
        """The loss for each review, averaged. A teacher need not learn `locating` aspects."""
        ids = noise(batch.ids)
        hidden = (torch.rand_like(ids, dtype=torch.float) < noise.masked) & (ids != PADDING)
        states = self.encoder(ids.masked_fill(hidden, MASK), batch.lengths)
        outputs: Outputs = self.heads(states, batch.lengths, batch.domain)
        aspects = outputs.scores.shape[1]
        labels = batch.labels._replace(opinions=batch.labels.opinions[:, :, :aspects])
        loss = -_MARK_WEIGHT * (batch.marks * _mark_logs(outputs.marks)).sum()
        for task, target, logs in zip(Labels._fields, labels, outputs.labels, strict=True):
            styles = target.shape[1] if target.dim() > 2 else 1
            loss = loss - (target * logs).sum() * (_TASK_WEIGHTS.get(task, 1.0) / styles)
        if not aspects:
            return loss / len(ids)

        bits = torch.arange(aspects, device=self.device).clamp(max=MOST_MARKED_ASPECTS)
        marked = (batch.passages[:, None] >> bits[:, None] & 1).float()  # review, aspect, token
        mentioned, found = labels.opinions[..., :-1].sum(3).amax(1), marked.amax(2)
        if found.any():  # A mentioned aspect should attend to its passages.
            inside = (outputs.scores.float().softmax(2) * marked).sum(2)
            loss = loss - _PASSAGE_WEIGHT * (mentioned * found * (inside + 1e-4).log()).sum()
        if locating:
            logits = self.heads.mentions(states, batch.domain).float().transpose(1, 2)
            known = labels.opinions.sum(3).amax(1)
            loss = loss + _locating_loss(logits, ids != PADDING, marked, mentioned, known)
        return loss / len(ids)

    @torch.no_grad()
    def predict(self, dataset: Dataset) -> Dataset:
        """The same reviews, labelled with this network's probabilities."""
        self.eval()
        dataset = dataset.to(self.device)
        labels = Labels(*map(torch.zeros_like, dataset.labels))
        marks = torch.zeros_like(dataset.marks)
        for rows in reading_order(dataset):
            batch = dataset.batch(rows)
            outputs, real = self(batch), batch.ids != PADDING
            marks[batch.places[real]] = _mark_logs(outputs.marks[real]).exp().half()
            own = labels._replace(opinions=labels.opinions[:, :, : outputs.scores.shape[1]])
            for label, logs in zip(own, outputs.labels, strict=True):
                label[rows] = logs.exp().half()
        return replace(dataset, labels=labels, marks=marks).to(torch.device("cpu"))


def reading_order(dataset: Dataset) -> Iterator[Integers]:
    """Every review's row once, in batches of one domain and similar length."""
    tokens = 65536 if dataset.ids.is_cuda else 4096
    return batches_by_group(dataset.lengths, dataset.domains, tokens, tokens // 8)


def batches_by_group(
    lengths: np.ndarray, groups: Integers, tokens: int, rows: int
) -> Iterator[Integers]:
    for group in np.unique(groups):
        own = np.flatnonzero(groups == group)
        order = own[lengths[own].argsort(kind="stable")]
        yield from (order[batch] for batch in batches(lengths[order], tokens, rows))


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def _locating_loss(
    logits: Tensor, real: Tensor, marked: Tensor, mentioned: Tensor, known: Tensor
) -> Tensor:
    """Token by token, unless an aspect is mentioned and it is not known where: then at its best."""
    misses = partial(functional.binary_cross_entropy_with_logits, reduction="sum")
    unplaced = (mentioned > 0.5) & (marked.amax(2) == 0)
    # A passage that was read alone can seem to have an aspect that its review does not.
    inside = marked * (3 * mentioned).clamp(max=1)[..., None]
    by_token = misses(logits, inside, (known * ~unplaced)[..., None] * real[:, None])
    best = logits.masked_fill(~real[:, None], -1e4).amax(2)
    return _LOCATING_WEIGHT * by_token + _PASSAGE_WEIGHT * misses(best, mentioned, known * unplaced)


def _mark_logs(logits: Tensor) -> Tensor:
    """The logarithm of each mark's chance."""
    either = torch.cat([logits[..., OPENS:], -logits[..., OPENS:]], -1)
    return torch.cat([logits[..., :OPENS].log_softmax(-1), functional.logsigmoid(either)], -1)
