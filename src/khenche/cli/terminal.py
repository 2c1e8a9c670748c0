"""Notes and progress, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from khenche.display import printable


def note(*messages: str) -> None:
    for message in messages:
        print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


@contextmanager
def progress(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances a bar. In a log, the bar is a line at every tenth."""
    if not sys.stderr.isatty():
        yield _progress_lines(label, total)
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(escape(printable(label)), total=total)
        yield lambda steps: bar.advance(task, steps)
        bar.update(task, completed=total)  # Work may end early.


def _progress_lines(label: str, total: float | None) -> Callable[[float], None]:
    done = 0.0
    interval = total / 10 if total else 100_000

    def advance(steps: float) -> None:
        nonlocal done
        before, done = done, done + steps
        if done // interval > before // interval or done == total:
            note(f"{label}: {done:,.0f}" + (f" of {total:,.0f}" if total else ""))

    return advance
