"""A Hugging Face encoder in the small encoder's place, to be a teacher."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from khenche.model.vocabulary import LINE_BREAK, MASK, PADDING, RESERVED

_MOST_SUBWORDS = 4  # of a word


def load(name: str, spellings: Iterable[str]) -> tuple[Any, Any, list[list[int]]]:
    """The model, its tokenizer, and the subwords of each word of the vocabulary."""
    from transformers import AutoModel, AutoTokenizer

    tokenizer: Any = AutoTokenizer.from_pretrained(name)
    model = AutoModel.from_pretrained(
        name,
        dtype=torch.float32,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
        attn_implementation="eager",  # faster on a CPU, for texts this short
    )
    reserved = ["50" if "number" in word else "." * (word == LINE_BREAK) for word in RESERVED]
    pieces = tokenizer([*reserved, *spellings], add_special_tokens=False)["input_ids"]
    pieces[MASK] = [tokenizer.mask_token_id]
    return model, tokenizer, [own or [tokenizer.unk_token_id] for own in pieces]


class Transformer(nn.Module):
    """Its word vectors and the lowest third of its layers stay as they are, to save time."""

    subwords: Tensor
    centre: Tensor

    def __init__(self, name: str, spellings: Iterable[str]) -> None:
        super().__init__()
        self.model, tokenizer, pieces = load(name, spellings)
        self.model.pooler = None
        layers = self.model.encoder.layer
        for frozen in (self.model.embeddings, *layers[: len(layers) // 3]):
            frozen.requires_grad_(False)
        self.width: int = self.model.config.hidden_size
        self.dropout = nn.Dropout()
        self._first, self._last = tokenizer.cls_token_id, tokenizer.sep_token_id
        self._blank = tokenizer.pad_token_id
        pieces[PADDING] = [self._blank]
        table = [torch.tensor(own[:_MOST_SUBWORDS]) for own in pieces]
        self.register_buffer("subwords", pad_sequence(table, True, self._blank), persistent=False)
        # All its states lie far to one side, which would swamp the heads' first steps.
        self.register_buffer("centre", torch.zeros(self.width), persistent=False)
        with torch.no_grad():
            words = torch.arange(len(RESERVED), len(pieces))[None, :64]
            self.centre += self.eval()(words, torch.tensor([words.shape[1]]))[0].mean(0)

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        """Each word's state is the mean of its subwords' states."""
        pieces = self.subwords[ids]
        real = pieces != self._blank
        counts = real.sum((1, 2))
        # Place 0 is the opening token's, and takes whatever is not real.
        places = real.flatten(1).cumsum(1) * real.flatten(1)
        typed = ids.new_full((len(ids), int(counts.max()) + 2), self._blank)
        typed.scatter_(1, places, pieces.flatten(1)).scatter_(1, counts[:, None] + 1, self._last)
        typed[:, 0] = self._first
        steps = torch.arange(typed.shape[1], device=ids.device) + 2
        positions = steps.clamp(max=self.model.config.max_position_embeddings - 1).expand_as(typed)
        states = self.model(typed, typed != self._blank, position_ids=positions).last_hidden_state
        shares = states.new_zeros(*ids.shape, typed.shape[1])
        shares.scatter_add_(2, places.view_as(pieces), real / real.sum(2, True).clamp(min=1))
        thinned: Tensor = self.dropout(shares @ (states - self.centre))
        return thinned
