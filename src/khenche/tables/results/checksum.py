"""A checksum for each row: a letter for the polarity, four digits each for opinions and remarks."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from khenche.schema import POLARITIES
from khenche.tables.cells import as_text
from khenche.tables.layout import CHECKSUM, by_row, each

CHECKSUM_FORM = "^[pnux][0-9a-f]{8}$"

_LETTERS = dict(zip(POLARITIES, "pnu", strict=True))
_LABELS = {
    "opinions": pl.concat_str("aspect", "polarity"),
    "remarks": pl.concat_str("kind", pl.col("aspects").list.join("")),
}


class Edits(NamedTuple):
    """For each row, whether someone has changed these. `any` is for the whole table."""

    polarity: pl.Series
    opinions: pl.Series
    any: bool


def checksums(results: pl.DataFrame) -> pl.Series:
    checksum = results["polarity"].replace(_LETTERS).fill_null("x")
    for field, label in _LABELS.items():
        listed = by_row(each(results, field), label, results.height).list.join("|").fill_null("")
        digits = {one: f"{zlib.crc32(one.encode()) & 0xFFFF:04x}" for one in listed.unique()}
        checksum += listed.replace_strict(digits, return_dtype=pl.String)
    return checksum


def find_edits(ours: Mapping[str, pl.Series], results: pl.DataFrame) -> Edits:
    if CHECKSUM not in ours:  # Then only its spelling can show a corrected polarity.
        spelled = as_text(ours["polarity"]).replace("", None) != results["polarity"]
        return Edits(spelled.fill_null(False), spelled.clear(), spelled.any())
    was, now = as_text(ours[CHECKSUM]), checksums(results)
    polarity, opinions = (was.str.slice(*part) != now.str.slice(*part) for part in ((0, 1), (1, 4)))
    return Edits(polarity.fill_null(False), opinions, was.ne_missing(now).any())
