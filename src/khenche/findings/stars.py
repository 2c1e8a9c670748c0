"""Stars as people write them: 5, "4,5", "5 sao", "8/10" or "★★★★☆"."""

import re
import unicodedata
from typing import NamedTuple

import polars as pl

_RATING = (
    r"^(?:rated )?(?<score>\d+(?:[.,]\d+)?(?:e[+-]?\d+)?) ?(?<unit>sao|stars?|điểm|[*★⭐])?"
    r" ?(?:(?:/|trên|out of|of) ?(?<scale>5|10)(?:[.,]0)?)? ?(?<last>sao|stars?|điểm)?$"
)
_SYMBOLS = "^[★⭐*]+☆*$"
# Not the number of a form's question, as in "10. Bạn đánh giá mấy sao?" or "Câu 10".
_OUT_OF_TEN = re.compile(
    r"(?i)(?:/|\b[01] ?[-–]|(?:\b|_)(?:of|to|đến|trên|thang|điểm|scale|max|score|rating))"
    r"[ _]*10(?!\d)|\(10\)|(?<!câu )(?<!\w)10[ -]?(?:điểm|sao|points?|stars?)"
)


class Stars(NamedTuple):
    values: pl.Series
    scale: int


def read_stars(cells: pl.Series, *, bare: bool = True) -> Stars:
    """Each cell's stars on the column's scale, or null. `bare` lets in numbers with no unit."""
    text = cells.cast(pl.String).str.slice(0, 40).str.normalize("NFKC").str.to_lowercase()
    text = text.str.replace_all("[\\s\ufe0f]+", " ").str.strip_chars()
    symbols = pl.lit(text.str.replace_all(" ", ""))
    drawn = pl.when(symbols.str.contains(_SYMBOLS)).then(symbols.str.count_matches("[★⭐*]"))
    written = pl.col("score").str.replace(",", ".").cast(pl.Float64, strict=False)
    marked = pl.any_horizontal(pl.col("unit", "scale", "last").is_not_null())
    parts = (
        text.str.extract_groups(_RATING)
        .struct.unnest()
        .select(
            score=pl.coalesce(drawn, pl.when(marked | bare).then(written)),
            scale=pl.col("scale").cast(pl.Int64),
        )
    )
    scale = _scale(parts, cells.name)
    stars = pl.col("score") * scale / pl.col("scale").fill_null(scale)
    # Exports write 0 where no stars were given.
    valid = pl.when(stars.is_between(0, scale, closed="right")).then(stars)
    return Stars(parts.select(valid).to_series(), scale)


def _scale(parts: pl.DataFrame, header: str) -> int:
    scores = parts.filter(pl.col("score").is_between(0, 10, closed="right"))
    tens = (scores["scale"] == 10).fill_null(scores["score"] > 5).sum()
    # One mistyped 7 must not halve everyone else's five stars.
    return (
        10
        if tens * 20 > len(scores) or _OUT_OF_TEN.search(unicodedata.normalize("NFC", header))
        else 5
    )
