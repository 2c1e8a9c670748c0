"""Until `annotate` calls `can_head_column`."""

from collections.abc import Mapping, Sequence

import polars as pl

from khenche.labelled.label_columns import LabelColumns, find_label_columns


def find_roles(cells: Mapping[str, Sequence[str | None]]) -> LabelColumns:
    return find_label_columns({name: pl.Series(one) for name, one in cells.items()})
