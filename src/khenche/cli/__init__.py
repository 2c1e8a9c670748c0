"""The command line: one module for each command. The library raises, and this layer prints.

Command modules import what they need inside their functions, so that every command starts fast.
"""

import gc
import io
import os
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from khenche import __version__
from khenche.errors import KhencheError

COMMANDS = ("analyze", "report", "evaluate", "train", "reproduce", "data", "annotate", "serve")


def main() -> None:
    # Exit by exception, so that half-written outputs are cleared away.
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        # `nohup` has asked that one be ignored.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    # Windows would write redirected output in its ANSI code page, which has no Vietnamese.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Start-up makes many objects and no garbage, so collecting often only delays the answer.
    gc.set_threshold(100_000)
    try:
        _application(sys.argv[1:2])(prog_name="khenche")
    except KhencheError as error:
        _fail(str(error))
    except OSError as error:
        place = f": {os.fsdecode(error.filename)}" if isinstance(error.filename, str) else ""
        _fail(f"{error.strerror or error}{place}.")
    finally:
        gc.freeze()  # Nor is there any point in collecting on the way out.


def _application(first_argument: list[str]) -> typer.Typer:
    application = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    application.callback()(_options)
    for name in [name for name in COMMANDS if name in first_argument] or COMMANDS:
        command = getattr(import_module(f"khenche.cli.{name}"), name)
        if isinstance(command, typer.Typer):
            application.add_typer(command, name=name)
        else:
            application.command(name)(command)
    return application


def _show_version(asked: bool) -> None:
    if asked:
        print(f"khenche {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Say what Vietnamese reviews praise and blame."""


def _fail(message: str) -> None:
    from khenche.cli.terminal import note

    note(f"Error: {message}")
    sys.exit(1)
