"""Work that waits for a thread, so that the event loop stays free, within stated limits."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from fastapi import HTTPException, Request, Response


class Backlog:
    """The requests being read, waiting or running. Only the event loop changes its counts."""

    def __init__(self, *, threads: int, max_requests: int, max_bytes: int) -> None:
        self.requests = 0
        self._bytes = 0
        self._max_requests = max_requests
        self._max_bytes = max_bytes
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix="khenche-service")

    async def answer(self, request: Request, work: Callable[[bytearray], Response]) -> Response:
        """Do `work` on the request's body in its turn, or refuse at once if too much waits."""
        body = bytearray()
        self.requests += 1
        try:
            self._refuse_if_full()
            async for chunk in request.stream():
                body += chunk
                self._bytes += len(chunk)
                self._refuse_if_full()
            return await asyncio.get_running_loop().run_in_executor(self._threads, work, body)
        finally:
            self.requests -= 1
            self._bytes -= len(body)

    def _refuse_if_full(self) -> None:
        if self.requests > self._max_requests or self._bytes > self._max_bytes:
            raise HTTPException(503, "The server is busy. Try again shortly.", {"Retry-After": "1"})
