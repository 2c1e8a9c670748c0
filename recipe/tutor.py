"""The last training: a transformer, which marks remarks better than the LSTMs, teaches them."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from khenche.training.dataset import Dataset
from khenche.training.network import TrainableNetwork
from recipe import distillation, settings
from recipe.library import Reviews
from recipe.sources import LAYOUT
from recipe.students import Students
from recipe.teachers import in_domains, shares_read
from recipe.transformer import TransformerEncoder
from recipe.variants import make_variants

_TOKENS_AT_ONCE = 200_000  # Marking is slow, so it is saved in parts.


@dataclass
class Tutor:
    recipe: Students

    def student(self) -> TrainableNetwork:
        return self._teach("student", self.recipe.student, tuple(LAYOUT.domains))

    def expert(self, domain: str) -> TrainableNetwork:
        return self._teach(domain, self.recipe.expert(domain), (domain,))

    @cached_property
    def network(self) -> TrainableNetwork:
        """The transformer, after learning the sources that have remarks."""
        recipe, weights = self.recipe, settings.TUTOR_WEIGHTS
        reviews = self._reviews.select(self._reviews.weights(weights) > 0)
        dataset = replace(reviews.dataset, repeats=reviews.weights(weights))
        start = recipe.with_heads(TransformerEncoder(recipe.transformer_name, recipe.word_vectors))
        learned = [name for name in weights if name in recipe.library.sources]
        return recipe.train("tutor", start, dataset, settings.TUTOR, scored_on=learned)

    @cached_property
    def marked(self) -> Dataset:
        """Some reviews and their variants, with the tutor's marks."""
        work, vocabulary = self.recipe.work, self.recipe.library.vocabulary
        shares = self._reviews.weights(settings.TUTOR_SHARES)
        reviews = self._reviews.select(
            np.random.default_rng(work.seed).random(len(shares)) < shares
        )
        copies = np.full(len(reviews.dataset), settings.TUTOR_VARIANTS)
        texts = make_variants(reviews, copies, vocabulary, work.seed).texts(reviews.dataset)
        for rows in np.array_split(np.arange(len(texts)), 1 + len(texts.ids) // _TOKENS_AT_ONCE):
            said = work.cached(
                "tutor-marks",
                [self.network, texts.ids, texts.bounds, rows],
                partial(work.run, distillation.answers, self.network, texts, rows, ["marks"]),
            )
            distillation.add_answers(texts, rows, said, 1)
        distillation.blend_in_marks(texts, reviews.dataset, reviews.use("trust"))
        return texts

    @cached_property
    def _reviews(self) -> Reviews:
        return self.recipe.library.train(self.recipe.library.sources)

    def _teach(
        self, name: str, start: TrainableNetwork, domains: tuple[str, ...]
    ) -> TrainableNetwork:
        """Some of the lessons are read again, so that the other tasks are not forgotten."""
        marked, lessons = self.marked, self.recipe.lessons
        shares = np.where(in_domains(marked, domains), 1, settings.TUTORED_ELSEWHERE)
        repeats = lessons.dataset.repeats * shares_read(lessons, domains)
        repeats *= min(1, settings.REHEARSED_TOKENS / (repeats @ lessons.dataset.lengths))
        dataset = Dataset.join(
            [replace(marked, repeats=shares), replace(lessons.dataset, repeats=repeats)]
        )
        return self.recipe.train(f"tutored-{name}", start, dataset, settings.TUTORED)
