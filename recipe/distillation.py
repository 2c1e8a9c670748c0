"""The student's labels: the teachers' probabilities, blended with the sources' own labels."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from khenche.model.marks import CONTINUES, NO_TARGET, OPENS, TARGET
from khenche.model.vocabulary import Integers
from khenche.training.dataset import Dataset
from khenche.training.heads import Labels
from khenche.training.network import TrainableNetwork
from recipe.sources import LAYOUT

_TASKS = ("marks", *Labels._fields)
_LEVELS = 127  # Probabilities are stored as small integers.
_ROWS_AT_ONCE = 50_000


def answers(
    teacher: TrainableNetwork, texts: Dataset, rows: Integers, tasks: Sequence[str] = _TASKS
) -> dict[str, Tensor]:
    """A teacher's probabilities for these tasks, small enough to keep."""
    parts: dict[str, list[Tensor]] = {task: [] for task in tasks}
    for some in np.array_split(rows, 1 + len(rows) // _ROWS_AT_ONCE):
        said = _by_task(teacher.predict(texts.select(some)))
        for task in tasks:
            parts[task].append((said[task] * _LEVELS).round_().byte())
    return {task: torch.cat(own) for task, own in parts.items()}


def add_answers(texts: Dataset, rows: Integers, said: dict[str, Tensor], weight: float) -> None:
    for task, levels in said.items():
        index = torch.from_numpy(texts.places(rows) if task == "marks" else rows)
        _by_task(texts)[task].index_add_(0, index, levels.half().mul_(weight / _LEVELS))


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
    opinions = answers(teacher, passages, np.arange(len(passages)), ["opinions"])["opinions"]
    chances = opinions[..., :-1].sum(3, dtype=torch.uint8).amax(1).numpy()
    bits = (chances > _LEVELS / 2) @ (1 << np.arange(chances.shape[1]))
    own = reviews.passages.numpy()
    is_marked = np.logical_or.reduceat(own != 0, reviews.bounds[:-1]).repeat(reviews.lengths)
    return torch.from_numpy(np.where(is_marked, own, bits.repeat(np.diff(bounds))))


def _blend(taught: Tensor, own: Tensor, trust: Tensor) -> Tensor:
    weighted = own * trust.reshape(-1, *[1] * (own.dim() - 1))
    return taught * (1 - weighted.sum(-1, keepdim=True)).clamp_(min=0) + weighted


def _by_task(dataset: Dataset) -> dict[str, Tensor]:
    return dataset.labels._asdict() | {"marks": dataset.marks}
