"""Cells that list labels: in VLSP's braces, as JSON, or as doccano and Label Studio export them."""

import json
from collections.abc import Iterator
from dataclasses import replace

from khenche.errors import KhencheError
from khenche.schema import Opinion
from khenche.tables.labels import (
    NO_ASPECT,
    is_nothing,
    is_polarity,
    parse_number,
    parse_pairs,
    parse_polarity,
    quoted,
    split_list,
)

# In place of an aspect, for a polarity that is the whole review's.
OVERALL = ""


def parse_list(cell: str) -> list[Opinion]:
    """The labels in a cell, with aspects as typed, and any offsets and confidences."""
    try:
        is_json = cell.lstrip("{ \t\n").startswith(('"', "["))
        listed = json.loads(cell) if is_json else cell
    except (ValueError, RecursionError):
        raise KhencheError(f"{quoted(cell)} is no list of opinions in JSON.") from None
    if isinstance(listed, dict) and not {"aspect", "polarity"} <= set(listed):
        listed = listed.get("choices") or [
            [*one] for one in listed.items() if not is_nothing(one[1])
        ]
    labels = [
        one for item in (listed if isinstance(listed, list) else [listed]) for one in _item(item)
    ]
    if len({one.polarity for one in labels if one.aspect == OVERALL}) > 1:
        raise KhencheError(f"{quoted(cell)} gives the review two polarities. Keep one.")
    return labels


def _item(item: object) -> Iterator[Opinion]:
    match item:
        case {"aspect": str(aspect), "polarity": label, **rest} if aspect.strip():
            confidence = parse_number(rest.get("confidence"), "confidence", 0, 1)
            offsets = _offsets(rest.get("start"), rest.get("end"))
            yield Opinion(aspect, parse_polarity(label), confidence, *offsets)
        case {"start": start, "end": end, "labels": [*labels], **rest}:  # Label Studio
            for label in labels:
                words = str(rest.get("text") or "")
                yield from (replace(one, evidence=words) for one in _item([start, end, label]))
        case [start, end, str(label)] | {
            "start_offset": start,
            "end_offset": end,
            "label": str(label),
        }:
            first, last = _offsets(start, end)
            for one in _written(label):
                yield Opinion(one.aspect or NO_ASPECT, one.polarity, None, first, last)
        case [str(aspect), label] if aspect.strip():
            yield Opinion(aspect, parse_polarity(label))
        case str(labels):
            yield from _written(labels)
        case _:
            raise KhencheError(
                f"{quoted(json.dumps(item, ensure_ascii=False))} is no opinion. Write "
                '{"aspect": …, "polarity": …} or [start, end, "ASPECT#POLARITY"].'
            )


def _written(labels: str) -> Iterator[Opinion]:
    items = [labels] if "{" in labels else [one for x in split_list(labels) for one in _unjoined(x)]
    for item in items:
        if is_polarity(item):
            yield Opinion(OVERALL, parse_polarity(item))
        else:
            yield from (Opinion(*pair) for pair in parse_pairs(item))


def _unjoined(labels: str) -> Iterator[str]:
    """doccano joins labels with `#`, which they also hold. Each ends with its polarity."""
    parts: list[str] = []
    for part in labels.split("#"):
        parts.append(part)
        if is_polarity(part) and part.strip()[0].isalpha():
            yield "#".join(parts)
            parts = []
    if parts:
        yield "#".join(parts)


def _offsets(start: object, end: object) -> tuple[int, int] | tuple[None, None]:
    first, last = (parse_number(value, "offset", 0, 10**9) for value in (start, end))
    if first is None or last is None:
        return None, None
    if last < first:
        raise KhencheError(f"the passage from {start} to {end} ends before it starts.")
    return int(first), int(last)
