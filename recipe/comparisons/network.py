"""The finder's networks. A gate glances at each cue, and taggers read those that it lets pass."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from khenche.comparisons.finder import GLANCE
from khenche.comparisons.records import ELEMENTS, LABELS
from khenche.comparisons.sentences import SHAPES
from khenche.training.encoder import Encoder

_REACH = 12  # Tokens further from the cue are all just "far".
_HIDDEN = 128
_NEVER = -1e4

Axes = dict[str, dict[int, str]]  # for each input or output, those whose size varies


class Gate(nn.Module):
    """The log odds that a cue compares, from the few words around it."""

    def __init__(self, table: Tensor, dropout: float, size: int = 32) -> None:
        super().__init__()
        directions = torch.linalg.svd(table - table.mean(0), full_matrices=False).Vh[:size]
        self.layers = nn.Sequential(
            nn.Embedding.from_pretrained(table @ directions.T / 2, freeze=False),  # type: ignore[no-untyped-call]
            nn.Flatten(),
            nn.Dropout(dropout),
            nn.Linear((2 * GLANCE + 1) * len(directions), _HIDDEN),
            nn.ReLU(),
            nn.Linear(_HIDDEN, 1),
            nn.Flatten(0),
        )

    def forward(self, ids: Tensor) -> Tensor:
        odds: Tensor = self.layers(ids)
        return odds

    def export(self, path: Path) -> None:
        ids = torch.ones(2, 2 * GLANCE + 1, dtype=torch.long)
        _export(self, (ids,), {"ids": {0: "cue"}}, {"odds": {0: "cue"}}, path)


class Tagger(nn.Module):
    """The pretrained encoder's layers, with heads for the label and for each element's tokens."""

    def __init__(self, pretrained: Encoder, dropout: float) -> None:
        super().__init__()
        size = pretrained.width // 2
        self.encoder = Encoder(torch.zeros(1, size), size, dropout)
        for name in ("convolution", "onward", "backward"):
            getattr(self.encoder, name).load_state_dict(getattr(pretrained, name).state_dict())
        self.shapes = nn.Parameter(torch.zeros(SHAPES, size))
        self.places = nn.Parameter(torch.zeros(2 * _REACH + 1, size))
        self.places.data[_REACH].normal_(std=0.5)
        self.token = nn.Linear(pretrained.width, _HIDDEN)
        self.cue = nn.Linear(pretrained.width, _HIDDEN)
        self.edges = nn.Linear(_HIDDEN, 3 * len(ELEMENTS))
        self.verdict = nn.Linear(pretrained.width + _HIDDEN, len(LABELS) + 1 + len(ELEMENTS))

    def forward(
        self, vectors: Tensor, shapes: Tensor, cues: Tensor, lengths: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The sentence's scores (each label, none, each element's absence) and its tokens'."""
        steps = torch.arange(vectors.shape[1], device=vectors.device)
        inside = (steps < lengths[:, None])[..., None]
        places = (steps - cues[:, None]).clamp(-_REACH, _REACH) + _REACH
        marks = functional.embedding(shapes, self.shapes) + functional.embedding(
            places, self.places
        )
        states = self.encoder.read(((vectors + marks) * inside).transpose(0, 1), lengths)
        cue = (states * (places == _REACH)[..., None]).sum(1)
        hidden = (self.token(states) + self.cue(cue)[:, None]).relu() * inside
        return self.verdict(torch.cat([cue, hidden.amax(1)], 1)), self.edges(hidden)


class Ensemble(nn.Module):
    """Taggers that share their frozen word vectors, and average their scores."""

    table: Tensor

    def __init__(self, table: Tensor, taggers: Sequence[Tagger]) -> None:
        super().__init__()
        self.register_buffer("table", table)
        self.taggers = nn.ModuleList(taggers)

    def forward(
        self, ids: Tensor, shapes: Tensor, cues: Tensor, lengths: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Log chances: of each label or none, and for each element of each span or none."""
        vectors = functional.embedding(ids, self.table)
        answers = zip(*(one(vectors, shapes, cues, lengths) for one in self.taggers), strict=True)
        verdict, edges = (torch.stack(scores).float().mean(0) for scores in answers)
        # A span scores its first token, its last, and each that it holds.
        first, last, within = edges.transpose(1, 2).split(len(ELEMENTS), 1)
        total = within.cumsum(2)
        spans = (first + within - total)[..., None] + (last + total)[:, :, None]
        steps = torch.arange(ids.shape[1], device=ids.device)
        starts, ends, cue = steps[:, None], steps[None], cues[:, None, None]
        possible = (starts <= ends) & (ends < lengths[:, None, None])
        # The predicate is the span that holds the cue, and is never absent.
        allowed = torch.stack([possible] * 3 + [possible & (starts <= cue) & (cue <= ends)], 1)
        labels, absent = verdict.split([len(LABELS) + 1, len(ELEMENTS)], 1)
        absent = absent + absent.new_tensor([0, 0, 0, _NEVER])
        choices = torch.cat([spans.masked_fill(~allowed, _NEVER).flatten(2), absent[..., None]], 2)
        return labels.log_softmax(1), choices.log_softmax(2)

    def export(self, path: Path) -> None:
        ids = torch.ones(2, 3, dtype=torch.long)
        rows, tokens = {0: "cue"}, {0: "cue", 1: "token"}
        inputs = {"ids": tokens, "shapes": tokens, "cues": rows, "lengths": rows}
        outputs = {"labels": rows, "spans": {0: "cue", 2: "span"}}
        sample = ids, ids.clone(), torch.tensor([0, 1]), torch.tensor([3, 2])
        _export(self, sample, inputs, outputs, path)


def _export(
    network: nn.Module, sample: tuple[Tensor, ...], inputs: Axes, outputs: Axes, path: Path
) -> None:
    with warnings.catch_warnings(action="ignore"):  # The tracing exporter handles LSTMs.
        torch.onnx.export(
            network.cpu().eval(),
            sample,
            path,
            dynamo=False,
            opset_version=17,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=inputs | outputs,
        )
    onnx.save(_stored_in_int8(onnx.load(path)), path)


def _stored_in_int8(model: onnx.ModelProto) -> onnx.ModelProto:
    """Only the file shrinks: the runtime restores floats once, so a batch changes no result."""
    graph = model.graph
    for tensor in [one for one in graph.initializer if np.prod(one.dims) > 4096]:
        name, weights = tensor.name, numpy_helper.to_array(tensor)
        scales = np.abs(weights).max(-1, keepdims=True).clip(1e-9) / 127
        rounded = (weights / scales).round().astype(np.int8)
        tensor.CopyFrom(numpy_helper.from_array(rounded, f"{name}.int8"))
        graph.initializer.append(numpy_helper.from_array(scales, f"{name}.scales"))
        steps = f"{name}.steps"
        graph.node.insert(0, helper.make_node("Mul", [steps, f"{name}.scales"], [name]))
        graph.node.insert(0, helper.make_node("Cast", [tensor.name], [steps], to=tensor.FLOAT))
    return model
