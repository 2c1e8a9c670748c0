"""Reviews nested in a JSON record, as in `{"title": "Hoa Mai", "reviews": [{…}, {…}]}`."""

import re
from typing import Any

from khenche.tables.column_names import asks_opinion, mentions_review, names_reply, names_review
from khenche.text import fold

Record = dict[str, Any]

_PARENT = "parent."
_REVIEWS = re.compile(r"(.* )?(reviews?|danh gia)( (list|data|extended))?")
_STARS = re.compile(r"rating|star|sao$", re.IGNORECASE)
_WRAPPERS = ("data", "items", "list", "result", "results")


def nested_reviews(record: Record, depth: int = 5) -> list[tuple[Record, Record]]:
    """Each review that a record holds, with the fields of the records around it."""
    found: list[tuple[Record, Record]] = []
    holders = set()
    keyed, is_review = _is_keyed(record), _is_review(record)
    for key, value in record.items():
        if not isinstance(value, list | dict) or not depth or names_reply(key):
            continue
        inner: list[tuple[Record, Record]]
        items = value if isinstance(value, list) else [value]
        listed = isinstance(value, list) and _lists_reviews(key, value, is_review)
        if listed or (keyed and _records(items) and _is_review(items[0])):
            inner = [(item if isinstance(item, dict) else {"text": item}, {}) for item in items]
        elif not is_review or (isinstance(value, dict) and mentions_review(key)):
            records = (item for item in items if isinstance(item, dict))
            inner = [pair for item in records for pair in nested_reviews(item, depth - 1)]
        else:
            continue
        found += [(review, {"key": key} | own if keyed else own) for review, own in inner]
        holders |= {key} if inner or keyed else set()
    # Other lists of records, such as photos, would be repeated in every row.
    fields = {key: one for key, one in record.items() if key not in holders and not _records(one)}
    return [(review, fields | parents) for review, parents in found]


def holds_reviews(record: Record) -> bool:
    """Whether a record is a place with its reviews, or one that has none yet."""
    none_yet = any(one == [] and _REVIEWS.fullmatch(fold(key)) for key, one in record.items())
    return (none_yet and not _is_review(record)) or bool(nested_reviews(record))


def inherited(parents: Record, review_keys: set[str]) -> Record:
    """The parents' fields, renamed where reviews have a field of that name, in any case."""
    return {_PARENT * (key.casefold() in review_keys) + key: one for key, one in parents.items()}


def _is_review(record: Record) -> bool:
    return any(
        asks_opinion(key) if isinstance(one, str) else one is None and names_review(key)
        for key, one in record.items()
    )


def _is_keyed(record: Record) -> bool:
    """Whether the keys are data, as in `{"Hoa Mai": […], "Sen Vàng": […]}`."""
    return (
        all(isinstance(one, list | dict) for one in record.values())
        and not all(re.fullmatch("[a-z][A-Za-z_]*", key) for key in record)
        and not any(names_review(key) or names_reply(key) for key in record)
    )


def _lists_reviews(key: str, items: list[Any], under_review: bool) -> bool:
    if not _records(items):
        return names_review(key) and not under_review
    written = any(map(names_review, items[0]))
    if _REVIEWS.fullmatch(fold(key)):
        return True
    # Under a review, a list of `comments` is the replies to it, and those have no stars.
    rated = written and any(map(_STARS.search, items[0]))
    if under_review:
        return rated and names_review(key)
    named = key in (*_WRAPPERS, "ratings") or asks_opinion(key)
    return names_review(key) or rated or (named and written)


def _records(items: Any) -> bool:
    return isinstance(items, list) and bool(items) and isinstance(items[0], dict)
