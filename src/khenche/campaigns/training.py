"""Train one campaign system on any labelled reviews."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from pathlib import Path

from khenche.domains import DOMAINS, domain_for
from khenche.errors import KhencheError, needs_extra
from khenche.labelled.example import Example
from khenche.model.manifest import Manifest, check_replaceable
from khenche.schema import GENERAL, Schemas
from khenche.scoring.evaluation import evaluate
from khenche.scoring.gold import aspects_of
from khenche.text import is_blank

with needs_extra("baselines"):
    from threadpoolctl import threadpool_limits

    from khenche.campaigns.declaration import System
    from khenche.campaigns.documents import Document
    from khenche.campaigns.features.block import Training
    from khenche.campaigns.resources import Resources
    from khenche.campaigns.saved import LIBRARIES, Baseline
    from khenche.campaigns.systems import find_system


def train_system(
    name: str,
    examples: Sequence[Example],
    folder: Path,
    *,
    dev: Sequence[Example] = (),
    resources: Path | None = None,
    seed: int = 0,
) -> None:
    """Train a system, such as `2016-sa3`, and save it as a model folder.

    `resources` is the folder that holds the public lexicons and the corpus. A system's settings are
    fixed, so `dev` is only scored, and the manifest keeps the result.
    """
    system, _ = find_system(name)
    check_replaceable(folder)
    known = Resources(resources)
    if resources and not known.paths:
        raise KhencheError(
            f"{resources} holds none of {', '.join(known.missing)}. Name the folder above these, "
            "or none to use the built-in word lists."
        )
    dev = _usable(system, dev, "dev") if dev else ()
    baseline = fit_baseline(name, examples, known, seed=seed)
    if dev:
        [results] = baseline.predict([example.text for example in dev], None)
        scores = evaluate(dev, list(results), aspects=system.finds_aspects, resamples=1)
        figures = {key: round(figure.value, 2) for key, figure in scores.figures.items()}
        baseline.manifest.settings["dev_scores"] = figures
    baseline.save(folder)


def fit_baseline(
    name: str,
    examples: Sequence[Example],
    resources: Resources,
    *,
    seed: int = 0,
    read: Callable[[str], Document] = Document,
) -> Baseline:
    """A `read` that remembers lets several systems share the segmenting and tagging."""
    system, variant = find_system(name)
    if not 0 <= seed < 2**32:
        raise KhencheError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
    examples = _usable(system, examples, "training")
    domains: Schemas = _domain_of(examples) if system.finds_aspects else {GENERAL: ()}
    if not system.finds_aspects and len({example.polarity for example in examples}) == 1:
        raise KhencheError(
            f"Every training review is {examples[0].polarity}, so there is nothing to tell apart. "
            "Add reviews of another polarity."
        )
    training = Training(examples, [read(example.text) for example in examples], resources, seed)
    classifier = deepcopy(variant.classifier)
    # Products this small gain nothing from threads, and one thread keeps the result repeatable.
    with threadpool_limits(1):
        classifier.fit(training)
    manifest = Manifest(
        kind="baseline",
        name=system.name_of(variant),
        domains=domains,
        trained_on=(f"{len(examples):,} labelled reviews",),
        settings={
            "learner": variant.learner,
            "features": variant.features,
            "resources": sorted(training.sources),
            "seed": seed,
            **LIBRARIES,
        },
    )
    return Baseline(classifier, manifest)


def _usable(system: System, examples: Sequence[Example], role: str) -> list[Example]:
    """The reviews that have the kind of label that the system learns."""
    written = [example for example in examples if not is_blank(example.text)]
    with_polarity = [example for example in written if example.polarity]
    with_aspects = [example for example in written if example.opinions is not None]
    if not any(example.opinions for example in with_aspects):
        with_aspects = []
    if usable := with_aspects if system.finds_aspects else with_polarity:
        return usable
    wanted = "aspects with their polarities" if system.finds_aspects else "an overall polarity"
    cure = "Name a file with such labels"
    if with_polarity or with_aspects:
        cure += f", or choose a {2016 if with_polarity else 2018} system"
    raise KhencheError(f"{system.name} learns {wanted}, which the {role} data lacks. {cure}.")


def _domain_of(examples: Sequence[Example]) -> Schemas:
    """The one known domain that has all the aspects, or else a custom one."""
    aspects = aspects_of(examples)
    domain = domain_for(aspects)
    return {domain: DOMAINS.get(domain, tuple(sorted(aspects)))}
