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


SIZE = 128  # of a word vector, and of each LSTM

_WARY = {"weight_decay": 0.05, "averaging": 0.15}
_EAGER = {"weight_decay": 0.02, "averaging": 0.03}
PRETRAINING = Training(Schedule(5, 256, 3072, 4e-3, 4e-3, 4e-3), 0.02, 0.15, 0.2)
GENERALIST = Training(_labelled(4, 64, 2560, 3.5e-3, **_WARY), 0.2, 0.12, 0.07)
ASPECT_TEACHER = Training(_labelled(4, 48, 2048, 3e-3, **_WARY), 0.3, 0.05, 0.1)
REMARK_TEACHER = Training(_labelled(3, 64, 2560, 3e-3, **_WARY), 0.3, 0.05, 0.1)
STUDENT = Training(_labelled(1, 192, 4096, 4e-3, **_EAGER), 0.02, 0.22, 0.01, ships=True)
EXPERT = Training(_labelled(1, 128, 3072, 3e-3, **_EAGER), 0.02, 0.22, 0.01, ships=True)
REVISION = EXPERT._replace(
    schedule=_labelled(1, 96, 3072, 2.5e-3, seed=1, **_EAGER), unaccented=0.15
)
CAMPAIGN = Training(_labelled(12, 32, 2048, 4e-3, **_WARY), 0.3, 0.1, 0.1, ships=True)
TRANSFORMER = Schedule(2, 24, 1536, 2.5e-5, 0, 5e-4)

# The domains that share their aspect teachers.
FIELDS = {"hotel": ("hotel",), "restaurant": ("restaurant",), "goods": ("phone", "beauty", "shop")}
# The texts most like the campaign's comments, and how many of them the transformer labels.
FORUM_SOURCES = ("vlsp2016", "news", "thegioididong", "uit-phone", "viocd")
FORUM_TEXTS = 15_000
STUDENT_SHARE = 0.6  # of the lessons; the experts read them all
# Beside its own domain's texts, an expert rereads this share of the others, and of forum comments.
# Those named here also learn from the transformer, since forum comments are sent to them.
REREAD = {"general": (0.25, 1), "phone": (0.06, 0.7), "shop": (0.08, 0.3)}
REREAD_BY_DEFAULT = (0.06, 0.06)
# Its revision holds this share of its lessons, lest it forget them, and these sources this often.
REVISED_SHARES, REVISED_SHARE = {"hotel": 0.35, "restaurant": 0.35, "general": 0.12}, 0.2
REVISED_SOURCES = {
    "invented/remarks": 8,
    "invented/no-opinion": 3,
    "marked": 0.7,
    "marked/doubtful": 0.7,
    "joined/afterthoughts": 0.4,
    "targets/restaurant": 1,
}
REVISION_KEPT = 0.6  # The expert that ships lies this far from before its revision to after.
REVISED_ON_COMMENTS = ("general", "phone")

# Chosen on the held-out reviews.
NGRAM_SHARES = (0.45, 0)  # of the polarity, in each style
BLAME_WEIGHTS = {"restaurant": 3.0, "phone": 1.3, "beauty": 1.2}
NEUTRAL_REVIEW_BIAS = -1.0  # A mixed review still leans one way, as its stars show.
FORUM_BIAS = 0.5  # The network takes too many forum comments for reviews.
SPAM_BIAS = 2.55  # the labels of other sources make spam too rare
TRAVELOKA_BIAS = -1.2  # VLSP's style suits Traveloka's reviews nearly as well as their own
DOMAIN_BIASES = {"general": 0.5}
CAMPAIGN_SOURCES = ("vlsp2016", "vlsp2018/hotel", "vlsp2018/restaurant")
