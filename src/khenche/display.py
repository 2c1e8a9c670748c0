"""Results for people to read, in a terminal or a notebook."""

import re
from collections.abc import Iterator
from html import escape
from itertools import pairwise

from khenche.schema import Opinion, Result
from khenche.text import is_blank

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Translucent, so that the notebook's own text colour shows in light and dark themes. The line
# tells the polarities apart without colour.
_HIGHLIGHTS = {
    "positive": "background:#2b7fd038;border-bottom:2px solid #2b7fd0",
    "negative": "background:#e8751a38;border-bottom:2px dashed #e8751a",
    "neutral": "background:#8a8f9838;border-bottom:2px dotted #8a8f98",
}


def printable(text: str) -> str:
    """A user's text on one line, without the control characters that a terminal would obey."""
    return _CONTROLS.sub(" ", text)


def as_text(result: Result) -> str:
    """The verdict on one line, then a line for each opinion."""
    lines = [printable(" · ".join(_verdict(result)))]
    width = max((len(opinion.aspect) for opinion in result.opinions), default=0)
    for opinion in result.opinions:
        evidence = f'"{opinion.evidence}"' if opinion.evidence else ""
        cells = (
            opinion.aspect.ljust(width),
            opinion.polarity.ljust(8),
            _percent(opinion.confidence).rjust(4),
            evidence,
        )
        lines.append(printable("  " + "  ".join(cells)).rstrip())
    return "\n".join(lines)


def as_html(result: Result) -> str:
    """The review with its evidence highlighted, then the verdict and a table of the opinions."""
    review = "".join(_highlighted(text, opinions) for text, opinions in _passages(result))
    polarity, *details = map(_html_text, _verdict(result))
    rows = "".join(map(_row, result.opinions))
    return (
        # These classes stop a notebook from setting text between dollar signs as mathematics.
        '<div class="tex2jax_ignore mathjax_ignore">'
        f'<p lang="vi" style="white-space:pre-wrap;line-height:1.8">{review}</p>'
        f"<p><strong>{polarity}</strong> · {' · '.join(details)}</p>"
        + (f"<table>{rows}</table>" if rows else "")
        + "</div>"
    )


def _verdict(result: Result) -> Iterator[str]:
    if result.polarity is not None:
        yield f"{result.polarity} {_percent(result.confidence)}".rstrip()
    else:
        yield "blank review" if is_blank(result.text) else "no overall polarity"
    yield f"domain {result.domain}"
    if result.predicted_rating is not None:
        yield f"predicted rating {result.predicted_rating:.1f}"
    if result.spam_probability is not None:
        yield f"spam {_percent(result.spam_probability)}"


def _passages(result: Result) -> Iterator[tuple[str, list[Opinion]]]:
    """Cut the review wherever evidence starts or ends, as two opinions can share words."""
    text = result.text or ""
    spans = [(one.start or 0, one.end or 0, one) for one in result.opinions]
    cuts = {0, len(text)}.union(*((start, end) for start, end, _ in spans))
    for left, right in pairwise(sorted(cuts)):
        yield text[left:right], [one for start, end, one in spans if start <= left < end]


def _highlighted(text: str, opinions: list[Opinion]) -> str:
    if not opinions:
        return _html_text(text)
    polarities = {opinion.polarity for opinion in opinions}
    style = _HIGHLIGHTS[polarities.pop() if len(polarities) == 1 else "neutral"]
    title = escape(printable(", ".join(f"{one.aspect}: {one.polarity}" for one in opinions)))
    return f'<mark title="{title}" style="color:inherit;{style}">{_html_text(text)}</mark>'


def _row(opinion: Opinion) -> str:
    cells = (
        _html_text(opinion.aspect),
        f'<span style="{_HIGHLIGHTS[opinion.polarity]}">{opinion.polarity}</span>',
        _percent(opinion.confidence),
        _html_text(opinion.evidence or ""),
    )
    return "<tr>" + "".join(f'<td style="text-align:left">{cell}</td>' for cell in cells) + "</tr>"


def _html_text(text: str) -> str:
    return "\n".join(escape(printable(line)) for line in text.split("\n"))


def _percent(probability: float | None) -> str:
    return "" if probability is None else f"{probability:.0%}"
