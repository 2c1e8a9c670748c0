"""From labelled examples to a data set's tensors."""

from collections.abc import Iterable, Sequence

import numpy as np

from khenche.labelled.example import Example
from khenche.model.marks import CONTINUES, NO_REMARK, NO_TARGET, OPENS, TARGET
from khenche.model.vocabulary import Tokens, Vocabulary
from khenche.schema import POLARITIES, Polarity
from khenche.training.dataset import Dataset
from khenche.training.heads import Layout

MOST_MARKED_ASPECTS = 63  # the bits of an integer
# People who mark passages skip some opinions, and run others together.
_OUTSIDE_PASSAGES, _INSIDE_PASSAGES = 0.4, 0.3


class TokenMarker:
    """Writes labels that are given as offsets onto one review's tokens."""

    def __init__(self, dataset: Dataset, tokens: Tokens, row: int) -> None:
        own = slice(*tokens.bounds[row : row + 2])
        self._middles = (tokens.starts[own] + tokens.ends[own]) / 2
        self._content = np.flatnonzero(~tokens.is_joiner[own])
        self.marks = dataset.marks.numpy()[own]
        self.passages = dataset.passages.numpy()[own]

    def span(self, start: int, end: int) -> slice:
        return slice(*self._middles.searchsorted([start, end]))

    def mark_remarks(
        self, remarks: Iterable[tuple[int, int, int]], outside: float = 1, inside: float = 1
    ) -> None:
        """Each is a start, an end and a kind. The weights are those of what is left unsaid."""
        self.marks[:, NO_REMARK] = outside
        self.marks[self._content, CONTINUES] = inside
        edges = [0]
        for start, end, kind in remarks:
            span = self.span(start, end)
            self.marks[span, :OPENS] = np.arange(OPENS) == kind
            edges += [span.start, span.stop]
        firsts = self._content.searchsorted(edges)
        opening = self._content[firsts[firsts < len(self._content)]]
        self.marks[opening, OPENS], self.marks[opening, CONTINUES] = 1, 0

    def mark_targets(self, targets: Iterable[tuple[int, int]], outside: float = 1) -> None:
        self.marks[:, NO_TARGET] = outside
        for target in targets:
            span = self.span(*target)
            self.marks[span, TARGET], self.marks[span, NO_TARGET] = 1, 0


def encode_examples(
    examples: Sequence[Example], domains: Sequence[str], vocabulary: Vocabulary, layout: Layout
) -> Dataset:
    """Examples, none of them blank, with the same labels for every style."""
    tokens = vocabulary.encode([example.text for example in examples])
    numbers = np.array([list(layout.domains).index(domain) for domain in domains], np.int64)
    dataset = Dataset.unlabelled(tokens.ids, tokens.bounds, numbers, layout)
    labels = {name: label.numpy() for name, label in dataset.labels._asdict().items()}
    for row, (example, domain) in enumerate(zip(examples, domains, strict=True)):
        aspects = layout.domains[domain]
        if polarity := overall_polarity(example):
            labels["polarity"][row, :, POLARITIES.index(polarity)] = 1
        if layout.rates and example.rating is not None:
            labels["stars"][row, min(max(int(example.rating + 0.5), 1), 5) - 1] = 1
        if layout.rates and example.spam is not None:
            labels["spam"][row, int(example.spam)] = 1
        if example.opinions is not None:
            labels["opinions"][row, :, : len(aspects), -1] = 1
            given = [aspect for aspect, _ in example.opinions]
            for aspect, polarity in example.opinions:
                verdict = labels["opinions"][row, :, aspects.index(aspect)]
                verdict[:, -1] = 0
                verdict[:, POLARITIES.index(polarity)] += 1 / given.count(aspect)
        if example.passages:
            marker = TokenMarker(dataset, tokens, row)
            remarks = [(p.start, p.end, POLARITIES.index(p.polarity)) for p in example.passages]
            marker.mark_remarks(remarks, _OUTSIDE_PASSAGES, _INSIDE_PASSAGES)
            for start, end, aspect, _ in example.passages:
                if aspect in aspects[:MOST_MARKED_ASPECTS]:
                    marker.passages[marker.span(start, end)] |= 1 << aspects.index(aspect)
    return dataset


def overall_polarity(example: Example) -> Polarity | None:
    """The review's own label, or else what its stars or its unanimous opinions imply."""
    if example.polarity:
        return example.polarity
    if example.rating is not None and not 2.5 < example.rating < 3.5:
        return "negative" if example.rating < 3 else "positive"
    polarities = {polarity for _, polarity in example.opinions or ()}
    if len(polarities) > 1:
        polarities.discard("neutral")
    return polarities.pop() if len(polarities) == 1 else None
