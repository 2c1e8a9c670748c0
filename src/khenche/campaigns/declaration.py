"""The terms in which `systems.py` declares a team's system."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from khenche.campaigns.classifiers import Classifier, OverallPolarity
from khenche.campaigns.features.block import Block
from khenche.campaigns.learners import Estimator


@dataclass(frozen=True, eq=False)
class Variant:
    """A learner with a set of features. The classifier is a pattern: training fits a copy."""

    learner: str
    features: str
    classifier: Classifier

    @property
    def name(self) -> str:
        return "-".join(re.findall(r"\w+", f"{self.learner} {self.features}".lower()))


class System:
    """The variants that a team compared. `best` names the one that won in the paper."""

    def __init__(self, name: str, *variants: Variant, best: str | None = None) -> None:
        self.name = name
        self.variants = {variant.name: variant for variant in variants}
        self.best = self.variants[best] if best else variants[0]
        self.finds_aspects = name.startswith("2018")

    def name_of(self, variant: Variant) -> str:
        """The name that `khenche train --system` takes."""
        return self.name if variant is self.best else f"{self.name}/{variant.name}"


def each_with_each(
    *, learners: Mapping[str, Estimator], features: Mapping[str, Sequence[Block]]
) -> list[Variant]:
    """A 2016 variant for each learner with each set of features."""
    return [
        Variant(learner_name, features_name, OverallPolarity(learner, blocks))
        for learner_name, learner in learners.items()
        for features_name, blocks in features.items()
    ]
