"""A team's own model, from its labelled reviews and the bundled network."""

import copy
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from khenche.analyzer import Analyzer
from khenche.labelled.example import Example
from khenche.model.decoding import Calibration, choose_opinions
from khenche.model.manifest import BUNDLED, check_replaceable
from khenche.model.marks import NO_TARGET, TARGET
from khenche.model.vocabulary import Vocabulary
from khenche.schema import GENERAL, Result
from khenche.text import words
from khenche.training.calibration import calibrate
from khenche.training.dataset import Dataset
from khenche.training.encoder import Encoder
from khenche.training.encoding import encode_examples
from khenche.training.heads import Layout
from khenche.training.loop import Schedule, fit
from khenche.training.network import TrainableNetwork, best_device
from khenche.training.noise import Noise
from khenche.training.storage import load_network, save_network
from khenche.training.task import Task

_PATIENCE = 0.25  # the share of the epochs that may pass without a better held-out score
_SMALL_SET = 4000  # reviews; below this, the held-out ones are too precious to leave unlearned
_PARENT_POLARITY, _PARENT_MARKS = 0.3, 0.7  # weights, beside the team's own labels


def train_model(
    task: Task,
    folder: Path,
    *,
    seed: int = 0,
    start: Path = BUNDLED,
    on_step: Callable[[float], None] = lambda share: None,
) -> list[Result]:
    """Train and save a model. Returns results for `task.dev`, from before it could learn them.

    `on_step` hears what share of the work each step was.
    """
    check_replaceable(folder)
    relearn = not task.dev_was_given and len(task.train) < _SMALL_SET
    student = _Student(task, start, seed, lambda share: on_step(share / (1 + relearn)))
    dev = student.encode(task.dev)
    best_score, best_epoch, best = -1.0, 0, student.network
    for epoch, network in enumerate(student.learn(task.train), 1):
        # Early on, a good score on a small held-out set is mostly luck.
        if epoch < student.schedule.epochs / 2:
            continue
        if (score := _score(network, dev)) >= best_score:
            best_score, best_epoch, best = score, epoch, copy.deepcopy(network)
        elif epoch - best_epoch >= _PATIENCE * student.schedule.epochs:
            break
    calibration = {task.domain: calibrate(best, dev, task.domain)}

    def save(network: TrainableNetwork, target: Path) -> Path:
        learned = len(task.train) + relearn * len(task.dev)
        save_network(
            network,
            student.vocabulary,
            target,
            name=task.domain,
            trained_on=["the bundled encoder", f"{learned:,} labelled reviews"],
            calibration=calibration,
            aspect_names=task.aspect_names,
        )
        return target

    with TemporaryDirectory() as scratch:
        scored = save(best, Path(scratch, "model") if relearn else folder)
        results = Analyzer.load(scored).analyze_many(example.text for example in task.dev)
    if relearn:
        *_, final = islice(student.learn(task.train + task.dev), best_epoch)
        final.heads.temperatures.copy_(best.heads.temperatures)
        save(final, folder)
    return results


class _Student:
    """The starting model, refitted to a task's words and aspects."""

    def __init__(self, task: Task, start: Path, seed: int, on_step: Callable[[float], None]):
        self._task, self._on_step = task, on_step
        self._parent, known = load_network(start)
        counts = Counter(word for example in task.train for word in words(example.text))
        new = [w for w, count in counts.items() if count > 1 and w.isalpha() and w not in known]
        self.vocabulary = Vocabulary([*known.words, *new])
        # A new word starts as what the parent reads it as.
        vectors = self._parent.encoder.table().detach()
        vectors = torch.cat([vectors, vectors[[known.id_of(word) for word in new]]])

        torch.manual_seed(seed)
        encoder = Encoder(vectors, vectors.shape[1], dropout=0.25)
        layers = self._parent.encoder.state_dict()
        encoder.load_state_dict(layers | {"offsets": encoder.offsets})
        layout = Layout({task.domain: task.aspects}, exclusive=task.exclusive)
        self.network = TrainableNetwork(encoder, layout)
        self.network.heads.inherit(self._parent.heads)
        self._parent.encoder = copy.deepcopy(encoder)
        self.schedule = _schedule(len(task.train), seed)

    def encode(self, examples: Sequence[Example]) -> Dataset:
        domains = [self._task.domain] * len(examples)
        return encode_examples(examples, domains, self.vocabulary, self.network.layout)

    def learn(self, examples: Sequence[Example]) -> Iterator[TrainableNetwork]:
        device = best_device()
        dataset = self._with_parent_labels(self.encode(examples)).to(device)
        network, noise = (
            copy.deepcopy(self.network).to(device),
            Noise.of(self.vocabulary).to(device),
        )
        return fit(
            network,
            dataset,
            lambda rows: network.loss(dataset.batch(rows), noise),
            self.schedule,
            on_step=self._on_step,
        )

    def _with_parent_labels(self, dataset: Dataset) -> Dataset:
        """Where the team gives no label, keep the parent's sense of polarity and of remarks."""
        layout = self._parent.layout
        general = np.full(len(dataset), list(layout.domains).index(GENERAL))
        said = self._parent.predict(
            Dataset.unlabelled(dataset.ids.numpy(), dataset.bounds, general, layout)
        )
        polarity, guessed = dataset.labels.polarity, said.labels.mixed_polarity()[:, None]
        polarity += _PARENT_POLARITY * guessed * (polarity.sum(2, keepdim=True) == 0)
        # The team may mark passages, but never targets.
        is_open = (dataset.marks.sum(1, keepdim=True) == 0).expand_as(dataset.marks).clone()
        is_open[:, [TARGET, NO_TARGET]] = True
        return replace(dataset, marks=dataset.marks + _PARENT_MARKS * said.marks * is_open)


def _schedule(reviews: int, seed: int) -> Schedule:
    """A small set needs more passes, and a large one can afford larger batches."""
    epochs = min(max(round(600 / math.sqrt(reviews)), 3), 30)
    rows = min(max(round(math.sqrt(reviews) / 2), 8), 64)
    return Schedule(epochs, rows, 4096, 2e-3, 5e-3, 5e-3, averaging=0.1, seed=seed)


def _score(network: TrainableNetwork, dev: Dataset) -> float:
    """Accuracy of polarity plus twice the F1 of the pairs, to choose an epoch by."""
    predicted = network.predict(dev).labels
    polarity, opinions = predicted.polarity[:, 0], predicted.opinions[:, 0, :, :-1].float()
    gold_polarity, gold = dev.labels.polarity[:, 0].float(), dev.labels.opinions[:, 0].float()
    right = gold_polarity.gather(1, polarity.argmax(1, keepdim=True)).sum()
    threshold, exclusive = Calibration().threshold, network.layout.exclusive
    chosen = torch.from_numpy(choose_opinions(opinions.numpy(), threshold, exclusive)) * gold.sum(2)
    hits = (gold.gather(2, opinions.argmax(2, keepdim=True))[..., 0] * chosen).sum()
    f1 = 2 * hits / (chosen.sum() + gold[..., :-1].sum()).clamp(min=1)
    return float(right / gold_polarity.sum().clamp(min=1) + 2 * f1)
