"""What a feature block is, and what it learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_matrix, hstack

from khenche.campaigns.documents import Document
from khenche.campaigns.resources import LexiconName, Resources
from khenche.campaigns.terms import WordTable
from khenche.labelled.example import Example


@dataclass
class Training:
    """The labelled reviews, and the resources with a record of which ones were asked for."""

    examples: Sequence[Example]
    documents: Sequence[Document]
    resources: Resources
    seed: int
    sources: set[str] = field(default_factory=set)

    def lexicon(self, name: LexiconName) -> WordTable:
        return self._recorded(self.resources.lexicon(name))

    def vectors(self) -> WordTable:
        return self._recorded(self.resources.vectors(self.documents))

    def _recorded(self, table: WordTable) -> WordTable:
        self.sources.add(table.source)
        return table


class Block:
    """Turns documents into columns. A block's dataclass fields are its settings."""

    def fit(self, training: Training) -> None:
        """Learn whatever `transform` needs."""

    def transform(self, documents: Sequence[Document]) -> csr_matrix:
        raise NotImplementedError


def fit_blocks(blocks: Sequence[Block], training: Training) -> csr_matrix:
    for block in blocks:
        block.fit(training)
    return transform_blocks(blocks, training.documents)


def transform_blocks(blocks: Sequence[Block], documents: Sequence[Document]) -> csr_matrix:
    return side_by_side(*(block.transform(documents) for block in blocks))


def side_by_side(*matrices: csr_matrix) -> csr_matrix:
    return hstack(matrices, format="csr", dtype=np.float32)
