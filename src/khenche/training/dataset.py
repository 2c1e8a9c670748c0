"""Labelled reviews as tensors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from khenche.labelled.example import Example
from khenche.model.vocabulary import PADDING, Integers, Vocabulary
from khenche.schema import POLARITIES, Polarity
from khenche.training.heads import Labels, Layout

UNMARKED = -1


class Batch(NamedTuple):
    ids: Tensor  # review, token
    lengths: Tensor
    breaks: Tensor
    passages: Tensor
    labels: Labels


@dataclass(frozen=True)
class Dataset:
    """The tokens of all reviews end to end, with labels for each token and each review."""

    bounds: Integers
    ids: Tensor
    breaks: Tensor  # 1 where a passage starts, 0 inside one, else UNMARKED
    passages: Tensor  # bit i is set where the token gives an opinion on its domain's aspect i
    labels: Labels
    repeats: NDArray[np.float64]  # how often an epoch holds each review, on average

    @classmethod
    def unlabelled(cls, ids: Integers, bounds: Integers, layout: Layout) -> "Dataset":
        reviews = len(bounds) - 1
        return cls(
            bounds,
            torch.from_numpy(ids),
            torch.full((len(ids),), UNMARKED, dtype=torch.int8),
            torch.zeros(len(ids), dtype=torch.int64),
            Labels.zeros(reviews, layout),
            np.ones(reviews),
        )

    @property
    def lengths(self) -> Integers:
        return np.diff(self.bounds)

    def to(self, device: torch.device) -> "Dataset":
        return replace(
            self,
            ids=self.ids.to(device),
            breaks=self.breaks.to(device),
            passages=self.passages.to(device),
            labels=Labels(*(label.to(device) for label in self.labels)),
        )

    def select(self, rows: Integers) -> "Dataset":
        places = places_of(self.bounds[rows], self.bounds[rows + 1])
        return Dataset(
            np.concatenate([[0], self.lengths[rows].cumsum()]),
            self.ids[places],
            self.breaks[places],
            self.passages[places],
            Labels(*(label[rows] for label in self.labels)),
            self.repeats[rows],
        )

    def batch(self, rows: Integers) -> Batch:
        own = np.stack([rows, self.bounds[rows], self.bounds[rows + 1] - self.bounds[rows]])
        index, starts, lengths = torch.from_numpy(own).to(self.ids.device, non_blocking=True)
        steps = torch.arange(own[2].max(), device=index.device)
        real = steps < lengths[:, None]
        places = (starts[:, None] + steps) * real
        return Batch(
            self.ids[places].where(real, PADDING),
            lengths,
            self.breaks[places].where(real, UNMARKED),
            self.passages[places] * real,
            Labels(*(label[index].float() for label in self.labels)),
        )


def places_of(starts: Integers, ends: Integers) -> Integers:
    """The ranges from each start to its end, one after another."""
    sizes = ends - starts
    shifts: Integers = (starts - (sizes.cumsum() - sizes)).repeat(sizes)
    return np.arange(len(shifts)) + shifts


def encode_examples(
    examples: Sequence[Example],
    domains: Sequence[str | None],
    vocabulary: Vocabulary,
    layout: Layout,
) -> Dataset:
    """Examples, none of them blank, with the same labels for every habit."""
    tokens = vocabulary.encode([example.text for example in examples])
    dataset = Dataset.unlabelled(tokens.ids, tokens.bounds, layout)
    labels = {name: label.numpy() for name, label in dataset.labels._asdict().items()}
    columns = {aspect: column for column, aspect in enumerate(layout.aspects)}
    owned = {
        domain: [columns[domain, name] for name in names]
        for domain, names in layout.domains.items()
    }
    for row, (example, domain) in enumerate(zip(examples, domains, strict=True)):
        if polarity := overall_polarity(example):
            labels["polarity"][row, :, POLARITIES.index(polarity)] = 1
        if layout.rates and example.rating is not None:
            labels["stars"][row, min(max(int(example.rating + 0.5), 1), 5) - 1] = 1
        if layout.rates and example.spam is not None:
            labels["spam"][row, int(example.spam)] = 1
        if domain is None:
            continue
        labels["domain"][row, list(layout.domains).index(domain)] = 1
        if example.opinions is not None:
            opinions = labels["opinions"][row]
            opinions[:, owned[domain], -1] = 1
            given = [aspect for aspect, _ in example.opinions]
            for aspect, polarity in example.opinions:
                verdict = opinions[:, columns[domain, aspect]]
                verdict[:, -1] = 0
                verdict[:, POLARITIES.index(polarity)] += 1 / given.count(aspect)
        if example.passages:
            own = slice(*tokens.bounds[row : row + 2])
            _mark_passages(
                example,
                layout.domains[domain],
                (tokens.starts[own] + tokens.ends[own]) / 2,
                ~vocabulary.is_joiner[tokens.ids[own]],
                dataset.breaks.numpy()[own],
                dataset.passages.numpy()[own],
            )
    return dataset


def overall_polarity(example: Example) -> Polarity | None:
    """The review's own label, or else what its stars or its unanimous opinions imply."""
    if example.polarity:
        return example.polarity
    if example.rating is not None and not 2.5 < example.rating < 3.5:
        return "negative" if example.rating < 3 else "positive"
    polarities = {polarity for _, polarity in example.opinions or ()}
    if len(polarities) > 1:
        polarities.discard("neutral")
    return polarities.pop() if len(polarities) == 1 else None


def _mark_passages(
    example: Example,
    aspects: Sequence[str],
    middles: NDArray[np.float64],
    is_content: NDArray[np.bool_],
    breaks: NDArray[np.int8],
    passages: Integers,
) -> None:
    content = np.flatnonzero(is_content)
    edges = []
    for passage in example.passages:
        first, end = middles[content].searchsorted([passage.start, passage.end])
        breaks[content[first:end]] = 0
        edges += [first, end]
        if passage.aspect in aspects[:63]:
            passages[content[first:end]] |= 1 << aspects.index(passage.aspect)
    breaks[content[[edge for edge in edges if edge < len(content)]]] = 1
