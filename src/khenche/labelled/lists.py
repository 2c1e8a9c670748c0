"""Cells that list opinions or marked passages, as JSON or in VLSP's braces."""

import json
from collections.abc import Iterator

from khenche.errors import KhencheError
from khenche.labelled.labels import (
    is_nothing,
    parse_aspect,
    parse_opinions,
    parse_pair,
    parse_polarity,
    quoted,
)
from khenche.schema import Opinion


def parse_list(cell: str) -> list[Opinion]:
    """The opinions in a cell, with the offsets and confidence of those that give them."""
    if not cell.lstrip("{ \t\n").startswith(('"', "[")):
        return [Opinion(*pair) for pair in parse_opinions(cell)]
    try:
        listed = json.loads(cell)
    except (ValueError, RecursionError):
        raise KhencheError(f"{quoted(cell)} is no list of opinions in JSON.") from None
    if isinstance(listed, dict) and not {"aspect", "polarity"} <= set(listed):
        listed = [list(item) for item in listed.items() if not is_nothing(item[1])]
    return list(_opinions(listed if isinstance(listed, list) else [listed]))


def parse_number(value: object, name: str, low: float, high: float) -> float | None:
    if is_nothing(value):
        return None
    try:
        if low <= (number := float(str(value).replace(",", "."))) <= high:
            return number
    except ValueError:
        pass
    raise KhencheError(f"{name} {quoted(value)} is no number from {low:,} to {high:,}.")


def _opinions(items: list[object]) -> Iterator[Opinion]:
    for item in items:
        match item:
            case {"aspect": str(aspect), "polarity": label, **rest} if aspect.strip():
                confidence = parse_number(rest.get("confidence"), "confidence", 0, 1)
                offsets = _offsets(rest.get("start"), rest.get("end"))
                yield Opinion(parse_aspect(aspect), parse_polarity(label), confidence, *offsets)
            case [start, end, str(label)]:
                yield Opinion(*parse_pair(label), None, *_offsets(start, end))
            case [str(aspect), label] if aspect.strip():
                yield Opinion(parse_aspect(aspect), parse_polarity(label))
            case str(labels):
                yield from (Opinion(*pair) for pair in parse_opinions(labels))
            case _:
                raise KhencheError(
                    f"{quoted(json.dumps(item, ensure_ascii=False))} is no opinion. Write "
                    '{"aspect": …, "polarity": …} or [start, end, "ASPECT#POLARITY"].'
                )


def _offsets(start: object, end: object) -> tuple[int, int] | tuple[None, None]:
    first, last = (parse_number(value, "offset", 0, 10**9) for value in (start, end))
    if first is None or last is None:
        return None, None
    if last < first:
        raise KhencheError(f"the passage from {start} to {end} ends before it starts.")
    return int(first), int(last)
