"""The page for people who do not program. Its files hold no secret, so they need no key."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse

_FOLDER = Path(__file__).with_name("page")
# Stated here, because the Windows registry can give a script a type that browsers refuse.
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
# The report's scripts are inline, so it runs in a sandbox, cut off from the page and the network.
_VIEWER_POLICY = (
    "sandbox allow-scripts allow-modals; default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data:; font-src data:; frame-ancestors 'self'"
)


def add_front_page(app: FastAPI) -> None:
    _add_file(app, "/", "index.html")
    _add_file(app, "/viewer", "viewer.html", {"Content-Security-Policy": _VIEWER_POLICY})
    for path in _FOLDER.iterdir():
        if path.suffix in _TYPES:
            _add_file(app, f"/page/{path.name}", path.name)


def _add_file(app: FastAPI, route: str, name: str, headers: dict[str, str] | None = None) -> None:
    path = _FOLDER / name

    @app.get(route, include_in_schema=False)
    async def send_file() -> FileResponse:
        return FileResponse(path, headers=headers, media_type=_TYPES.get(path.suffix, "text/html"))
