"""What the reviews compare the reviewed thing with."""

from dataclasses import dataclass, field

import polars as pl

from khenche.comparisons.column import COMPARISONS_TYPE
from khenche.comparisons.rivals import Rival, group_by_rival
from khenche.findings.quotes import QUOTES, Quote, excerpt
from khenche.findings.reviews import Reviews

_MOST = 100


@dataclass(frozen=True)
class RivalFinding:
    rival: Rival
    passages: pl.DataFrame = field(repr=False)
    quotes: list[tuple[Quote, str]]
    """Each with how the reviewed thing comes out."""

    @property
    def key(self) -> str:
        return f"rival:{self.rival.kind or ''}:{self.rival.name}"

    @property
    def count(self) -> int:
        return len(self.rival.rows)


def list_rivals(reviews: Reviews) -> list[RivalFinding] | None:
    """The most mentioned first, or None where nobody looked or no text was kept to quote."""
    if reviews.comparisons is None or not reviews.detailed:
        return None
    rows, found = reviews.only_counted(reviews.comparisons)
    found = found.str.json_decode(COMPARISONS_TYPE) if found.dtype == pl.String else found
    texts, schema = reviews.rows["text"], dict.fromkeys(("row", "start", "end"), pl.UInt32)
    return [
        RivalFinding(
            rival,
            pl.DataFrame([quote[:3] for quote in rival.quotes], schema, orient="row"),
            [
                (Quote(row, "", excerpt(texts[row][start:end]), ""), outcome)
                for row, start, end, outcome in rival.quotes[:QUOTES]
            ],
        )
        for rival in group_by_rival(zip(rows, found.to_list(), strict=True))[:_MOST]
    ]
