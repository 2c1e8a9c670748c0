"""The student's data set: the teachers' labels, blended with people's where there are any."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from khenche.model.vocabulary import Integers, Vocabulary
from khenche.training.dataset import UNMARKED, Dataset
from recipe.sources import FORUM, SOURCES
from recipe.teaching import LEVELS, aspects_of
from recipe.variants import Variants, clause_bounds
from recipe.workspace import Arrays

# The second opinion's share of the polarity, under each habit.
_SECOND_SHARES = torch.tensor([[0.67], [0.5]], dtype=torch.float16)
_SECOND_REPEATS = 3


class Lessons(NamedTuple):
    verdicts: Arrays
    opinions: list[Arrays]
    second_opinions: Arrays


def student_dataset(
    lessons: Lessons,
    texts: Dataset,
    variants: Variants,
    reviews: Dataset,
    sources: NDArray[np.str_],
    vocabulary: Vocabulary,
) -> Dataset:
    """Fill in the labels of `texts`, of which the first are the `reviews` themselves."""
    labels = texts.labels
    for task, label in labels._asdict().items():
        if task != "opinions":
            label.copy_(torch.from_numpy(lessons.verdicts[task])).div_(LEVELS)
    for field in lessons.opinions:
        labels.opinions[field["rows"], ..., :-1] += (
            torch.from_numpy(field["chances"]).half() / LEVELS
        )
    absent = (1 - labels.opinions.sum(3)).clamp_(min=0)
    labels.opinions[..., -1] = absent * aspects_of(lessons.verdicts["taught"])[:, None]

    rows, second = (torch.from_numpy(lessons.second_opinions[key]) for key in ("rows", "polarity"))
    blended = labels.polarity[rows].lerp(second, _SECOND_SHARES)
    labels.polarity[:, FORUM] *= 0.2  # The small teachers alone read forum comments less well.
    labels.polarity[rows] = blended

    trust = torch.tensor([SOURCES[name].trust for name in sources], dtype=torch.float16)
    for label, own in zip(labels, reviews.labels, strict=True):
        weighted = own * trust.reshape(-1, *[1] * (own.dim() - 1))
        label[: len(own)].mul_((1 - weighted.sum(-1, keepdim=True)).clamp_(min=0)).add_(weighted)
    # With every task at full weight, a small network has too little left for the aspects.
    for label in (labels.polarity, labels.stars, labels.domain):
        label.mul_(0.5)

    repeats = np.ones(len(texts.lengths))
    repeats[rows] = _SECOND_REPEATS
    repeats[: len(sources)] = [SOURCES[name].student_repeats for name in sources]
    clause_aspects = sum(field["clause_aspects"] for field in lessons.opinions)
    breaks, passages = _token_labels(reviews, clause_aspects, vocabulary)
    places = variants.places
    return replace(texts, breaks=breaks[places], passages=passages[places], repeats=repeats)


def revision(
    taught: Dataset,
    reviews: Dataset,
    origins: NDArray[np.str_],
    second_rows: Integers,
    second_share: float,
) -> Dataset:
    """Mostly the texts with the best polarity labels, and enough of the rest not to forget them."""
    favoured = [np.char.startswith(origins, prefix) for prefix in ("invented", "vlsp2018")]
    shares = np.select(favoured, [0.8, 0.35], 0.22)
    shares[second_rows] = second_share
    repeats, polarity = taught.repeats * shares, taught.labels.polarity.clone()
    # The real forum comments return to the labels that people gave them.
    comments = np.flatnonzero(origins[: len(reviews.lengths)] == "vlsp2016")
    repeats[comments], polarity[comments] = 10, reviews.labels.polarity[comments] / 2
    labelled = (reviews.labels.stars.sum(1) > 0) | (reviews.labels.spam.sum(1) == 1)
    repeats[np.flatnonzero(labelled)] = taught.repeats[np.flatnonzero(labelled)].clip(max=1.5) * 0.8
    habit = taught.labels.polarity_habit
    labels = taught.labels._replace(polarity=polarity * 2.5, polarity_habit=habit * 2)
    return replace(taught, labels=labels, repeats=repeats)


def _token_labels(
    reviews: Dataset, clause_aspects: Integers, vocabulary: Vocabulary
) -> tuple[torch.Tensor, torch.Tensor]:
    """Breaks and passages: the marked ones, or else those that the clauses' aspects imply."""
    clauses = clause_bounds(reviews, vocabulary)
    content = np.flatnonzero(~vocabulary.is_joiner[reviews.ids.numpy()])
    clause = clauses.searchsorted(content, "right") - 1
    aspects = clause_aspects[clause]
    opens = np.diff(clause, prepend=-1) > 0
    continues = (aspects == np.roll(aspects, 1)) & (aspects != 0)
    # A clause with several aspects may hide a break.
    inside = np.where(np.bitwise_count(aspects) > 1, UNMARKED, 0)
    breaks, passages = reviews.breaks.numpy().copy(), reviews.passages.numpy().copy()
    is_marked = np.logical_or.reduceat(passages != 0, reviews.bounds[:-1]).repeat(reviews.lengths)
    free = ~is_marked[content]
    breaks[content[free]] = np.where(opens, ~continues, inside)[free]
    passages[content[free]] = aspects[free]
    return torch.from_numpy(breaks), torch.from_numpy(passages)
