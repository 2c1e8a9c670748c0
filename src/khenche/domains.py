"""The label schemas of the public data sets: each domain with its aspects."""

import json
from collections.abc import Set
from pathlib import Path

Schemas = dict[str, tuple[str, ...]]

AUTO = "auto"
GENERAL = "general"
DOMAINS: Schemas = {
    domain: tuple(aspects)
    for domain, aspects in json.loads(Path(__file__).with_suffix(".json").read_bytes()).items()
}


def domain_for(aspects: Set[str]) -> str:
    """What to call the domain of a model trained on these aspects."""
    fitting = [domain for domain, known in DOMAINS.items() if aspects <= set(known)]
    return fitting[0] if len(fitting) == 1 else "custom"
