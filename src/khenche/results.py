"""What an analysis gives back."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

Polarity = Literal["positive", "negative", "neutral"]
POLARITIES: tuple[Polarity, ...] = get_args(Polarity)


@dataclass(frozen=True, slots=True)
class Opinion:
    """One aspect that a review praises or blames.

    `evidence == text[start:end]` in the text as it was given. Only the campaign systems leave
    fields `None`.
    """

    aspect: str
    polarity: Polarity
    confidence: float | None = None
    start: int | None = None
    end: int | None = None
    evidence: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}


@dataclass(frozen=True, slots=True)
class Result:
    """The analysis of one review. What a blank review or a model cannot give is `None`."""

    text: str | None
    polarity: Polarity | None
    confidence: float | None
    domain: str
    opinions: tuple[Opinion, ...] = ()
    predicted_rating: float | None = None
    spam_probability: float | None = None

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values, without the text, which the caller already has."""
        return {
            "polarity": self.polarity,
            "confidence": self.confidence,
            "domain": self.domain,
            "opinions": [opinion.to_dict() for opinion in self.opinions],
            "predicted_rating": self.predicted_rating,
            "spam_probability": self.spam_probability,
        }

    def __str__(self) -> str:
        from khenche.display import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from khenche.display import as_html

        return as_html(self)
