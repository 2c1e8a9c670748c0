"""What a team's labels ask a model to learn, checked before any training. It needs no torch."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from khenche.domains import domain_for
from khenche.errors import KhencheError
from khenche.labelled.example import Example
from khenche.labelled.splitting import fingerprint, split_examples
from khenche.schema import AUTO
from khenche.text import is_blank

FEWEST_REVIEWS = 30
FEW_EXAMPLES = 20  # of one label
MOST_ASPECTS = 200
LONGEST_REVIEW = 100_000  # characters; training holds a whole review's activations
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.15, 1500


@dataclass(frozen=True)
class Task:
    train: list[Example]
    dev: list[Example]
    dev_was_given: bool
    domain: str
    aspects: tuple[str, ...]
    exclusive: bool  # every review has exactly one aspect
    aspect_names: dict[str, str]  # as the team typed them

    @property
    def scarce_labels(self) -> dict[str, int]:
        """The labels with too few examples to learn well, and how many each has."""
        counts = _count_labels(self.train if self.dev_was_given else self.train + self.dev)
        return {label: count for label, count in sorted(counts.items()) if count < FEW_EXAMPLES}


def plan_task(
    examples: Sequence[Example],
    *,
    dev: Sequence[Example] | None = None,
    domain: str | None = None,
    seed: int = 0,
    aspect_names: Mapping[str, str] = {},
) -> Task:
    """Take the aspects from the examples, and hold some out unless `dev` is given."""
    examples = _usable(examples)
    if not 0 <= seed < 2**32:
        raise KhencheError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
    if domain is not None and domain.strip().casefold() in ("", AUTO):
        raise KhencheError(f"A domain cannot be called {domain!r}. Choose a name such as 'bank'.")
    if (distinct := len({fingerprint(example.text) for example in examples})) < FEWEST_REVIEWS:
        raise KhencheError(
            f"Too few rows: {distinct} different reviews have a polarity or aspects, and training "
            f"needs {FEWEST_REVIEWS}. Label more; about 500 make a useful model."
        )
    pairs = {pair for example in examples for pair in example.opinions or ()}
    polarities = {example.polarity for example in examples} - {None}
    if len(polarities | {polarity for _, polarity in pairs}) < 2:
        only = polarities.pop() if polarities else pairs.pop()[1]
        raise KhencheError(
            f"There is one class only: every label is {only}, so a model would say that of "
            "everything. Add reviews of another polarity."
        )
    aspects = {aspect for aspect, _ in pairs}
    if len(aspects) > MOST_ASPECTS:
        raise KhencheError(
            f"The labels name {len(aspects):,} aspects, and the limit is {MOST_ASPECTS}. "
            "Merge them, or check that the aspect column is not free text."
        )
    if dev is None:
        share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / len(examples))
        train, held_out = split_examples(examples, (1 - share, share), seed)
    else:
        train, held_out = examples, _usable(dev)
        _check_dev(held_out, aspects, has_polarity=bool(polarities))
    counts = {len(dict(example.opinions)) for example in examples if example.opinions is not None}
    return Task(
        train,
        held_out,
        dev_was_given=dev is not None,
        domain=domain.strip() if domain else domain_for(aspects),
        aspects=tuple(sorted(aspects)),
        exclusive=counts == {1},
        aspect_names={key: name for key, name in aspect_names.items() if key in aspects},
    )


def _usable(examples: Sequence[Example]) -> list[Example]:
    """The reviews with a polarity or aspects, without the labels that are not learned."""
    has_aspects = any(example.opinions for example in examples)
    usable = []
    for number, example in enumerate(examples, 1):
        if len(example.text) > LONGEST_REVIEW:
            raise KhencheError(
                f"Review {number:,} has {len(example.text):,} characters, and the limit for "
                f"training is {LONGEST_REVIEW:,}. Split it, or leave it out."
            )
        opinions = example.opinions if has_aspects else None
        if not is_blank(example.text) and (example.polarity or opinions is not None):
            usable.append(replace(example, opinions=opinions, rating=None, spam=None))
    return usable


def _check_dev(dev: Sequence[Example], aspects: set[str], *, has_polarity: bool) -> None:
    named = {aspect for example in dev for aspect, _ in example.opinions or ()}
    if unknown := sorted(named - aspects):
        raise KhencheError(
            f"The dev data has aspects that the training data lacks: {', '.join(unknown)}. "
            f"The training data has: {', '.join(sorted(aspects)) or 'none'}."
        )
    if not (named if aspects else has_polarity and any(example.polarity for example in dev)):
        wanted = "aspects" if aspects else "polarities"
        raise KhencheError(f"The dev data has no {wanted}. Label it like the training data.")


def _count_labels(examples: Sequence[Example]) -> Counter[str]:
    counts = Counter(f"overall {example.polarity}" for example in examples if example.polarity)
    counts.update(" ".join(pair) for example in examples for pair in example.opinions or ())
    return counts
