import copy

import pytest
import torch

from khenche import Analyzer
from khenche.labelled.example import Example
from khenche.training import loop
from khenche.training.encoding import encode_examples
from khenche.training.noise import Noise
from khenche.training.storage import load_network, save_network

TEXTS = ["Phòng đẹp", "Phòng hôi, nhân viên cau có", "tạm", "gần chợ nên ồn ào suốt đêm"]


@pytest.fixture
def parts(analyzer):
    network, vocabulary = load_network(analyzer.folder)
    examples = [Example(text, "negative", (("ROOMS#COMFORT", "negative"),)) for text in TEXTS]
    dataset = encode_examples(examples, ["hotel"] * len(TEXTS), vocabulary, network.layout)
    return network, vocabulary, dataset


def test_a_saved_graph_answers_as_its_network_does(parts, tmp_path):
    network, vocabulary, dataset = parts
    named = {"name": "copy", "trained_on": [], "calibration": {}}
    save_network(network, vocabulary, tmp_path / "model", **named)
    expected = network.predict(dataset).labels.mixed_polarity().amax(1).tolist()
    results = Analyzer.load(tmp_path / "model").analyze_many(TEXTS, domain="hotel")
    assert [result.confidence for result in results] == pytest.approx(expected, abs=0.02)


def test_a_resumed_run_ends_where_an_unbroken_one_does(parts, tmp_path, monkeypatch):
    start, vocabulary, dataset = parts
    noise = Noise.of(vocabulary, masked=0.2)

    def epochs(checkpoint=None):
        network = copy.deepcopy(start)
        return loop.fit(
            network,
            dataset,
            lambda rows: network.loss(dataset.batch(rows), noise),
            loop.Schedule(3, 2, 100, 1e-3, 1e-3, 1e-3, averaging=0.5),
            checkpoint=checkpoint,
        )

    *_, unbroken = epochs()
    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", -1)
    checkpoint = tmp_path / "checkpoint"
    next(epochs(checkpoint))
    assert checkpoint.exists()
    *_, resumed = epochs(checkpoint)
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)
    assert not torch.equal(resumed.heads.queries, start.heads.queries)
