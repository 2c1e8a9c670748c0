"""Labelled reviews as tensors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from khenche.model.marks import MARKS
from khenche.model.vocabulary import PADDING, Integers, places_of
from khenche.training.heads import Labels, Layout


class Batch(NamedTuple):
    domain: int
    places: Tensor  # review, token: where the token stands in the data set
    ids: Tensor
    lengths: Tensor
    marks: Tensor
    passages: Tensor
    labels: Labels


@dataclass(frozen=True)
class Dataset:
    """The tokens of all reviews end to end, with labels for each token and each review."""

    bounds: Integers
    domains: Integers  # each review's place in the layout's domains
    repeats: NDArray[np.float64]  # how often an epoch holds each review, on average
    ids: Tensor
    marks: Tensor  # token, mark
    passages: Tensor  # bit i is set where the token gives an opinion on its domain's aspect i
    labels: Labels

    @classmethod
    def unlabelled(
        cls, ids: Integers, bounds: Integers, domains: Integers, layout: Layout
    ) -> "Dataset":
        return cls(
            bounds,
            domains,
            np.ones(len(domains)),
            torch.from_numpy(ids),
            torch.zeros(len(ids), MARKS, dtype=torch.float16),
            torch.zeros(len(ids), dtype=torch.int64),
            Labels.zeros(len(domains), layout),
        )

    @classmethod
    def join(cls, parts: Sequence["Dataset"]) -> "Dataset":
        return cls(
            np.concatenate([[0], *(part.lengths for part in parts)]).cumsum(),
            np.concatenate([part.domains for part in parts]),
            np.concatenate([part.repeats for part in parts]),
            torch.cat([part.ids for part in parts]),
            torch.cat([part.marks for part in parts]),
            torch.cat([part.passages for part in parts]),
            Labels(*map(torch.cat, zip(*(part.labels for part in parts), strict=True))),
        )

    def __len__(self) -> int:
        return len(self.domains)

    @property
    def lengths(self) -> Integers:
        return np.diff(self.bounds)

    def places(self, rows: Integers) -> Integers:
        return places_of(self.bounds[rows], self.bounds[rows + 1])

    def to(self, device: torch.device) -> "Dataset":
        return replace(
            self,
            ids=self.ids.to(device),
            marks=self.marks.to(device),
            passages=self.passages.to(device),
            labels=Labels(*(label.to(device) for label in self.labels)),
        )

    def select(self, rows: Integers) -> "Dataset":
        places = self.places(rows)
        return Dataset(
            np.concatenate([[0], self.lengths[rows].cumsum()]),
            self.domains[rows],
            self.repeats[rows],
            self.ids[places],
            self.marks[places],
            self.passages[places],
            Labels(*(label[rows] for label in self.labels)),
        )

    def batch(self, rows: Integers) -> Batch:
        """These reviews, which must be of one domain, padded to one length."""
        own = np.stack([rows, self.bounds[rows], self.bounds[rows + 1] - self.bounds[rows]])
        index, starts, lengths = torch.from_numpy(own).to(self.ids.device, non_blocking=True)
        steps = torch.arange(own[2].max(), device=index.device)
        real = steps < lengths[:, None]
        places = (starts[:, None] + steps) * real
        return Batch(
            int(self.domains[rows[0]]),
            places,
            self.ids[places].where(real, PADDING),
            lengths,
            self.marks[places].float() * real[..., None],
            self.passages[places] * real,
            Labels(*(label[index].float() for label in self.labels)),
        )
