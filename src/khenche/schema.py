"""What an analysis gives back.

A field is declared here and nowhere else: JSON, table columns, Spark's schema and the OpenAPI
document all follow from these classes.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Literal, get_args

Polarity = Literal["positive", "negative", "neutral"]
POLARITIES: tuple[Polarity, ...] = get_args(Polarity)
Kind = Literal["praise", "complaint", "neutral", "request"]
KINDS: tuple[Kind, ...] = get_args(Kind)
# A request counts as blame.
SIDES: dict[Kind, Polarity] = dict(zip(KINDS, (*POLARITIES, "negative"), strict=True))

Schemas = dict[str, tuple[str, ...]]  # each domain's aspects
AUTO = "auto"
GENERAL = "general"
LANGUAGES = ("vi", "en")
SPAM_THRESHOLD = 0.5

_PROBABILITY = {"ge": 0, "le": 1}


class _Record:
    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values."""
        kind: type = type(self)
        record = {name: getattr(self, name) for name in field_names(kind)}
        for name, value in record.items():
            if type(value) is tuple:
                record[name] = [one if type(one) is str else one.to_dict() for one in value]
        return record


@dataclass(frozen=True, slots=True)
class Opinion(_Record):
    """A review's one verdict on an aspect. Only the campaign systems leave fields empty."""

    aspect: str
    polarity: Polarity
    confidence: float | None = field(default=None, metadata=_PROBABILITY)
    start: int | None = None
    """Where the evidence starts in the text as it was given, in Unicode code points."""
    end: int | None = None
    evidence: str | None = None


@dataclass(frozen=True, slots=True)
class Remark(_Record):
    """One passage that praises, blames or asks for something."""

    kind: Kind
    aspects: tuple[str, ...]
    confidence: float = field(metadata=_PROBABILITY)
    start: int
    """Where the evidence starts in the text as it was given, in Unicode code points."""
    end: int
    evidence: str
    target: str | None = None
    """The words for the thing judged, unless it is only implied."""
    target_start: int | None = None
    target_end: int | None = None


@dataclass(frozen=True, slots=True)
class Result(_Record):
    """The analysis of one review. What a blank review or a model cannot give is empty."""

    text: str | None = field(metadata={"exclude": True})  # The caller already has it.
    polarity: Polarity | None
    confidence: float | None = field(metadata=_PROBABILITY)
    """The probability that the polarity is right."""
    domain: str
    opinions: tuple[Opinion, ...] = ()
    predicted_rating: float | None = field(default=None, metadata={"ge": 1, "le": 5})
    spam_probability: float | None = field(default=None, metadata=_PROBABILITY)
    """The probability that the text is no review: an advert, gibberish or pasted filler."""
    remarks: tuple[Remark, ...] = ()
    """In the text's order, never overlapping."""

    @property
    def subjective(self) -> bool:
        return bool(self.remarks)

    @property
    def mixed(self) -> bool:
        """Whether it has praise, and a complaint or a request."""
        return {"positive", "negative"} <= {SIDES[remark.kind] for remark in self.remarks}

    def __str__(self) -> str:
        from khenche.display import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from khenche.display import as_html

        return as_html(self)


@cache
def field_names(record: Any) -> tuple[str, ...]:
    """The fields of a class above that go into JSON and tables."""
    return tuple(one.name for one in fields(record) if not one.metadata.get("exclude"))


def passages_as_remarks(opinions: Iterable[Opinion]) -> tuple[Remark, ...]:
    """The remarks of a model that marks none itself. In a shared passage, the surest side wins."""
    passages: dict[tuple[int, int, str], list[Opinion]] = {}
    for one in sorted(opinions, key=lambda one: -(one.confidence or 0)):
        if one.start is not None and one.end is not None and one.evidence:
            passages.setdefault((one.start, one.end, one.evidence), []).append(one)
    return tuple(
        Remark(
            KINDS[POLARITIES.index(own[0].polarity)],
            tuple(one.aspect for one in own if one.polarity == own[0].polarity),
            own[0].confidence or 0,
            *passage,
        )
        for passage, own in sorted(passages.items())
    )
