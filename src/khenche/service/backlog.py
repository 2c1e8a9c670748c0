"""A limit on the work that waits, so that an overloaded server refuses quickly."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import HTTPException, Request
from starlette.types import Message


class Backlog:
    """The requests being read, waiting or running. Only the event loop changes its counts."""

    def __init__(self, *, max_requests: int, max_bytes: int) -> None:
        self.requests = 0
        self._bytes = 0
        self._max_requests = max_requests
        self._max_bytes = max_bytes

    @contextmanager
    def admit(self, request: Request) -> Iterator[Request]:
        """Yield the request to read the body from, and hold its place until the block ends."""
        size = 0

        async def receive() -> Message:
            nonlocal size
            message = await request.receive()
            if more := len(message.get("body", b"")):
                size += more
                self._bytes += more
                self._refuse_if_full()
            return message

        self.requests += 1
        try:
            self._refuse_if_full()
            yield Request(request.scope, receive)
        finally:
            self.requests -= 1
            self._bytes -= size

    def _refuse_if_full(self) -> None:
        if self.requests > self._max_requests or self._bytes > self._max_bytes:
            raise HTTPException(503, "The server is busy. Try again shortly.", {"Retry-After": "1"})
