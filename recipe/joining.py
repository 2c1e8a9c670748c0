"""Reviews joined from labelled parts: contrast, length, and an opinion lost in plain facts."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from khenche.domains import DOMAINS
from khenche.labelled.example import Example, Passage
from khenche.schema import GENERAL
from recipe.sources import Review

_LINKS = (", ", ", ", ", ", ". ", ". ", " ", " ", "! ")
_CONTRASTS = (" nhưng ", ", nhưng ", " nhưng mà ", " mà ", ". Tuy nhiên ", ", còn ")
_TURNS = {
    "negative": (", mỗi tội ", ", có điều ", ", tiếc là ", ". Điểm trừ là ", ", chỉ có cái là "),
    "positive": (", được cái ", ", bù lại ", ", may mà ", ". Điểm cộng là ", ", đổi lại "),
}


def join_reviews(reviews: Sequence[Review], seed: int) -> Iterator[Review]:
    draw = random.Random(seed)
    pools = defaultdict(list)
    for review in reviews:
        pools[review.source, review.domain].append(review.example)
    facts = {domain: pools["invented/no-opinion", domain] for domain in DOMAINS}

    for domain in DOMAINS:
        if not (clauses := pools["invented/aspects", domain]):
            continue
        for _ in range(20 * len(clauses)):
            by_aspect = {
                (e.opinions or ())[0][0]: e for e in draw.sample(clauses, draw.randint(2, 3))
            }
            parts = list(by_aspect.values())
            if draw.random() < 0.2:
                parts.insert(draw.randint(0, len(parts)), draw.choice(facts[domain]))
            yield Review("joined/invented", domain, _join(parts, draw))
        for _ in range(500):
            story = draw.choices(facts[domain] + facts[GENERAL], k=draw.randint(2, 30))
            ending = [draw.choice(clauses)] if draw.random() < 0.8 else []
            yield Review("joined/invented", domain, _join(story + ending, draw))

    phrases = pools["invented/phrases", GENERAL]
    for _ in range(8 * len(phrases)):
        verdict, other = draw.sample(phrases, 2)
        if other.polarity != verdict.polarity:
            other = draw.choice(facts[draw.choice(list(facts))] or facts[GENERAL])
        yield Review("joined/invented", None, _join([other, verdict], draw))

    for domain, count, most in (("restaurant", 8000, 4), ("hotel", 3000, 2)):
        real = pools[f"vlsp2018/{domain}", domain]
        for _ in range(count if real else 0):
            parts = draw.sample(real, draw.randint(2, most))
            if draw.random() < 0.3:
                parts[-1] = draw.choice(pools["invented/aspects", domain])
            opinions = tuple(pair for part in parts for pair in part.opinions or ())
            text = ". ".join(part.text.rstrip(". ") for part in parts)
            yield Review("joined/vlsp", domain, Example(text, opinions=opinions))


def _join(parts: Sequence[Example], draw: random.Random) -> Example:
    """Invented parts as one review, with each part's words as its opinion's passage."""
    text = ""
    passages: list[Passage] = []
    for before, part in zip([None, *parts], parts, strict=False):
        if before is not None:
            links: tuple[str, ...] = _LINKS
            if text[-1] in ".?!":
                links = (" ",)
            elif before.opinions and part.opinions and before.polarity != part.polarity:
                links += _CONTRASTS + _TURNS.get(part.polarity or "", ())
            elif before.opinions and part.opinions:
                links += (" và ",)
            text += draw.choice(links)
        end = len(text) + len(part.text)
        passages += [Passage(len(text), end, *pair) for pair in part.opinions or ()]
        text += part.text
    text += "." if text[-1].isalpha() and draw.random() < 0.5 else ""
    verdicts = {part.polarity for part in parts if part.opinions != ()} or {"neutral"}
    labelled = all(part.opinions is not None for part in parts)
    return Example(
        text,
        verdicts.pop() if len(verdicts) == 1 else None,
        tuple((passage.aspect, passage.polarity) for passage in passages) if labelled else None,
        tuple(passages),
    )
