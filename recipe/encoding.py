"""A source's reviews as tensors, in its own annotation style."""

from collections.abc import Sequence

import torch

from khenche.model.marks import OPENS
from khenche.model.vocabulary import Vocabulary
from khenche.schema import POLARITIES
from khenche.training.dataset import Dataset
from khenche.training.encoding import TokenMarker, encode_examples
from recipe.sources import ASPECT_STYLES, FORUM, LAYOUT, REVIEW, Review, Source

_OUTSIDE_TARGETS = 0.25  # People did not mark every target.
_ON_TARGETS = 2  # A few words must stand for a whole passage.


def encode_reviews(reviews: Sequence[Review], source: Source, vocabulary: Vocabulary) -> Dataset:
    examples, domains = [r.example for r in reviews], [r.domain for r in reviews]
    dataset = encode_examples(examples, domains, vocabulary, LAYOUT)
    _mark_tokens(dataset, reviews, vocabulary)
    labels, styles = dataset.labels, torch.eye(len(ASPECT_STYLES), dtype=torch.float16)
    if source.style in ASPECT_STYLES:
        own = styles[ASPECT_STYLES.index(source.style)]
        labels.opinions.mul_(own[:, None, None])
        # Only the public sets show which texts a style belongs to.
        labels.aspect_style[:] = own * (source.layout != "marked aspects")
    if source.layout in ("invented", "joined clauses"):  # Plain cases hold in any style.
        labels.opinions.mul_((0.4 + 0.6 * styles[ASPECT_STYLES.index("uit")])[:, None, None])
    else:
        style = FORUM if source.style == "forum" else REVIEW
        labels.polarity[:, 1 - style] = 0
        # Other comments teach the forum's verdicts, but not what a forum comment looks like.
        labels.polarity_style[:, style] = float(style == REVIEW or source.name == "vlsp2016")

    if source.layout not in ("corpus", "spam", "passages"):  # Only shops' own pages hold spam.
        labels.spam[labels.spam.sum(1) == 0, 0] = 0.5
    if source.layout == "spam":  # Some that people called no review do give a verdict.
        labels.spam[labels.spam[:, 1] > 0] = torch.tensor([0.15, 0.85], dtype=torch.float16)
    # Three stars are as often mild praise or blame as they are neutral.
    undecided = (labels.stars[:, 2] > 0) & (labels.polarity.sum((1, 2)) == 0)
    labels.polarity[undecided, REVIEW] = torch.tensor([0.15, 0.2, 0.1], dtype=torch.float16)
    # Complaints are the minority, and the ones that users must not miss.
    labels.polarity[labels.stars[:, :2].sum(1) > 0] *= 1.5
    return dataset


def _mark_tokens(dataset: Dataset, reviews: Sequence[Review], vocabulary: Vocabulary) -> None:
    if all(review.remarks is None and not review.targets for review in reviews):
        return
    tokens = vocabulary.encode([review.example.text for review in reviews])
    for row, review in enumerate(reviews):
        marker = TokenMarker(dataset, tokens, row)
        if review.remarks is not None:
            marker.mark_remarks(remark[:3] for remark in review.remarks)
            marker.mark_targets(remark.target for remark in review.remarks if remark.target)
        elif review.targets:
            marker.mark_targets((target[:2] for target in review.targets), _OUTSIDE_TARGETS)
            for start, end, _, polarity in review.targets:
                marker.marks[marker.span(start, end), POLARITIES.index(polarity)] = 1
            kinds = marker.marks[:, :OPENS]
            kinds *= _ON_TARGETS / kinds.sum(1, keepdims=True).clip(min=1)
