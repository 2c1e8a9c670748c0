"""A limit on the work that waits, so that an overloaded server refuses quickly."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import HTTPException, Request


class Backlog:
    """The requests being read, waiting or running. Only the event loop changes its counts."""

    def __init__(self, *, max_requests: int, max_bytes: int) -> None:
        self.requests = 0
        self._bytes = 0
        self._max_requests = max_requests
        self._max_bytes = max_bytes

    @asynccontextmanager
    async def admit(self, request: Request) -> AsyncIterator[bytearray]:
        """Yield the request's body, and hold its place until the block ends."""
        body = bytearray()
        self.requests += 1
        try:
            self._refuse_if_full()
            async for chunk in request.stream():
                body += chunk
                self._bytes += len(chunk)
                self._refuse_if_full()
            yield body
        finally:
            self.requests -= 1
            self._bytes -= len(body)

    def _refuse_if_full(self) -> None:
        if self.requests > self._max_requests or self._bytes > self._max_bytes:
            raise HTTPException(503, "The server is busy. Try again shortly.", {"Retry-After": "1"})
