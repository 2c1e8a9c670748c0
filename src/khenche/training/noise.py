"""The ways people really type, applied to batches as they are drawn."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from khenche.model.vocabulary import Vocabulary
from khenche.text import strip_accents

_SPELLINGS = 4


@dataclass(frozen=True)
class Noise:
    bare: Tensor  # word: the same without accents
    chat: Tensor  # word, spelling: its chat spellings, or itself
    unaccented: float  # the share of reviews that lose every accent
    masked: float  # the share of tokens that are hidden from the network

    @classmethod
    def of(
        cls,
        vocabulary: Vocabulary,
        chat: Iterable[tuple[str, str]] = (),
        unaccented: float = 0.1,
        masked: float = 0.08,
    ) -> "Noise":
        """`chat` pairs standard words with their chat spellings, the commonest first."""
        bare = [vocabulary.id_of(strip_accents(word) or word) for word in vocabulary.words]
        spellings: list[list[int]] = [[] for _ in vocabulary.words]
        for standard, spelling in chat:
            spellings[vocabulary.id_of(standard)].append(vocabulary.id_of(spelling))
        table = [((own or [word]) * _SPELLINGS)[:_SPELLINGS] for word, own in enumerate(spellings)]
        return cls(torch.tensor(bare), torch.tensor(table), unaccented, masked)

    def to(self, device: torch.device) -> "Noise":
        return replace(self, bare=self.bare.to(device), chat=self.chat.to(device))

    def __call__(self, ids: Tensor) -> Tensor:
        chatty, careless, unaccented = torch.rand(3, len(ids), 1, device=ids.device)
        respell, slip = torch.rand(2, *ids.shape, device=ids.device)
        spelling = torch.randint_like(ids, _SPELLINGS)
        ids = torch.where((chatty < 0.15) & (respell < 0.3), self.chat[ids, spelling], ids)
        stripped = (unaccented < self.unaccented) | ((careless < 0.1) & (slip < 0.15))
        return torch.where(stripped, self.bare[ids], ids)
