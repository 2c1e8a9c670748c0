"""The page for people who do not program."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse

from khenche.web.pages import add_page

# The report's scripts are inline, so it runs in a sandbox, cut off from the page and the network.
_VIEWER_POLICY = (
    "sandbox allow-scripts allow-modals; default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data:; font-src data:; frame-ancestors 'self'"
)


def add_front_page(app: FastAPI) -> None:
    add_page(app, Path(__file__).with_name("page"))

    @app.get("/viewer", include_in_schema=False)
    async def viewer() -> FileResponse:
        policy = {"Content-Security-Policy": _VIEWER_POLICY}
        return FileResponse(Path(__file__).with_name("viewer.html"), headers=policy)
