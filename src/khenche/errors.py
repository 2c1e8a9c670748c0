"""What a user is told: the errors that they can cure, and notes on what was done.

Both are English sentences. With a `code`, the sentence is a template for the `values`, and an
interface in another language can word it anew.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

_MOST_LISTED = 40


class KhencheError(ValueError):
    """A mistake in a file, an option or the set-up. The message names the cause and the cure."""

    def __init__(self, message: str, /, *, code: str | None = None, **values: Any) -> None:
        super().__init__(_worded(message, values))
        self.code, self.values = code, values


class Note(str):
    """Something chosen or left out, which the user should hear of."""

    code: str | None
    values: dict[str, Any]

    def __new__(cls, message: str, /, *, code: str | None = None, **values: Any) -> Self:
        note = super().__new__(cls, _worded(message, values))
        note.code, note.values = code, values
        return note


def listed(items: Sequence[str | int]) -> str:
    shown = [repr(item[:60] if isinstance(item, str) else item) for item in items[:_MOST_LISTED]]
    more = len(items) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def _worded(template: str, values: dict[str, Any]) -> str:
    shown = {name: listed(one) if isinstance(one, list) else one for name, one in values.items()}
    return template.format_map(shown) if values else template


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional part, so that a missing library names its install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise KhencheError(
            f"This needs the '{extra}' extra ({error.name} is not installed). "
            f'In the khenche folder, run: pip install ".[{extra}]"'
        ) from error
