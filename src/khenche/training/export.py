"""A network as an ONNX graph for one domain, with its work on each token in 8 bits."""

import copy
import tempfile
import warnings
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from khenche.model.graph import TOKEN_OUTPUTS
from khenche.model.marks import OPENS
from khenche.training.encoder import INPUT_LIMIT
from khenche.training.network import TrainableNetwork

_SATURATED = 30.0  # sigmoid and tanh of this are 1


def output_names(network: TrainableNetwork, domain: str) -> list[str]:
    layout = network.layout
    rates, aspects = layout.rates, bool(layout.domains[domain])
    wanted = {"polarity_style": layout.polarity_styles > 1, "stars": rates, "spam": rates}
    wanted |= {"polarity": True, "marks": True, "opinions": aspects, "mentions": aspects}
    return [name for name in wanted if wanted[name]]


def export_graph(network: TrainableNetwork, domain: str, path: Path) -> None:
    from onnxruntime.quantization import quant_pre_process

    graph = _Graph(network, domain).eval()
    sample = torch.zeros(3, 2, network.encoder.width // 2, dtype=torch.float16)
    axes = {
        name: {0: "token", 1: "review"} if name in ("vectors", *TOKEN_OUTPUTS) else {0: "review"}
        for name in ("vectors", "lengths", *graph.names)
    }
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        traced, folded = Path(scratch, "traced.onnx"), Path(scratch, "folded.onnx")
        # The tracing exporter writes an LSTM as one fused node, and needs no further library.
        torch.onnx.export(
            graph,
            (sample, torch.tensor([3, 2])),
            traced,
            dynamo=False,
            opset_version=17,
            input_names=["vectors", "lengths"],
            output_names=graph.names,
            dynamic_axes=axes,
        )
        # Folding constants leaves only this domain's weights.
        quant_pre_process(traced, folded, skip_symbolic_shape=True)
        _quantize(folded, path, float(network.encoder.table().detach().abs().max()))


def _quantize(source: Path, path: Path, largest_vector: float) -> None:
    """Round the LSTMs, and the layers that read the word vectors or the LSTMs' states."""
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    nodes = onnx.load(source).graph.node
    inputs = {node.name: node.input[0] for node in nodes if node.input}
    limits = {inputs["/convolution/MatMul"]: largest_vector, inputs["/heads/features/MatMul"]: 1.0}
    chosen = [node.name for node in nodes if node.op_type == "LSTM"]
    chosen += [name for name in inputs if inputs[name] in limits]
    # Processors without VNNI saturate on weights of more than 7 bits.
    options = {"per_channel": True, "reduce_range": True, "nodes_to_quantize": chosen}
    quantize_dynamic(source, path, ["LSTM", "MatMul"], **options)

    # A fixed scale in place of the batch's own keeps a review's result independent of its batch.
    model = onnx.load(path)
    for node in model.graph.node:
        if node.op_type == "DynamicQuantizeLinear":
            scale, zero = node.output.pop(1), node.output.pop(1)
            values = {scale: np.float32(limits[node.input[0]] / 127), zero: np.uint8(128)}
            model.graph.initializer.extend(
                onnx.numpy_helper.from_array(np.array(value), name)
                for name, value in values.items()
            )
            node.op_type = "QuantizeLinear"
            node.input.extend(values)
            # Only if it could be overridden does onnxruntime fuse a scale into the product.
            model.graph.input.append(
                onnx.helper.make_tensor_value_info(scale, onnx.TensorProto.FLOAT, [])
            )
    onnx.save(model, path)


class _Graph(nn.Module):
    """The network from word vectors on, giving the outputs of a `Reading`."""

    def __init__(self, network: TrainableNetwork, domain: str) -> None:
        super().__init__()
        self.names = output_names(network, domain)
        self.domain = list(network.layout.domains).index(domain)
        self.encoder, self.heads = copy.deepcopy(network.encoder), network.heads
        self.encoder.onward = _PinnedLstm(self.encoder.onward)
        self.encoder.backward = _PinnedLstm(self.encoder.backward)

    def forward(self, vectors: Tensor, lengths: Tensor) -> tuple[Tensor, ...]:
        states = self.encoder.read(vectors.float(), lengths)
        logs, _, marks = self.heads(states, lengths, self.domain)
        labels = logs._make(label.exp() for label in logs)
        marks = torch.cat([marks[..., :OPENS].softmax(2), marks[..., OPENS:].sigmoid()], 2)
        outputs = labels._asdict() | {"polarity": labels.mixed_polarity()}
        outputs["marks"] = marks.transpose(0, 1)
        if "opinions" in self.names:
            outputs["opinions"] = labels.mixed_opinions()
            outputs["mentions"] = self.heads.mentions(states, self.domain).transpose(0, 1)
        return tuple(outputs[name] for name in self.names)


class _PinnedLstm(nn.Module):
    """An LSTM whose inputs and states always span the same range.

    onnxruntime takes its 8-bit scales from a batch's least and greatest values, which would make
    a review's result depend on its batch. So two more inputs stand at the limits, and two more
    units hold their states at 1 and -1.
    """

    def __init__(self, lstm: nn.Module) -> None:
        super().__init__()
        assert isinstance(lstm, nn.LSTM)
        self.size = size = lstm.hidden_size
        self.lstm = nn.LSTM(lstm.input_size + 2, size + 2)
        weights = {}
        for name, own in lstm.state_dict().items():
            by_gate = own.unflatten(0, (4, size))
            weights[name] = nn.functional.pad(by_gate, (0, 2) * own.dim())
        # The gates are input, forget, cell and output: let nothing in, and keep and show all.
        weights["bias_ih_l0"][:, size:] = torch.tensor([[-1], [1], [0], [1]]) * _SATURATED
        self.lstm.load_state_dict({name: own.flatten(0, 1) for name, own in weights.items()})

    def forward(self, inputs: Tensor) -> tuple[Tensor, None]:
        signs = torch.tensor([1.0, -1.0])
        limits = (signs * INPUT_LIMIT).expand(inputs.shape[0], inputs.shape[1], 2)
        start = nn.functional.pad(signs, (self.size, 0)).expand(1, inputs.shape[1], -1)
        states, _ = self.lstm(torch.cat([inputs, limits], 2), (start, start * _SATURATED))
        return states[..., : self.size], None
