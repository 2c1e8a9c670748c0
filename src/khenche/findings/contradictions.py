"""Reviews whose stars say the opposite of their words.

Stars are right more often than the model, so only a plain, one-sided text can contradict them.
"""

from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from khenche.findings.quotes import CANDIDATES, Quote, candidates, first_quotes
from khenche.findings.reviews import Reviews
from khenche.schema import SIDES

SURE = 0.9
# Beside few stars, such a word mostly brings a complaint that the model has missed.
_RESERVATION = (
    r"(?i)\b(?:kh[oô]ng|k[oôg]?|h[oô]ng|hok|ch[uư]a|ch[aẳ]ng|chả|nh[uư]ng|nh?g?ma|m[aà]|tuy|h[oơ]i"
    r"|m[oỗ]i t[oộ]i|b[iị]|thi[eế]u|l[oỗ]i|sai|n[eế]u|mong|t[uư][oở]ng|tạm|thôi|sao)\b|\?"
)


@dataclass(frozen=True)
class Contradiction:
    stars: Literal["high", "low"]
    remarks: pl.DataFrame = field(repr=False)
    """The surest contradicting remark of each review."""
    quotes: list[Quote]

    @property
    def key(self) -> str:
        return f"stars:{self.stars}"

    @property
    def count(self) -> int:
        return len(self.remarks)


def find_contradictions(reviews: Reviews) -> list[Contradiction]:
    if not reviews.counted["stars"].count():
        return []
    stars, rating = pl.col("stars") * 5 / reviews.star_scale, pl.col("predicted_rating")
    sure = reviews.counted.filter(pl.col("confidence").fill_null(1) >= SURE)
    high = sure.filter(stars >= 4, rating.fill_null(1) <= 2.5, polarity="negative")
    low = sure.filter(stars <= 2, rating.fill_null(5) >= 4, polarity="positive")
    low = low.filter(~pl.col("text").str.normalize("NFC").str.contains(_RESERVATION))
    return [
        _one_sided(reviews, "high", high, "complaint"),
        _one_sided(reviews, "low", low, "praise"),
    ]


def _one_sided(
    reviews: Reviews,
    stars: Literal["high", "low"],
    rows: pl.DataFrame,
    kind: Literal["complaint", "praise"],
) -> Contradiction:
    agreeing = pl.col("kind").is_in([one for one in SIDES if SIDES[one] == SIDES[kind]])
    remarks = (
        reviews.remarks.filter(pl.col("row").is_in(rows["row"].implode()))
        .filter(agreeing.all().over("row"), kind=kind)
        .sort("confidence", descending=True, maintain_order=True)
        .unique("row", keep="first", maintain_order=True)
    )
    return Contradiction(
        stars, remarks, first_quotes(reviews, candidates(remarks.head(CANDIDATES)))
    )
