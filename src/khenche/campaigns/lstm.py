"""sa2's LSTM, the one system that needs torch. Its weights are kept as plain arrays."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from khenche.campaigns.classifiers import Answer, likeliest, polarity_numbers
from khenche.campaigns.documents import Document
from khenche.campaigns.features.block import Training
from khenche.campaigns.learners import batch_size
from khenche.campaigns.resources import LexiconName
from khenche.campaigns.terms import Terms
from khenche.errors import needs_extra
from khenche.schema import POLARITIES

if TYPE_CHECKING:
    from torch import Tensor, nn

BATCH = 32
MOST_WORDS = 200


@dataclass
class Lstm:
    """Word vectors that go on learning, an LSTM, and each state's maximum over the comment.

    With a `lexicon`, a word's vector also starts with its positive and its negative score.
    """

    hidden: int
    epochs: int
    rate: float = 5e-3
    dropout: float = 0.4
    lexicon: LexiconName | None = None

    def fit(self, training: Training) -> None:
        with needs_extra("train"):
            import torch

        self.vocabulary = Terms.learn([document.words for document in training.documents])
        lexicons = [training.lexicon(self.lexicon)] if self.lexicon else []
        for lexicon in lexicons:  # Its words count even if the training text lacks them.
            self.vocabulary = Terms(self.vocabulary.numbers | lexicon.vocabulary.numbers)
        terms = ["\n", *self.vocabulary.numbers]
        vectors = np.hstack([table.rows(terms) for table in (training.vectors(), *lexicons)])
        labels = torch.from_numpy(polarity_numbers(training))
        batches = self._batches(training.documents, batch_size(len(labels), most=BATCH))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(training.seed)
            layers = self._layers(vectors.shape[1])
            start = torch.from_numpy(vectors * math.sqrt(vectors.shape[1]) / 2)
            layers["embedding"].load_state_dict({"weight": start})
            optimiser = torch.optim.Adam(layers.parameters(), self.rate, fused=True)
            steps = self.epochs * len(batches)
            schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
            for step in torch.cat([torch.randperm(len(batches)) for _ in range(self.epochs)]):
                rows, words = batches[step]
                loss = torch.nn.functional.cross_entropy(_logits(layers, words), labels[rows])
                optimiser.zero_grad()
                torch.autograd.backward(loss)
                optimiser.step()
                schedule.step()
        self.weights = {name: value.numpy() for name, value in layers.state_dict().items()}

    def predict(self, documents: Sequence[Document]) -> list[Answer]:
        with needs_extra("train"):
            import torch

        with torch.device("meta"):
            layers = self._layers(self.weights["embedding.weight"].shape[1]).eval()
        weights = {name: torch.from_numpy(value) for name, value in self.weights.items()}
        layers.load_state_dict(weights, assign=True)
        probabilities = np.zeros((len(documents), len(POLARITIES)))
        with torch.inference_mode():
            for rows, words in self._batches(documents, BATCH):
                probabilities[rows] = _logits(layers, words).softmax(dim=1).numpy()
        return likeliest(probabilities, range(len(POLARITIES)))

    def _layers(self, dimensions: int) -> "nn.ModuleDict":
        from torch import nn

        return nn.ModuleDict(
            {
                "embedding": nn.Embedding(1 + len(self.vocabulary), dimensions),
                "dropout": nn.Dropout(self.dropout),
                "lstm": nn.LSTM(dimensions, self.hidden, batch_first=True),
                "output": nn.Linear(self.hidden, len(POLARITIES)),
            }
        )

    def _batches(
        self, documents: Sequence[Document], size: int
    ) -> list[tuple[list[int], "Tensor"]]:
        """Rows of like length with their word numbers: 0 is an unknown word, and -1 padding."""
        from torch import from_numpy
        from torch.nn.utils.rnn import pad_sequence

        words = [self.vocabulary.lookup(each.words[:MOST_WORDS] or [""]) + 1 for each in documents]
        order = sorted(range(len(words)), key=lambda row: len(words[row]))
        return [
            (rows, pad_sequence([from_numpy(words[row]) for row in rows], True, -1))
            for rows in (order[start : start + size] for start in range(0, len(order), size))
        ]


def _logits(layers: "nn.ModuleDict", words: "Tensor") -> "Tensor":
    states, _ = layers["lstm"](layers["dropout"](layers["embedding"](words.clamp(min=0))))
    pooled = states.masked_fill((words < 0)[..., None], -1).amax(dim=1)
    logits: Tensor = layers["output"](layers["dropout"](pooled))
    return logits
