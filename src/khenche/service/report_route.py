"""`POST /report`: files in, a report out, with progress on the way. Abandoned work stops."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from io import BytesIO
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from khenche.analyzer import Analyzer
from khenche.errors import KhencheError
from khenche.service import schemas
from khenche.service.backlog import Backlog
from khenche.service.metrics import Metrics
from khenche.service.uploads import Upload, report_on
from khenche.web.guards import MEGABYTE

MAX_FILE = 50 * MEGABYTE
MAX_WAITING_FILES = 4

_FORM, _LINES = "multipart/form-data", "application/x-ndjson"
_BINARY = {"type": "string", "format": "binary"}
_FORM_FIELDS = {
    "file": {"type": "array", "items": _BINARY},
    "topics": {"type": "string", "description": "Named topics: `Name: phrase, phrase` lines."},
    "results": _BINARY | {"description": "From a reply on the same files, to spare the analysis."},
}
_BODIES = {
    "application/octet-stream": {"schema": _BINARY},
    _FORM: {"schema": {"type": "object", "properties": _FORM_FIELDS, "required": ["file"]}},
}


def add_report(api: APIRouter, analyzer: Analyzer, metrics: Metrics) -> None:
    backlog = Backlog(max_requests=MAX_WAITING_FILES, max_bytes=MAX_WAITING_FILES * MAX_FILE)
    metrics.backlog.labels("/report").set_function(lambda: backlog.requests)
    one_at_a_time = asyncio.Lock()

    @api.post(
        "/report",
        response_model=schemas.FileReport,
        responses={
            200: {"content": {_LINES: {}}},
            422: {"model": schemas.FileRefusal, "description": "Cannot be analysed"},
        },
        openapi_extra={"requestBody": {"required": True, "content": _BODIES}},
    )
    async def report(
        request: Request, options: Annotated[schemas.FileOptions, Query()]
    ) -> Response:
        """The report and the workbook for files of reviews.

        With `Accept: application/x-ndjson`, lines of progress come first, and the last line is the
        report or the refusal.
        """
        analyzer.resolve_domain(options.domain)
        by_line = _LINES in request.headers.get("accept", "")

        async def work(upload: Upload, send: Send) -> None:
            async def tell(progress: schemas.Progress) -> None:
                if by_line:
                    await _send_line(send, progress.model_dump_json().encode(), more=True)

            if by_line:
                headers = [(b"content-type", _LINES.encode()), (b"x-accel-buffering", b"no")]
                await send({"type": "http.response.start", "status": 200, "headers": headers})
            await tell(schemas.Progress(stage="waiting"))
            async with one_at_a_time:
                reply = await report_on(upload, analyzer.folder, tell)
            metrics.reviews.inc(reply.analysed)
            if by_line:
                await _send_line(send, reply.json, more=False)
            else:
                whole = Response(reply.json, reply.status, media_type="application/json")
                await whole(request.scope, request.receive, send)

        async def answer(send: Send) -> None:
            with backlog.admit(request) as admitted:
                async with _received(admitted, options) as upload:
                    await _until_client_leaves(work(upload, send), request.receive)

        return _Deferred(answer)


class _Deferred(Response):
    """A reply that a function sends, so that it can hold things until the last byte."""

    def __init__(self, answer: Callable[[Send], Awaitable[None]]) -> None:
        super().__init__()
        self._answer = answer

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._answer(send)


@asynccontextmanager
async def _received(request: Request, options: schemas.FileOptions) -> AsyncIterator[Upload]:
    """While it waits, an upload is in memory or in files that have no name."""
    if options.name is not None:
        yield Upload(options, [(options.name, BytesIO(await request.body()))])
        return
    async with request.form() as form:
        files = [one for one in form.getlist("file") if isinstance(one, UploadFile)]
        topics, results = form.get("topics", ""), form.get("results")
        if not files or form.keys() - _FORM_FIELDS or not isinstance(topics, str):
            raise KhencheError(
                "Send a file as the body, with ?name=FILE. Or send a form with a `file` for each, "
                "and `topics` as text."
            )
        earlier = results.file if isinstance(results, UploadFile) else None
        yield Upload(options, [(one.filename or "", one.file) for one in files], topics, earlier)


async def _until_client_leaves(work: Coroutine[Any, Any, None], receive: Receive) -> None:
    async def leaving() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass

    working, watching = asyncio.create_task(work), asyncio.create_task(leaving())
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
    finally:
        working.cancel()
        watching.cancel()
        await asyncio.wait([working, watching])
    if working.cancelled():
        raise ClientDisconnect
    working.result()


async def _send_line(send: Send, line: bytes, *, more: bool) -> None:
    await send({"type": "http.response.body", "body": line + b"\n", "more_body": more})
