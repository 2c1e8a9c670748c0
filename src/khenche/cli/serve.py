"""`khenche serve`: the HTTP service and its front page."""

import os
from pathlib import Path
from typing import Annotated

import typer

from khenche.analyzer import Analyzer
from khenche.cli.terminal import note
from khenche.errors import KhencheError, needs_extra

KEY_VARIABLE = "KHENCHE_API_KEY"


def serve(
    host: Annotated[
        str,
        typer.Option(help=f"The address to listen on. Beyond loopback it needs {KEY_VARIABLE}."),
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A model made by `khenche train`.")
    ] = None,
) -> None:
    """Serve the HTTP API, and a page for pasting a review or dropping a file."""
    with needs_extra("serve"):
        from khenche.service.app import create_app
        from khenche.web import hosting

    key = os.environ.get(KEY_VARIABLE, "").strip() or None
    if key is None and not hosting.is_loopback(host):
        raise KhencheError(
            f"Other computers could reach --host {host}, so it needs an API key. "
            f"Set the environment variable {KEY_VARIABLE} to a long random secret."
        )
    if key is not None and not (key.isascii() and key.isprintable()):
        raise KhencheError(f"{KEY_VARIABLE} travels in a header. Use plain ASCII characters only.")
    app = create_app(Analyzer.load(model), api_key=key)
    with hosting.listen(host, port) as listener:
        note(f"Serving at {hosting.url_of(listener)} (press Ctrl+C to stop)")
        hosting.run(app, listener)
