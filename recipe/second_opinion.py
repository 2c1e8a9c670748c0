"""A second opinion on overall polarity, where a small network is weakest.

A transformer is too slow to read every variant, so it reads those most like forum comments or
reviews from other fields.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from khenche.model.vocabulary import Integers, Vocabulary
from khenche.training.dataset import Dataset
from khenche.training.network import TrainableNetwork
from recipe.sources import FORUM

_TEXTS = {
    "vlsp2016": 26_000,
    "thegioididong": 3000,
    "uit-phone": 3000,
    "viocd": 5000,
    "vilexnorm": 4000,
    "invented/other-fields": 5000,
    "invented/phrases": 4000,
}
_LONGEST = 80


def choose_rows(origins: NDArray[np.str_], lengths: Integers, has_polarity: Any) -> Integers:
    """Of each source, the first texts that have no label yet: real reviews, then their variants."""
    open_ = (lengths <= _LONGEST) & ~has_polarity
    return np.concatenate(
        [np.flatnonzero(open_ & (origins == name))[:count] for name, count in _TEXTS.items()]
    )


def second_opinion(
    transformer: TrainableNetwork, comments: Dataset, texts: Dataset, vocabulary: Vocabulary
) -> torch.Tensor:
    """The transformer's polarities; for forum comments, blended with a linear model's."""
    polarity = transformer.predict(texts).polarity.float()
    polarity[:, FORUM].lerp_(linear_polarities(comments, texts, vocabulary), 0.35)
    return polarity


def linear_polarities(comments: Dataset, texts: Dataset, vocabulary: Vocabulary) -> torch.Tensor:
    """Logistic regression on word and character n-grams, which errs unlike any network."""
    features = make_union(
        TfidfVectorizer(token_pattern=r"\S+", ngram_range=(1, 3), sublinear_tf=True),
        TfidfVectorizer(analyzer="char", ngram_range=(2, 5), sublinear_tf=True, min_df=2),
    )
    model = make_pipeline(features, LogisticRegression(C=20, max_iter=300))
    model.fit(_written(comments, vocabulary), comments.labels.polarity[:, FORUM].argmax(1).numpy())
    return torch.from_numpy(model.predict_proba(_written(texts, vocabulary))).float()


def _written(texts: Dataset, vocabulary: Vocabulary) -> Sequence[str]:
    words = np.array(vocabulary.words, object)[texts.ids.numpy()]
    return [" ".join(text) for text in np.split(words, texts.bounds[1:-1])]
