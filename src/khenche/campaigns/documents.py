"""A review as the campaign systems read it: syllables, words and part-of-speech tags."""

import threading
import warnings
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal

from khenche import text
from khenche.errors import needs_extra

Unit = Literal["syllables", "words", "tags", "content_words"]

_CONTENT_TAGS = frozenset({"N", "Np", "V", "A"})
# A CRFsuite tagger keeps the sentence that it is working on.
_TAGGING = threading.Lock()


@dataclass
class Document:
    """Each view is computed when a feature first asks for it, and only once."""

    text: str

    @cached_property
    def syllables(self) -> list[str]:
        return text.words(self.text)

    @cached_property
    def words(self) -> list[str]:
        """The syllables grouped into words, as in `khách_sạn`."""
        words: list[str] = []
        previous = ""
        for syllable, label in zip(self.syllables, _label("words", self.syllables), strict=True):
            if label == "I_W" and syllable.isalpha() and previous.isalpha():
                words[-1] += f"_{syllable}"
            else:
                words.append(syllable)
            previous = syllable
        return words

    @cached_property
    def tags(self) -> list[str]:
        return _label("tags", self.words)

    @cached_property
    def content_words(self) -> list[str]:
        """The nouns, verbs and adjectives."""
        tagged = zip(self.words, self.tags, strict=True)
        return [word for word, tag in tagged if tag in _CONTENT_TAGS]


def _label(task: str, tokens: list[str]) -> list[str]:
    """Run one of pyvi's models on our own tokens, so that its tokeniser does not cut them anew."""
    tagger = _taggers()[task]
    features = tagger.sent2features(tokens, False)
    with _TAGGING:
        return list(tagger.model.predict_single(features))


@cache
def _taggers() -> dict[str, Any]:
    with needs_extra("baselines"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pyvi's source has escapes that newer Pythons warn about
        from pyvi.ViPosTagger import ViPosTagger
        from pyvi.ViTokenizer import ViTokenizer

    return {"words": ViTokenizer, "tags": ViPosTagger}
