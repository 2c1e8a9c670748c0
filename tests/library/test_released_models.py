import json

import pytest

from khenche import Analyzer


@pytest.mark.parametrize("model", ["network", "campaign-system"])
def test_a_released_model_gives_what_it_gave(released, model):
    analyzer = Analyzer.load(released / model)
    for text, answer in json.loads((released / "answers.json").read_bytes())[model].items():
        given = analyzer.analyze(text).to_dict()
        assert {name: given[name] for name in answer} == answer
