"""Saving trained networks as a model folder, and loading one to train further."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from khenche.model.decoding import Calibration
from khenche.model.manifest import Manifest, read_manifest, saving_model
from khenche.model.network import ENCODER, VECTORS, VOCABULARY
from khenche.model.ngrams import NgramModel
from khenche.model.vocabulary import Vocabulary
from khenche.training.encoder import Encoder
from khenche.training.export import export_graph, output_names
from khenche.training.heads import Layout
from khenche.training.network import TrainableNetwork

# The weights by name, for training to start from.
LAYERS = "layers.npz"
_NOT_LAYERS = ("encoder.offsets", "encoder.projection")


def save_network(
    network: TrainableNetwork,
    vocabulary: Vocabulary,
    folder: Path,
    *,
    name: str,
    trained_on: Sequence[str],
    calibration: Mapping[str, Calibration],
    aspect_names: Mapping[str, str] = {},
    experts: Mapping[str, TrainableNetwork] = {},
    ngrams: Mapping[str, NgramModel] = {},
    ngram_shares: Sequence[float] = (),
) -> None:
    """A domain's expert, which has the same word vectors, answers in place of `network`."""
    network = network.cpu().eval()
    layout = asdict(network.layout)
    domains = layout.pop("domains")
    graphs = {
        domain: {
            "file": f"network-{number}.onnx",
            "aspects": len(aspects),
            "outputs": output_names(network, domain),
        }
        for number, (domain, aspects) in enumerate(domains.items(), 1)
    }
    settings = {
        "encoder": ENCODER,
        "layout": layout,
        "graphs": graphs,
        "calibration": {domain: asdict(own) for domain, own in calibration.items()},
        "ngrams": list(ngrams),
        "ngram_shares": list(ngram_shares),
    }
    manifest = Manifest("network", name, domains, tuple(trained_on), settings, dict(aspect_names))
    layers: dict[str, Any] = {
        name: weights.half().numpy()
        for name, weights in network.state_dict().items()
        if name not in _NOT_LAYERS
    }
    with saving_model(folder, manifest) as draft, torch.no_grad():
        vocabulary.write(draft / VOCABULARY)
        np.save(draft / VECTORS, network.encoder.table().half().numpy())
        np.savez(draft / LAYERS, **layers)
        for file, model in ngrams.items():
            np.save(draft / file, model.table)
        for domain, graph in graphs.items():
            export_graph(experts.get(domain, network).cpu(), domain, draft / str(graph["file"]))


def load_network(folder: Path) -> tuple[TrainableNetwork, Vocabulary]:
    manifest = read_manifest(folder)
    vectors = torch.from_numpy(np.load(folder / VECTORS))
    layout = Layout(manifest.domains, **manifest.settings["layout"])
    network = TrainableNetwork(Encoder(vectors, vectors.shape[1]), layout)
    with np.load(folder / LAYERS) as layers:
        network.load_state_dict({name: torch.tensor(layers[name]) for name in layers}, strict=False)
    return network, Vocabulary.read(folder / VOCABULARY)
