"""The errors that a user can cure."""

from collections.abc import Iterator
from contextlib import contextmanager


class KhencheError(ValueError):
    """A mistake in a file, an option or the set-up. The message names the cause and the cure."""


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
