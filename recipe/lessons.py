"""What the teacher tells the student, and the student's data set made from it."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from khenche.model.vocabulary import MASK, RESERVED, Integers, Vocabulary
from khenche.training.dataset import UNMARKED, Dataset
from khenche.training.network import TrainableNetwork
from recipe.sources import LAYOUT, SOURCES
from recipe.variants import Variants, clause_bounds

Lessons = dict[str, Any]

_LEVELS = 63  # Probabilities are stored as small integers.
_OWNERS = torch.tensor([list(LAYOUT.domains).index(domain) for domain, _ in LAYOUT.aspects])


@torch.no_grad()
def rewrite(guesser: TrainableNetwork, reviews: Dataset, variants: Variants) -> Integers:
    """Words for the rewritten tokens, drawn from the adapted teacher's guesses."""
    ids = np.where(variants.rewritten, MASK, reviews.ids.numpy()[variants.places])
    texts = Dataset.unlabelled(ids, variants.bounds, LAYOUT).to(guesser.device)
    changed = np.logical_or.reduceat(variants.rewritten, variants.bounds[:-1])
    torch.manual_seed(0)
    guesser.eval()
    for rows in guesser.reading_order(texts):
        if len(rows := rows[changed[rows]]):
            batch = texts.batch(rows)
            row, step = (batch.ids == MASK).nonzero(as_tuple=True)
            scores = guesser.guess_words(guesser.encoder(batch.ids, batch.lengths)[row, step])
            # Seldom the word that was there: the point is a new text.
            places = torch.from_numpy(variants.bounds[rows]).to(row.device)[row] + step
            originals = reviews.ids[variants.places[places.cpu().numpy()]].to(row.device)
            scores.scatter_add_(1, originals[:, None], torch.full_like(scores[:, :1], -2.0))
            guesses = torch.multinomial(scores[:, len(RESERVED) :].softmax(1), 1)[:, 0]
            texts.ids[places] = guesses + len(RESERVED)
    return texts.ids.cpu().numpy()[variants.rewritten]


def teach(
    teacher: TrainableNetwork,
    reviews: Dataset,
    variants: Variants,
    rewrites: Integers,
    vocabulary: Vocabulary,
) -> Lessons:
    """The teacher's labels for every variant, and the aspects that it finds in each clause."""
    texts = _spell_out(reviews, variants, rewrites)
    labels = teacher.predict(texts)
    # Aspects are taught for the text's own domain, and at times another: users may name any.
    known = reviews.labels.domain[variants.origins].float()
    domains = (known + labels.domain.float() / 10).argmax(1)
    random = np.random.default_rng(0)
    others = torch.from_numpy(random.integers(len(LAYOUT.domains), size=len(domains)))
    also = random.random(len(domains)) < np.where(texts.lengths < 8, 0.4, 0.06)
    taught = torch.stack([domains, others.where(torch.from_numpy(also), domains)], 1)
    labels.opinions.mul_(_aspects_of(taught)[:, None, :, None])
    labels = labels._replace(opinions=labels.opinions[..., :-1])
    lessons = {task: (p * _LEVELS).round_().byte().numpy() for task, p in labels._asdict().items()}

    clauses = clause_bounds(reviews, vocabulary)
    verdicts = teacher.predict(Dataset.unlabelled(reviews.ids.numpy(), clauses, LAYOUT))
    owners = torch.from_numpy(reviews.bounds.searchsorted(clauses[:-1], "right") - 1)
    found = (verdicts.opinions[..., -1].amin(1) < 0.5) & _aspects_of(domains[owners, None])
    clause_aspects = (found * teacher.bits.cpu().T).sum(1).numpy()
    return lessons | {"taught": taught.byte().numpy(), "clause_aspects": clause_aspects}


def student_dataset(
    reviews: Dataset,
    sources: NDArray[np.str_],
    variants: Variants,
    rewrites: Integers,
    lessons: Lessons,
    vocabulary: Vocabulary,
) -> Dataset:
    texts = _spell_out(reviews, variants, rewrites)
    labels = texts.labels
    for task, label in labels._asdict().items():
        label[..., : lessons[task].shape[-1]] = torch.from_numpy(lessons[task])
        label.div_(_LEVELS)
    absent = (1 - labels.opinions.sum(3)).clamp_(min=0)
    labels.opinions[..., -1] = absent * _aspects_of(torch.from_numpy(lessons["taught"]))[:, None]
    # The reviews themselves keep their own labels, and the teacher fills in the rest.
    trust = torch.tensor([SOURCES[name].trust for name in sources], dtype=torch.float16)
    for label, own in zip(labels, reviews.labels, strict=True):
        weighted = own * trust.reshape(-1, *[1] * (own.dim() - 1))
        label[: len(own)].mul_((1 - weighted.sum(-1, keepdim=True)).clamp_(min=0)).add_(weighted)
    texts.repeats[: len(sources)] = [SOURCES[name].student_repeats for name in sources]
    breaks, passages = _token_labels(reviews, lessons["clause_aspects"], vocabulary)
    places = variants.places
    return replace(texts, breaks=breaks[places], passages=passages[places])


def _spell_out(reviews: Dataset, variants: Variants, rewrites: Integers) -> Dataset:
    ids = reviews.ids.numpy()[variants.places]
    ids[variants.rewritten] = rewrites
    return Dataset.unlabelled(ids, variants.bounds, LAYOUT)


def _aspects_of(domains: torch.Tensor) -> torch.Tensor:
    """For each row of domain numbers, which aspects belong to one of them."""
    return (domains[:, :, None] == _OWNERS).any(1)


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
