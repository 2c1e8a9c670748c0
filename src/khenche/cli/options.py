"""What several commands' options share."""

from collections.abc import Callable
from dataclasses import fields
from functools import reduce, wraps
from pathlib import Path
from typing import Any

import click

from khenche.tables.source import ReadOptions

Command = Callable[..., None]
PATH = click.Path(path_type=Path)


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator."""
    return lambda command: reduce(lambda own, option: option(own), reversed(options), command)


_reading_options = together(
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="COLUMN",
        help="The reviews' column, by name or number. Repeat it to join.",
    ),
    click.option(
        "--sheet",
        "sheets",
        multiple=True,
        metavar="SHEET",
        help="A sheet, by name or number. Repeat it for several.",
    ),
    click.option(
        "--header-row",
        type=click.IntRange(0, 1000),
        metavar="N",
        help="The header's row, or 0 if there is none.",
    ),
    click.option(
        "--encoding", metavar="NAME", help="For text that is not Unicode, such as cp1258."
    ),
    click.option("--skip-bad-rows", is_flag=True, help="Go on past broken records, and list them."),
)


def reads_tables(command: Command) -> Command:
    """Give a command the reading options, which it receives together as `reading`."""

    @wraps(command)
    def with_reading(**given: Any) -> None:
        own = {one.name: given.pop(one.name) for one in fields(ReadOptions) if one.name in given}
        command(reading=ReadOptions(**own), **given)

    return _reading_options(with_reading)
