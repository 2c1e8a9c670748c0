"""Vietnamese review analysis: what people praise and blame, aspect by aspect."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from khenche.analyzer import Analyzer, analyze
from khenche.errors import KhencheError
from khenche.schema import Opinion, Polarity, Remark, Result

if TYPE_CHECKING:
    from khenche.comparisons import Comparison, find_comparisons, find_comparisons_many
    from khenche.findings import find_topics
    from khenche.frames import analyze_frame
    from khenche.topics import Topic

__version__ = "0.2.0"
__all__ = [
    "Analyzer",
    "Comparison",
    "KhencheError",
    "Opinion",
    "Polarity",
    "Remark",
    "Result",
    "Topic",
    "analyze",
    "analyze_frame",
    "find_comparisons",
    "find_comparisons_many",
    "find_topics",
]
# The only other public names, by their modules. Everything else may change in any release.
PUBLIC_MODULES = {
    "khenche.labelled.reading": ("read_labelled",),
    "khenche.labelled.splitting": ("split_examples",),
    "khenche.labelled.writing": ("write_labelled",),
    "khenche.report": ("write_report",),
    "khenche.report.language": ("in_other_language",),
    "khenche.scoring.aspects": ("score_aspects",),
    "khenche.scoring.evaluation": ("evaluate",),
    "khenche.scoring.gold": ("choose_domain",),
    "khenche.scoring.polarity": ("score_polarity",),
    "khenche.spark": ("analyze",),
    "khenche.tables.results": ("read_results",),
}
# These load when they are first used, so that analysing one review starts fast.
_LAZY = {
    **dict.fromkeys(("Comparison", "find_comparisons", "find_comparisons_many"), "comparisons"),
    "Topic": "topics",
    "analyze_frame": "frames",
    "find_topics": "findings",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'khenche' has no attribute {name!r}")
    return getattr(import_module(f"khenche.{_LAZY[name]}"), name)
