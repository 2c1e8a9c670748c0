"""Running counts of a file's results, for the summaries."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl

from khenche.schema import Polarity
from khenche.tables.layout import each_opinion


@dataclass
class Tally:
    rows: int = 0
    blank: int = 0
    polarities: Counter[Polarity] = field(default_factory=Counter)
    aspects: dict[str, Counter[Polarity]] = field(default_factory=dict)

    def add(self, results: pl.DataFrame, *, blank: int) -> None:
        self.rows += results.height
        self.blank += blank
        self.polarities.update(dict(results["polarity"].drop_nulls().value_counts().rows()))
        counts = each_opinion(results).group_by("aspect", "polarity").len()
        for aspect, polarity, count in counts.rows():
            self.aspects.setdefault(aspect, Counter())[polarity] += count

    def most(self, polarity: Polarity) -> list[tuple[str, Counter[Polarity]]]:
        """The aspects, from the one that has this polarity most often."""
        return sorted(self.aspects.items(), key=lambda item: (-item[1][polarity], item[0]))
