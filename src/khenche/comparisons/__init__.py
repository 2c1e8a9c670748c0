"""Comparisons: what is compared with what, and which the writer prefers.

A text's sentences with a cue (`sentences`) go to a small network (`finder`). `column` puts what it
finds into results, and `rivals` sums that up. `comom` and `scoring` are the VLSP 2023 task's.
"""

from khenche.comparisons.finder import find_comparisons, find_comparisons_many
from khenche.comparisons.records import Comparison, Span

__all__ = ["Comparison", "Span", "find_comparisons", "find_comparisons_many"]
