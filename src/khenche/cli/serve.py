"""`khenche serve`: the HTTP service and its front page."""

import os
from pathlib import Path

import click

from khenche.analyzer import Analyzer
from khenche.cli.options import PATH
from khenche.cli.terminal import note
from khenche.errors import KhencheError, needs_extra

KEY_VARIABLE = "KHENCHE_API_KEY"


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    help=f"The address to listen on. Beyond loopback it needs {KEY_VARIABLE}.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes any free port.")
@click.option("--model", type=PATH, metavar="DIR", help="A model made by `khenche train`.")
def serve(host: str, port: int, model: Path | None) -> None:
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
