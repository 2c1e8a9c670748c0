"""The second half of the recipe: the teachers label many texts, and the shipped networks learn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import torch

from khenche.model.marks import OPENS
from khenche.model.ngrams import NgramModel
from khenche.model.vocabulary import LINE_BREAK, RESERVED, Integers
from khenche.training.dataset import Dataset
from khenche.training.network import TrainableNetwork
from recipe import distillation, settings
from recipe.distillation import ASPECT_TASKS, OTHER_TASKS
from recipe.library import Reviews
from recipe.linear import fit_ngrams, routing_weights
from recipe.sources import FORUM, LAYOUT
from recipe.teachers import Teachers
from recipe.variants import Variants, make_variants

# Shares of a forum text's polarity: of the small teachers' answer, and then of the whole.
_LINEAR_SHARE, _TRANSFORMER_SHARE = 0.4, 0.65
_FORUM_REPEATS = 5.0
_FORUM_LENGTHS = (4, 45)
_TEXTS_AT_ONCE = 1000


@dataclass
class Students(Teachers):
    @cached_property
    def student(self) -> TrainableNetwork:
        """The generalist, taught by all the teachers. Users' models start from it."""
        dataset = replace(self.lessons, repeats=self.lessons.repeats * settings.STUDENT_SHARE)
        return self.train("student", self.generalist, dataset, settings.STUDENT)

    def expert(self, domain: str) -> TrainableNetwork:
        """The student, with its layers given over to one domain. The word vectors stay shared."""
        lessons, start = self.lessons, self.student
        others, forum = settings.REREAD.get(domain, settings.REREAD_BY_DEFAULT)
        is_forum = lessons.labels.polarity_style[:, FORUM].numpy() > 0.5
        is_own = lessons.domains == list(LAYOUT.domains).index(domain)
        shares = np.select([is_own, is_forum], [1, forum], others)
        for table in (start.encoder.offsets, start.encoder.projection):
            table.requires_grad_(False)
        draws = np.random.default_rng(self.work.seed).random(len(lessons))
        dataset = lessons.select(np.flatnonzero(draws < shares))
        if domain in settings.REREAD:
            dataset = Dataset.join([dataset, self.forum_lessons])
        expert = self.train(f"expert-{domain}", start, dataset, settings.EXPERT)
        # A last pass favours the labels that the small teachers pass on worst.
        share = settings.REVISED_SHARES.get(domain, settings.REVISED_SHARE)
        parts = [lessons.select(np.flatnonzero(draws < shares * share)), self._marked_lessons]
        if domain in settings.REVISED_ON_COMMENTS:
            parts.append(self._comment_lessons)
        revised = self.train(f"revised-{domain}", expert, Dataset.join(parts), settings.REVISION)
        for after, before in zip(revised.parameters(), expert.parameters(), strict=True):
            after.data.lerp_(before.data, 1 - settings.REVISION_KEPT)
        return revised

    @cached_property
    def _marked_lessons(self) -> Dataset:
        reviews = self.library.train(self.library.sources)
        repeats = np.array([settings.REVISED_SOURCES.get(name, 0.0) for name in reviews.sources])
        texts = replace(reviews.dataset, repeats=repeats).select(np.flatnonzero(repeats))
        texts.marks.mul_(2)
        return texts

    @cached_property
    def _comment_lessons(self) -> Dataset:
        """The forum texts, and the comments as people labelled them. Polarity weighs more."""
        texts = Dataset.join([self.forum_lessons, self.library.encoded("vlsp2016").train])
        texts.labels.polarity[:, FORUM] *= 2.5
        texts.labels.polarity_style[len(self.forum_lessons) :] *= 5
        return replace(texts, repeats=np.full(len(texts), _FORUM_REPEATS))

    @cached_property
    def forum_lessons(self) -> Dataset:
        forum = self.forum_texts.select(np.arange(len(self.forum_texts)))
        large = forum.labels.polarity[:, FORUM].clone()
        forum.labels.polarity.zero_()
        self._teach(forum)
        forum.labels.polarity[:, FORUM].lerp_(large, _TRANSFORMER_SHARE)
        return replace(forum, repeats=np.full(len(forum), _FORUM_REPEATS))

    @cached_property
    def lessons(self) -> Dataset:
        """The reviews and their variants, with the teachers' labels."""
        reviews = self.library.train(self.library.sources)
        # A source that is read less than once an epoch is sampled now, to save labelling it.
        draws = np.random.default_rng(self.work.seed).random(len(reviews.dataset))
        reviews = reviews.select(draws < reviews.use("student"))
        real, (variants, texts) = reviews.dataset, self._variants(reviews)
        self._teach(texts)
        distillation.blend_in(texts, real, reviews.use("trust"))
        # The small teachers alone read forum comments less well than people or the transformer.
        texts.labels.polarity[len(real) :, FORUM] *= 0.3
        texts.repeats[: len(real)] = reviews.use("student").clip(min=1)

        opens = np.flatnonzero(texts.marks[: len(real.ids), OPENS] > 0.5)
        inputs = self.generalist, real, opens
        bits = self.work.cached(
            "passages", inputs, lambda: self.work.run(distillation.passage_aspects, *inputs)
        )
        same_domain = variants.domains == real.domains[variants.origins]
        texts.passages[:] = bits[variants.places] * torch.tensor(same_domain.repeat(texts.lengths))
        return texts

    def _teach(self, texts: Dataset) -> None:
        """Label the texts with the small teachers."""
        for field, domains in settings.FIELDS.items():
            rows = np.isin(texts.domains, [list(LAYOUT.domains).index(name) for name in domains])
            self._label(texts, np.flatnonzero(rows), self.aspect_teachers(field), ASPECT_TASKS)
        self._label(texts, np.arange(len(texts)), self.remark_teachers(), OTHER_TASKS)
        linear = self._comment_ngrams.chances(texts.ids.numpy(), texts.bounds)
        texts.labels.polarity[:, FORUM].lerp_(torch.from_numpy(linear).half(), _LINEAR_SHARE)

    @cached_property
    def forum_texts(self) -> Dataset:
        """Texts like the campaign's comments, with the transformer's polarity.

        It is slow, so it reads only those on which the generalist and a linear model differ most.
        """
        sources = [name for name in settings.FORUM_SOURCES if name in self.library.sources]
        reviews = self.library.train(sources)
        variants, texts = self._variants(reviews)
        teacher = self.generalist
        network = self.work.run(teacher.predict, texts).labels.polarity[:, FORUM].float().numpy()
        agreement = (network * self._comment_ngrams.chances(texts.ids.numpy(), texts.bounds)).sum(1)
        is_comment = reviews.sources[variants.origins] == "vlsp2016"
        is_real = np.arange(len(texts)) < len(reviews.dataset)
        fits = (texts.lengths == texts.lengths.clip(*_FORUM_LENGTHS)) & (is_comment != is_real)
        luck = np.random.default_rng(self.work.seed).random(len(texts))
        order = np.flatnonzero(fits)[(agreement + 0.5 * luck)[fits].argsort()]
        texts = texts.select(order[: settings.FORUM_TEXTS])
        texts.domains[:] = len(LAYOUT.domains) - 1

        spellings = np.array(
            [*("." * (w == LINE_BREAK) for w in RESERVED), *self.library.spellings.values()]
        )
        written = [" ".join(own) for own in np.split(spellings[texts.ids], texts.bounds[1:-1])]
        teacher_inputs = (
            self.transformer_name,
            settings.TRANSFORMER,
            self.library.encoded("vlsp2016").train,
        )
        for start in range(0, len(written), _TEXTS_AT_ONCE):
            some = written[start : start + _TEXTS_AT_ONCE]
            texts.labels.polarity[start : start + len(some), FORUM] = self.work.cached(
                "forum",
                [*teacher_inputs, self.work.seed, self.work.most_epochs, some],
                lambda some=some: self.work.run(self.transformer.predict, some),
            )
        return texts

    def polarity_ngrams(self) -> NgramModel:
        texts = Dataset.join([self.library.encoded("vlsp2016").train, self.forum_texts])
        targets = texts.labels.polarity[:, FORUM].float().numpy()
        targets[-len(self.forum_texts) :] *= 0.4
        return self._ngrams("polarity-ngrams", texts, targets, 2**18, 6)

    def domain_ngrams(self) -> NgramModel:
        sources = self.library.sources
        reviews = self.library.train(name for name in sources if sources[name].use.routing)
        weights = reviews.use("routing")
        draws = np.random.default_rng(self.work.seed).random(len(weights))
        reviews = reviews.select(draws < weights)
        texts, weights = reviews.dataset, reviews.use("routing").clip(min=1)
        targets = routing_weights(texts, weights, len(LAYOUT.domains))
        return self._ngrams("domain-ngrams", texts, targets, 2**16, 2)

    @cached_property
    def _comment_ngrams(self) -> NgramModel:
        texts = self.library.encoded("vlsp2016").train
        targets = texts.labels.polarity[:, FORUM].float().numpy()
        return self._ngrams("comment-ngrams", texts, targets, 2**18, 10)

    def _ngrams(self, name: str, texts: Dataset, targets: np.ndarray, *options: int) -> NgramModel:
        noise = self.library.noise(0, 0)
        inputs = [texts.ids, texts.bounds, targets, options]
        return self.work.cached(name, inputs, lambda: fit_ngrams(texts, targets, noise, *options))

    def _variants(self, reviews: Reviews) -> tuple[Variants, Dataset]:
        variants = make_variants(reviews, self.library.vocabulary, self.work.seed)
        texts, guesser = variants.texts(reviews.dataset), self.guesser
        ids = self.work.cached(
            "rewritten",
            [guesser, texts.ids, variants],
            lambda: self.work.run(guesser.rewrite, texts, variants.rewritten),
        )
        return variants, replace(texts, ids=ids.long())

    def _label(
        self,
        texts: Dataset,
        rows: Integers,
        teachers: Sequence[TrainableNetwork],
        tasks: Sequence[str],
    ) -> None:
        """Give these rows the mean of the teachers' answers."""
        for teacher in teachers:
            said = self.work.cached(
                "labels",
                [teacher, texts.ids, texts.bounds, texts.domains, rows, tasks],
                partial(self.work.run, distillation.answers, teacher, texts, rows, tasks),
            )
            distillation.add_answers(texts, rows, said, 1 / len(teachers))
