"""How each network of the recipe is trained."""

from typing import NamedTuple

from khenche.training.loop import Schedule


class Training(NamedTuple):
    schedule: Schedule
    dropout: float
    unaccented: float  # the share of reviews that are read without accents


def _labelled(epochs: int, rows: int, tokens: int, rate: float, **options: float) -> Schedule:
    return Schedule(epochs, rows, tokens, rate, word_rate=2e-3, head_rate=4e-3, **options)


_GUESSING = {"masking": 0.18, "guess_weight": 1, "guess_among": 4096, "label_weight": 0}
_WARY = {"weight_decay": 0.05, "masking": 0.1, "averaging": 0.15}
_STEADY = {"weight_decay": 0.03, "masking": 0.05, "averaging": 0.05}
_EAGER = {"weight_decay": 0.02, "masking": 0.01, "averaging": 0.02}
TRAININGS = {
    "pretrained": Training(Schedule(3, 256, 3072, 4e-3, 4e-3, 4e-3, **_GUESSING), 0.02, 0.15),
    "generalist": Training(_labelled(5, 64, 3072, 4e-3, **_STEADY), 0.15, 0.2),
    "specialist": Training(_labelled(6, 48, 2048, 3e-3, **_WARY), 0.3, 0.05),
    "newcomer": Training(_labelled(10, 48, 2048, 3e-3, **_WARY), 0.3, 0.05),
    "judge": Training(_labelled(4, 64, 3072, 3e-3, **_WARY), 0.3, 0.05),
    "transformer": Training(Schedule(4, 32, 2048, 4e-5, 4e-5, 5e-4, masking=0.03), 0.1, 0.03),
    "student": Training(_labelled(2, 192, 4096, 4e-3, **_EAGER), 0.02, 0.22),
    "revision": Training(Schedule(1, 128, 4096, 1.7e-3, 4e-3, 1.7e-3, masking=0.04), 0.05, 0.15),
    "campaign": Training(_labelled(12, 32, 2048, 4e-3, **_WARY), 0.3, 0.1),
}

VECTORS_FROM = "FacebookAI/xlm-roberta-large"
# The domains that share their aspect teachers.
FIELDS = {"hotel": ("hotel",), "restaurant": ("restaurant",), "goods": ("phone", "beauty", "shop")}
# How often one of the transformer's epochs holds each source's reviews.
TRANSFORMER_REPEATS = {
    "vlsp2016": 1,
    "invented/phrases": 0.7,
    "invented/no-opinion": 0.3,
    "invented/other-fields": 0.3,
    "shopee": 0.04,
    "tiki": 0.015,
}
# Added to the log odds of the shipped network's traits, as chosen on the held-out reviews.
LEANINGS = (
    *(0, 0),  # forum, review
    *(0, 0, -1.2),  # VLSP, UIT, Traveloka: VLSP's habit suits Traveloka's reviews nearly as well
    *(0, 0, 0, 0.6, 0, 0.6),  # domains: beauty and general are the scarce ones
    *(0, 0, 0, 0, 0),  # stars
    *(0, 0.6),  # spam, which the labels of other sources make too rare
)
CAMPAIGN_SOURCES = ("vlsp2016", "vlsp2018/hotel", "vlsp2018/restaurant")
