"""A pretrained transformer that reads the student's words: the teacher's encoder."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from khenche.model.vocabulary import LINE_BREAK, MASK, RESERVED
from khenche.training.encoder import WordEncoder
from recipe.pretraining import Guesser


class TransformerEncoder(WordEncoder):
    """One vector stands for a word's subwords, so its tokens are the student's, one for one."""

    def __init__(self, body: Any, words: Tensor) -> None:
        """`body` is a RoBERTa model, and `words` are its `subword_means`."""
        super().__init__(words, words.shape[1], words.shape[1], 0.1)
        edges = [body.config.bos_token_id, body.config.eos_token_id]
        self.edges = nn.Parameter(body.get_input_embeddings().weight.detach()[edges])
        body.set_input_embeddings(None)
        self.body = body

    def read(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        steps, ends = torch.arange(len(vectors) + 2, device=vectors.device), lengths[:, None] + 1
        inputs = functional.pad(vectors.transpose(0, 1), (0, 0, 1, 1))
        inputs = inputs + (steps == 0)[:, None] * self.edges[0]
        inputs = inputs + (steps == ends)[..., None] * self.edges[1]
        config = self.body.config
        positions = (steps + config.pad_token_id + 1).clamp(max=config.max_position_embeddings - 1)
        # The LSTMs gain little from 16 bits on a GPU, so only this part asks for them.
        with torch.autocast("cuda", torch.bfloat16, inputs.is_cuda):
            states = self.body(
                inputs_embeds=inputs,
                attention_mask=(steps <= ends)[:, None, None],
                position_ids=positions[None],
                token_type_ids=torch.zeros_like(steps)[None],
            ).last_hidden_state
        thinned: Tensor = self.dropout(states[:, 1:-1].float())
        return thinned


class TransformerGuesser(Guesser):
    """The transformer, with the head that it was pretrained with."""

    def __init__(self, transformer: str, words: Tensor) -> None:
        from transformers import AutoModelForMaskedLM

        model: Any = AutoModelForMaskedLM.from_pretrained(transformer)
        super().__init__(TransformerEncoder(model.base_model, words))
        dense, _, norm = self.head
        dense.load_state_dict(model.lm_head.dense.state_dict())
        norm.load_state_dict(model.lm_head.layer_norm.state_dict())
        # XLM-R's states share a constant six times the size of what varies, which would drown
        # the new heads. It moves into the bias of the only layer that expects it.
        common = torch.arange(min(len(words), 100))[None]
        with torch.no_grad():
            constant = self.encoder.eval()(common, torch.tensor([common.shape[1]]))[0].mean(0)
            model.base_model.encoder.layer[-1].output.LayerNorm.bias -= constant
            dense.load_state_dict({"weight": model.lm_head.dense.weight, "bias": dense(constant)})

    def answers(self, words: Tensor) -> Tensor:
        return words - words.mean(0)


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
