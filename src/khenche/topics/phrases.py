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
from itertools import product
from typing import Any

from khenche.text import words

DATA = files("khenche.topics") / "data"
_END = ""  # no syllable is empty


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


class Cutter:
    """Cuts syllables into terms: the longest listed phrase at each place, or else one syllable."""

    def __init__(self, ranks: dict[str, int], fillers: Collection[str]) -> None:
        """Of two phrases that overlap, the higher rank wins. `fillers` may stand inside one."""
        self._ranks, self._fillers = ranks, fillers
        self._tree: dict[str, Any] = {}
        self.add(ranks)

    def add(self, phrases: Iterable[str]) -> None:
        """Phrases of the lowest rank, unless they have one already."""
        for phrase in phrases:
            if " " in phrase:
                node = self._tree
                for syllable in phrase.split():
                    node = node.setdefault(syllable, {})
                node[_END] = phrase

    def cut(self, syllables: list[str]) -> tuple[list[str], list[int]]:
        """The terms, and where each starts."""
        terms, starts, place, stop = [], [], 0, len(syllables)
        rank = self._ranks.get
        while place < stop:
            term, end = syllables[place], place + 1
            if term in self._tree:
                term, end = self._longest(syllables, place, stop)
                if end - place > 1:
                    for inner in range(place + 1, end):
                        rival, rival_end = self._longest(syllables, inner, stop)
                        if rival_end > end and rank(rival, 0) > rank(term, 0):
                            term, end = self._longest(syllables, place, inner)
                            break
            terms.append(term)
            starts.append(place)
            place = end
        return terms, starts

    def _longest(self, syllables: list[str], start: int, stop: int) -> tuple[str, int]:
        found = syllables[start], start + 1
        if node := self._tree.get(syllables[start]):
            for place in range(start + 1, min(stop, start + 12)):
                if child := node.get(syllables[place]):
                    node = child
                    if _END in node:
                        found = node[_END], place + 1
                elif syllables[place] not in self._fillers:
                    break
        return found
