"""The ten systems, as Nguyen Thi Minh Huyen et al. (2018) describe them.

The paper gives learners and features but no settings, so the numbers were chosen on dev data.
docs/campaigns.md says how, and names the substitutes for what the teams did not publish.
"""

from khenche.campaigns.classifiers import AspectsThenPolarity, OverallPolarity, PairsAsLabels
from khenche.campaigns.declaration import System, Variant, each_with_each
from khenche.campaigns.features.lexical import MeanVector, Negations, SentimentCues, SentimentScores
from khenche.campaigns.features.ngrams import LogCountRatios, Ngrams, Tfidf, Weighted
from khenche.campaigns.features.style import Marks
from khenche.campaigns.learners import (
    gradient_boosting,
    majority,
    maximum_entropy,
    naive_bayes,
    network,
    perceptron,
    random_forest,
    svm,
)
from khenche.campaigns.lstm import Lstm
from khenche.errors import KhencheError

SA1_2016 = System(
    "2016-sa1",
    *each_with_each(
        learners={
            "perceptron": perceptron(epochs=3),
            "SVM": svm(0.3),
            "maximum entropy": maximum_entropy(3),
        },
        features={
            "n-grams and dictionaries": [
                Ngrams("syllables", 3),
                SentimentScores("phrase dictionaries", scale=0.2),
                SentimentCues("phrase dictionaries", scale=0.2),
                SentimentCues("VietSentiWordNet", scale=0.1),
                SentimentCues("VnEmoLex", scale=0.1),
            ]
        },
    ),
    # Not the team's: it shows what the dictionaries add.
    Variant(
        "maximum entropy", "n-grams", OverallPolarity(maximum_entropy(3), [Ngrams("syllables", 3)])
    ),
    best="maximum-entropy-n-grams-and-dictionaries",
)

SA2_2016 = System(
    "2016-sa2",
    *each_with_each(
        learners={"SVM": svm(0.3), "network": network(64, epochs=8)},
        features={
            "TF-IDF": [Tfidf("syllables", 2)],
            "VietSentiWordNet": [SentimentScores("VietSentiWordNet", scale=0.3)],
            "TF-IDF and VietSentiWordNet": [
                Tfidf("syllables", 2),
                SentimentScores("VietSentiWordNet", scale=0.1),
            ],
        },
    ),
    Variant("LSTM", "VietSentiWordNet", Lstm(hidden=64, epochs=6, lexicon="VietSentiWordNet")),
    # Not the team's: it shows what the lexicon adds.
    Variant("LSTM", "words", Lstm(hidden=64, epochs=6)),
    best="network-tf-idf",
)

SA3_2016 = System(
    "2016-sa3",
    *each_with_each(
        learners={"ensemble": majority(random_forest(100), svm(0.3), naive_bayes(0.3))},
        features={"TF-IDF": [Tfidf("syllables", 3)]},
    ),
)

SA4_2016 = System(
    "2016-sa4",
    *each_with_each(
        learners={"SVM": svm(0.3)},
        features={
            "n-grams and word lists": [
                Ngrams("syllables", 2),
                SentimentCues("word lists", scale=0.2),
            ]
        },
    ),
)

SA5_2016 = System(
    "2016-sa5",
    *each_with_each(
        learners={"SVM": svm(0.3), "network": network(64, epochs=5)},
        features={
            "bag of words": [Ngrams("words")],
            "TF-IDF": [Tfidf("words")],
            "bag of words by sentiment": [Weighted(Ngrams("words"), by="sentiment")],
            "TF-IDF by sentiment": [Weighted(Tfidf("words"), by="sentiment")],
            "objectivity": [Weighted(Ngrams("words"), by="objectivity")],
        },
    ),
    best="network-tf-idf",
)

SA6_2016 = System(
    "2016-sa6",
    *each_with_each(
        learners={"SVM": svm(0.1)},
        features={
            "log-count ratios, vectors and negation": [
                LogCountRatios("words", 3),
                LogCountRatios("syllables", 3),
                LogCountRatios("content_words", 3),
                MeanVector(),
                Negations("syllables"),
            ]
        },
    ),
)

SA7_2016 = System(
    "2016-sa7",
    *each_with_each(
        learners={"gradient boosting": gradient_boosting(400, depth=4)},
        features={"TF-IDF": [Tfidf("words", keep=2_000)]},
    ),
)

SA1_2018 = System(
    "2018-sa1",
    Variant(
        "SVMs in two stages",
        "n-grams, words and POS tags",
        AspectsThenPolarity(
            shared=[Ngrams("syllables", 3, most=30_000), Ngrams("tags", scale=0.03)],
            aspect_learner=svm(1, balanced=True),
            aspect_features=[Ngrams("words")],
            polarity_learner=svm(1.5),
            polarity_features=[
                Ngrams("words"),
                Marks("elongated words"),
                Marks("hashtags"),
                Marks("punctuation"),
            ],
        ),
    ),
)

SA2_2018 = System(
    "2018-sa2",
    Variant(
        "network",
        "n-grams and TF-IDF",
        PairsAsLabels(
            network(128, epochs=30, rate=3e-3, decay=1e-2),
            [Ngrams("syllables", 2, most=5_000, scale=0.1), Tfidf("syllables", 2, most=5_000)],
        ),
    ),
)

SA3_2018 = System(
    "2018-sa3",
    Variant(
        "SVM",
        "n-grams and TF-IDF",
        PairsAsLabels(
            svm(0.2, balanced=True),
            [Ngrams("syllables", 2, most=20_000, scale=0.1), Tfidf("syllables", 2, most=20_000)],
        ),
    ),
)

SYSTEMS = {
    system.name: system
    for system in (
        *(SA1_2016, SA2_2016, SA3_2016, SA4_2016, SA5_2016, SA6_2016, SA7_2016),
        *(SA1_2018, SA2_2018, SA3_2018),
    )
}


def find_system(name: str) -> tuple[System, Variant]:
    """`2016-sa2` is that team's best variant, and `2016-sa2/lstm-words` is another."""
    team, _, variant = name.strip().lower().partition("/")
    if team not in SYSTEMS:
        cause = "Team sa8 published no method" if team == "2016-sa8" else f"Unknown system {name!r}"
        raise KhencheError(f"{cause}. Choose from: {', '.join(SYSTEMS)}.")
    system = SYSTEMS[team]
    if variant and variant not in system.variants:
        choices = ", ".join(f"{team}/{known}" for known in system.variants)
        raise KhencheError(f"Unknown variant {name!r}. Choose from: {choices}.")
    return system, system.variants.get(variant, system.best)
