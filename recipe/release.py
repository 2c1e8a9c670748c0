"""The last stage: tune on the held-out reviews, and write a model folder."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from khenche.model.decoding import Calibration
from khenche.model.network import DOMAIN_NGRAMS, POLARITY_NGRAMS
from khenche.model.ngrams import NgramModel
from khenche.training.calibration import calibrate
from khenche.training.dataset import Dataset
from khenche.training.network import TrainableNetwork
from khenche.training.storage import save_network
from recipe import settings
from recipe.sources import ASPECT_STYLES, FORUM, LAYOUT
from recipe.students import Students


def write_bundled(recipe: Students, folder: Path) -> None:
    experts = {domain: recipe.expert(domain) for domain in LAYOUT.domains}
    ngrams = {POLARITY_NGRAMS: recipe.polarity_ngrams()}
    _write(recipe, folder, recipe.student, experts, list(recipe.library.sources), ngrams)


def write_generalist(recipe: Students, folder: Path) -> None:
    """The network before any teacher."""
    network = recipe.generalist
    _write(recipe, folder, network, {}, list(recipe.library.sources), {})


def write_campaign(recipe: Students, folder: Path) -> None:
    """The network with no pretraining and no teacher, on the campaigns' data alone."""
    start = TrainableNetwork(recipe.untrained(), LAYOUT)
    reviews = recipe.library.train(settings.CAMPAIGN_SOURCES).dataset
    network = recipe.train("campaign", start, reviews, settings.CAMPAIGN)
    _write(recipe, folder, network, {}, settings.CAMPAIGN_SOURCES, {})


def _write(
    recipe: Students,
    folder: Path,
    network: TrainableNetwork,
    experts: Mapping[str, TrainableNetwork],
    sources: Sequence[str],
    ngrams: Mapping[str, NgramModel],
) -> None:
    learned = [name for name in sources if recipe.library.sources[name].use.student]
    reviews = recipe.library.held_out()
    held_out = reviews.select(np.isin(reviews.sources, learned)).dataset
    experts = {domain: copy.deepcopy(experts.get(domain, network)) for domain in LAYOUT.domains}
    calibration = {domain: _tune(expert, held_out, domain) for domain, expert in experts.items()}
    router = recipe.domain_ngrams().table.copy()
    router[-1, :-1] += [settings.DOMAIN_BIASES.get(domain, 0) for domain in LAYOUT.domains]
    save_network(
        network,
        recipe.library.vocabulary,
        folder,
        name="khenche",
        trained_on=learned,
        calibration=calibration,
        experts=experts,
        ngrams={DOMAIN_NGRAMS: NgramModel(router), **ngrams},
        ngram_shares=settings.NGRAM_SHARES,
    )


def _tune(expert: TrainableNetwork, held_out: Dataset, domain: str) -> Calibration:
    """Shift the network's biases in place, and calibrate it."""
    biases = expert.heads.styles_and_ratings.bias.data
    biases[FORUM] += settings.FORUM_BIAS
    biases[LAYOUT.polarity_styles + ASPECT_STYLES.index("traveloka")] += settings.TRAVELOKA_BIAS
    biases[-1] += settings.SPAM_BIAS
    calibration = calibrate(expert, held_out, domain)
    expert.heads.polarity.bias.data[-1] += settings.NEUTRAL_REVIEW_BIAS
    return replace(
        calibration,
        blame_weight=settings.BLAME_WEIGHTS.get(domain, calibration.blame_weight),
        backed_blame_weight=settings.BACKED_BLAME_WEIGHTS.get(domain, 0.0),
    )
