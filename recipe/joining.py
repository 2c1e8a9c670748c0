"""Reviews joined from labelled parts: contrast, length, and an opinion lost in plain facts."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from khenche.domains import DOMAINS
from khenche.labelled.example import Example
from khenche.schema import GENERAL, KINDS, SIDES
from recipe.sources import Mark, Review

_LINKS = (", ", ", ", ", ", ". ", ". ", " ", " ", " ", "! ", "\n")
_CONTRASTS = (" nhưng ", ", nhưng ", " nhưng mà ", " mà ", ". Tuy nhiên ", ", còn ")
_TURNS = {
    "negative": (", mỗi tội ", ", có điều ", ", tiếc là ", ". Điểm trừ là ", ", chỉ có cái là "),
    "positive": (", được cái ", ", bù lại ", ", may mà ", ". Điểm cộng là ", ", đổi lại "),
}

Pools = defaultdict[tuple[str, str], list[Review]]  # by source and domain


def join_reviews(layout: str, sources: Mapping[str, Sequence[Review]]) -> Iterator[Review]:
    pools: Pools = defaultdict(list)
    for name, reviews in sources.items():
        for review in reviews:
            pools[name, review.domain].append(review)
    ways = {
        "joined clauses": _clauses,
        "joined remarks": _remarks,
        "joined reviews": _reviews,
        "joined afterthoughts": _afterthoughts,
    }
    return ways[layout](pools, random.Random(0))


def _clauses(pools: Pools, draw: random.Random) -> Iterator[Review]:
    """Invented opinions on different aspects, and invented verdicts, among invented facts."""
    facts = {domain: pools["invented/no-opinion", domain] for domain in DOMAINS}
    for domain in DOMAINS:
        clauses = pools["invented/aspects", domain]
        for _ in range(10 * len(clauses)):
            chosen = draw.choices(clauses, k=draw.randint(2, 3))
            parts = list({r.example.passages[0].aspect: r for r in chosen}.values())
            if draw.random() < 0.2:
                parts.insert(draw.randint(0, len(parts)), draw.choice(facts[domain]))
            yield _join(parts, domain, draw)
        for _ in range(len(clauses) // 2):
            story = draw.choices(facts[domain] + facts[GENERAL], k=draw.randint(2, 25))
            yield _join(story + [draw.choice(clauses)] * (draw.random() < 0.8), domain, draw)

    phrases = pools["invented/phrases", GENERAL]
    for _ in range(4 * len(phrases)):
        verdict, other = draw.choices(phrases, k=2)
        if other.example.polarity != verdict.example.polarity:
            other = draw.choice(facts[draw.choice(list(facts))] or facts[GENERAL])
        yield _join([other, verdict], GENERAL, draw)


def _remarks(pools: Pools, draw: random.Random) -> Iterator[Review]:
    """Marked remarks in new company, so that none is judged by its neighbours."""
    for (_, domain), reviews in pools.items():
        alone = _each_remark(reviews)
        for _ in range(len(alone) // 2):
            yield _join(draw.choices(alone, k=draw.choice((1, 2, 2, 3, 4))), domain, draw)


def _afterthoughts(pools: Pools, draw: random.Random) -> Iterator[Review]:
    """A whole review, and one sentence from the other side: mostly a complaint amid praise."""
    everything = [review for reviews in pools.values() for review in reviews]
    alone: Pools = defaultdict(list)
    for remark in _each_remark(everything):
        alone[remark.example.polarity or "", remark.domain].append(remark)
    for review in everything:
        side = "negative" if review.example.polarity == "positive" else "positive"
        # Other fields have the most complaints that only a fact implies.
        others = alone[side, review.domain if draw.random() < 0.75 else GENERAL]
        if review.remarks and others and (side == "negative" or draw.random() < 0.25):
            parts = [review, draw.choice(others)]
            parts = parts if draw.random() < 0.8 else parts[::-1]
            yield _join(parts, review.domain, draw, plain=True)


def _each_remark(reviews: Sequence[Review]) -> list[Review]:
    """The remarks that can stand alone, since they name their target."""
    return [
        Review(
            review.domain,
            Example(review.example.text[mark.start : mark.end], SIDES[KINDS[mark.kind]]),
            (_moved(mark, -mark.start),),
        )
        for review in reviews
        for mark in review.remarks or ()
        if mark.target and mark.end - mark.start < 120
    ]


def _reviews(pools: Pools, draw: random.Random) -> Iterator[Review]:
    """The campaign's reviews end to end, as long as people's often are."""
    for (_, domain), reviews in pools.items():
        most, count = (4, 1.2) if domain == "restaurant" else (2, 0.4)
        for _ in range(int(count * len(reviews))):
            parts = [r.example for r in draw.choices(reviews, k=draw.randint(2, most))]
            opinions = tuple(pair for part in parts for pair in part.opinions or ())
            text = ". ".join(part.text.rstrip(". ") for part in parts)
            yield Review(domain, Example(text, opinions=opinions))


def _join(parts: Sequence[Review], domain: str, draw: random.Random, plain: bool = False) -> Review:
    """`plain` parts are sentences, with no word to link them."""
    text, passages, remarks = "", [], []
    for before, part in zip([None, *parts], parts, strict=False):
        example = part.example
        if before is not None:
            links: tuple[str, ...] = _LINKS
            if text[-1] in ".?!":
                links = (" ",)
            elif plain:
                links = (". ", ". ", "\n", " ")
            elif () not in (before.remarks, part.remarks):
                agrees = before.example.polarity == example.polarity
                links += (
                    (" và ",) if agrees else _CONTRASTS + _TURNS.get(example.polarity or "", ())
                )
            text += draw.choice(links)
        shift = len(text)
        passages += [p._replace(start=p.start + shift, end=p.end + shift) for p in example.passages]
        remarks += [_moved(mark, shift) for mark in part.remarks or ()]
        text += example.text
    text += "." if text[-1].isalpha() and draw.random() < 0.5 else ""
    verdicts = {part.example.polarity for part in parts if part.remarks != ()} or {"neutral"}
    example = Example(text, verdicts.pop() if len(verdicts) == 1 else None, None, tuple(passages))
    if all(part.example.opinions is not None for part in parts):
        example = replace(example, opinions=tuple((p.aspect, p.polarity) for p in passages))
    marked = all(part.remarks is not None for part in parts)
    return Review(domain, example, tuple(remarks) if marked else None)


def _moved(mark: Mark, shift: int) -> Mark:
    target = mark.target and (mark.target[0] + shift, mark.target[1] + shift)
    return Mark(mark.start + shift, mark.end + shift, mark.kind, target)
