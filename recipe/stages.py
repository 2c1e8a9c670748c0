"""The recipe, stage by stage: pretrain, train the teachers, let them label, teach the student."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from khenche.model.vocabulary import Vocabulary
from khenche.training.calibration import calibrate
from khenche.training.dataset import Dataset
from khenche.training.encoder import SmallEncoder
from khenche.training.network import TrainableNetwork
from khenche.training.storage import save_network
from recipe import lessons, second_opinion, teaching
from recipe.joining import join_reviews
from recipe.material import encode_reviews, readable
from recipe.settings import CAMPAIGN_SOURCES, FIELDS, LEANINGS, TRANSFORMER_REPEATS, VECTORS_FROM
from recipe.sources import LAYOUT, SOURCES, Review
from recipe.teacher import TeacherEncoder, principal_components
from recipe.variants import Variants, make_variants
from recipe.workspace import Arrays, Workspace


@dataclass
class Recipe:
    work: Workspace
    teacher: str

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return self.work.material.vocabulary

    @cached_property
    def reviews(self) -> list[Review]:
        train = self.work.material.train
        return readable([*train, *join_reviews(train, self.work.seed)])

    @cached_property
    def sources(self) -> NDArray[np.str_]:
        return np.array([review.source for review in self.reviews])

    @cached_property
    def dataset(self) -> Dataset:
        repeats = np.array([SOURCES[name].teacher_repeats for name in self.sources])
        return replace(encode_reviews(self.reviews, self.vocabulary), repeats=repeats)

    def untrained(self) -> TrainableNetwork:
        def reduce() -> Arrays:
            table = TeacherEncoder(VECTORS_FROM, self.work.material.spellings.values()).table()
            return {"vectors": principal_components(table).half().numpy()}

        vectors = torch.tensor(self.work.arrays("vectors", reduce)["vectors"])
        return TrainableNetwork(SmallEncoder(vectors), LAYOUT)

    def pretrained(self) -> TrainableNetwork:
        """The small network, after guessing masked words in all the text."""
        repeats = {"ntc-scv": 0.5, "joined/invented": 0, "joined/vlsp": 0}
        repeats |= dict.fromkeys(("vlsp2016", "vlsp2018/hotel", "invented/other-fields"), 3)
        return self.work.train(
            "pretrained",
            self.untrained,
            lambda: replace(
                self.dataset, repeats=np.array([repeats.get(s, 1) for s in self.sources])
            ),
        )

    def generalist(self) -> TrainableNetwork:
        """That network, after learning every task."""
        return self.work.train("generalist", self.pretrained, lambda: self.dataset)

    def specialists(self, field: str) -> list[TrainableNetwork]:
        """Two teachers of one field's aspects. Their different pasts make them err differently."""

        def own() -> Dataset:
            fits = [
                r.domain in FIELDS[field] and r.example.opinions is not None for r in self.reviews
            ]
            joined = np.char.startswith(self.sources, "joined")
            return replace(self.dataset, repeats=np.where(joined, 0.15, 1.0) * fits)

        return [
            self.work.train(f"specialist-{field}", self.generalist, own),
            self.work.train(f"newcomer-{field}", self.pretrained, own),
        ]

    def judge(self) -> TrainableNetwork:
        """A teacher of the whole review's polarity, stars, spam and domain."""

        def verdicts() -> Dataset:
            examples = (review.example for review in self.reviews)
            implied = [e.opinions is not None and e.polarity is None for e in examples]
            return self._without_aspects(self.dataset.repeats * np.where(implied, 0.2, 1.3))

        return self.work.train("judge", self.pretrained, verdicts)

    def transformer(self) -> TrainableNetwork:
        """The large teacher, of overall polarity."""
        spellings = self.work.material.spellings.values()
        return self.work.train(
            "transformer",
            lambda: TrainableNetwork(TeacherEncoder(self.teacher, spellings), LAYOUT),
            lambda: self._without_aspects([TRANSFORMER_REPEATS.get(s, 0) for s in self.sources]),
        )

    @cached_property
    def variants(self) -> Variants:
        return make_variants(self.dataset, self.sources, self.vocabulary, self.work.seed)

    @cached_property
    def texts(self) -> Dataset:
        """The variants, spelled out: what the teachers label and the student reads."""

        def guess() -> Arrays:
            return {"ids": teaching.rewrite(self.pretrained(), self.dataset, self.variants)}

        ids = self.dataset.ids.numpy()[self.variants.places]
        ids[self.variants.rewritten] = self.work.arrays("rewrites", guess)["ids"]
        return Dataset.unlabelled(ids, self.variants.bounds, LAYOUT)

    def verdicts(self) -> Arrays:
        def label() -> Arrays:
            known = self.dataset.labels.domain[self.variants.origins]
            return teaching.verdicts([self.generalist(), self.judge()], self.texts, known)

        return self.work.arrays("verdicts", label)

    def opinions(self, field: str) -> Arrays:
        def label() -> Arrays:
            teachers, taught = self.specialists(field), self.verdicts()["taught"]
            return teaching.opinions(
                teachers, FIELDS[field], self.texts, taught, self.dataset, self.vocabulary
            )

        return self.work.arrays(f"opinions-{field}", label)

    def second_opinions(self) -> Arrays:
        def label() -> Arrays:
            origins, known = self.sources[self.variants.origins], list(TRANSFORMER_REPEATS)
            learned = np.isin(origins, known) & (np.arange(len(origins)) < len(self.sources))
            rows = second_opinion.choose_rows(origins, self.texts.lengths, learned)
            comments = self.dataset.select(np.flatnonzero(self.sources == "vlsp2016"))
            polarity = second_opinion.second_opinion(
                self.transformer(), comments, self.texts.select(rows), self.vocabulary
            )
            return {"rows": rows, "polarity": polarity.half().numpy()}

        return self.work.arrays("second-opinions", label)

    @cached_property
    def taught(self) -> Dataset:
        opinions = [self.opinions(field) for field in FIELDS]
        said = lessons.Lessons(self.verdicts(), opinions, self.second_opinions())
        return lessons.student_dataset(
            said, self.texts, self.variants, self.dataset, self.sources, self.vocabulary
        )

    def student(self) -> TrainableNetwork:
        """The generalist, taught by all the teachers."""
        return self.work.train("student", self.generalist, lambda: self.taught)

    def revised(self, second_share: float) -> TrainableNetwork:
        """The student, after a last pass that favours the verdicts on whole reviews."""

        def revision() -> Dataset:
            origins, rows = self.sources[self.variants.origins], self.second_opinions()["rows"]
            return lessons.revision(self.taught, self.dataset, origins, rows, second_share)

        return self.work.train(f"revision-{second_share}", self.student, revision)

    def graduate(self) -> TrainableNetwork:
        """The network that ships: the mean of two revisions."""
        first, second = self.revised(0.8), self.revised(0.4)
        for ours, theirs in zip(first.parameters(), second.parameters(), strict=True):
            ours.data.lerp_(theirs.data, 0.5)
        first.heads.traits.bias.data += torch.tensor(LEANINGS, device=first.device)
        return first

    def campaign(self) -> TrainableNetwork:
        """The small network with no pretraining and no teacher, on the campaigns' data alone."""
        reviews = [r for r in self.work.material.train if r.source in CAMPAIGN_SOURCES]
        return self.work.train(
            f"campaign-{self.work.seed}",
            self.untrained,
            lambda: encode_reviews(reviews, self.vocabulary),
        )

    def export(self, network: TrainableNetwork, folder: Path, sources: Sequence[str]) -> None:
        reviews = [review for review in self.work.material.held_out if review.source in sources]
        calibration = calibrate(network, encode_reviews(reviews, self.vocabulary))
        save_network(
            network,
            self.vocabulary,
            folder,
            name="khenche",
            trained_on=sources,
            calibration=calibration,
        )

    def _without_aspects(self, repeats: Sequence[float] | NDArray[np.float64]) -> Dataset:
        labels = self.dataset.labels._replace(opinions=self.dataset.labels.opinions * 0)
        return replace(self.dataset, labels=labels, repeats=np.array(repeats))
