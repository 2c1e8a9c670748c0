"""The workbook of results: the reviews with coloured verdicts, and a summary sheet."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, BinaryIO

import polars as pl

from khenche.domains import aspect_name
from khenche.schema import POLARITIES
from khenche.tables.layout import EVIDENCE, NESTED_FIELDS, find_name
from khenche.tables.tally import Tally
from khenche.tables.workbook import HEADER, new_workbook, text_writer, write_rows

# Blue and orange, which colour-blind readers can tell apart.
_COLOURS = {
    "positive": {"bg_color": "#D6E8F7", "font_color": "#0B4A7A"},
    "negative": {"bg_color": "#FBDFC9", "font_color": "#8A3A00"},
    "neutral": {"bg_color": "#ECECEC", "font_color": "#444444"},
}
_SUMMARY_WORDS = {
    "vi": ("Số đánh giá", "Để trống", "Khía cạnh", "Mã", "Khen", "Chê", "Trung tính", "Điểm ròng"),
    "en": (
        "Reviews",
        "Blank",
        "Aspect",
        "Code",
        "Positive",
        "Negative",
        "Neutral",
        "Net sentiment",
    ),
}


def write_results_workbook(
    frames: Iterable[pl.DataFrame], file: BinaryIO, *, tally: Tally, domain: str, lang: str
) -> None:
    """`tally` is read only after the last frame, so it may grow as they come."""
    first = next(frames := iter(frames))
    with new_workbook(file) as workbook:
        sheet = workbook.add_worksheet("Reviews")
        rows = write_rows(workbook, sheet, chain([first], frames))
        _mark_verdicts(workbook, sheet, first.columns, rows)
        _write_summary(workbook, tally, domain, lang)


def _mark_verdicts(workbook: Any, sheet: Any, columns: Sequence[str], rows: int) -> None:
    def place(name: str) -> int:
        return columns.index(find_name(name, columns) or name)

    polarity, evidence, opinions = place("polarity"), place(EVIDENCE), place("opinions")
    sheet.set_column(evidence, evidence, 60)
    for hidden in map(place, NESTED_FIELDS):
        sheet.set_column(hidden, hidden, None, None, {"hidden": True})
    colours = {name: workbook.add_format(colour) for name, colour in _COLOURS.items()}
    for first, last in ((polarity, polarity), (evidence + 1, opinions - 1)):
        if first > last:
            continue
        # Rules, so that a corrected cell changes colour too.
        area = (1, first, rows, last)
        for name, colour in colours.items():
            rule = {"type": "cell", "criteria": "==", "value": f'"{name}"', "format": colour}
            sheet.conditional_format(*area, rule)
        sheet.data_validation(*area, {"validate": "list", "source": list(POLARITIES)})


def _write_summary(workbook: Any, tally: Tally, domain: str, lang: str) -> None:
    reviews, blank, aspect_title, code_title, *verdicts, net_title = _SUMMARY_WORDS[lang]
    sheet = workbook.add_worksheet("Summary")
    write_text = text_writer(sheet)
    header, bold = workbook.add_format(HEADER), workbook.add_format({"bold": True})
    percent = workbook.add_format({"num_format": "+0%;-0%;0%"})
    sheet.set_column(0, 1, 36)
    sheet.set_column(2, 5, 14)
    counts = [tally.rows, *(tally.polarities[name] for name in POLARITIES), tally.blank]
    for row, (label, count) in enumerate(zip([reviews, *verdicts, blank], counts, strict=True)):
        write_text(row, 0, label, bold)
        sheet.write_number(row, 1, count)
    if not tally.aspects:
        return
    top = len(counts) + 1
    sheet.write_row(top, 0, [aspect_title, code_title, *verdicts, net_title], header)
    for row, (aspect, found) in enumerate(tally.most("negative"), top + 1):
        write_text(row, 0, aspect_name(aspect, lang, domain))
        write_text(row, 1, aspect)
        sheet.write_row(row, 2, [found[name] for name in POLARITIES])
        if judged := found["positive"] + found["negative"]:
            sheet.write_number(row, 5, (found["positive"] - found["negative"]) / judged, percent)
    for column, colour in ((2, "#7FB2DD"), (3, "#F2A66C")):
        bar = {"type": "data_bar", "bar_color": colour, "bar_solid": True}
        sheet.conditional_format(top + 1, column, top + len(tally.aspects), column, bar)
