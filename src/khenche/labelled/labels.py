"""Until `annotate` imports it from its new home."""

from khenche.tables.labels import parse_aspect as parse_aspect
