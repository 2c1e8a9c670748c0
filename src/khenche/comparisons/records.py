"""A comparison, as VLSP 2023's ComOM task defines it."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple, get_args

Label = Literal["COM+", "COM-", "COM", "SUP+", "SUP-", "SUP", "EQL", "DIF"]
LABELS: tuple[Label, ...] = get_args(Label)
ELEMENTS = ("subject", "object", "aspect", "predicate")


@dataclass(frozen=True, slots=True)
class Span:
    """Some words, with their offsets in the text as it was given, in Unicode code points."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Comparison:
    """The `label` says how the subject stands to the object. What is only implied is `None`."""

    subject: Span | None
    object: Span | None
    aspect: Span | None
    predicate: Span | None
    label: Label
    start: int
    """Where the evidence, which is the comparison's sentence, starts."""
    end: int
    evidence: str

    def to_dict(self) -> dict[str, Any]:
        """The fields as JSON values."""
        return asdict(self)


class Quintuple(NamedTuple):
    """A comparison by the positions of its tokens, counted from 0."""

    elements: tuple[tuple[int, ...], ...]  # in the order of ELEMENTS
    label: Label
