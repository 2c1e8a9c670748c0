"""Analyse off the event loop, taking together the requests that wait.

The network pads less in a large batch, and a review's result does not depend on its batch. No
request is ever held back to wait for company.
"""

import asyncio
import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple

from pydantic_core import to_json

from khenche.analyzer import Analyzer

# One call uses every core. A second fills its gaps, and lets short requests pass a long one.
_THREADS = 2
_BATCH_CHARACTERS = 500_000


class _Job(NamedTuple):
    texts: list[str | None]
    domain: str
    size: int
    reply: Future[bytes]


class Batcher:
    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._waiting: deque[_Job] = deque()
        self._taking = threading.Lock()
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="khenche-batcher")

    async def results_json(self, texts: list[str | None], domain: str) -> bytes:
        """The body of the reply. The texts must be valid, as an error fails their whole batch."""
        self._analyzer.resolve_domain(domain)
        job = _Job(texts, domain, sum(len(text or "") + 1 for text in texts), Future())
        # From here on, a client that leaves cannot cancel it.
        job.reply.set_running_or_notify_cancel()
        self._waiting.append(job)
        self._threads.submit(self._answer_some)
        return await asyncio.wrap_future(job.reply)

    def _answer_some(self) -> None:
        if not (jobs := self._take()):
            return
        try:
            texts = [text for job in jobs for text in job.texts]
            results = iter(self._analyzer.analyze_many(texts, domain=jobs[0].domain))
            for job in jobs:
                own = [result.to_dict() for result in islice(results, len(job.texts))]
                job.reply.set_result(to_json({"results": own}))
        except Exception as fault:
            for job in jobs:
                if not job.reply.done():
                    job.reply.set_exception(fault)

    def _take(self) -> list[_Job]:
        """The oldest job, unless another call took it, and those behind it that fit its batch."""
        jobs: list[_Job] = []
        size = 0
        with self._taking:
            while self._waiting:
                size += self._waiting[0].size
                if jobs and (size > _BATCH_CHARACTERS or self._waiting[0].domain != jobs[0].domain):
                    break
                jobs.append(self._waiting.popleft())
        return jobs
