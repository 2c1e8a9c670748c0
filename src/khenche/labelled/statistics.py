"""What a labelled set holds: its labels, its repeated reviews, and those it shares with others."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from khenche.labelled.example import Example
from khenche.labelled.splitting import fingerprint, group_copies
from khenche.schema import POLARITIES, Polarity


@dataclass(frozen=True)
class Statistics:
    reviews: int
    mean_words: float
    """Counted between spaces, so in Vietnamese they are syllables."""
    unlabelled: int
    duplicates: int
    """Reviews that repeat an earlier one."""
    conflicts: int
    """Texts whose copies have different polarities or opinions."""
    polarity: dict[Polarity, int]
    pairs: int
    passages: int
    aspects: dict[str, dict[Polarity, int]]
    """The most frequent first."""
    stars: dict[str, int]
    spam: dict[str, int]


def describe(examples: Sequence[Example]) -> Statistics:
    groups = [[examples[index] for index in group] for group in group_copies(examples)]
    pairs = Counter(pair for example in examples for pair in set(example.opinions or ()))
    aspects = {
        aspect: {polarity: pairs[aspect, polarity] for polarity in POLARITIES}
        for aspect in sorted({aspect for aspect, _ in pairs})
    }
    polarities = Counter(example.polarity for example in examples if example.polarity)
    stars = Counter(example.rating for example in examples if example.rating is not None)
    spam = Counter(example.spam for example in examples if example.spam is not None)
    words = sum(len(example.text.split()) for example in examples)
    return Statistics(
        reviews=len(examples),
        mean_words=round(words / max(len(examples), 1), 1),
        unlabelled=sum(example == Example(example.text) for example in examples),
        duplicates=len(examples) - len(groups),
        conflicts=sum(_disagree(group) for group in groups if len(group) > 1),
        polarity={name: polarities[name] for name in POLARITIES} if polarities else {},
        pairs=pairs.total(),
        passages=sum(len(example.passages) for example in examples),
        aspects=dict(sorted(aspects.items(), key=lambda item: -sum(item[1].values()))),
        stars={f"{rating:g}": stars[rating] for rating in sorted(stars)},
        spam={"spam": spam[True], "not spam": spam[False]} if spam else {},
    )


def count_overlap(examples: Sequence[Example], others: Sequence[Example]) -> int:
    """How many of `examples` have a copy among `others`."""
    seen = {fingerprint(example.text) for example in others}
    return sum(fingerprint(example.text) in seen for example in examples)


def _disagree(copies: Sequence[Example]) -> bool:
    polarities = {copy.polarity for copy in copies if copy.polarity}
    opinions = {frozenset(copy.opinions) for copy in copies if copy.opinions is not None}
    return len(polarities) > 1 or len(opinions) > 1
