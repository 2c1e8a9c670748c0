"""The workbook of results: the reviews with coloured verdicts, a summary, and every remark."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, BinaryIO

import polars as pl

from khenche.columns import RESULT_SCHEMA
from khenche.schema import KINDS, POLARITIES
from khenche.tables.cells import as_text
from khenche.tables.layout import (
    CHECKSUM,
    COMPARED,
    EVIDENCE,
    POINTER,
    QUOTED,
    Layout,
    each,
    find_name,
    our_names,
    unprefixed,
)
from khenche.tables.spool import Span, Spool
from khenche.tables.workbook import MAX_ROWS, new_workbook, write_rows

Summary = Callable[[Any, Any], None]  # Fills the sheet of XlsxWriter's (workbook, sheet).

# Blue and orange, which colour-blind readers can tell apart.
_PRAISE = {"bg_color": "#D6E8F7", "font_color": "#0B4A7A"}
_BLAME = {"bg_color": "#FBDFC9", "font_color": "#8A3A00"}
_NEITHER = {"bg_color": "#ECECEC", "font_color": "#444444"}
_BOTH = {"bg_color": "#FFF2C2", "font_color": "#5C4500"}
# The user's columns that a remark's row repeats, for pivot tables.
_MOST_REPEATED, _LONGEST_REPEATED = 8, 60


def write_results_workbook(
    chunks: Iterable[tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]],
    file: BinaryIO,
    layout: Layout,
    summary: Summary | None,
    number_formats: Mapping[str, str],
) -> None:
    """A chunk is the user's columns, ours, and the results. `summary` is called after the last."""
    theirs, ours, results = first = next(chunks := iter(chunks))
    repeated = _repeated_columns(theirs, ours)
    # The remarks wait for their turn, in a list for each sheet.
    spool, waiting = Spool(), [list[tuple[int, Span]]()]

    def frames() -> Iterator[pl.DataFrame]:
        rows = 0
        for theirs, ours, results in chain([first], chunks):
            remarks = _remark_rows(theirs[:, repeated], results, rows, layout)
            for part in [*remarks.iter_slices(min(MAX_ROWS, 20_000))] or [remarks]:
                if sum(height for height, _ in waiting[-1]) + part.height > MAX_ROWS:
                    waiting.append([])
                waiting[-1].append((part.height, spool.put(part)))
            rows += theirs.height
            yield theirs.hstack(ours)

    with new_workbook(file) as workbook:
        sheet = workbook.add_worksheet(layout.word("Reviews"))
        rows = write_rows(workbook, sheet, frames(), number_formats)
        lists = [name for name, kind in results.schema.items() if kind.is_nested()]
        _dress_reviews(workbook, sheet, rows, [*theirs.columns, *ours.columns], lists, layout)
        if summary:
            summary(workbook, workbook.add_worksheet(layout.word("Summary")))
        for number, parts in enumerate(waiting, 1):
            sheet = workbook.add_worksheet(layout.word("Remarks") + f" {number}" * (number > 1))
            stored = (spool.get(span) for _, span in parts)
            rows = write_rows(workbook, sheet, stored, number_formats)
            colours = zip(map(layout.word, KINDS), (_PRAISE, _BLAME, _NEITHER, _BOTH), strict=True)
            _colour(workbook, sheet, (1, 1, max(rows, 1), 1), dict(colours))


def _dress_reviews(
    workbook: Any, sheet: Any, rows: int, columns: list[str], lists: Sequence[str], layout: Layout
) -> None:
    def places(*codes: str) -> list[int]:
        names = (find_name(layout.word(code), columns) for code in codes)
        return [columns.index(name) for name in names if name]

    for column in places(*QUOTED, COMPARED, EVIDENCE):
        sheet.set_column(column, column, 50)
    for column in places(*lists, CHECKSUM, POINTER):
        sheet.set_column(column, column, None, None, {"hidden": True})
    polarity, evidence = places("polarity", EVIDENCE)
    sides = [layout.word(side) for side in POLARITIES]
    either = [*sides, "; ".join(sides[:2])]
    for first, last, choices in (
        (polarity, polarity, sides),
        (evidence + 1, min(places(*lists)) - 1, either),
    ):
        if first <= last:
            area = (1, first, rows, last)
            colours = zip(choices, (_PRAISE, _BLAME, _NEITHER, _BOTH), strict=False)
            _colour(workbook, sheet, area, dict(colours))
            sheet.data_validation(*area, {"validate": "list", "source": choices})


def _colour(workbook: Any, sheet: Any, area: Sequence[int], colours: Mapping[str, Any]) -> None:
    """By rules, so that a corrected cell changes colour too."""
    for value, colour in colours.items():
        rule = {"type": "cell", "criteria": "==", "value": f'"{value}"'}
        sheet.conditional_format(*area, rule | {"format": workbook.add_format(colour)})


def _repeated_columns(theirs: pl.DataFrame, ours: pl.DataFrame) -> list[int]:
    review = {column[0] for column in ours if unprefixed(column.name) == POINTER}
    return [
        index
        for index, column in enumerate(theirs)
        # Without an earlier run's results, the sheet cannot be taken for the first one.
        if column.name not in review
        and unprefixed(column.name) not in RESULT_SCHEMA
        and (as_text(column).str.len_chars() <= _LONGEST_REPEATED).all()
    ][:_MOST_REPEATED]


def _remark_rows(
    theirs: pl.DataFrame, results: pl.DataFrame, rows_before: int, layout: Layout
) -> pl.DataFrame:
    remarks = each(results, "remarks")
    names = {aspect: layout.aspect(aspect) for aspect in layout.aspects}
    shown = remarks.select(
        pl.col("row") + rows_before + 2,
        pl.col("kind").replace({kind: layout.word(kind) for kind in KINDS}),
        EVIDENCE,
        "target",
        pl.col("aspects").list.eval(pl.element().replace(names)).list.join("; "),
        "confidence",
    ).rename(layout.word)
    shown = shown.rename(our_names(shown.columns, theirs.columns))
    return shown.hstack([column.gather(remarks["row"]) for column in theirs])
