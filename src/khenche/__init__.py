"""Vietnamese review analysis: what people praise and blame, aspect by aspect."""

from khenche.analyzer import Analyzer, analyze
from khenche.errors import KhencheError
from khenche.frames import analyze_frame
from khenche.schema import Opinion, Polarity, Remark, Result

__version__ = "0.1.0"
__all__ = [
    "Analyzer",
    "KhencheError",
    "Opinion",
    "Polarity",
    "Remark",
    "Result",
    "analyze",
    "analyze_frame",
]
