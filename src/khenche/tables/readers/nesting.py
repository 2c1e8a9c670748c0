"""Reviews nested in a JSON record, as in `{"title": "Hoa Mai", "reviews": [{…}, {…}]}`."""

import re
from typing import Any

from khenche.tables.column_names import asks_opinion, mentions_review, names_review
from khenche.text import fold

Record = dict[str, Any]

_PARENT = "parent."
_REVIEWS = re.compile(r"(.* )?(reviews?|danh gia)( (list|data|extended))?")
_WRAPPERS = ("data", "items", "list", "result", "results")


def nested_reviews(record: Record, depth: int = 3) -> list[tuple[Record, Record]]:
    """Each review that a record holds, with the fields of the records around it."""
    found: list[tuple[Record, Record]] = []
    holders = set()
    for key, value in record.items():
        if isinstance(value, dict) and depth and (key in _WRAPPERS or mentions_review(key)):
            inner = nested_reviews(value, depth - 1)
        elif isinstance(value, list) and _lists_reviews(key, value, record):
            inner = [(item if isinstance(item, dict) else {"text": item}, {}) for item in value]
        else:
            continue
        found += inner
        holders |= {key} if inner else set()
    # Other lists of records, such as photos, would be repeated in every row.
    fields = {
        key: value
        for key, value in record.items()
        if key not in holders and not (isinstance(value, list) and _records(value))
    }
    return [(review, fields | parents) for review, parents in found]


def inherited(parents: Record, review_keys: set[str]) -> Record:
    """The parents' fields, renamed where reviews have a field of that name, in any case."""
    return {_PARENT * (key.casefold() in review_keys) + key: one for key, one in parents.items()}


def _lists_reviews(key: str, items: list[Any], record: Record) -> bool:
    if _REVIEWS.fullmatch(fold(key)) and _records(items):
        return True
    # Under a review, a list of `comments` is the replies to it.
    if any(asks_opinion(name) and isinstance(one, str | None) for name, one in record.items()):
        return False
    named = key in (*_WRAPPERS, "ratings") or asks_opinion(key)
    return names_review(key) or (named and _records(items) and any(map(names_review, items[0])))


def _records(items: list[Any]) -> bool:
    return bool(items) and isinstance(items[0], dict)
