"""Results for people to read, in a terminal or a notebook."""

import re

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """A user's text on one line, without the control characters that a terminal would obey."""
    return _CONTROLS.sub(" ", text)
