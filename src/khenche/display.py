"""Results for people to read, in a terminal or a notebook."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING

from khenche.text import is_blank

if TYPE_CHECKING:
    from khenche.schema import Remark, Result

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Translucent, so that the notebook's own text colour shows in light and dark themes. The line
# tells the kinds apart without colour.
_PRAISE = "background:#2b7fd038;border-bottom:2px solid #2b7fd0"
_BLAME = "background:#e8751a38;border-bottom:2px dashed #e8751a"
_HIGHLIGHTS = {
    **dict.fromkeys(("praise", "positive"), _PRAISE),
    **dict.fromkeys(("complaint", "negative"), _BLAME),
    "request": "background:#9a5bd038;border-bottom:3px double #9a5bd0",
    "neutral": "background:#8a8f9838;border-bottom:2px dotted #8a8f98",
}

# A row is a subject, a kind or a polarity, a confidence and a quote.
_Row = tuple[str, str, str, str]


def printable(text: str) -> str:
    """A user's text on one line, without the control characters that a terminal would obey."""
    return _CONTROLS.sub(" ", text)


def as_text(result: Result) -> str:
    """The verdict on one line, then a line for each opinion, and one for each remark."""
    lines, (opinions, remarks) = [" · ".join(_verdict(result))], _rows(result)
    width = max((len(row[0]) for row in opinions + remarks), default=0)
    for heading, rows in (([], opinions), (["remarks"], remarks)):
        lines += heading * bool(rows)
        for subject, verdict, confidence, quote in rows:
            quoted = f'"{quote}"' if quote else ""
            lines.append(f"  {subject:{width}}  {verdict:9} {confidence:>4}  {quoted}")
    return "\n".join(printable(line).rstrip() for line in lines)


def as_html(result: Result) -> str:
    """The review with its remarks highlighted, then the verdict, the opinions and the remarks."""
    polarity, *details = map(_html_text, _verdict(result))
    tables = (f"<table>{''.join(map(_html_row, rows))}</table>" for rows in _rows(result) if rows)
    return (
        # These classes stop a notebook from setting text between dollar signs as mathematics.
        '<div class="tex2jax_ignore mathjax_ignore">'
        f'<p lang="vi" style="white-space:pre-wrap;line-height:1.8">{_highlighted(result)}</p>'
        f"<p><strong>{polarity}</strong> · {' · '.join(details)}</p>{''.join(tables)}</div>"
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


def _rows(result: Result) -> tuple[list[_Row], list[_Row]]:
    return (
        [(o.aspect, o.polarity, _percent(o.confidence), o.evidence or "") for o in result.opinions],
        [(r.target or "", r.kind, _percent(r.confidence), r.evidence) for r in result.remarks],
    )


def _highlighted(result: Result) -> str:
    text, done = result.text or "", 0
    parts: list[str] = []
    for remark in result.remarks:
        parts += _html_text(text[done : remark.start]), _mark(remark)
        done = remark.end
    return "".join(parts) + _html_text(text[done:])


def _mark(remark: Remark) -> str:
    title = escape(printable(", ".join([remark.kind, *remark.aspects])))
    style = f"color:inherit;{_HIGHLIGHTS[remark.kind]}"
    return f'<mark title="{title}" style="{style}">{_html_text(remark.evidence)}</mark>'


def _html_row(row: _Row) -> str:
    subject, verdict, confidence, quote = map(_html_text, row)
    cells = subject, f'<span style="{_HIGHLIGHTS[verdict]}">{verdict}</span>', confidence, quote
    return "<tr>" + "".join(f'<td style="text-align:left">{cell}</td>' for cell in cells) + "</tr>"


def _html_text(text: str) -> str:
    return "\n".join(escape(printable(line)) for line in text.split("\n"))


def _percent(probability: float | None) -> str:
    return "" if probability is None else f"{probability:.0%}"
