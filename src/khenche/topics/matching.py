"""Finds the remarks of the topics that a user has named, in their own words and in others."""

from collections.abc import Sequence

import numpy as np

from khenche.text import strip_accents
from khenche.topics.discovery import Things
from khenche.topics.reading import Reader, Reading
from khenche.topics.records import TopicList


class NamedTopics:
    def __init__(
        self, named: TopicList, readings: Sequence[Reading], reader: Reader, things: Things
    ) -> None:
        self._phrases = {
            name: [" ".join(reader.terms(p)) for p in own] for name, own in named.items()
        }

    def of(self, reading: Reading) -> list[str]:
        text = f" {' '.join(reading.terms)} "
        return [name for name, own in self._phrases.items() if any(f" {p} " in text for p in own)]
