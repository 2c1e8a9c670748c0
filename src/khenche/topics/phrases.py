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
from typing import NamedTuple

import numpy as np

from khenche.text import words
from khenche.topics.tokens import Numbers, Tokens

DATA = files("khenche.topics") / "data"
SIDE = "+"  # starts the name of a line that is one side of a pair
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

    def paired(self, lines: Tokens) -> Tokens:
        """What the pairs among each text's lines stand for."""
        pairs = self.pairs.items()
        return lines.having([((first, other), name) for first, own in pairs for other, name in own])

    def _side(self, choice: str) -> str:
        if choice.startswith("@"):
            return choice[1:]
        self.add(SIDE + choice, [choice])
        return SIDE + choice


class Matches(NamedTuple):
    starts: Numbers  # in syllables
    ends: Numbers
    phrases: Tokens


class PhraseTree:
    """Walks from every syllable of many texts at once."""

    def __init__(self, phrases: Iterable[str], fillers: Collection[str] = ()) -> None:
        """`fillers` may stand inside a phrase: "giao hơi chậm" is "giao chậm"."""
        self._fillers = fillers
        self._codes: dict[str, int] = {}
        # From a node and a syllable's code, in one number, to the next node. The root is node 0.
        self._steps: dict[int, int] = {}
        self._phrases: dict[int, str] = {}
        self.add(phrases)

    def add(self, phrases: Iterable[str]) -> None:
        codes, steps = self._codes, self._steps
        for phrase in phrases:
            node = 0
            for syllable in phrase.split():
                code = codes.setdefault(syllable, len(codes) + 1)
                node = steps.setdefault(node << 32 | code, len(steps) + 1)
            self._phrases[node] = phrase
        keys = np.array([*steps, np.iinfo(np.int64).max])
        self._keys, self._nodes = np.sort(keys), np.argsort(keys) + 1
        self._names = [self._phrases.get(node, "") for node in range(len(steps) + 1)]
        self._whole = np.array(self._names, object).astype(bool)

    def find_all(self, syllables: Tokens) -> Matches:
        """Every phrase, even one inside another, the shortest first."""
        codes = np.append(syllables.values(lambda word: self._codes.get(word, 0), np.int64), 0)
        fillers = np.append(syllables.among(self._fillers), False)
        goes_on = np.diff(syllables.owners, prepend=-1, append=-1) == 0
        node = syllables.values(lambda word: self._steps.get(self._codes.get(word, 0), 0), np.intp)
        start = np.flatnonzero(node)
        node, end, skipped = node[start], start + 1, np.zeros(len(start), np.int8)
        whole = np.flatnonzero(self._whole[node])
        found = [(start[whole], end[whole], node[whole])]
        while len(start):
            keys = node << 32 | codes[end]
            at = np.searchsorted(self._keys, keys)
            stepped = self._keys[at] == keys
            skipped += ~stepped
            kept = np.flatnonzero(
                goes_on[end] & (stepped | (fillers[end] & (skipped <= _MOST_FILLERS)))
            )
            start, end, skipped, stepped = start[kept], end[kept] + 1, skipped[kept], stepped[kept]
            node = np.where(stepped, self._nodes[at[kept]], node[kept])
            whole = np.flatnonzero(stepped & self._whole[node])
            found.append((start[whole], end[whole], node[whole]))
        start, end, node = map(np.concatenate, zip(*found, strict=True))
        return Matches(start, end, syllables.renamed(self._names, node, syllables.owners[start]))

    def cut(self, syllables: Tokens, ranks: dict[str, int]) -> Tokens:
        """The longest phrase at each place, or else one syllable.

        A phrase gives way to one of a higher rank that starts inside it and ends beyond it.
        """
        starts, ends, phrases = self.find_all(syllables)
        places = np.arange(len(syllables.ids))
        reach, rank = places + 1, np.zeros(len(places), np.int8)
        # Of several values for one place, the last stays, which is the longest phrase's.
        reach[starts], rank[starts] = ends, phrases.values(lambda one: ranks.get(one, 0), np.int8)
        stops, long, gap = reach.copy(), np.flatnonzero(reach > places + 1), 1
        while len(long):
            inner = long + gap
            beaten = (reach[inner] > reach[long]) & (rank[inner] > rank[long])
            stops[long[beaten]] = inner[beaten]
            long, gap = long[~beaten & (reach[long] > inner + 1)], gap + 1
        fits = np.flatnonzero(ends <= stops[starts])
        reach, ids = places + 1, syllables.ids.copy()
        reach[starts[fits]] = ends[fits]
        ids[starts[fits]] = phrases.ids[fits] + len(syllables.words)
        # A term starts where no phrase passes over, and where the term before it ends.
        begins = np.append(True, np.maximum.accumulate(reach) == places + 1)
        new = np.flatnonzero(begins[:-1])
        while len(new := reach[new][~begins[reach[new]]]):
            begins[new] = True
        kept = np.flatnonzero(begins[:-1])
        return syllables.renamed(syllables.words + phrases.words, ids[kept], syllables.owners[kept])
