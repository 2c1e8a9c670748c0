"""The paper's findings, each as a comparison of two runs."""

from typing import NamedTuple

from khenche.campaigns.reproduction.sets import COMMENTS, DOMAINS

SIGNIFICANCE = 0.05


class Finding(NamedTuple):
    """The paper says that `winner` beats `loser`."""

    finding: str
    label: str
    winner: str
    loser: str
    data: str = COMMENTS
    figure: str = "average_f1"


_ENTROPY = "2016: maximum entropy beats SVM"
_NETWORK = "2016: the network beats SVM"
_TFIDF = "2016: plain TF-IDF beats lexicon features"
_DICTIONARIES = "2016: dictionaries help"
_SA1 = "2018: sa1 is the best system"
_SVM = "2018: linear SVMs beat the network"

# A 2016 comparison sets a team's best variant against itself with one thing changed.
FINDINGS = [
    Finding(
        _ENTROPY, "sa1 (published: by about 7)", "2016-sa1", "2016-sa1/svm-n-grams-and-dictionaries"
    ),
    Finding(_DICTIONARIES, "sa1, against n-grams", "2016-sa1", "2016-sa1/maximum-entropy-n-grams"),
    Finding(_NETWORK, "sa2, on TF-IDF", "2016-sa2", "2016-sa2/svm-tf-idf"),
    Finding(_NETWORK, "sa5, on TF-IDF", "2016-sa5", "2016-sa5/svm-tf-idf"),
    Finding(
        _TFIDF, "sa2, against VietSentiWordNet", "2016-sa2", "2016-sa2/network-vietsentiwordnet"
    ),
    Finding(
        _TFIDF, "sa2, against both", "2016-sa2", "2016-sa2/network-tf-idf-and-vietsentiwordnet"
    ),
    Finding(
        _TFIDF, "sa5, against sentiment weights", "2016-sa5", "2016-sa5/network-tf-idf-by-sentiment"
    ),
    Finding(_TFIDF, "sa5, against objectivity", "2016-sa5", "2016-sa5/network-objectivity"),
    *(
        Finding(
            finding,
            f"{winner} against {loser}, {domain}, phase {phase}",
            f"2018-{winner}",
            f"2018-{loser}",
            domain,
            f"phase_{phase.lower()}_f1",
        )
        for finding, winner, loser in (
            (_SVM, "sa1", "sa2"),
            (_SVM, "sa3", "sa2"),
            (_SA1, "sa1", "sa3"),
        )
        for domain in DOMAINS
        for phase in "AB"
    ),
]


def verdict(gap: float, p_value: float) -> str:
    if p_value >= SIGNIFICANCE:
        return "no clear difference"
    return "holds" if gap > 0 else "reversed"
