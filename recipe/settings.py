"""How each network of the recipe is trained."""

from typing import NamedTuple

from khenche.training.loop import Schedule


class Training(NamedTuple):
    schedule: Schedule
    dropout: float
    unaccented: float  # the share of reviews that are read without accents
    masked: float  # the share of tokens that are hidden
    ships: bool = False  # so it must also learn which passages have which aspects


def _labelled(epochs: int, rows: int, tokens: int, rate: float, **options: float) -> Schedule:
    return Schedule(epochs, rows, tokens, rate, word_rate=2e-3, head_rate=rate, **options)


SIZES = {"small": 128, "deep": 192}  # of a word vector, and of each LSTM

_WARY = {"weight_decay": 0.05, "averaging": 0.15}
_EAGER = {"weight_decay": 0.02, "averaging": 0.03}
PRETRAINING = {
    "small": Training(Schedule(4, 256, 3072, 4e-3, 4e-3, 4e-3), 0.02, 0.15, 0.2),
    "deep": Training(Schedule(6, 256, 3072, 3e-3, 3e-3, 3e-3, 0.03), 0.03, 0.08, 0.22),
}
GENERALIST = {
    "small": Training(_labelled(4, 64, 2560, 3.5e-3, **_WARY), 0.2, 0.12, 0.07),
    "deep": Training(_labelled(3, 64, 2560, 2e-3, **_WARY), 0.2, 0.1, 0.08),
}
SPECIALIST = {
    "small": Training(_labelled(4, 128, 2560, 3e-3, **_WARY), 0.3, 0.05, 0.1),
    "deep": Training(_labelled(3, 128, 2560, 2e-3, **_WARY), 0.3, 0.05, 0.1),
}
STUDENT_SHARE = 0.6  # of the lessons; the experts read them all
STUDENT = Training(_labelled(1, 192, 4096, 4e-3, **_EAGER), 0.02, 0.22, 0.01, ships=True)
EXPERT = Training(_labelled(1, 128, 3072, 3e-3, **_EAGER), 0.02, 0.22, 0.01, ships=True)
EXPERT_EPOCHS = {"hotel": 2, "restaurant": 2}  # Their aspects are the most and the subtlest.
CAMPAIGN = Training(_labelled(12, 32, 2048, 4e-3, **_WARY), 0.3, 0.1, 0.1, ships=True)

# The domains that share their teachers.
FIELDS = {
    "hotel": ("hotel",),
    "restaurant": ("restaurant",),
    "goods": ("phone", "beauty", "shop"),
    "general": ("general",),
}
TEACHER_WEIGHTS = {"deep": 0.65, "small": 0.35}
LEAST_REREAD = {"general": 0.15}  # Its own texts are few, and it gets those of every other field.
# For the n-gram model of polarity, by cross-validation on VLSP 2016.
COMMENT_WEIGHTS = {"vlsp2016": 1, "marked/comments": 0.4, "invented/phrases": 0.4, "uit-phone": 0.1}
LONGEST_COMMENT = 120  # tokens, outside VLSP 2016

# Chosen on the held-out reviews.
NGRAM_SHARES = (0.45, 0)  # of the polarity, in each style
BLAME_WEIGHTS = {"phone": 1.0, "beauty": 1.2, "shop": 0.6}
BACKED_BLAME_WEIGHTS = {"restaurant": 12.0, "phone": 0.5, "shop": 2.0}
NEUTRAL_REVIEW_BIAS = -1.0  # A mixed review still leans one way, as its stars show.
FORUM_BIAS = 0.5  # The network takes too many forum comments for reviews.
SPAM_BIAS = 2.4  # the labels of other sources make spam too rare
TRAVELOKA_BIAS = -1.2  # VLSP's style suits Traveloka's reviews nearly as well as their own
DOMAIN_BIASES = {"general": 0.5}
CAMPAIGN_SOURCES = ("vlsp2016", "vlsp2018/hotel", "vlsp2018/restaurant")
