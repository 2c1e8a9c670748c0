"""What stands between a khenche web application and the network."""

import asyncio
import logging
import re
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from khenche import __version__
from khenche.display import printable
from khenche.errors import KhencheError
from khenche.web.hosting import is_loopback

MEGABYTE = 1_000_000
STALL_SECONDS = 20
SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_HOST = re.compile(r"\[?(.*?)\]?(?::\d+)?")

logger = logging.getLogger("khenche.service")


def guarded_app(
    *,
    title: str,
    local_only: bool,
    body_limit: int,
    larger_bodies: Mapping[str, int] | None = None,
) -> FastAPI:
    """An application whose errors are `{"detail": "cause and cure"}` and quote no request.

    A `KhencheError` becomes a 422. Pages may load scripts and styles from the application only,
    and none inline. `local_only` refuses what another website makes a browser send.
    `larger_bodies` gives some paths a limit of their own.
    """
    # FastAPI's documentation pages load from a CDN, and its telemetry records invalid input.
    app = FastAPI(
        title=title,
        version=__version__,
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "operation_spans": False},
    )
    app.add_middleware(_BodyLimit, body_limit, larger_bodies or {})
    if local_only:
        app.add_middleware(_LocalOnly)
    app.add_middleware(_SafeReplies)

    @app.exception_handler(KhencheError)
    async def refuse_mistake(_: Request, error: KhencheError) -> Response:
        return refusal(422, str(error))

    @app.exception_handler(RequestValidationError)
    async def refuse_invalid(_: Request, error: RequestValidationError) -> Response:
        return refusal(422, first_problem(error.errors()))

    return app


def refusal(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    return JSONResponse({"detail": printable(detail)}, status, headers)


def first_problem(errors: Sequence[Mapping[str, Any]]) -> str:
    """Where a request first breaks its schema, and how. Pydantic's own report quotes the input."""
    error = errors[0]
    # An unknown field's name is the client's text too.
    steps = error["loc"][:-1] if error["type"] == "extra_forbidden" else error["loc"]
    return f"{'.'.join(map(str, steps)) or 'body'}: {error['msg']}."


@dataclass
class _SafeReplies:
    """Add the security headers that a reply lacks, and log a fault without its message."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started = False

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                headers = MutableHeaders(scope=message)
                for name, value in SECURITY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            await self.app(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:
            logger.error("%s", describe_fault(error))
            if not started:
                reply = refusal(500, "A fault in khenche. The server's log says where.")
                await reply(scope, receive, send_with_headers)


def describe_fault(error: BaseException) -> str:
    """An exception's type and place. Its message could quote a review."""
    return f"{type(error).__name__} at:\n{''.join(traceback.format_tb(error.__traceback__))}"


@dataclass
class _LocalOnly:
    """Any website can make a browser call a loopback port, or point its own name at it."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app
        if scope["type"] == "http" and not _is_local(Headers(scope=scope)):
            answer = refusal(403, "This server answers only its own pages, opened at localhost.")
        await answer(scope, receive, send)


def _is_local(headers: Headers) -> bool:
    host = headers.get("host", "localhost")
    name, own = _HOST.fullmatch(host), f"http://{host}"
    return name is not None and is_loopback(name[1]) and headers.get("origin", own) == own


@dataclass
class _BodyLimit:
    """Stop reading a body that is too large or has stalled.

    Starlette's own limiter has no clock, and its reply does not say what the limit is.
    """

    app: ASGIApp
    limit: int
    larger: Mapping[str, int]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        limit = self.larger.get(scope["path"], self.limit)
        too_large = f"The request is larger than {limit / MEGABYTE:g} MB. Send less at a time."
        if int(Headers(scope=scope).get("content-length", 0)) > limit:
            return await refusal(413, too_large)(scope, receive, send)
        size, reading = 0, True

        async def receive_within_limits() -> Message:
            nonlocal size, reading
            try:
                async with asyncio.timeout(STALL_SECONDS if reading else None):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "The request stopped arriving. Send it again.") from None
            size += len(message.get("body", b""))
            reading = message.get("more_body", False)
            if size > limit:
                raise HTTPException(413, too_large)
            return message

        await self.app(scope, receive_within_limits, send)
