"""The teacher: any Hugging Face encoder, made to read khenche's words."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from khenche.model.vocabulary import MASK, PADDING, RESERVED
from khenche.training.encoder import Encoder


class TeacherEncoder(Encoder):
    """Each word takes one position, and starts as the mean of its subword vectors.

    So teacher and student read the same tensors, and share every head and the training loop.
    """

    pretrained: Tensor
    opening: Tensor

    def __init__(self, name: str, spellings: Iterable[str]) -> None:
        super().__init__()
        tokenizer: Any = AutoTokenizer.from_pretrained(name)
        self.model = AutoModel.from_pretrained(name, dtype=torch.float32)
        self.width = self.model.config.hidden_size
        subwords = self.model.get_input_embeddings().weight.detach()
        self.model.set_input_embeddings(nn.Embedding(1, 1))
        typed = [" " + spelling for spelling in (*RESERVED, *spellings)]
        pieces = tokenizer(typed, add_special_tokens=False)["input_ids"]
        pieces[PADDING], pieces[MASK] = [tokenizer.sep_token_id], [tokenizer.mask_token_id]
        vectors = [subwords[own or [tokenizer.unk_token_id]].mean(0) for own in pieces]
        self.register_buffer("pretrained", torch.stack(vectors))
        self.register_buffer("opening", subwords[tokenizer.cls_token_id].clone())
        self.offsets = nn.Parameter(torch.zeros_like(self.pretrained))

    def table(self, count: int | None = None) -> Tensor:
        return self.pretrained[:count] + self.offsets[:count]

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        # The first padding stands for the closing token.
        ids = functional.pad(ids, (0, 1), value=PADDING)
        words = self.pretrained[ids] + functional.embedding(ids, self.offsets)
        vectors = torch.cat([self.opening.expand(len(ids), 1, -1), words], 1)
        seen = torch.arange(vectors.shape[1], device=ids.device) < lengths[:, None] + 2
        with torch.autocast("cuda", torch.bfloat16, enabled=ids.is_cuda):
            outputs = self.model(inputs_embeds=vectors, attention_mask=seen)
        states: Tensor = outputs.last_hidden_state[:, 1:-1].float()
        return states


def principal_components(vectors: Tensor, count: int = 192) -> Tensor:
    """The teacher's word vectors in few dimensions, each of about the same size."""
    centred = functional.normalize(vectors.detach(), dim=1)
    centred = centred - centred.mean(0)
    strengths, directions = torch.linalg.eigh(centred.T @ centred)
    reduced = (centred @ (directions / strengths.clamp(min=1e-6) ** 0.25)).flip(1)[:, :count]
    return (functional.normalize(reduced, dim=1) * count**0.5 * 0.5).cpu()
