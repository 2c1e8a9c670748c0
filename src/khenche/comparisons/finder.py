"""Runs the bundled networks on each cue, and turns their scores into comparisons."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, compress, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from khenche.analyzer import checked_texts
from khenche.comparisons.records import LABELS, Comparison, Label, Span
from khenche.comparisons.sentences import Sentence, sentences_with_cues
from khenche.model.batching import batches
from khenche.model.graph import open_session
from khenche.model.network import usable_cores
from khenche.model.vocabulary import PADDING, Vocabulary
from khenche.threads import map_ahead

BUNDLED = Path(__file__).with_name("bundled")
GATE_FILE, NETWORK_FILE, VOCABULARY_FILE = "gate.onnx", "finder.onnx", "words.txt"
GLANCE = 6  # The gate sees this many tokens on each side of a cue.

# These three were chosen on dev data.
_LEAST_ODDS = -4.0  # the gate's, as a logarithm
THRESHOLD = 0.8
_SECOND_SPAN = 0.1
_LISTING = {",", "và", "lẫn", "hay", "hoặc", "&"}
# A clause that asks for something. The phone articles have too few for the network to learn them.
_WISH = re.compile(
    r"\b(?:mong(?! đợi| chờ| manh)|h[yi] vọng|ước|chúc|đề nghị|giá mà|giá như|(?<!không )cần"
    r"|(?:^|shop |quán |khách sạn |ks |nhà hàng )nên)\b[^,;.]*$"
)
_BATCH_TOKENS, _BATCH_CUES = 1024, 64
_TEXTS_AT_ONCE = 1_000

Floats = NDArray[np.float32]


class _Cue(NamedTuple):
    sentence: int
    ids: list[int]
    place: int


class _Found(NamedTuple):
    """What the network says of one cue: for each element, its spans of tokens or `None`."""

    chance: float
    label: Label
    elements: list[list[range | None]]


class Finder:
    def __init__(self, folder: Path = BUNDLED) -> None:
        self._vocabulary = Vocabulary.read(folder / VOCABULARY_FILE)
        self._gate = open_session((folder / GATE_FILE).read_bytes())
        self._taggers = open_session((folder / NETWORK_FILE).read_bytes())

    def find(self, texts: Sequence[str | None]) -> list[tuple[Comparison, ...]]:
        read = [
            (row, text, sentence)
            for row, text in enumerate(texts)
            if text
            for sentence in sentences_with_cues(text)
        ]
        comparisons: list[list[Comparison]] = [[] for _ in texts]
        answers = self._ask([sentence for _, _, sentence in read])
        for (row, text, sentence), found in zip(read, answers, strict=True):
            if found:
                comparisons[row] += _comparisons(text, sentence, found)
        return list(map(tuple, comparisons))

    def _ask(self, sentences: Sequence[Sentence]) -> list[list[_Found]]:
        """The cues of each sentence that do compare."""
        cues = sorted(self._likely_cues(sentences), key=lambda cue: len(cue.ids))
        lengths = np.array([len(cue.ids) for cue in cues], np.int64)
        found: list[list[_Found]] = [[] for _ in sentences]
        for rows in batches(lengths, _BATCH_TOKENS, _BATCH_CUES):
            batch, width = cues[rows], lengths[rows][-1]
            inputs = {
                "ids": [_padded(cue.ids, width) for cue in batch],
                "shapes": [_padded(sentences[cue.sentence].shapes, width) for cue in batch],
                "cues": [cue.place for cue in batch],
                "lengths": lengths[rows],
            }
            labels, spans = self._taggers.run(
                ["labels", "spans"], {name: np.array(v, np.int64) for name, v in inputs.items()}
            )
            chances = 1 - np.exp(labels[:, -1])
            for row in np.flatnonzero(chances > THRESHOLD):
                number, label = batch[row].sentence, LABELS[labels[row, :-1].argmax()]
                elements = _elements(np.exp(spans[row]), width, sentences[number].words)
                found[number].append(_Found(chances[row], label, elements))
        return found

    def _likely_cues(self, sentences: Sequence[Sentence]) -> Iterable[_Cue]:
        """Most cues compare nothing, and the gate tells so at almost no cost."""
        cues = []
        for number, sentence in enumerate(sentences):
            ids = list(map(self._vocabulary.id_of, sentence.words))
            cues += [_Cue(number, ids, place) for place in sentence.cues]
        likely: list[bool] = []
        for start in range(0, len(cues), _BATCH_TOKENS):
            ids_seen = [around(cue.ids, cue.place) for cue in cues[start : start + _BATCH_TOKENS]]
            [odds] = self._gate.run(["odds"], {"ids": np.array(ids_seen, np.int64)})
            likely += (odds > _LEAST_ODDS).tolist()
        return compress(cues, likely)


def around(ids: list[int], cue: int) -> list[int]:
    """What the gate sees of a sentence."""
    seen = [PADDING] * (GLANCE - cue) + ids[max(cue - GLANCE, 0) : cue + GLANCE + 1]
    return _padded(seen, 2 * GLANCE + 1)


def find_comparisons(text: str | None) -> tuple[Comparison, ...]:
    """What a text compares with what, on what, and which the writer prefers."""
    return find_comparisons_many([text])[0]


def find_comparisons_many(texts: Iterable[str | None]) -> list[tuple[Comparison, ...]]:
    """The comparisons of each text, in order."""
    checked, find = checked_texts(texts), _bundled().find
    if len(checked) <= _TEXTS_AT_ONCE:
        return find(checked)
    starts = range(0, len(checked), _TEXTS_AT_ONCE)
    jobs = (checked[start : start + _TEXTS_AT_ONCE] for start in starts)
    return list(chain.from_iterable(map_ahead(find, jobs, usable_cores())))


@cache
def _bundled() -> Finder:
    return Finder()


def _padded(numbers: list[int], width: int) -> list[int]:
    return numbers + [PADDING] * (width - len(numbers))


def _elements(chances: Floats, width: int, words: list[str]) -> list[list[range | None]]:
    """`chances` has a row for each element: one for each (first, last) token, then one for none."""
    spans = chances[:, :-1].reshape(len(chances), width, width)[:, : len(words), : len(words)]
    elements: list[list[range | None]] = [[None] for _ in chances]
    subject, object_, aspect, predicate = range(len(chances))
    for element in (predicate, *sorted((subject, object_, aspect), key=lambda e: -spans[e].max())):
        best = _likeliest(spans[element])
        if spans[element].max() <= chances[element, -1]:
            continue
        elements[element] = [best]
        # Elements share no token, but for "cả hai", which is both the subject and the object.
        whole = spans[[subject, object_], best[0], best[-1]]
        spans[:, : best.stop, best.start :] = 0
        if element in (subject, object_):
            spans[[subject, object_], best[0], best[-1]] = whole
            spans[element, best[0], best[-1]] = 0
        # "Giá và chất lượng đều hơn" is two comparisons.
        second = _likeliest(spans[element])
        between = words[min(best.stop, second.stop) : max(best.start, second.start)]
        listed = len(between) == 1 and between[0] in _LISTING
        if element != predicate and listed and spans[element].max() > _SECOND_SPAN:
            elements[element] = [*sorted([best, second], key=min)]
            spans[:, : second.stop, second.start :] = 0
    return elements


def _likeliest(spans: Floats) -> range:
    first, last = divmod(int(spans.argmax()), len(spans))
    return range(first, last + 1)


def _comparisons(text: str, sentence: Sentence, found: list[_Found]) -> Iterator[Comparison]:
    """A predicate may hold several cues. The surest speaks for it."""

    def span(tokens: range | None) -> Span | None:
        if tokens is None:
            return None
        start, end = sentence.starts[tokens[0]], sentence.ends[tokens[-1]]
        return Span(start, end, text[start:end])

    kept: dict[int, _Found] = {}
    taken: set[int] = set()
    for one in sorted(found, key=lambda one: -one.chance):
        if (predicate := one.elements[-1][0]) and taken.isdisjoint(predicate):
            taken.update(predicate)
            kept[predicate.start] = one
    start, end = sentence.starts[0], sentence.ends[-1]
    for first, one in sorted(kept.items()):
        if one.elements[1] == [None] and _WISH.search(" ".join(sentence.words[:first])):
            continue
        for elements in product(*one.elements):
            subject, object_, aspect, said = map(span, elements)
            yield Comparison(subject, object_, aspect, said, one.label, start, end, text[start:end])
