"""What the teachers say of the variants, in arrays small enough to keep."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from khenche.model.vocabulary import MASK, RESERVED, Vocabulary
from khenche.training.dataset import Dataset
from khenche.training.heads import Labels
from khenche.training.network import TrainableNetwork
from recipe.settings import TRAININGS
from recipe.sources import LAYOUT
from recipe.variants import Variants, clause_bounds
from recipe.workspace import Arrays

LEVELS = 63  # Probabilities are stored as small integers.
_DOMAINS = list(LAYOUT.domains)
_OWNERS = torch.tensor([_DOMAINS.index(domain) for domain, _ in LAYOUT.aspects])
_ROWS_AT_ONCE = 100_000


@torch.no_grad()
def rewrite(guesser: TrainableNetwork, reviews: Dataset, variants: Variants) -> NDArray[np.uint16]:
    """Words for the rewritten tokens, drawn from the pretrained network's guesses."""
    originals = reviews.ids[variants.places].to(guesser.device)
    ids = np.where(variants.rewritten, MASK, reviews.ids.numpy()[variants.places])
    texts = Dataset.unlabelled(ids, variants.bounds, LAYOUT).to(guesser.device)
    changed = np.logical_or.reduceat(variants.rewritten, variants.bounds[:-1])
    torch.manual_seed(0)
    for rows in guesser.eval().reading_order(texts):
        if len(rows := rows[changed[rows]]):
            batch = texts.batch(rows)
            row, step = (batch.ids == MASK).nonzero(as_tuple=True)
            states = guesser.encoder(batch.ids, batch.lengths)[row, step]
            scores = guesser.guess_words(
                states, TRAININGS["pretrained"].schedule.guess_among
            ).float()
            # Seldom the word that was there: the point is a new text.
            places = torch.from_numpy(variants.bounds[rows]).to(row.device)[row] + step
            common = (originals[places] < scores.shape[1]).nonzero()[:, 0]
            scores[common, originals[places][common]] -= 2
            totals = scores[:, len(RESERVED) :].softmax(1).cumsum(1)
            draws = torch.rand_like(totals[:, :1]) * totals[:, -1:]
            texts.ids[places] = torch.searchsorted(totals, draws)[:, 0] + len(RESERVED)
    return texts.ids.cpu().numpy()[variants.rewritten].astype(np.uint16)


def verdicts(teachers: Sequence[TrainableNetwork], texts: Dataset, known_domains: Tensor) -> Arrays:
    """Every label but the aspects, and two domains for each text, whose aspects it will teach."""
    tasks = [task for task in Labels._fields if task != "opinions"]
    said = _average(teachers, texts, np.arange(len(texts.lengths)), tasks)
    # Its own domain, and at times another: users may name any domain for any text.
    own = (known_domains.float() + torch.from_numpy(said["domain"]) / LEVELS / 10).argmax(1).numpy()
    random = np.random.default_rng(0)
    others = random.integers(len(_DOMAINS), size=len(own))
    also = random.random(len(own)) < np.where(texts.lengths < 8, 0.4, 0.04)
    return said | {"taught": np.stack([own, np.where(also, others, own)], 1).astype(np.int8)}


def opinions(
    teachers: Sequence[TrainableNetwork],
    domains: Sequence[str],
    texts: Dataset,
    taught: NDArray[np.int8],
    reviews: Dataset,
    vocabulary: Vocabulary,
) -> Arrays:
    """These domains' aspects: in the texts that teach them, and in each clause of the reviews."""
    taught = np.where(np.isin(taught, [_DOMAINS.index(domain) for domain in domains]), taught, -1)
    rows = np.flatnonzero((taught >= 0).any(1))
    chances = _average(teachers, texts, rows, ["opinions"])["opinions"][..., :-1]
    chances *= aspects_of(taught[rows]).numpy()[:, None, :, None]

    clauses = Dataset.unlabelled(reviews.ids.numpy(), clause_bounds(reviews, vocabulary), LAYOUT)
    owners = taught[reviews.bounds.searchsorted(clauses.bounds[:-1], "right") - 1, :1]
    own = np.flatnonzero(owners >= 0)
    absent = _average(teachers[:1], clauses, own, ["opinions"])["opinions"][..., -1]
    found = (absent.min(1) < LEVELS / 2) & aspects_of(owners[own]).numpy()
    bits = np.zeros(len(owners), np.int64)
    bits[own] = found @ teachers[0].bits.cpu().numpy()[:, 0]
    return {"rows": rows, "chances": chances, "clause_aspects": bits}


def aspects_of(domains: NDArray[np.int8]) -> Tensor:
    """For each row of domain numbers, which aspects belong to one of them."""
    return (torch.from_numpy(domains)[:, :, None] == _OWNERS).any(1)


def _average(
    teachers: Sequence[TrainableNetwork], texts: Dataset, rows: NDArray[np.int64], tasks: list[str]
) -> Arrays:
    parts: dict[str, list[Tensor]] = {task: [] for task in tasks}
    for some in np.array_split(rows, 1 + len(rows) // _ROWS_AT_ONCE):
        chosen = texts.select(some)
        answers = [teacher.predict(chosen) for teacher in teachers]
        for task in tasks:
            total = sum(getattr(answer, task) for answer in answers)
            parts[task].append((total * (LEVELS / len(teachers))).round_().byte())
    return {task: torch.cat(own).numpy() for task, own in parts.items()}
