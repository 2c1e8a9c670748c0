"""The label schemas of the public data sets: each domain with its aspects."""

import json
from pathlib import Path

Schemas = dict[str, tuple[str, ...]]

AUTO = "auto"
GENERAL = "general"
DOMAINS: Schemas = {
    domain: tuple(aspects)
    for domain, aspects in json.loads(Path(__file__).with_suffix(".json").read_bytes()).items()
}
