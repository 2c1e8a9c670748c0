"""The work folder. A stage's file is named after its settings and inputs, and is made only once."""

import hashlib
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from khenche.files import replacing
from khenche.model.vocabulary import Integers
from khenche.training.dataset import Dataset
from khenche.training.loop import Network, Schedule, fit
from khenche.training.network import best_device

Value = TypeVar("Value")


@dataclass
class Workspace:
    folder: Path
    seed: int = 0
    most_epochs: int = 100
    bfloat16: bool = False

    def __post_init__(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)

    def run(self, compute: Callable[..., Value], *arguments: object) -> Value:
        """Run a network in the chosen precision."""
        with torch.autocast(best_device().type, torch.bfloat16, self.bfloat16):
            return compute(*arguments)

    def cached(self, name: str, inputs: Iterable[object], make: Callable[[], Value]) -> Value:
        return self._load(self._path(name, inputs), make)

    def train(
        self,
        name: str,
        network: Network,
        dataset: Dataset,
        loss: Callable[[Dataset, Integers], Tensor],
        schedule: Schedule,
        settings: object,
        describe: Callable[[Network], str],
    ) -> Network:
        """Train `network` in place. `settings` is whatever else the loss depends on."""
        epochs = min(schedule.epochs, self.most_epochs)
        schedule = replace(schedule, seed=self.seed + schedule.seed, epochs=epochs)
        dataset = dataset.select(np.flatnonzero(dataset.repeats))
        path = self._path(name, [network, dataset, schedule, settings])
        checkpoint = path.with_suffix(".checkpoint")
        network.to(best_device())

        def run() -> dict[str, Tensor]:
            ready = dataset.to(best_device())
            log(f"{name}: {epochs} x {dataset.repeats @ dataset.lengths:,.0f} tokens")
            own_loss = partial(self.run, loss, ready)
            steps = fit(network, ready, own_loss, schedule, checkpoint=checkpoint)
            *_, trained = steps
            log(f"{name}: {self.run(describe, trained)}")
            return {key: own.data for key, own in trained.named_parameters() if own.requires_grad}

        network.load_state_dict(self._load(path, run), strict=False)
        checkpoint.unlink(missing_ok=True)
        return network

    def _path(self, name: str, inputs: Iterable[object]) -> Path:
        digest = hashlib.sha256()
        for part in _bytes_of(list(inputs)):
            digest.update(part)
        return self.folder / f"{name.replace('/', '-')}-{digest.hexdigest()[:10]}.pt"

    def _load(self, path: Path, make: Callable[[], Value]) -> Value:
        if not path.exists():
            log(f"making {path.name}")
            with replacing(path) as draft:
                torch.save(make(), draft)
        # Nothing but this recipe writes the folder.
        value: Value = torch.load(path, "cpu", weights_only=False)
        return value


def log(message: str) -> None:
    print(time.strftime("%X"), message, file=sys.stderr, flush=True)


def _bytes_of(value: Any) -> Iterator[Any]:
    """The content of files, networks, arrays and settings, however they are nested."""
    if isinstance(value, nn.Module):
        value = value.state_dict()
    elif is_dataclass(value):
        value = [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, Path):
        yield value.read_bytes()
    elif isinstance(value, Tensor):
        yield value.detach().cpu().flatten().contiguous().view(torch.uint8).numpy()
    elif isinstance(value, np.ndarray):
        yield np.ascontiguousarray(value)
    elif isinstance(value, Mapping | list | tuple):
        for part in value.items() if isinstance(value, Mapping) else value:
            yield from _bytes_of(part)
    else:
        yield repr(value).encode()
