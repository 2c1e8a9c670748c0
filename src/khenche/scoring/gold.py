"""What a gold set says about how to run a system on it."""

from collections.abc import Iterable
from dataclasses import replace

from khenche.domains import DOMAINS, fitting_domains
from khenche.errors import KhencheError
from khenche.labelled.example import Example
from khenche.schema import AUTO, Schemas
from khenche.text import strip_accents


def aspects_of(examples: Iterable[Example]) -> set[str]:
    return {aspect for example in examples for aspect, _ in example.opinions or ()}


def choose_domain(examples: Iterable[Example], domains: Schemas) -> str:
    """The one domain that the gold aspects identify, or else `auto`."""
    fitting = fitting_domains(aspects_of(examples), domains)
    return fitting[0] if len(fitting) == 1 else AUTO


def valid_aspects(examples: Iterable[Example], domain: str | None = None) -> set[str]:
    """The aspects that a prediction may name: the gold set's own, and those of its domain."""
    aspects, name = aspects_of(examples), (domain or AUTO).strip().casefold()
    if name != AUTO and name not in DOMAINS:
        raise KhencheError(f"Unknown domain {domain!r}. Choose from: {AUTO}, {', '.join(DOMAINS)}.")
    fitting = fitting_domains(aspects, DOMAINS) if name == AUTO else [name]
    return aspects.union(*(DOMAINS[name] for name in fitting))


def without_accents(example: Example) -> Example:
    """The example as typed without accents. Combining ones take room, so its passages move."""

    def moved(offset: int) -> int:
        return len(strip_accents(example.text[:offset]))

    passages = (
        one._replace(start=moved(one.start), end=moved(one.end)) for one in example.passages
    )
    return replace(example, text=strip_accents(example.text), passages=tuple(passages))
