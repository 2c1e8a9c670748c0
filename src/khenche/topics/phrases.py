"""Finds listed phrases in a text, for the thesaurus and for alerts.

A data file has lines of `name: item, item` under optional `[section]` headings. An item is:

    giao/gửi sai/nhầm     a phrase: `/` gives choices, and `_` joins the syllables of one choice
    ~kênh                 a hint, which counts only where surer phrases bear it out
    tắm + lạnh|@hỏng      a pair: both sides occur. `|` gives choices, and `@` is another line
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import pairwise, product
from typing import Any, NamedTuple

from khenche.text import words

DATA = files("khenche.topics") / "data"
_END = ""  # no syllable is empty
_MOST_FILLERS = 3


def data_lines(name: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each line's section, name and items."""
    section = ""
    for line in (DATA / name).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif line and not line.startswith("#"):
            key, items = line.split(": ")
            yield section, key, items.split(", ")


def expand(pattern: str) -> list[str]:
    slots = (map(_normalised, slot.split("/")) for slot in pattern.split())
    return [" ".join(choice) for choice in product(*slots)]


@cache
def _normalised(choice: str) -> str:
    return " ".join(words(choice))


@dataclass
class Rules:
    """Which lines each phrase stands for. A side of a pair is a line whose name is its text."""

    sure: dict[str, list[str]] = field(default_factory=dict)
    hints: dict[str, list[str]] = field(default_factory=dict)
    pairs: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    """For a first side, each second side and the line that the two stand for."""

    def add(self, name: str, items: Iterable[str]) -> None:
        for item in items:
            if " + " in item:
                sides = [[self._side(one) for one in side.split("|")] for side in item.split(" + ")]
                for first, second in product(*sides):
                    self.pairs.setdefault(first, []).append((second, name))
            else:
                table = self.hints if item.startswith("~") else self.sure
                for phrase in expand(item.removeprefix("~")):
                    if name not in table.setdefault(phrase, []):
                        table[phrase].append(name)

    def _side(self, choice: str) -> str:
        if choice.startswith("@"):
            return choice[1:]
        self.add(f"+{choice}", [choice])
        return f"+{choice}"


class Match(NamedTuple):
    start: int  # in syllables
    end: int
    phrase: str


class PhraseTree:
    def __init__(self, phrases: Iterable[str], fillers: Collection[str]) -> None:
        """`fillers` may stand inside a phrase: "giao hơi chậm" is "giao chậm"."""
        self._fillers = fillers
        self._root: dict[str, Any] = {}
        self.add(phrases)

    def add(self, phrases: Iterable[str]) -> None:
        for phrase in phrases:
            node = self._root
            for syllable in phrase.split():
                node = node.setdefault(syllable, {})
            node[_END] = phrase

    def find_all(self, syllables: list[str]) -> list[Match]:
        """Every phrase, even one inside another."""
        return [
            Match(start, end, phrase)
            for start, syllable in enumerate(syllables)
            if syllable in self._root
            for phrase, end in self._at(syllables, start, len(syllables))
        ]

    def cut(self, syllables: list[str], ranks: dict[str, int]) -> list[str]:
        """The longest phrase at each place, or else one syllable.

        A phrase gives way to one of a higher rank that starts inside it and ends beyond it.
        """
        terms, end, stop = [], 0, len(syllables)
        root, fillers = self._root, self._fillers
        for place, (term, following) in enumerate(pairwise([*syllables, "."])):
            if place < end:
                continue
            # Most syllables start no phrase, and this finds that out without a call.
            if term in root and (following in root[term] or following in fillers):
                term, end = self._longest(syllables, place, stop)
                for inner in range(place + 1, end):
                    rival, rival_end = self._longest(syllables, inner, stop)
                    if rival_end > end and ranks.get(rival, 0) > ranks.get(term, 0):
                        term, end = self._longest(syllables, place, inner)
                        break
            terms.append(term)
        return terms

    def _longest(self, syllables: list[str], start: int, stop: int) -> tuple[str, int]:
        found = self._at(syllables, start, stop)
        return found[-1] if found else (syllables[start], start + 1)

    def _at(self, syllables: list[str], start: int, stop: int) -> list[tuple[str, int]]:
        """The phrases that start at a place, with their ends, the shortest first."""
        found, node, place, skipped = [], self._root, start, 0
        while place < stop:
            syllable = syllables[place]
            place += 1
            if syllable in node:
                node = node[syllable]
                if _END in node:
                    found.append((node[_END], place))
            elif syllable in self._fillers and node is not self._root and skipped < _MOST_FILLERS:
                skipped += 1
            else:
                break
        return found
