"""What several commands' options share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from khenche.tables.source import ReadOptions


def option(names: str, metavar: str, help: str) -> object:
    """An option with a value, such as `option("--output -o", "OUT", "The results.")`."""
    return typer.Option(*names.split(), metavar=metavar, help=help)


def reads_tables(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading options, which it receives together as `reading`."""
    shared = inspect.signature(_read_options).parameters
    own = [one for one in inspect.signature(command).parameters.values() if one.name != "reading"]

    @wraps(command)
    def with_options(**given: Any) -> None:
        reading = _read_options(**{name: given.pop(name) for name in shared})
        command(reading=reading, **given)

    parameters = [one.replace(kind=one.KEYWORD_ONLY) for one in (*own, *shared.values())]
    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {one.name: one.annotation for one in parameters}
    return with_options


def _read_options(
    column: Annotated[
        list[str] | None,
        option("--column", "COLUMN", "The reviews' column, by name or number. Repeat it to join."),
    ] = None,
    sheet: Annotated[
        list[str] | None,
        option("--sheet", "SHEET", "A sheet, by name or number. Repeat it for several."),
    ] = None,
    header_row: Annotated[
        int | None,
        typer.Option(min=0, max=1000, metavar="N", help="The header's row, or 0 if there is none."),
    ] = None,
    encoding: Annotated[
        str | None, option("--encoding", "NAME", "For text that is not Unicode, such as cp1258.")
    ] = None,
    skip_bad_rows: Annotated[
        bool, typer.Option("--skip-bad-rows", help="Go on past broken records, and list them.")
    ] = False,
) -> ReadOptions:
    return ReadOptions(
        columns=tuple(column or ()),
        sheets=tuple(sheet or ()),
        header_row=header_row,
        encoding=encoding,
        skip_bad_rows=skip_bad_rows,
    )
