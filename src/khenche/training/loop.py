"""The training loop, for teachers, the bundled model and users' models alike."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

from khenche.files import replacing
from khenche.model.vocabulary import Integers
from khenche.training.dataset import Dataset
from khenche.training.network import batches_by_group

Network = TypeVar("Network", bound=nn.Module)

_CHECKPOINT_SECONDS = 300
_AVERAGE_EVERY = 4  # steps


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_rows: int
    batch_tokens: int
    encoder_rate: float
    word_rate: float  # the learning rate of the word vectors' offsets
    head_rate: float
    weight_decay: float = 0.01
    averaging: float = 0.0  # the weights are averaged over about this share of the steps
    seed: int = 0


def fit(
    network: Network,
    dataset: Dataset,
    loss: Callable[[Integers], Tensor],
    schedule: Schedule,
    *,
    checkpoint: Path | None = None,
    on_step: Callable[[float], None] = lambda share: None,
) -> Iterator[Network]:
    """Train, and yield the averaged network after each epoch. A caller may stop at any of them.

    `loss` is that of some rows of the data set, and `on_step` hears what share of the work each
    step was. A run resumes from its `checkpoint`.
    """
    torch.manual_seed(schedule.seed)
    random = np.random.default_rng(schedule.seed)
    epochs = [_draw_batches(dataset, schedule, random) for _ in range(schedule.epochs)]
    steps = sum(map(len, epochs))
    optimizer = _optimizer(network, schedule)
    # Warm up, then fall in a straight line.
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (0.06 * steps), (steps - step) / (0.94 * steps), 1)
    )
    memory = schedule.averaging * steps / _AVERAGE_EVERY
    average = AveragedModel(network, avg_fn=_recent_mean(memory)) if memory else None
    parts = {"network": network, "average": average, "optimizer": optimizer, "rates": rates}
    state = {name: part for name, part in parts.items() if part is not None}
    if checkpoint and checkpoint.exists():
        _resume(state, checkpoint)
    step, saved = 0, time.monotonic()
    for epoch in epochs:
        network.train()
        for left, rows in zip(reversed(range(len(epoch))), epoch, strict=True):
            step += 1
            if step > rates.last_epoch:
                loss(rows).backward()  # type: ignore[no-untyped-call]
                nn.utils.clip_grad_norm_(network.parameters(), 2.0)
                optimizer.step()
                optimizer.zero_grad()
                rates.step()
                if average and left % _AVERAGE_EVERY == 0:
                    average.update_parameters(network)
                if checkpoint and time.monotonic() - saved > _CHECKPOINT_SECONDS:
                    _save(state, checkpoint)
                    saved = time.monotonic()
            on_step(1 / steps)
        yield cast(Network, average.module) if average else network


def _recent_mean(memory: float) -> Callable[[Tensor, Tensor, Tensor | int], Tensor]:
    """A moving average that forgets the first, untrained weights quickly."""
    return lambda mean, now, count: mean.lerp_(now, 1 / max(1, min(int(count) / 4, memory)))


def _draw_batches(
    dataset: Dataset, schedule: Schedule, random: np.random.Generator
) -> list[Integers]:
    copies = (dataset.repeats + random.random(len(dataset))).astype(np.int64)
    rows = np.arange(len(copies)).repeat(copies)
    # Sorting by blurred lengths saves padding, yet makes new batches in each epoch.
    blurred = dataset.lengths[rows] * random.uniform(0.92, 1.08, len(rows))
    limits = schedule.batch_tokens, schedule.batch_rows
    batches = list(batches_by_group(blurred, dataset.domains[rows], *limits))
    return [rows[batches[i]] for i in random.permutation(len(batches))]


def _optimizer(network: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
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
