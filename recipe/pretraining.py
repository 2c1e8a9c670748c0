"""Word vectors from a transformer, and an encoder that learns to guess masked words."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from khenche.model.vocabulary import LINE_BREAK, MASK, PADDING, RESERVED
from khenche.training.dataset import Batch, Dataset
from khenche.training.encoder import Encoder, both_ways
from khenche.training.network import reading_order
from khenche.training.noise import Noise

_GUESSED = 4096  # Only the commonest words are guessed, to save time.


def word_vectors(transformer: str, spellings: Iterable[str], size: int = 192) -> Tensor:
    """The mean of each word's subword vectors, in few dimensions of about the same size."""
    from transformers import AutoModel, AutoTokenizer

    tokenizer: Any = AutoTokenizer.from_pretrained(transformer)
    subwords = AutoModel.from_pretrained(transformer).get_input_embeddings().weight.detach().float()
    reserved = ["50" if "number" in word else "." * (word == LINE_BREAK) for word in RESERVED]
    pieces = tokenizer([*reserved, *spellings], add_special_tokens=False)["input_ids"]
    pieces[MASK] = [tokenizer.mask_token_id]
    vectors = torch.stack([subwords[own or [tokenizer.unk_token_id]].mean(0) for own in pieces])
    centred = functional.normalize(vectors, dim=1)
    centred = centred - centred.mean(0)
    strengths, directions = torch.linalg.eigh(centred.T @ centred)
    reduced = (centred @ (directions / strengths.clamp(min=1e-6) ** 0.25)).flip(1)[:, :size]
    return functional.normalize(reduced, dim=1) * reduced.shape[1] ** 0.5 * 0.5


class DeepEncoder(Encoder):
    """A teacher's encoder, with a second pair of LSTMs. It is too slow to ship."""

    def __init__(self, pretrained: Tensor, size: int) -> None:
        super().__init__(pretrained, size)
        self.upper = nn.ModuleList(nn.LSTM(self.width, size) for _ in range(2))

    def read(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        lower = super().read(vectors, lengths)
        onward, backward = self.upper
        upper = both_ways(onward, backward, lower.transpose(0, 1), lengths)
        return lower + self._thinned(upper.transpose(0, 1), 1)


class Guesser(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder
        size = encoder.offsets.shape[1]
        self.head = nn.Sequential(nn.Linear(encoder.width, size), nn.GELU(), nn.LayerNorm(size))

    def forward(self, ids: Tensor, lengths: Tensor, asked: Tensor) -> Tensor:
        """A score for each common word, at each of the asked tokens."""
        table = functional.normalize(self.encoder.table(_GUESSED), dim=1)
        scores: Tensor = self.head(self.encoder(ids, lengths)[asked]) @ table.T
        return scores

    def loss(self, batch: Batch, noise: Noise) -> Tensor:
        """The answer is the word before the noise, which also teaches accents and spelling."""
        chances = torch.rand_like(batch.ids, dtype=torch.float)
        hidden = (chances < noise.masked) & (batch.ids != PADDING)
        asked = hidden & (batch.ids < _GUESSED)
        scores = self(noise(batch.ids).masked_fill(hidden, MASK), batch.lengths, asked)
        misses = functional.cross_entropy(scores, batch.ids[asked], reduction="sum")
        return misses / max(len(scores), 1)

    @torch.no_grad()
    def rewrite(self, texts: Dataset, chosen: NDArray[np.bool_]) -> Tensor:
        """The texts' words, with the chosen ones drawn from this network's guesses."""
        device = self.encoder.offsets.device
        texts, asked = texts.to(device), torch.from_numpy(chosen).to(device)
        ids, changed = texts.ids.clone(), np.logical_or.reduceat(chosen, texts.bounds[:-1])
        torch.manual_seed(0)
        self.eval()
        for rows in reading_order(texts):
            if len(rows := rows[changed[rows]]):
                batch = texts.batch(rows)
                own = asked[batch.places] & (batch.ids != PADDING)
                scores = self(batch.ids.masked_fill(own, MASK), batch.lengths, own).float()
                # Seldom the word that was there: the point is a new text.
                common = (batch.ids[own] < scores.shape[1]).nonzero()[:, 0]
                scores[common, batch.ids[own][common]] -= 2
                totals = scores[:, len(RESERVED) :].softmax(1).cumsum(1)
                draws = torch.rand_like(totals[:, :1]) * totals[:, -1:]
                ids[batch.places[own]] = torch.searchsorted(totals, draws)[:, 0] + len(RESERVED)
        return ids.int().cpu()
