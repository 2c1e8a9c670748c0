"""The student's labels: the teacher's probabilities, blended with the sources' own labels."""

import numpy as np
import torch
from torch import Tensor

from khenche.model.marks import CONTINUES, NO_TARGET, OPENS, TARGET
from khenche.model.vocabulary import Integers
from khenche.training.dataset import Dataset
from khenche.training.network import TrainableNetwork
from recipe.sources import LAYOUT


def blend_in(texts: Dataset, reviews: Dataset, trust: np.ndarray) -> None:
    """The first texts are the reviews themselves, whose own labels count by their `trust`."""
    by_review, by_token = (
        torch.from_numpy(w).half() for w in (trust, trust.repeat(reviews.lengths))
    )
    for taught, own in zip(texts.labels, reviews.labels, strict=True):
        taught[: len(own)] = _blend(taught[: len(own)], own, by_review)
    marks = texts.marks[: len(reviews.ids)]
    for columns in (list(range(OPENS)), [OPENS, CONTINUES], [TARGET, NO_TARGET]):
        marks[:, columns] = _blend(marks[:, columns], reviews.marks[:, columns], by_token)


def passage_aspects(teacher: TrainableNetwork, reviews: Dataset, opens: Integers) -> Tensor:
    """For each token, the aspects of its marked passage, or else of its passage read alone."""
    bounds = np.union1d(reviews.bounds, opens)
    domains = reviews.domains[reviews.bounds.searchsorted(bounds[:-1], "right") - 1]
    passages = Dataset.unlabelled(reviews.ids.numpy(), bounds, domains, LAYOUT)
    absent = teacher.predict(passages).labels.opinions[..., -1].amin(1).numpy()
    counts = np.array([len(aspects) for aspects in LAYOUT.domains.values()])
    aspects = np.arange(absent.shape[1])
    bits = ((absent < 0.5) & (aspects < counts[domains, None])) @ (1 << aspects)
    own = reviews.passages.numpy()
    is_marked = np.logical_or.reduceat(own != 0, reviews.bounds[:-1]).repeat(reviews.lengths)
    return torch.from_numpy(np.where(is_marked, own, bits.repeat(np.diff(bounds))))


def _blend(taught: Tensor, own: Tensor, trust: Tensor) -> Tensor:
    weighted = own * trust.reshape(-1, *[1] * (own.dim() - 1))
    return taught * (1 - weighted.sum(-1, keepdim=True)).clamp_(min=0) + weighted
