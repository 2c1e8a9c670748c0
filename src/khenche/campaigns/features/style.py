"""Blocks that count marks of style in the text as it was typed."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from scipy.sparse import csr_matrix

from khenche.campaigns.documents import Document
from khenche.campaigns.features.block import Block

_PATTERNS = {
    "elongated words": [r"([^\W\d_])\1{2,}"],
    "hashtags": [r"#\w"],
    "punctuation": [r"!+", r"\?+", r"[!?]{2,}", r"\.{2,}|…", r"[!?]\s*\Z"],
}


@dataclass
class Marks(Block):
    kind: Literal["elongated words", "hashtags", "punctuation"]
    _: KW_ONLY
    scale: float = 0.1

    def transform(self, documents: Sequence[Document]) -> csr_matrix:
        patterns = list(map(re.compile, _PATTERNS[self.kind]))
        texts = (unicodedata.normalize("NFC", document.text).lower() for document in documents)
        counts = [[len(pattern.findall(text)) for pattern in patterns] for text in texts]
        return csr_matrix(np.log1p(counts) * self.scale)
