"""The second half of the recipe: the teachers label many texts, and the shipped networks learn."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import torch

from khenche.model.marks import OPENS
from khenche.model.ngrams import NgramModel
from khenche.training.dataset import Dataset
from khenche.training.network import TrainableNetwork
from recipe import distillation, settings
from recipe.library import Reviews
from recipe.linear import fit_ngrams, routing_weights
from recipe.sources import LAYOUT
from recipe.teachers import Teachers, in_domains, shares_read
from recipe.variants import Variants, make_variants


@dataclass
class Students(Teachers):
    @cached_property
    def student(self) -> TrainableNetwork:
        """The generalist, taught by all the specialists. Users' models start from it."""
        lessons = self.lessons.dataset
        dataset = replace(lessons, repeats=lessons.repeats * settings.STUDENT_SHARE)
        return self.train("student", self.generalist, dataset, settings.STUDENT)

    def expert(self, domain: str) -> TrainableNetwork:
        """The student, with its layers given over to one domain. The word vectors stay shared."""
        lessons, start = self.lessons.dataset, self.student
        for table in (start.encoder.offsets, start.encoder.projection):
            table.requires_grad_(False)
        repeats = lessons.repeats * shares_read(self.lessons, (domain,))
        dataset = replace(lessons, repeats=repeats)
        schedule = replace(settings.EXPERT.schedule, epochs=settings.EXPERT_EPOCHS.get(domain, 1))
        training = settings.EXPERT._replace(schedule=schedule)
        return self.train(f"expert-{domain}", start, dataset, training)

    @cached_property
    def lessons(self) -> Reviews:
        """The reviews and their variants, with the teachers' labels."""
        reviews, variants, texts = self.unlabelled
        real = reviews.dataset
        for size, weight in settings.TEACHER_WEIGHTS.items():
            teachers = replace(self, size=size)
            for field, domains in settings.FIELDS.items():
                rows = np.flatnonzero(in_domains(texts, domains))
                said = self.answers(teachers.specialist(field), texts, rows)
                distillation.add_answers(texts, rows, said, weight)
        distillation.blend_in(texts, real, reviews.use("trust"))
        texts.repeats[: len(real)] = reviews.use("student").clip(min=1)

        opens = np.flatnonzero(texts.marks[: len(real.ids), OPENS] > 0.5)
        inputs = self.generalist, real, opens
        bits = self.work.cached(
            "passages", inputs, lambda: self.work.run(distillation.passage_aspects, *inputs)
        )
        same_domain = variants.domains == real.domains[variants.origins]
        texts.passages[:] = bits[variants.places] * torch.tensor(same_domain.repeat(texts.lengths))
        return Reviews(texts, reviews.sources[variants.origins])

    @property
    def unlabelled(self) -> tuple[Reviews, Variants, Dataset]:
        """The reviews that the students read, how they are varied, and the texts that result."""
        reviews = self.library.train(self.library.sources)
        # A source that is read less than once an epoch is sampled now, to save labelling it.
        draws = np.random.default_rng(self.work.seed).random(len(reviews.dataset))
        reviews = reviews.select(draws < reviews.use("student"))
        variants = make_variants(reviews, self.library.vocabulary, self.work.seed)
        texts, guesser = variants.texts(reviews.dataset), self.guesser
        ids = self.work.cached(
            "rewritten",
            [guesser, texts.ids, variants],
            lambda: self.work.run(guesser.rewrite, texts, variants.rewritten),
        )
        return reviews, variants, replace(texts, ids=ids.long())

    def answers(
        self, teacher: TrainableNetwork, texts: Dataset, rows: np.ndarray
    ) -> dict[str, torch.Tensor]:
        return self.work.cached(
            "labels",
            [teacher, texts.ids, texts.bounds, texts.domains, rows],
            partial(self.work.run, distillation.answers, teacher, texts, rows),
        )

    def polarity_ngrams(self) -> NgramModel:
        weights = settings.COMMENT_WEIGHTS
        comments = self.library.train(name for name in weights if name in self.library.sources)
        is_short = comments.dataset.lengths < settings.LONGEST_COMMENT
        comments = comments.select(is_short | (comments.sources == "vlsp2016"))
        targets = comments.dataset.labels.polarity.sum(1).float().numpy()
        targets *= [[weights[name]] for name in comments.sources]
        return self._ngrams("polarity-ngrams", comments.dataset, targets, 2**18, 8)

    def domain_ngrams(self) -> NgramModel:
        sources = self.library.sources
        reviews = self.library.train(name for name in sources if sources[name].use.routing)
        weights = reviews.use("routing")
        draws = np.random.default_rng(self.work.seed).random(len(weights))
        reviews = reviews.select(draws < weights)
        texts, weights = reviews.dataset, reviews.use("routing").clip(min=1)
        targets = routing_weights(texts, weights, len(LAYOUT.domains))
        return self._ngrams("domain-ngrams", texts, targets, 2**16, 2)

    def _ngrams(self, name: str, texts: Dataset, targets: np.ndarray, *options: int) -> NgramModel:
        noise = self.library.noise(0, 0)
        inputs = [texts.ids, texts.bounds, targets, options]
        return self.work.cached(name, inputs, lambda: fit_ngrams(texts, targets, noise, *options))
