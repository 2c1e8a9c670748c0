"""Train each variant once, and keep its answers so that an interrupted job can go on."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from khenche import __version__
from khenche.campaigns.classifiers import Answer
from khenche.campaigns.declaration import System, Variant
from khenche.campaigns.documents import Document
from khenche.campaigns.lstm import Lstm
from khenche.campaigns.reproduction.sets import COMMENTS, DOMAINS, Sets
from khenche.campaigns.resources import DICTIONARIES_FILE, WORD_LISTS_FILE, Resources
from khenche.campaigns.systems import SYSTEMS
from khenche.campaigns.training import fit_baseline
from khenche.files import replacing

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Run:
    """A variant, scored on one split after training on all the splits before it."""

    system: System
    variant: Variant
    data: str
    split: str

    @property
    def name(self) -> str:
        return self.system.name_of(self.variant)

    @property
    def is_submission(self) -> bool:
        return self.variant is self.system.best and self.split == "test"

    @property
    def needs_torch(self) -> bool:
        return isinstance(self.variant.classifier, Lstm) and find_spec("torch") is None

    def __str__(self) -> str:
        return f"{self.name} on {self.data} {self.split}"


@dataclass(frozen=True)
class Outcome:
    answers: list[Answer]
    resources: list[str]


RUNS = [
    Run(system, variant, data, split)
    for system in SYSTEMS.values()
    for variant in system.variants.values()
    for data in (DOMAINS if system.finds_aspects else [COMMENTS])
    for split in (("dev", "test") if system.finds_aspects else ["test"])
]


class Runner:
    """Keeps answers in `folder`/runs, and each team's best variant in `folder`/models."""

    def __init__(self, sets: Sets, resources: Resources, folder: Path, seed: int) -> None:
        self._sets, self._resources, self._folder, self._seed = sets, resources, folder, seed
        self._read = cache(Document)
        files = [WORD_LISTS_FILE, DICTIONARIES_FILE, *resources.paths.values()]
        shared = _digest(
            FORMAT_VERSION, __version__, seed, *(_digest(f.read_bytes()) for f in files)
        )
        self._inputs = {name: _digest(shared, splits) for name, splits in sets.items()}

    def recall(self, run: Run) -> Outcome | None:
        """What an earlier job found, unless anything that it depends on has changed since."""
        if run.is_submission and not self._model(run).is_dir():
            return None
        try:
            stored = json.loads(self._record(run).read_bytes())
            if stored["key"] != self._key(run):
                return None
            answers = [
                Answer(polarity, confidence, tuple(map(tuple, pairs)))
                for polarity, confidence, pairs in stored["answers"]
            ]
            return Outcome(answers, stored["resources"])
        except (FileNotFoundError, ValueError, LookupError, TypeError):
            return None

    def train(self, run: Run) -> Outcome:
        splits = self._sets[run.data]
        examples = splits["train"] + (splits.get("dev", []) if run.split == "test" else [])
        baseline = fit_baseline(
            run.name, examples, self._resources, seed=self._seed, read=self._read
        )
        documents = [self._read(example.text) for example in splits[run.split]]
        resources = baseline.manifest.settings["resources"]
        outcome = Outcome(baseline.classifier.predict(documents), resources)
        if run.is_submission:
            # Or an interruption could leave an older record beside the newer model.
            self._record(run).unlink(missing_ok=True)
            baseline.save(self._model(run))
        with replacing(self._record(run)) as draft:
            draft.write_text(json.dumps({"key": self._key(run), **vars(outcome)}))
        return outcome

    def _key(self, run: Run) -> str:
        return _digest(self._inputs[run.data], run.variant)

    def _record(self, run: Run) -> Path:
        name = f"{run.system.name}-{run.variant.name}-{run.data}-{run.split}.json"
        return self._folder / "runs" / name

    def _model(self, run: Run) -> Path:
        return self._folder / "models" / f"{run.system.name}-{run.data}"


def _digest(*parts: object) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part if isinstance(part, bytes) else ascii(part).encode())
    return digest.hexdigest()
