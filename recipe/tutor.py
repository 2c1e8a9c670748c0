"""A transformer, which marks remarks better than the LSTMs do, marks some texts for them."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from khenche.training.dataset import Dataset
from khenche.training.network import TrainableNetwork
from recipe import distillation, settings
from recipe.trainer import Trainer
from recipe.transformer import TransformerEncoder
from recipe.variants import make_variants

_TOKENS_AT_ONCE = 200_000  # Marking is slow, so it is saved in parts.


class Tutor(Trainer):
    def _network(self) -> TrainableNetwork:
        """The transformer, after learning the sources that have remarks."""
        reviews, weights = self.library.train(self.library.sources), settings.TUTOR_WEIGHTS
        dataset = replace(reviews.dataset, repeats=reviews.weights(weights))
        start = self.with_heads(TransformerEncoder(self.transformer_name, self.word_vectors))
        learned = [name for name in weights if name in self.library.sources]
        return self.train("tutor", start, dataset, settings.TUTOR, scored_on=learned)

    @cached_property
    def marked(self) -> Dataset:
        """Some reviews and their variants, with the transformer's marks and no other label."""
        reviews, work = self.library.train(self.library.sources), self.work
        draws = np.random.default_rng(work.seed).random(len(reviews.dataset))
        reviews = reviews.select(draws < reviews.weights(settings.TUTOR_SHARES))
        copies = np.full(len(reviews.dataset), settings.TUTOR_VARIANTS)
        variants = make_variants(reviews, copies, self.library.vocabulary, work.seed)
        texts, network = variants.texts(reviews.dataset), self._network()
        for rows in np.array_split(np.arange(len(texts)), 1 + len(texts.ids) // _TOKENS_AT_ONCE):
            said = work.cached(
                "tutor-marks",
                [network, texts.ids, texts.bounds, rows],
                partial(work.run, distillation.answers, network, texts, rows, ["marks"]),
            )
            distillation.add_answers(texts, rows, said, 1)
        distillation.blend_in_marks(texts, reviews.dataset, reviews.use("trust"))
        return texts
