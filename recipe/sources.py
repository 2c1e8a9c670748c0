"""Where training text comes from, and how each source is used. sources.toml lists them."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from khenche.domains import DOMAINS
from khenche.labelled.example import Example, Passage
from khenche.schema import GENERAL
from khenche.training.heads import Layout

HERE = Path(__file__).parent
ASPECT_STYLES = ("vlsp", "uit", "traveloka")
POLARITY_STYLES = ("forum", "review")  # A third of forum comments are neutral, and few reviews are.
FORUM, REVIEW = range(2)
LAYOUT = Layout(DOMAINS, len(ASPECT_STYLES), len(POLARITY_STYLES), rates=True)
LONGEST = 400  # tokens


class Mark(NamedTuple):
    """A marked remark. `kind` is its place in `KINDS`."""

    start: int
    end: int
    kind: int
    target: tuple[int, int] | None


@dataclass(frozen=True)
class Review:
    domain: str
    example: Example
    remarks: tuple[Mark, ...] | None = None  # all of them
    targets: tuple[Passage, ...] = ()  # some of them


@dataclass(frozen=True)
class Use:
    """How often an epoch of each stage holds each review."""

    teachers: float
    student: float
    pretraining: float = 1
    routing: float = 1  # its weight in learning to tell domains apart
    variants: float = 0  # perturbed copies of each review, for the teachers to label
    trust: float = 0.5  # the weight of its own labels against the teachers'
    reread: float = 0.04  # the share that a network for another domain reads


@dataclass(frozen=True)
class Source:
    name: str
    layout: str
    files: dict[str, float] = field(default_factory=dict)
    origin: str = ""
    terms: str = ""
    domain: str = GENERAL
    use: Use = field(kw_only=True)
    style: str | None = None
    joins: tuple[str, ...] = ()  # the sources that it is made from

    def paths(self, data: Path) -> dict[Path, float]:
        folder = HERE if self.layout.startswith(("invented", "marked")) else data
        return {folder / name: share for name, share in self.files.items()}


SOURCES = {
    name: Source(name, **entry | {"use": Use(**entry["use"])})
    for name, entry in tomllib.loads((HERE / "sources.toml").read_text("utf-8")).items()
}
