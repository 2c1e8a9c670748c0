"""The language of the report, and of the reviews in it."""

import polars as pl

from khenche.errors import KhencheError
from khenche.findings.foreign import foreign_rows
from khenche.schema import LANGUAGES


def check_language(lang: str) -> str:
    if (tidied := lang.strip().lower()) not in LANGUAGES:
        raise KhencheError(
            "Unknown language {lang!r}. Give --lang vi or en.", code="no_language", lang=lang
        )
    return tidied


def in_other_language(texts: pl.Series) -> pl.Series:
    """Which reviews the report sets aside as not Vietnamese."""
    return pl.repeat(False, len(texts), eager=True).scatter(foreign_rows(texts), True)
