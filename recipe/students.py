"""The second half of the recipe: the teacher labels many texts, and the shipped networks learn."""

from dataclasses import dataclass, replace
from functools import cached_property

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
from recipe.teachers import Teachers
from recipe.variants import Variants, make_variants


@dataclass
class Students(Teachers):
    @cached_property
    def student(self) -> TrainableNetwork:
        """The pretrained encoder, taught every task. Users' models start from it."""
        start = self.with_heads(self.guesser.encoder)
        return self.train("student", start, self.lessons.dataset, settings.STUDENT)

    def expert(self, domain: str) -> TrainableNetwork:
        """The student, with its layers given over to one domain. The word vectors stay shared."""
        lessons, start = self.lessons.dataset, self.student
        for table in (start.encoder.offsets, start.encoder.projection):
            table.requires_grad_(False)
        is_own = lessons.domains == list(LAYOUT.domains).index(domain)
        others = self.lessons.use("reread").clip(min=settings.LEAST_REREAD.get(domain, 0))
        is_reread = np.random.default_rng(self.work.seed).random(len(lessons)) < others
        dataset = replace(lessons, repeats=lessons.repeats * (is_own | is_reread))
        schedule = replace(settings.EXPERT.schedule, epochs=settings.EXPERT_EPOCHS[domain])
        training = settings.EXPERT._replace(schedule=schedule)
        return self.train(f"expert-{domain}", start, dataset, training)

    @cached_property
    def lessons(self) -> Reviews:
        """The reviews and their variants, with the teacher's labels."""
        reviews, variants, unlabelled = self.unlabelled
        real, teacher = reviews.dataset, self.teacher
        texts = self.work.cached(
            "labels",
            [teacher, unlabelled.ids, unlabelled.bounds, unlabelled.domains],
            lambda: self.work.run(teacher.predict, unlabelled),
        )
        distillation.blend_in(texts, real, reviews.use("trust"))
        texts.repeats[: len(real)] = reviews.use("student").clip(min=1)

        opens = np.flatnonzero(texts.marks[: len(real.ids), OPENS] > 0.5)
        inputs = teacher, real, opens
        bits = self.work.cached(
            "passages", inputs, lambda: self.work.run(distillation.passage_aspects, *inputs)
        )
        same_domain = variants.domains == real.domains[variants.origins]
        texts.passages[:] = bits[variants.places] * torch.tensor(same_domain.repeat(texts.lengths))
        return Reviews(texts, reviews.sources[variants.origins])

    @cached_property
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
