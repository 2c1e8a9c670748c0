"""A pretrained transformer that reads the student's words."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from khenche.model.vocabulary import LINE_BREAK, MASK, RESERVED
from khenche.training.encoder import WordEncoder


class TransformerEncoder(WordEncoder):
    """One vector stands for a word's subwords, so its tokens are the student's, one for one."""

    def __init__(self, transformer: str, words: Tensor) -> None:
        """`transformer` names a RoBERTa model, and `words` are its `subword_means`."""
        from transformers import AutoModel

        super().__init__(words, words.shape[1], words.shape[1], 0.1)
        body: Any = AutoModel.from_pretrained(
            transformer, add_pooling_layer=False, attention_probs_dropout_prob=0.0
        )
        edges = [body.config.bos_token_id, body.config.eos_token_id]
        self.edges = nn.Parameter(body.get_input_embeddings().weight.detach()[edges])
        body.set_input_embeddings(None)
        self.body = body
        # XLM-R's states share a constant six times the size of what varies, which drowns new heads.
        common = torch.arange(min(len(words), 100))[None]
        with torch.no_grad():
            constant = self.eval()(common, torch.tensor([common.shape[1]]))[0].mean(0)
            body.encoder.layer[-1].output.LayerNorm.bias -= constant
        # With nothing to learn below them, the lowest layers need no backward pass.
        lowest = body.encoder.layer[: len(body.encoder.layer) // 3]
        for part in (self.projection, self.offsets, self.edges, body.embeddings, lowest):
            part.requires_grad_(False)

    def read(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        steps, ends = torch.arange(len(vectors) + 2, device=vectors.device), lengths[:, None] + 1
        inputs = functional.pad(vectors.transpose(0, 1), (0, 0, 1, 1))
        inputs = inputs + (steps == 0)[:, None] * self.edges[0]
        inputs = inputs + (steps == ends)[..., None] * self.edges[1]
        config = self.body.config
        positions = (steps + config.pad_token_id + 1).clamp(max=config.max_position_embeddings - 1)
        states = self.body(
            inputs_embeds=inputs,
            attention_mask=(steps <= ends)[:, None, None],
            position_ids=positions[None],
            token_type_ids=torch.zeros_like(steps)[None],
        ).last_hidden_state
        thinned: Tensor = self.dropout(states[:, 1:-1].float())
        return thinned


def subword_means(transformer: str, spellings: Iterable[str]) -> Tensor:
    """For each word of the vocabulary, the mean of its subwords' input vectors."""
    from transformers import AutoModel, AutoTokenizer

    tokenizer: Any = AutoTokenizer.from_pretrained(transformer)
    subwords = AutoModel.from_pretrained(transformer).get_input_embeddings().weight.detach().float()
    reserved = ["50" if "number" in word else "." * (word == LINE_BREAK) for word in RESERVED]
    pieces = tokenizer([*reserved, *spellings], add_special_tokens=False)["input_ids"]
    # Punctuation and rare words come after a piece that is only a space.
    pieces = [[piece for piece in own if tokenizer.decode([piece]).strip()] for own in pieces]
    pieces[MASK] = [tokenizer.mask_token_id]
    return torch.stack([subwords[own or [tokenizer.unk_token_id]].mean(0) for own in pieces])
