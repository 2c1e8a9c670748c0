"""Results as a spreadsheet's cells."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence

import polars as pl

from khenche.domains import BUILT_IN
from khenche.schema import POLARITIES, Kind, Polarity
from khenche.tables.cells import as_json
from khenche.tables.layout import (
    CHECKSUM,
    COMPARED,
    COMPARISONS,
    EVIDENCE,
    POINTER,
    QUOTED,
    TOPICS,
    Layout,
    aspect_sides,
    by_row,
    each,
)
from khenche.tables.workbook import MAX_CELL_CHARACTERS

PACKED = "zlib:"

_EVIDENCE = pl.col("evidence").str.replace_all(r"\s+", " ")


def spreadsheet_columns(results: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    """The plain fields, the words to read, a cell for each named topic and aspect, the lists."""
    words = {side: layout.word(side) for side in POLARITIES}
    names = {aspect: layout.aspect(aspect) for aspect in layout.aspects}
    plain = {one.name: one for one in results if not one.dtype.is_nested()}
    if layout.lang == "vi":
        domains = {name: domain.name["vi"] for name, domain in BUILT_IN.items()}
        plain["domain"] = plain["domain"].replace(domains)
        plain["polarity"] = plain["polarity"].replace(words)
    plain |= {name: quotes(results, kind) for name, kind in QUOTED.items()}
    if COMPARISONS in results:
        sentences = each(results, COMPARISONS).select("row", quote=_EVIDENCE)
        plain[COMPARED] = _joined(sentences.unique(maintain_order=True), results.height)
    opinions = each(results, "opinions").drop_nulls("evidence")
    quote = pl.concat_str(pl.col("aspect").replace(names), pl.lit(": "), _EVIDENCE)
    plain[EVIDENCE] = _joined(opinions.select("row", quote=quote), results.height)
    columns = {layout.word(name): column for name, column in plain.items()}
    lists = {one.name: _json(one) for one in results if one.dtype.is_nested()}

    reserved = {*columns, *lists, CHECKSUM, POINTER}
    aspects, topics = dict[str, pl.Series](), {}
    cells = _side_cells(aspect_sides(results), layout.aspects, words, results.height)
    for code, column in cells.items():
        aspects[code if names[code] in (*reserved, *aspects) else names[code]] = column
    if layout.topics:
        taken = {name.casefold() for name in (*reserved, *aspects)}
        cells = _side_cells(each(results, TOPICS), layout.topics, words, results.height)
        topics = {layout.marked_topic(n) if n.casefold() in taken else n: cells[n] for n in cells}
    return pl.DataFrame(columns | topics | aspects | lists)


def quotes(results: pl.DataFrame, kind: Kind) -> pl.Series:
    """The words of each review's remarks of one kind."""
    remarks = each(results, "remarks").filter(kind=kind)
    return _joined(remarks.select("row", quote=_EVIDENCE), results.height)


def unpacked(cell: str) -> str:
    return zlib.decompressobj().decompress(b64decode(cell.removeprefix(PACKED)), 10**7).decode()


def _json(lists: pl.Series) -> pl.Series:
    """A long review's remarks would not fit in one of Excel's cells. Opinions are always JSON."""
    cells = as_json(lists)
    if lists.name == "opinions":
        return cells
    for row in (cells.str.len_bytes() > MAX_CELL_CHARACTERS).arg_true():
        cells[row] = PACKED + b64encode(zlib.compress(cells[row].encode())).decode()
    return cells


def _joined(items: pl.DataFrame, height: int) -> pl.Series:
    return by_row(items, pl.col("quote"), height).list.join(" | ")


def _side_cells(
    sides: pl.DataFrame, names: Sequence[str], words: dict[Polarity, str], height: int
) -> dict[str, pl.Series]:
    """A column for each name, from (row, name, polarity)."""
    row, name, side = sides.columns
    worded = sides.sort(side, descending=True).with_columns(pl.col(side).replace(words))
    cells = worded.group_by(name, row).agg(side).with_columns(pl.col(side).list.join("; "))
    blank = pl.repeat(None, height, dtype=pl.String, eager=True)
    columns = dict.fromkeys(names, blank)
    for (one,), found in cells.sort(row).group_by(name):
        columns[one] = blank.clone().scatter(found[row], found[side])
    return columns
