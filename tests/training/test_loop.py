import copy

import pytest
import torch

from khenche import Analyzer
from khenche.labelled.example import Example
from khenche.training import loop
from khenche.training.dataset import encode_examples
from khenche.training.noise import Noise
from khenche.training.storage import load_network

TEXTS = ["Phòng đẹp", "Phòng hôi, nhân viên cau có", "tạm", "gần chợ nên ồn ào suốt đêm"]


@pytest.fixture
def parts(analyzer):
    network, vocabulary = load_network(analyzer.folder)
    examples = [Example(text, "negative", (("ROOMS#COMFORT", "negative"),)) for text in TEXTS]
    dataset = encode_examples(examples, ["hotel"] * len(TEXTS), vocabulary, network.layout)
    return network, dataset, Noise.of(vocabulary)


def test_the_shipped_layers_are_the_shipped_graph(parts):
    network, dataset, _ = parts
    expected = network.predict(dataset).mixed_polarity().amax(1).tolist()
    results = Analyzer.load().analyze_many(TEXTS)
    assert [result.confidence for result in results] == pytest.approx(expected, abs=0.003)


def test_a_resumed_run_ends_where_an_unbroken_one_does(parts, tmp_path, monkeypatch):
    network, dataset, noise = parts
    schedule = loop.Schedule(3, 2, 100, 1e-3, 1e-3, 1e-3, masking=0.2, averaging=0.5)
    *_, unbroken = loop.fit(copy.deepcopy(network), dataset, noise, schedule)

    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", -1)
    checkpoint = tmp_path / "checkpoint"
    next(loop.fit(copy.deepcopy(network), dataset, noise, schedule, checkpoint=checkpoint))
    assert checkpoint.exists()
    *_, resumed = loop.fit(copy.deepcopy(network), dataset, noise, schedule, checkpoint=checkpoint)
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)
    assert not torch.equal(resumed.heads.queries, network.heads.queries)
