"""The comparison finder's stage, with a tiny random encoder and invented data."""

import importlib
import json
import random
from pathlib import Path

import pytest
import torch

from khenche.comparisons.finder import Finder
from khenche.model.vocabulary import RESERVED, Vocabulary
from khenche.text import words
from khenche.training.encoder import Encoder

SENTENCE = "Máy A bền hơn máy B"


@pytest.fixture
def stage(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    return importlib.import_module("recipe.comparisons")


def test_a_trained_finder_gives_back_what_it_learned(stage, tmp_path, monkeypatch):
    monkeypatch.setattr(stage, "read_invented", lambda kind: [("Chờ hơn một giờ", [])] * 40)
    monkeypatch.setattr(stage, "negated", list)
    elements = {"subject": ["1&&", "2&&"], "object": ["5&&", "6&&"], "predicate": ["3&&", "4&&"]}
    record = f"{SENTENCE}\t{SENTENCE}\n{json.dumps(elements | {'aspect': [], 'label': 'COM+'})}\n\n"
    (tmp_path / "vlsp2023").mkdir()
    (tmp_path / "vlsp2023/train.txt").write_text(record * 40, "utf-8")
    vocabulary = Vocabulary([*RESERVED, *dict.fromkeys(words(f"{SENTENCE} chờ một giờ"))])
    torch.manual_seed(0)
    encoder = Encoder(torch.randn(len(vocabulary), 40), 40)
    settings = stage.Settings(taggers=2, epochs=12, rate=0.01)
    stage.train_finder(tmp_path, encoder, vocabulary, tmp_path / "finder", settings)

    [found], none = Finder(tmp_path / "finder").find([SENTENCE, "Chờ hơn một giờ"])
    assert (found.subject.text, found.predicate.text, found.object.text) == (
        "Máy A",
        "bền hơn",
        "máy B",
    )
    assert (found.aspect, found.label, none) == (None, "COM+", ())


def test_swapping_and_joining_keep_each_mark_on_its_words(stage):
    def parts(example):
        for mark in example.marks:
            for span in filter(None, mark.elements):
                yield tuple(token.word for token in example.tokens[span.start : span.stop])

    examples = list(stage.as_examples(stage.read_invented("reviews")))
    known = {part for example in examples for part in parts(example)}
    swap = stage.Swapper(examples, 1, random.Random(0))
    made = [stage.joined(swap(examples[0]), swap(example)) for example in examples]
    assert {part for example in made for part in parts(example)} <= known
    assert sum(swap(example) != example for example in examples) > 300


def test_an_invented_line_may_hold_several_comparisons(stage):
    line = "<A> có (loa) và (pin) [tốt hơn] {B} |COM- nhưng [nặng hơn]"
    text, marks = stage.examples.unmarked(line, "COM+")
    assert text == "A có loa và pin tốt hơn B nhưng nặng hơn"
    assert [[*(e and text[e.start : e.stop] for e in m.elements), m.label] for m in marks] == [
        ["A", "B", "loa", "tốt hơn", "COM+"],
        ["A", "B", "pin", "tốt hơn", "COM+"],
        ["A", "B", None, "nặng hơn", "COM-"],
    ]
