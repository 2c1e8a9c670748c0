"""The command line: one module for each command. The library raises, and this layer prints.

Command modules import what they need inside their functions, so that every command starts fast.
"""

import gc
import io
import os
import signal
import sys
from importlib import import_module
from typing import Any

import click

from khenche import __version__
from khenche.cli.stopping import exit_on_signals
from khenche.errors import KhencheError

COMMANDS = ("analyze", "report", "evaluate", "train", "reproduce", "data", "annotate", "serve")


def main() -> None:
    exit_on_signals()
    # Windows would write redirected output in its ANSI code page, which has no Vietnamese.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Start-up makes many objects and no garbage, so collecting often only delays the answer.
    gc.set_threshold(100_000)
    try:
        _khenche(prog_name="khenche")
    except KhencheError as error:
        _fail(str(error))
    except OSError as error:
        place = f": {os.fsdecode(error.filename)}" if isinstance(error.filename, str) else ""
        _fail(f"{error.strerror or error}{place}.")
    finally:
        gc.freeze()  # Nor is there any point in collecting on the way out.


class _Commands(click.Group):
    """Imports only the command that is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # For a mistyped name, all of them, so that the nearest is suggested.
        for name in [cmd_name] if cmd_name in COMMANDS else COMMANDS:
            self.add_command(getattr(import_module(f"khenche.cli.{name}"), name))
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # From polars. click's status for it is that of any error.
            sys.exit(128 + signal.SIGINT)


@click.group(cls=_Commands, context_settings={"show_default": True})
@click.version_option(__version__, message="%(prog)s %(version)s", help="Show the version.")
def _khenche() -> None:
    """Say what Vietnamese reviews praise and blame."""


def _fail(message: str) -> None:
    from khenche.cli.terminal import note

    note(f"Error: {message}")
    sys.exit(1)
