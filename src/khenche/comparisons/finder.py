"""Runs the bundled network on each cue, and turns its scores into comparisons."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from khenche.analyzer import checked_texts
from khenche.comparisons.records import LABELS, Comparison, Label, Span
from khenche.comparisons.sentences import Sentence, sentences_with_cues
from khenche.model.vocabulary import Vocabulary

BUNDLED = Path(__file__).with_name("bundled")
NETWORK_FILE, VOCABULARY_FILE = "finder.onnx", "words.txt"

# Both were chosen on dev data.
THRESHOLD = 0.8
_SECOND_SPAN = 0.1
_LISTING = {",", "và", "lẫn", "hay", "hoặc", "&"}
# A clause that asks for something. The phone articles have too few for the network to learn them.
_WISH = re.compile(
    r"\b(?:mong(?! đợi| chờ| manh)|h[yi] vọng|ước|chúc|đề nghị|giá mà|giá như|(?<!không )cần"
    r"|(?:^|shop |quán |khách sạn |ks |nhà hàng )nên)\b[^,;.]*$"
)
_BATCH = 32  # cues
_TEXTS_AT_ONCE = 2_000

Floats = NDArray[np.float32]


class _Found(NamedTuple):
    """What the network says of one cue: for each element, its spans of tokens or `None`."""

    chance: float
    label: Label
    elements: list[list[range | None]]


class Finder:
    def __init__(self, folder: Path = BUNDLED) -> None:
        self._vocabulary = Vocabulary.read(folder / VOCABULARY_FILE)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            (folder / NETWORK_FILE).read_bytes(), options, ["CPUExecutionProvider"]
        )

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
            comparisons[row] += _comparisons(text, sentence, found)
        return list(map(tuple, comparisons))

    def _ask(self, sentences: Sequence[Sentence]) -> list[list[_Found]]:
        """The cues of each sentence that do compare. A batch has one length, and so no padding."""
        by_length: dict[int, list[tuple[int, int]]] = {}
        for number, sentence in enumerate(sentences):
            by_length.setdefault(len(sentence.words), []).extend(product([number], sentence.cues))
        found: list[list[_Found]] = [[] for _ in sentences]
        for length, asked in by_length.items():
            for start in range(0, len(asked), _BATCH):
                numbers, cues = zip(*asked[start : start + _BATCH], strict=True)
                batch = [sentences[number] for number in numbers]
                inputs = {
                    "ids": [list(map(self._vocabulary.id_of, one.words)) for one in batch],
                    "shapes": [one.shapes for one in batch],
                    "cues": cues,
                    "lengths": [length] * len(batch),
                }
                labels, spans = self._session.run(
                    ["labels", "spans"], {name: np.array(v, np.int64) for name, v in inputs.items()}
                )
                chances = 1 - np.exp(labels[:, -1])
                for row in np.flatnonzero(chances > THRESHOLD):
                    label = LABELS[labels[row, :-1].argmax()]
                    elements = _elements(np.exp(spans[row]), batch[row].words)
                    found[numbers[row]].append(_Found(chances[row], label, elements))
        return found


def find_comparisons(text: str | None) -> tuple[Comparison, ...]:
    """What a text compares with what, on what, and which the writer prefers."""
    return find_comparisons_many([text])[0]


def find_comparisons_many(texts: Iterable[str | None]) -> list[tuple[Comparison, ...]]:
    """The comparisons of each text, in order."""
    left, found = iter(checked_texts(texts)), []
    while some := list(islice(left, _TEXTS_AT_ONCE)):
        found += _bundled().find(some)
    return found


@cache
def _bundled() -> Finder:
    return Finder()


def _elements(chances: Floats, words: list[str]) -> list[list[range | None]]:
    """`chances` has a row for each element: one for each (first, last) token, then one for none."""
    spans = chances[:, :-1].reshape(len(chances), len(words), len(words))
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
