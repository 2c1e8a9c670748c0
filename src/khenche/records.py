"""Many records as a column for each field, which become objects or a table only when asked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from itertools import chain, islice, repeat
from operator import attrgetter
from typing import Any, get_args, get_origin


@dataclass
class Records:
    """`columns` are in the order of the fields of `kind`, a class of schema.py."""

    kind: Any
    columns: Sequence["Column"]

    @classmethod
    def of(cls, kind: Any, objects: Sequence[Any]) -> "Records":
        values = ((one.type, list(map(attrgetter(one.name), objects))) for one in fields(kind))
        return cls(kind, [column_of(hint, own) for hint, own in values])

    def by_name(self) -> dict[str, "Column"]:
        return {one.name: own for one, own in zip(fields(self.kind), self.columns, strict=True)}

    def __iter__(self) -> Any:
        return map(self.kind, *self.columns)


@dataclass
class Tuples:
    """A tuple for each row: the next `counts[row]` of the items."""

    counts: list[int]
    items: "Column"

    def __iter__(self) -> Any:
        return map(tuple, map(islice, repeat(iter(self.items)), self.counts))


Column = list[Any] | Records | Tuples


def column_of(hint: Any, values: Iterable[Any]) -> Column:
    values = list(values)
    if get_origin(hint) is tuple:
        return Tuples(list(map(len, values)), column_of(get_args(hint)[0], chain(*values)))
    return Records.of(hint, values) if is_dataclass(hint) else values
