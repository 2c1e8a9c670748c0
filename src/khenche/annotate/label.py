"""What one person says about one review."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Final, Literal

from khenche.schema import Polarity

USELESS: Final = "useless"


@dataclass(frozen=True)
class Label:
    """`useless` is a review with no opinion in it. Only a suggestion can lack the polarity."""

    polarity: Polarity | Literal["useless"] | None
    aspects: dict[str, Polarity]

    def about(self, aspects: Collection[str]) -> "Label":
        """The label without what it says of any other aspect."""
        return Label(self.polarity, {a: one for a, one in self.aspects.items() if a in aspects})

    def encode(self) -> str:
        """Equal labels give equal text, so the database can compare them."""
        fields = {"polarity": self.polarity, "aspects": dict(sorted(self.aspects.items()))}
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


@lru_cache(maxsize=4096)
def decode(stored: str) -> Label:
    return Label(**json.loads(stored))


USELESS_LABEL = Label(USELESS, {})
