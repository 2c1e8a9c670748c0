"""Prometheus metrics. No label takes its value from a client, so their number is bounded."""

import time
from collections.abc import Collection
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 300)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "khenche_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self.seconds = Histogram(
            "khenche_request_seconds",
            "Time to a reply, waiting included.",
            ["route"],
            registry=registry,
            buckets=_SECONDS,
        )
        self.reviews = Counter("khenche_reviews", "Reviews analysed.", registry=registry)
        self.backlog = Gauge(
            "khenche_backlog_requests", "Requests waiting or running.", ["route"], registry=registry
        )


@dataclass
class Measuring:
    """Middleware that counts and times every reply."""

    app: ASGIApp
    metrics: Metrics
    routes: Collection[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = scope["path"] if scope.get("path") in self.routes else "other"
        started = time.perf_counter()

        async def send_measured(message: Message) -> None:
            if message["type"] == "http.response.start":
                self.metrics.requests.labels(route, message["status"]).inc()
                self.metrics.seconds.labels(route).observe(time.perf_counter() - started)
            await send(message)

        await self.app(scope, receive, send_measured)
