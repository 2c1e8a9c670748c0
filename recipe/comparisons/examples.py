"""The sentences that the finder learns from, and new ones made by swapping their parts."""

import hashlib
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple, cast

import polars as pl

from khenche.comparisons.comom import positions_in, read_comom
from khenche.comparisons.records import Label
from khenche.comparisons.sentences import LONGEST, sentences_with_cues

MARKED = Path(__file__).with_name("marked.tsv")

_BRACKETS = "<{(["  # in the order of the elements
_MARK = re.compile(r"[«<{(\[]([^»>})\]]*).")
_CLAUSE = re.compile(r"\|(\S*) ")
# With these, the aspect decides which is better: "giá cao hơn", "độ bền cao hơn".
_SCALES = {
    "cao",
    "thấp",
    "nhiều",
    "ít",
    "lâu",
    "nhanh",
    "lớn",
    "nhỏ",
    "tăng",
    "giảm",
    "nhỉnh",
    "gấp",
}


class Token(NamedTuple):
    word: str
    shape: int
    is_cue: bool = False


class Mark(NamedTuple):
    """A comparison. An element is a range of characters in a text, or of tokens in an example."""

    elements: tuple[range | None, ...]
    label: Label


class Example(NamedTuple):
    tokens: list[Token]
    marks: list[Mark]


MarkedText = tuple[str, list[Mark]]


def read_articles(path: Path) -> Iterator[MarkedText]:
    for record in read_comom(path):
        starts, ends = zip(*record.tokens, strict=True)
        marks = [
            Mark(tuple(range(starts[e[0]], ends[e[-1]]) if e else None for e in elements), label)
            for elements, label in record.quintuples
        ]
        yield record.text, marks


def read_invented(kind: str) -> Iterator[MarkedText]:
    for section in MARKED.with_name(f"invented-{kind}.txt").read_text("utf-8").split("\n## ")[1:]:
        label, *lines = section.strip().splitlines()
        yield from (unmarked(line, label) for line in lines)


def unmarked(line: str, label: str) -> MarkedText:
    """An invented line's text and comparisons. The files' headers describe the notation."""
    parts = [label, *_CLAUSE.split(line)]
    text, clauses = "", []
    for written, clause in zip(parts[::2], parts[1::2], strict=True):
        spans: dict[str, list[range | None]] = {bracket: [] for bracket in _BRACKETS}
        for before, mark in enumerate(_MARK.finditer(clause)):
            start = len(text) + mark.start() - 2 * before
            for bracket in mark[0][0].replace("«", "<{"):
                spans[bracket].append(range(start, start + len(mark[1])))
        text += _MARK.sub(r"\1", clause)
        clauses.append((cast(Label, written or label), spans))
    marks = []
    for own_label, spans in clauses:
        for shared in "<{":
            spans[shared] = spans[shared] or next((c[shared] for _, c in clauses if c[shared]), [])
        choices = (own or [None] for own in spans.values())
        marks += [Mark(elements, own_label) for elements in product(*choices) if elements[-1]]
    return text, marks


def read_marked(corpus: Path, part: str) -> Iterator[MarkedText]:
    """The corpus's model-labelled sentences of one part, `train` or `dev`."""
    texts = {text_hash(text): text for text in pl.read_parquet(corpus)["text"].drop_nulls()}
    for line in MARKED.read_text("utf-8").splitlines():
        own_part, *fields = line.split("\t")
        if own_part == part and fields[0] in texts:
            key, sentence, *comparisons = fields
            marks = [
                Mark(tuple(map(_range, spans)), cast(Label, label))
                for label, *spans in map(str.split, comparisons)
            ]
            start, end = map(int, sentence.split("-"))
            yield texts[key][start:end], marks


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def as_examples(texts: Iterable[MarkedText]) -> Iterator[Example]:
    """The sentences that the finder would read, with the comparisons that lie in each."""
    for text, marks in texts:
        for sentence in sentences_with_cues(text):
            offsets = list(zip(sentence.starts, sentence.ends, strict=True))
            is_cue = [place in sentence.cues for place in range(len(offsets))]
            own = [
                Mark(tuple(_tokens_in(offsets, span) for span in elements), label)
                for elements, label in marks
            ]
            tokens = list(map(Token, sentence.words, sentence.shapes, is_cue))
            yield Example(tokens, [mark for mark in own if mark.elements[-1]])


class Swapper:
    """Gives an example the names, aspects and predicates of others of its kind."""

    def __init__(self, examples: Sequence[Example], chance: float, draw: random.Random) -> None:
        self._chance, self._draw = chance, draw
        self._parts: defaultdict[object, list[list[Token]]] = defaultdict(list)
        for example in examples:
            for span, kind in _swappable(example).items():
                self._parts[kind].append(example.tokens[span.start : span.stop])

    def __call__(self, example: Example) -> Example:
        for span, kind in sorted(_swappable(example).items(), key=lambda item: -item[0].start):
            if self._draw.random() < self._chance:
                *first, last = self._draw.choice(self._parts[kind])
                # The gap after a part belongs to its place.
                shape = last.shape & ~1 | example.tokens[span[-1]].shape & 1
                example = _replaced(example, span, [*first, last._replace(shape=shape)])
        return example


def joined(first: Example, second: Example) -> Example:
    """One run-on sentence, as reviewers write them."""
    head = first.tokens[:-1] if first.tokens[-1].word in ".!?" else first.tokens
    tokens = [*head, Token(",", 8), *second.tokens]
    marks = _replaced(second, range(0), tokens[: len(head) + 1]).marks
    return Example(tokens, first.marks + marks) if len(tokens) <= LONGEST else second


def _swappable(example: Example) -> dict[range, object]:
    """The spans that overlap no other, each with what its substitute must share with it."""
    kinds: dict[range, object] = {}
    for (subject, object_, aspect, predicate), label in example.marks:
        assert predicate is not None
        said = example.tokens[predicate.start : predicate.stop]
        if subject and subject == object_:
            kinds[subject] = "both"
        else:
            kinds |= {s: kind for s, kind in ((subject, "subject"), (object_, "object")) if s}
        # The aspect also decides if there is a preference: "màu sáng hơn", "màn hình sáng hơn".
        if label not in ("COM", "SUP") and _SCALES.isdisjoint(token.word for token in said):
            cues = tuple(token.word for token in said if token.is_cue)
            # One that ends in a cue leads straight to its object.
            kinds[predicate] = label, cues, said[-1].is_cue
            kinds |= {aspect: "aspect"} if aspect else {}
    spans = {span for mark in example.marks for span in mark.elements if span}
    return {
        span: kind
        for span, kind in kinds.items()
        if all(other.stop <= span.start or span.stop <= other.start for other in spans - {span})
    }


def _replaced(example: Example, span: range, tokens: list[Token]) -> Example:
    def moved(other: range | None) -> range | None:
        if other is None or other.stop <= span.start:
            return other
        shift = len(tokens) - len(span)
        return range(other.start + shift * (other != span), other.stop + shift)

    marks = [Mark(tuple(map(moved, elements)), label) for elements, label in example.marks]
    return Example([*example.tokens[: span.start], *tokens, *example.tokens[span.stop :]], marks)


def _tokens_in(offsets: list[tuple[int, int]], span: range | None) -> range | None:
    places = positions_in(offsets, span.start, span.stop) if span else ()
    return range(places[0], places[-1] + 1) if places else None


def _range(written: str) -> range | None:
    return None if written == "-" else range(*map(int, written.split("-")))
