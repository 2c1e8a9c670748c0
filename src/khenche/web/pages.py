"""Serve a page's files. They hold no secret, so they need no key or link."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles


def add_page(app: FastAPI, folder: Path) -> None:
    """Serve `index.html` at the root, its folder at /page, and the common files at /common."""
    # The Windows registry can give these a type that browsers refuse.
    for suffix, kind in {".js": "text/javascript", ".css": "text/css"}.items():
        mimetypes.add_type(kind, suffix)
    files = StaticFiles(directory=folder, html=True)
    # A mount at the root would answer for the API's paths too, when their method is wrong.
    app.add_route("/", files, methods=["GET"], include_in_schema=False)  # type: ignore[arg-type]
    app.mount("/page", files)
    app.mount("/common", StaticFiles(directory=Path(__file__).with_name("static")))
