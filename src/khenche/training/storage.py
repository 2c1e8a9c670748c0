"""Saving a trained network as a model folder, and loading one to train further."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from khenche.model.decoding import Reading
from khenche.model.manifest import Manifest, read_manifest, saving_model
from khenche.model.network import GRAPH, VECTORS, VOCABULARY
from khenche.model.vocabulary import Vocabulary
from khenche.training.encoder import SmallEncoder
from khenche.training.heads import Layout
from khenche.training.network import TrainableNetwork

# The graph's weights again, by name, for training to start from.
LAYERS = "layers.npz"
_NOT_LAYERS = ("encoder.offsets", "encoder.projection", "guesser.")


def save_network(
    network: TrainableNetwork,
    vocabulary: Vocabulary,
    folder: Path,
    *,
    name: str,
    trained_on: Sequence[str],
    calibration: dict[str, dict[str, Any]],
) -> None:
    network = network.cpu().eval()
    layout = asdict(network.layout)
    settings = {"layout": layout, "calibration": calibration}
    manifest = Manifest("network", name, layout.pop("domains"), tuple(trained_on), settings)
    layers: dict[str, Any] = {
        name: weights.numpy()
        for name, weights in network.state_dict().items()
        if not name.startswith(_NOT_LAYERS)
    }
    with saving_model(folder, manifest) as draft, torch.no_grad():
        vocabulary.write(draft / VOCABULARY)
        np.save(draft / VECTORS, network.encoder.table().half().numpy())
        np.savez(draft / LAYERS, **layers)
        _export(network, draft / GRAPH)


def load_network(folder: Path) -> tuple[TrainableNetwork, Vocabulary]:
    manifest = read_manifest(folder)
    vectors = torch.from_numpy(np.load(folder / VECTORS))
    layout = Layout(manifest.domains, **manifest.settings["layout"])
    network = TrainableNetwork(SmallEncoder(vectors, vectors.shape[1]), layout)
    with np.load(folder / LAYERS) as layers:
        network.load_state_dict({name: torch.tensor(layers[name]) for name in layers}, strict=False)
    return network, Vocabulary.read(folder / VOCABULARY)


class _Graph(nn.Module):
    """The network from word vectors on, giving the fields of a `Reading`."""

    def __init__(self, network: TrainableNetwork) -> None:
        super().__init__()
        assert isinstance(network.encoder, SmallEncoder)
        self.encoder, self.heads = network.encoder, network.heads

    def forward(self, vectors: Tensor, lengths: Tensor) -> tuple[Tensor, ...]:
        logs, scores, breaks = self.heads(self.encoder.read(vectors.float(), lengths), lengths)
        labels = logs._make(label.exp() for label in logs)
        reviews = (labels.mixed_polarity(), labels.domain, labels.stars, labels.spam)
        if not self.heads.layout.aspects:  # ONNX cannot reshape empty tensors, but it can cut them.
            return *reviews, reviews[0][:, None][:, :0], lengths[:, None][:, :0], breaks.T > 0
        return *reviews, labels.mixed_opinions(), scores.argmax(2), breaks.T > 0


def _export(network: TrainableNetwork, path: Path) -> None:
    sample = torch.zeros(3, 2, network.encoder.width // 2, dtype=torch.float16)
    axes = {name: {0: "review"} for name in ("lengths", *Reading._fields)}
    axes |= {name: {0: "token", 1: "review"} for name in ("vectors", "breaks")}
    # The tracing exporter writes an LSTM as one fused node, and needs no further library.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Graph(network).eval(),
            (sample, torch.tensor([3, 2])),
            path,
            dynamo=False,
            opset_version=17,
            input_names=["vectors", "lengths"],
            output_names=list(Reading._fields),
            dynamic_axes=axes,
        )
