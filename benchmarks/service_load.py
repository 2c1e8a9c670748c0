"""A bounded load test of `khenche serve`, against a server that it starts on loopback.

python benchmarks/service_load.py REVIEWS_FILE [--clients 64] [--requests 20000] [--per-request 1]
"""

import argparse
import http.client
import json
import os
import re
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from itertools import cycle, islice
from pathlib import Path

import psutil

from khenche import Analyzer, Result


@dataclass(frozen=True)
class Load:
    clients: int
    requests: int
    per_request: int
    errors: int
    mixed_up: int
    """Replies that are not the library's results for the request's own texts."""
    reviews_per_second: float
    library_reviews_per_second: float
    """`analyze_many` on all the same texts in one call, which is the library at its fastest."""
    slowest_health_seconds: float
    memory_mb: list[int]
    """The server's resident memory after each tenth of the requests."""

    @property
    def share_of_library(self) -> float:
        return self.reviews_per_second / self.library_reviews_per_second


def measure_service(
    reviews: Sequence[str], *, clients: int = 64, requests: int = 20_000, per_request: int = 1
) -> Load:
    """Send `requests` requests from `clients` connections. Too few `reviews` are used again."""
    texts = list(islice(cycle(reviews), requests * per_request))
    shares = [slice(start, start + per_request) for start in range(0, len(texts), per_request)]
    # The clients share the server's cores, so they encode before the clock and compare after it.
    bodies = [json.dumps({"texts": texts[share]}, ensure_ascii=False).encode() for share in shares]

    analyzer = Analyzer.load()
    analyzer.analyze_many(texts[:per_request])
    started = time.perf_counter()
    expected = analyzer.analyze_many(texts)
    library_seconds = time.perf_counter() - started

    with _server() as server:
        with closing(server.connect()) as connection:
            server.call(connection, "/analyze", bodies[0])
        with _watching_health(server) as waits:
            started = time.perf_counter()
            replies, memory = _send(server, bodies, clients)
            seconds = time.perf_counter() - started

    return Load(
        clients=clients,
        requests=requests,
        per_request=per_request,
        errors=replies.count(None) + waits.count(None),
        mixed_up=sum(
            reply is not None and not _matches(reply, expected[share])
            for reply, share in zip(replies, shares, strict=True)
        ),
        reviews_per_second=len(texts) / seconds,
        library_reviews_per_second=len(texts) / library_seconds,
        slowest_health_seconds=max(filter(None, waits), default=0),
        memory_mb=memory,
    )


@dataclass(frozen=True)
class _Server:
    process: psutil.Process
    port: int
    key: str

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def call(
        self, connection: http.client.HTTPConnection, path: str, body: bytes | None = None
    ) -> bytes | None:
        """The reply's body, or `None` for any failure."""
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        try:
            connection.request("POST" if body else "GET", path, body, headers)
            response = connection.getresponse()
            content = response.read()
        except (OSError, http.client.HTTPException):
            connection.close()
            return None
        return content if response.status == 200 else None


@contextmanager
def _server() -> Iterator[_Server]:
    key = secrets.token_urlsafe()
    with subprocess.Popen(
        [sys.executable, "-m", "khenche", "serve", "--port", "0"],
        env=os.environ | {"KHENCHE_API_KEY": key},
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            assert process.stderr is not None
            greeting = process.stderr.readline()
            if not (port := re.search(r"127\.0\.0\.1:(\d+)", greeting)):
                raise RuntimeError(f"The server did not start: {greeting}")
            threading.Thread(target=sys.stderr.writelines, args=[process.stderr]).start()
            yield _Server(psutil.Process(process.pid), int(port[1]), key)
        finally:
            process.terminate()
            process.wait()


def _send(
    server: _Server, bodies: Sequence[bytes], clients: int
) -> tuple[list[bytes | None], list[int]]:
    replies: list[bytes | None] = [None] * len(bodies)
    memory = []
    checkpoints = {len(bodies) * tenth // 10 - 1 for tenth in range(1, 11)}
    numbers = iter(range(len(bodies)))

    def client() -> None:
        with closing(server.connect()) as connection:
            for number in numbers:
                replies[number] = server.call(connection, "/analyze", bodies[number])
                if number in checkpoints:
                    memory.append(server.process.memory_info().rss // 10**6)

    with ThreadPoolExecutor(clients) as pool:
        for running in [pool.submit(client) for _ in range(clients)]:
            running.result()
    return replies, memory


@contextmanager
def _watching_health(server: _Server) -> Iterator[list[float | None]]:
    """Ask for /health five times a second, and gather how long each answer takes."""
    waits: list[float | None] = []
    finished = threading.Event()

    def watch() -> None:
        with closing(server.connect()) as connection:
            while not finished.wait(0.2):
                started = time.perf_counter()
                answered = server.call(connection, "/health")
                waits.append(time.perf_counter() - started if answered else None)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield waits
    finally:
        finished.set()
        watcher.join()


def _matches(reply: bytes, expected: Sequence[Result]) -> bool:
    return _same(json.loads(reply), {"results": [result.to_dict() for result in expected]})


def _same(given: object, expected: object) -> bool:
    """Equal, but for the last digit of a probability, which a batch's shape can round otherwise."""
    if isinstance(given, dict) and isinstance(expected, dict):
        return given.keys() == expected.keys() and all(_same(given[k], expected[k]) for k in given)
    if isinstance(given, list) and isinstance(expected, list):
        return len(given) == len(expected) and all(map(_same, given, expected))
    if isinstance(given, float) and isinstance(expected, float):
        return abs(given - expected) < 0.00015
    return given == expected


def main() -> None:
    from khenche.tables.reading import read_table
    from khenche.tables.review_column import choose_review_columns

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews_file", type=Path)
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--requests", type=int, default=20_000)
    parser.add_argument("--per-request", type=int, default=1)
    options = vars(parser.parse_args())
    table = read_table(options.pop("reviews_file"))
    reviews = table[choose_review_columns(table)[0]].drop_nulls().shuffle(seed=0).to_list()
    load = measure_service(reviews, **options)
    print(json.dumps(asdict(load) | {"share_of_library": load.share_of_library}, indent=2))
    sys.exit(bool(load.errors or load.mixed_up))


if __name__ == "__main__":
    main()
