"""The recipe, stage by stage. Each stage leaves a file, and is skipped once that file exists."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from khenche.files import replacing
from khenche.text import split
from khenche.training.calibration import calibrate
from khenche.training.dataset import Dataset
from khenche.training.encoder import SmallEncoder
from khenche.training.loop import Schedule, fit
from khenche.training.network import TrainableNetwork, best_device
from khenche.training.storage import save_network
from recipe.joining import join_reviews
from recipe.lessons import rewrite, student_dataset, teach
from recipe.material import Material, choose_words, encode_reviews
from recipe.progress import guessing_loss, rough_scores
from recipe.sources import LAYOUT, SOURCES, Review
from recipe.teacher import LONGEST, TeacherEncoder, principal_components
from recipe.variants import Variants, make_variants

GUESSING: dict[str, Any] = {"masking": 0.18, "guess_weight": 1, "label_weight": 0}
SCHEDULES = {
    # epochs, rows and tokens in a batch, then the encoder's, the words' and the heads' rates
    "adapted": Schedule(3, 1024, 16384, 1e-4, 5e-4, 1e-3, **GUESSING),
    "teacher": Schedule(4, 192, 8192, 3e-5, 5e-5, 7e-4, masking=0.04, averaging=0.1),
    "pretrained": Schedule(6, 1024, 32768, 6e-3, 6e-3, 6e-3, **GUESSING),
    "student": Schedule(6, 768, 32768, 5e-3, 3e-3, 5e-3, 0.03, 0.03, 0.3, averaging=0.03),
    "campaign": Schedule(20, 32, 4096, 4e-3, 2e-3, 4e-3, 0.05, masking=0.08, averaging=0.1),
}
CAMPAIGN_SOURCES = ("vlsp2016", "vlsp2018/hotel", "vlsp2018/restaurant")


@dataclass
class Recipe:
    data: Path
    work: Path
    teacher_name: str
    seed: int = 0

    @cached_property
    def material(self) -> Material:
        def prepare(path: Path) -> None:
            from recipe.reading import read_chat_spellings, read_reviews

            train, held_out = read_reviews(self.data)
            Material(train, held_out, choose_words(train), read_chat_spellings(self.data)).write(
                path
            )

        return Material.read(self._stage("material.json.xz", prepare))

    @cached_property
    def reviews(self) -> list[Review]:
        return _readable([*self.material.train, *join_reviews(self.material.train, self.seed)])

    @cached_property
    def sources(self) -> NDArray[np.str_]:
        return np.array([review.source for review in self.reviews])

    @cached_property
    def dataset(self) -> Dataset:
        return encode_reviews(self.reviews, self.material.vocabulary)

    @cached_property
    def held_out(self) -> tuple[list[Review], Dataset]:
        reviews = _readable(self.material.held_out)
        return reviews, encode_reviews(reviews, self.material.vocabulary)

    @cached_property
    def variants(self) -> Variants:
        return make_variants(self.dataset, self.sources, self.material.vocabulary, self.seed)

    @cached_property
    def plain_text(self) -> Dataset:
        """Text to guess words in: no joined reviews, and more of the kinds that are scarce."""
        repeats = {"ntc-scv": 0.5, "joined/invented": 0, "joined/vlsp": 0}
        repeats |= dict.fromkeys(("vlsp2016", "vlsp2018/hotel", "invented/other-fields"), 3)
        return replace(self.dataset, repeats=np.array([repeats.get(s, 1) for s in self.sources]))

    @cached_property
    def lesson_set(self) -> Dataset:
        rewrites, lessons, vocabulary = self.rewrites(), self.lessons(), self.material.vocabulary
        return student_dataset(
            self.dataset, self.sources, self.variants, rewrites, lessons, vocabulary
        )

    def adapted(self) -> TrainableNetwork:
        """The teacher, after guessing masked words in all the text."""
        return self.train("adapted", self._new_teacher, lambda: self.plain_text, unaccented=0.1)

    def teacher(self) -> TrainableNetwork:
        """The teacher, after learning every task."""

        def labelled() -> Dataset:
            repeats = np.array([SOURCES[name].teacher_repeats for name in self.sources])
            return replace(self.dataset, repeats=repeats)

        return self.train("teacher", self.adapted, labelled, unaccented=0.05)

    def vectors(self, *, adapted: bool = True) -> torch.Tensor:
        """The word vectors that a student starts from."""

        def reduce() -> dict[str, Any]:
            teacher = self.adapted() if adapted else self._new_teacher()
            return {"vectors": principal_components(teacher.encoder.table()).half().numpy()}

        return torch.tensor(
            self._arrays("vectors" if adapted else "first-vectors", reduce)["vectors"]
        )

    def rewrites(self) -> Any:
        def guess() -> dict[str, Any]:
            return {"ids": rewrite(self.adapted(), self.dataset, self.variants).astype(np.uint16)}

        return self._arrays("rewrites", guess)["ids"]

    def lessons(self) -> dict[str, Any]:
        def label() -> dict[str, Any]:
            rewrites, vocabulary = self.rewrites(), self.material.vocabulary
            return teach(self.teacher(), self.dataset, self.variants, rewrites, vocabulary)

        return self._arrays("lessons", label)

    def student(self, *, without: str | None = None) -> TrainableNetwork:
        """The small network: pretrained, then taught. It may be kept from one domain's text."""
        suffix = f"-without-{without}" if without else ""

        def spared(dataset: Dataset) -> Dataset:
            if without is None:
                return dataset
            domain = list(LAYOUT.domains).index(without)
            is_spared = (self.lessons()["taught"] == domain).any(1)[: len(dataset.repeats)]
            return replace(dataset, repeats=dataset.repeats * ~is_spared)

        def pretrained() -> TrainableNetwork:
            return self.train(
                f"pretrained{suffix}", self.new_student, lambda: spared(self.plain_text), 0.25
            )

        return self.train(f"student{suffix}", pretrained, lambda: spared(self.lesson_set), 0.25)

    def campaign_student(self) -> TrainableNetwork:
        """The small network with no teacher, trained on the two campaigns' data alone."""
        reviews = [review for review in self.material.train if review.source in CAMPAIGN_SOURCES]
        return self.train(
            f"campaign-{self.seed}",
            lambda: TrainableNetwork(
                SmallEncoder(self.vectors(adapted=False), dropout=0.3), LAYOUT
            ),
            lambda: encode_reviews(reviews, self.material.vocabulary),
            unaccented=0.1,
        )

    def new_student(self) -> TrainableNetwork:
        return TrainableNetwork(SmallEncoder(self.vectors(), dropout=0.05), LAYOUT)

    def export(self, network: TrainableNetwork, folder: Path, sources: list[str]) -> None:
        reviews = [review for review in self.material.held_out if review.source in sources]
        vocabulary = self.material.vocabulary
        calibration = calibrate(network, encode_reviews(reviews, vocabulary))
        save_network(
            network, vocabulary, folder, name="khenche", trained_on=sources, calibration=calibration
        )

    def train(
        self,
        name: str,
        start: Callable[[], TrainableNetwork],
        dataset: Callable[[], Dataset],
        unaccented: float,
    ) -> TrainableNetwork:
        """The network from `start`, trained by the schedule that `name` begins with."""
        torch.manual_seed(self.seed)
        network = start().to(best_device())
        schedule = replace(SCHEDULES[name.split("-")[0]], seed=self.seed)
        checkpoint = self.work / f"{name}.checkpoint"

        def run(path: Path) -> None:
            noise = self.material.noise(unaccented)
            for epoch, trained in enumerate(
                fit(network, dataset(), noise, schedule, checkpoint=checkpoint), 1
            ):
                reviews, held_out = self.held_out
                if schedule.label_weight:
                    _log(f"{name}, epoch {epoch}: {rough_scores(trained, held_out, reviews)}")
                else:
                    _log(
                        f"{name}, epoch {epoch}: {guessing_loss(trained, held_out, noise, schedule)}"
                    )
            torch.save(trained.state_dict(), path)

        path = self._stage(f"{name}.pt", run)
        checkpoint.unlink(missing_ok=True)
        network.load_state_dict(torch.load(path, network.device, weights_only=True))
        return network

    def _new_teacher(self) -> TrainableNetwork:
        encoder = TeacherEncoder(self.teacher_name, self.material.spellings.values())
        return TrainableNetwork(encoder, LAYOUT)

    def _arrays(self, name: str, make: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        with np.load(
            self._stage(f"{name}.npz", lambda p: np.savez_compressed(p, **make()))
        ) as file:
            return dict(file)

    def _stage(self, name: str, write: Callable[[Path], None]) -> Path:
        path = self.work / name
        if not path.exists():
            _log(f"making {name}")
            with replacing(path) as draft:
                write(draft)
        return path


def _readable(reviews: list[Review]) -> list[Review]:
    """Leave out the few reviews that overrun the teacher: a cut would falsify their labels."""
    return [
        review
        for review in reviews
        if len(review.example.text) <= LONGEST or len(split(review.example.text)[1]) <= LONGEST
    ]


def _log(message: str) -> None:
    print(time.strftime("%X"), message, file=sys.stderr, flush=True)
