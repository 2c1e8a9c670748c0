"""Invented frames, filled with real clauses, so that a construction is met in many wordings.

The file has sections headed `# name`. Those named `frames: ...` hold lines for `parse_marked`, and
the others are lists. `<name>` draws from a list or from the marked reviews, and `(a|b)` is either.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from khenche.domains import DOMAINS
from khenche.schema import KINDS
from recipe.reading import parse_marked
from recipe.sources import Review

_FILLINGS = 130  # of each frame
_PLAIN_CLAUSE = re.compile(r"\w+( \w+){1,7}")
_PLACES = {
    "hotel": ["khách sạn", "ks", "homestay", "resort", "chỗ này", "ở đây"],
    "restaurant": ["quán", "nhà hàng", "tiệm", "quán này", "ở đây"],
    "phone": ["hãng", "cửa hàng", "máy này", "con này"],
    "beauty": ["shop", "hãng", "loại này", "shop này"],
    "shop": ["shop", "shop này", "cửa hàng", "bên này"],
    "general": ["app", "công ty", "ngân hàng", "trung tâm", "phòng khám", "nhà xe", "bên này"],
}
Lists = Mapping[str, list[str]]


def fill_frames(path: Path, marked: Iterable[Review]) -> Iterator[Review]:
    sections = (block.splitlines() for block in f"\n{path.read_text('utf-8')}".split("\n# ")[1:])
    lists = {name: list(filter(None, lines)) for name, *lines in sections}
    clauses, draw = _clauses(marked), random.Random(0)
    for frame in (line for name in lists if name.startswith("frames:") for line in lists[name]):
        meant, rest = frame.split(" ", 1)
        domains = draw.choices(list(DOMAINS) if meant == "any" else [meant], k=_FILLINGS)
        filled = (
            f"{domain} {_fill(rest, lists | clauses[domain] | {'place': _PLACES[domain]}, draw)}"
            for domain in domains
            if clauses[domain].keys() >= {"praise", "complaint", "thing"}
        )
        yield from map(parse_marked, dict.fromkeys(filled))


def _clauses(marked: Iterable[Review]) -> Mapping[str, dict[str, list[str]]]:
    """For each domain, short remarks by kind with their targets in brackets, and those targets."""
    found: Mapping[str, dict[str, list[str]]] = defaultdict(dict)
    for review in marked:
        text, own = review.example.text, found[review.domain]
        for start, end, kind, target in review.remarks or ():
            if target and _PLAIN_CLAUSE.fullmatch(text[start:end]):
                before, thing = text[start : target[0]], text[slice(*target)]
                own.setdefault(KINDS[kind], []).append(f"{before}[{thing}]{text[target[1] : end]}")
                own.setdefault("thing", []).append(thing)
    return found


def _fill(text: str, lists: Lists, draw: random.Random) -> str:
    chosen = re.sub(r"\(([^()]*)\)", lambda choice: draw.choice(choice[1].split("|")), text)
    filled = re.sub(
        r"<([^<>]+)>", lambda slot: _fill(draw.choice(lists[slot[1]]), lists, draw), chosen
    )
    return " ".join(filled.split())
