"""The large teacher of forum comments' polarity: any Hugging Face encoder."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from khenche.model.batching import batches
from khenche.schema import POLARITIES

_LONGEST = 160  # subwords


class Transformer(nn.Module):
    """Its word vectors and the lowest third of its layers stay as they are, to save time."""

    def __init__(self, name: str) -> None:
        from transformers import AutoModel, AutoTokenizer

        super().__init__()
        self._tokenizer: Any = AutoTokenizer.from_pretrained(name)
        self.encoder = AutoModel.from_pretrained(
            name, dtype=torch.float32, hidden_dropout_prob=0, attention_probs_dropout_prob=0
        )
        self.encoder.pooler = None
        layers = self.encoder.encoder.layer
        for frozen in (self.encoder.embeddings, *layers[: len(layers) // 3]):
            frozen.requires_grad_(False)
        self.head = nn.Linear(self.encoder.config.hidden_size, len(POLARITIES))

    def forward(self, texts: Sequence[str]) -> Tensor:
        batch = self._subwords(texts, padding=True, return_tensors="pt").to(self.encoder.device)
        states, real = self.encoder(**batch).last_hidden_state, batch["attention_mask"][..., None]
        logits: Tensor = self.head((states.float() * real).sum(1) / real.sum(1))
        return logits.float()

    @torch.no_grad()
    def predict(self, texts: Sequence[str]) -> Tensor:
        lengths = np.array(list(map(len, self._subwords(texts)["input_ids"])))
        order = lengths.argsort(kind="stable")
        parts = [self([texts[i] for i in order[own]]) for own in batches(lengths[order], 1024, 128)]
        return torch.cat(parts).softmax(1).cpu()[order.argsort()]

    def _subwords(self, texts: Sequence[str], **options: object) -> Any:
        composed = [unicodedata.normalize("NFC", text) for text in texts]
        return self._tokenizer(composed, truncation=True, max_length=_LONGEST, **options)
