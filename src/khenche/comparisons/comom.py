"""The files of VLSP 2023's ComOM task.

A record is `text<TAB>tokenised text`, then a line of JSON for each comparison.
"""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from khenche.comparisons.records import ELEMENTS, LABELS, Quintuple
from khenche.errors import KhencheError
from khenche.tables.source import ReadOptions, Source

_QUINTUPLE = re.compile(r"""\s*\{\s*["'](?:subject|object|aspect|predicate|label)["']""")
_SNIFFED = 1 << 20  # bytes


@dataclass(frozen=True)
class Record:
    line: int
    text: str
    tokens: list[tuple[int, int]]  # their offsets in the text
    quintuples: list[Quintuple] = field(default_factory=list)


def is_comom(path: Path) -> bool:
    """Whether a comparison, right below its sentence, is near the start of the file."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_SNIFFED).replace(b"\0", b"")  # in UTF-16 too
    return re.search(rb'(?m)^[^{\r\n].*\n[ \t]*\{.*"predicate"\s*:\s*\[', head) is not None


def read_comom(path: Path) -> list[Record]:
    records: list[Record] = []
    for number, line in enumerate(Source(path, str(path), ReadOptions()).lines(), 1):
        if _QUINTUPLE.match(line):
            try:
                records[-1].quintuples.append(_quintuple(line, len(records[-1].tokens)))
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                raise KhencheError(
                    f"{path}, line {number}: expected a comparison below its sentence, with "
                    f'{", ".join(ELEMENTS)} as lists of its tokens (such as ["1&&iPhone"]) and a '
                    f"label out of {', '.join(LABELS)}."
                ) from error
        elif line.strip():
            records.append(_record(number, line.strip()))
    return records


def positions_in(tokens: Iterable[tuple[int, int]], start: int, end: int) -> tuple[int, ...]:
    """The tokens that a stretch of their text touches."""
    return tuple(place for place, token in enumerate(tokens) if token[0] < end and start < token[1])


def _record(number: int, line: str) -> Record:
    text, _, tokenised = line.rpartition("\t")
    tokens = tokenised.split()
    if "".join(text.split()) != "".join(tokens):
        text = tokenised
    return Record(number, text, _offsets(text, tokens))


def _offsets(text: str, tokens: Sequence[str]) -> list[tuple[int, int]]:
    letters = [offset for offset, letter in enumerate(text) if not letter.isspace()]
    offsets, seen = [], 0
    for token in tokens:
        offsets.append((letters[seen], letters[seen + len(token) - 1] + 1))
        seen += len(token)
    return offsets


def _quintuple(line: str, length: int) -> Quintuple:
    fields = json.loads(line)
    elements = tuple(
        tuple(sorted({range(1, length + 1).index(int(one.split("&&")[0])) for one in fields[name]}))
        for name in ELEMENTS
    )
    return Quintuple(elements, LABELS[LABELS.index(fields["label"])])
