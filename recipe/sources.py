"""Where training text comes from, and how each source is used."""

from dataclasses import dataclass

from khenche.domains import DOMAINS
from khenche.labelled.example import Example
from khenche.training.heads import Layout

LAYOUT = Layout(DOMAINS, aspect_habits=3, polarity_habits=2, rates=True)
LONGEST = 500  # tokens: a transformer has 512 positions
VLSP, UIT, TRAVELOKA = range(3)  # habits of labelling aspects
FORUM, REVIEW = range(2)  # habits of labelling polarity: a third of forum comments are neutral


@dataclass(frozen=True)
class Review:
    source: str
    domain: str | None
    example: Example


@dataclass(frozen=True)
class Source:
    teacher_repeats: float  # how often one of the teacher's epochs holds each review
    student_repeats: float
    variants: float = 0  # perturbed copies of each review, for the teacher to label
    trust: float = 0.5  # the weight of its own labels against the teacher's
    habit: int | None = None


SOURCES = {
    "vlsp2016": Source(2, 4, variants=16),
    "vlsp2018/hotel": Source(2, 5, variants=24, habit=VLSP),
    "vlsp2018/restaurant": Source(1.5, 4, variants=16, habit=VLSP),
    "uit-hotel": Source(1, 3, variants=8, habit=UIT),
    "uit-restaurant": Source(1, 4, variants=10, habit=UIT),
    "traveloka-hotel": Source(1, 2, variants=6, habit=TRAVELOKA),
    "uit-phone": Source(1, 3, variants=6),
    "beauty": Source(0.6, 1.5, variants=3),
    "shop": Source(1, 2, variants=5),
    "spam": Source(0.7, 1.5, variants=3),
    # The corpus: stars, a polarity or nothing.
    "shopee": Source(0.6, 1, variants=1.5, trust=0.2),
    "tiki": Source(0.4, 1, variants=1, trust=0.2),
    "hasaki": Source(0.4, 1, variants=1, trust=0.2),
    "foody": Source(0.15, 1, trust=0.2),
    "ntc-scv": Source(0.05, 0.5, trust=0.2),
    "agoda-traveloka": Source(0.4, 1, variants=3, trust=0.2),
    "traveloka": Source(0.05, 1),
    "ds102": Source(0.1, 1, variants=2),
    "books": Source(0.1, 1, variants=1),
    "thegioididong": Source(0.1, 1, variants=3),
    "vilexnorm": Source(0.2, 1, variants=1),
    "viocd": Source(0.4, 1, variants=4),
    # Model-labelled sentences from recipe/invented, and reviews joined from those or real ones.
    "invented/aspects": Source(1, 3, variants=4, trust=0.9),
    "invented/phrases": Source(1.5, 8, variants=3, trust=1),
    "invented/no-opinion": Source(1.5, 6, variants=10, trust=1),
    "invented/other-fields": Source(2, 4, variants=30, trust=0.9),
    "joined/invented": Source(0.1, 0.7, trust=0.8),
    "joined/vlsp": Source(0.2, 0.5, habit=VLSP),
}
