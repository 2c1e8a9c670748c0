"""A column's cells as labels."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import TypeVar

import polars as pl

from khenche.errors import KhencheError
from khenche.tables.cells import as_text
from khenche.tables.labels import Pair, is_nothing, parse_sides

Place = Callable[[int], str]  # Where a row is in its file.
Value = TypeVar("Value")


def parse_cells(column: pl.Series, parse: Callable[[str], Value], place: Place) -> dict[str, Value]:
    """What each different cell that holds anything means. A mistake is refused with its place."""
    cells, values = as_text(column), {}
    for cell in cells.unique(maintain_order=True):
        try:
            if not is_nothing(cell):
                values[cell] = parse(cell)
        except KhencheError as error:
            row = (cells == cell).arg_true()[0]
            raise KhencheError(f"{place(row)}, column {column.name!r}: {error}") from None
    return values


def parse_column(
    column: pl.Series, parse: Callable[[str], Value], place: Place
) -> list[Value | None]:
    return list(map(parse_cells(column, parse, place).get, as_text(column).to_list()))


def pairs_by_row(sides: pl.DataFrame) -> defaultdict[int, list[Pair]]:
    pairs = defaultdict(list)
    for row, aspect, polarity in sides.iter_rows():
        pairs[row].append((aspect, polarity))
    return pairs


def stated_sides(table: pl.DataFrame, columns: Mapping[str, str], place: Place) -> pl.DataFrame:
    """What the aspects' columns say, as (row, aspect, polarity)."""
    schema = pl.Schema({"row": pl.get_index_type(), "aspect": pl.String(), "polarity": pl.String()})
    found = [schema.to_frame()]
    for aspect, name in columns.items():
        sides = parse_cells(table[name], parse_sides, place)
        meanings = [(cell, aspect, side) for cell in sides for side in dict.fromkeys(sides[cell])]
        known = pl.DataFrame(meanings, {"cell": str, "aspect": str, "polarity": str}, orient="row")
        cells = as_text(table[name]).to_frame("cell").with_row_index("row")
        found.append(cells.join(known, on="cell", maintain_order="left_right").drop("cell"))
    return pl.concat(found)
