"""The training loop, for teachers, the bundled model and users' models alike."""

import copy
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from khenche.files import replacing
from khenche.model.batching import batches
from khenche.model.vocabulary import MASK, PADDING, Integers
from khenche.training.dataset import Batch, Dataset
from khenche.training.network import TrainableNetwork
from khenche.training.noise import Noise

_CHECKPOINT_SECONDS = 300


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_rows: int
    batch_tokens: int
    encoder_rate: float
    word_rate: float  # the learning rate of the word vectors' offsets
    head_rate: float
    weight_decay: float = 0.01
    masking: float = 0.0  # the share of tokens hidden from the network
    guess_weight: float = 0.0  # of the loss for guessing them
    guess_among: int | None = None  # only this many of the commonest words, to save time
    label_weight: float = 1.0
    averaging: float = 0.0  # the weights are averaged over about this share of the steps
    seed: int = 0


def fit(
    network: TrainableNetwork,
    dataset: Dataset,
    noise: Noise,
    schedule: Schedule,
    *,
    checkpoint: Path | None = None,
    on_step: Callable[[float], None] = lambda share: None,
) -> Iterator[TrainableNetwork]:
    """Train, and yield the averaged network after each epoch. A caller may stop at any of them.

    `on_step` hears what share of the work each step was. A run resumes from its `checkpoint`.
    """
    torch.manual_seed(schedule.seed)
    random = np.random.default_rng(schedule.seed)
    epochs = [_draw_batches(dataset, schedule, random) for _ in range(schedule.epochs)]
    steps = sum(map(len, epochs))
    dataset, noise = dataset.to(network.device), noise.to(network.device)
    average = copy.deepcopy(network).to(network.device) if schedule.averaging else network
    optimizer = _optimizer(network, schedule)
    # Warm up, then fall in a straight line.
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (0.06 * steps), (steps - step) / (0.94 * steps), 1)
    )
    state: dict[str, Any] = {"now": network, "mean": average, "adam": optimizer, "rates": rates}
    if checkpoint and checkpoint.exists():
        _resume(state, checkpoint)
    parameters, means = list(network.parameters()), list(average.parameters())
    step, saved = 0, time.monotonic()
    for epoch in epochs:
        network.train()
        for rows in epoch:
            step += 1
            if step > rates.last_epoch:
                batch_loss(network, dataset.batch(rows), noise, schedule).backward()  # type: ignore[no-untyped-call]
                torch.nn.utils.clip_grad_norm_(parameters, 2.0)
                optimizer.step()
                optimizer.zero_grad()
                rates.step()
                if schedule.averaging:
                    with torch.no_grad():
                        memory = max(1, min(step / 4, schedule.averaging * steps))
                        torch._foreach_lerp_(means, parameters, 1 / memory)  # type: ignore[arg-type]
                if checkpoint and time.monotonic() - saved > _CHECKPOINT_SECONDS:
                    _save(state, checkpoint)
                    saved = time.monotonic()
            on_step(1 / steps)
        yield average


def _draw_batches(
    dataset: Dataset, schedule: Schedule, random: np.random.Generator
) -> list[Integers]:
    copies = (dataset.repeats + random.random(len(dataset.repeats))).astype(np.int64)
    rows = np.arange(len(copies)).repeat(copies)
    # Sorting by blurred lengths saves padding, yet makes new batches in each epoch.
    blurred = dataset.lengths[rows] * random.uniform(0.92, 1.08, len(rows))
    order = blurred.argsort()
    cuts = list(batches(blurred[order], schedule.batch_tokens, schedule.batch_rows))
    return [rows[order[cuts[i]]] for i in random.permutation(len(cuts))]


def batch_loss(network: TrainableNetwork, batch: Batch, noise: Noise, schedule: Schedule) -> Tensor:
    ids = noise(batch.ids)
    masked = (torch.rand(ids.shape, device=ids.device) < schedule.masking) & (ids != PADDING)
    states = network.encoder(ids.masked_fill(masked, MASK), batch.lengths)
    loss: Tensor = states.new_zeros(())
    if schedule.label_weight:
        loss = loss + schedule.label_weight * network.label_loss(states, batch)
    if schedule.guess_weight:
        # The answer is the word before the noise, so guessing also teaches accents and spelling.
        if schedule.guess_among:
            masked = masked & (batch.ids < schedule.guess_among)
        hidden = masked.nonzero(as_tuple=True)
        guesses = network.guess_words(states[hidden], schedule.guess_among)
        misses = functional.cross_entropy(guesses, batch.ids[hidden], reduction="sum")
        loss = loss + schedule.guess_weight * misses / max(len(guesses), 1)
    return loss


def _optimizer(network: TrainableNetwork, schedule: Schedule) -> torch.optim.Optimizer:
    groups: dict[float, list[Tensor]] = {}
    for name, parameter in network.named_parameters():
        rate = schedule.encoder_rate if name.startswith("encoder.") else schedule.head_rate
        if parameter.requires_grad:
            groups.setdefault(schedule.word_rate if "offsets" in name else rate, []).append(
                parameter
            )
    return torch.optim.AdamW(
        [{"params": parameters, "lr": rate} for rate, parameters in groups.items()],
        betas=(0.9, 0.98),
        weight_decay=schedule.weight_decay,
        fused=True,
    )


def _save(state: dict[str, Any], checkpoint: Path) -> None:
    stored = {name: part.state_dict() for name, part in state.items()}
    with replacing(checkpoint) as draft:
        torch.save({**stored, "random": torch.get_rng_state()}, draft)


def _resume(state: dict[str, Any], checkpoint: Path) -> None:
    stored = torch.load(checkpoint, map_location="cpu", weights_only=True)
    for name, part in state.items():
        part.load_state_dict(stored[name])
    torch.set_rng_state(stored["random"])
