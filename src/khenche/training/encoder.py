"""The encoder: word vectors, a convolution of width three, and an LSTM each way."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from khenche.model.vocabulary import PADDING

# What the LSTMs read stays within this, so that it can be rounded to 8 bits on a fixed scale.
INPUT_LIMIT = 4.0


class Encoder(nn.Module):
    """Turns word numbers (review, token) into states (review, token, `width`).

    A word's vector is a projection of a frozen, pretrained one, plus an offset of its own. The
    projection teaches rare words what common ones learn. Both fold into one table for export.
    """

    pretrained: Tensor

    def __init__(self, pretrained: Tensor, size: int = 128, dropout: float = 0.1) -> None:
        super().__init__()
        self.width = 2 * size
        self.register_buffer("pretrained", pretrained.float(), persistent=False)
        self.projection = nn.Parameter(torch.eye(pretrained.shape[1], size))
        self.offsets = nn.Parameter(torch.zeros(len(pretrained), size))
        self.convolution = nn.Linear(3 * size, size)
        # Two plain LSTMs train much faster than a bidirectional one on packed sequences.
        self.onward: nn.Module = nn.LSTM(size, size)
        self.backward: nn.Module = nn.LSTM(size, size)
        self.dropout = nn.Dropout(dropout)

    def table(self, count: int | None = None) -> Tensor:
        """A vector for each word, or for the first `count`."""
        return self._vectors(torch.arange(len(self.offsets), device=self.offsets.device)[:count])

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        return self.read(self._vectors(ids.T), lengths)

    def read(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """States from vectors (token, review, size) that are zero at padding."""
        vectors = self._thinned(vectors, 0)
        blank = torch.zeros_like(vectors[:1])
        before, after = torch.cat([blank, vectors[:-1]]), torch.cat([vectors[1:], blank])
        phrases = vectors + self.convolution(torch.cat([before, vectors, after], 2)).relu()
        phrases = phrases.clamp(-INPUT_LIMIT, INPUT_LIMIT)
        states = both_ways(self.onward, self.backward, phrases, lengths)
        return self._thinned(states.transpose(0, 1).contiguous(), 1)

    def _thinned(self, features: Tensor, token_axis: int) -> Tensor:
        """Dropout with one mask for all of a review's tokens, which is far cheaper to draw."""
        if not self.training:
            return features
        mask: Tensor = self.dropout(torch.ones_like(features.narrow(token_axis, 0, 1)))
        return features * mask

    def _vectors(self, ids: Tensor) -> Tensor:
        vectors = self.pretrained[ids] @ self.projection + functional.embedding(ids, self.offsets)
        return vectors * (ids != PADDING)[..., None]


def both_ways(onward: nn.Module, backward: nn.Module, inputs: Tensor, lengths: Tensor) -> Tensor:
    """Two LSTMs' states side by side: token, review, feature."""
    # Reverse each review within its own length, so that padding comes last in both directions.
    steps = torch.arange(inputs.shape[0], device=inputs.device)[:, None]
    reviews = torch.arange(inputs.shape[1], device=inputs.device)
    mirror = (lengths - 1 - steps).abs() * inputs.shape[1] + reviews
    mirrored, _ = backward(functional.embedding(mirror, inputs.flatten(0, 1)))
    return torch.cat([onward(inputs)[0], functional.embedding(mirror, mirrored.flatten(0, 1))], 2)
