"""The service's routes, over one `Analyzer`."""

import asyncio
import secrets
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import ValidationError

from khenche import __version__
from khenche.analyzer import Analyzer
from khenche.domains import aspect_name
from khenche.errors import KhencheError
from khenche.schema import AUTO, LANGUAGES
from khenche.service import schemas
from khenche.service.backlog import Backlog
from khenche.service.batcher import Batcher
from khenche.service.front_page import add_front_page
from khenche.service.metrics import Measuring, Metrics
from khenche.service.uploads import report_on
from khenche.web.guards import MEGABYTE, first_problem, guarded_app

MAX_BODY = 10 * MEGABYTE
MAX_WAITING_REQUESTS = 256
MAX_WAITING_BYTES = 40 * MEGABYTE
MAX_FILE = 50 * MEGABYTE
MAX_WAITING_FILES = 4

_ROUTES = ("/", "/analyze", "/report", "/domains", "/health", "/metrics")
_REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": schemas.Refusal, "description": "Refused"},
    503: {"model": schemas.Refusal, "description": "Too much work is waiting"},
}


def create_app(analyzer: Analyzer, *, api_key: str | None = None) -> FastAPI:
    """The service. Without a key it answers only requests addressed to this computer."""
    app = guarded_app(
        title="khenche",
        local_only=api_key is None,
        body_limit=MAX_BODY,
        larger_bodies={"/report": MAX_FILE},
    )
    metrics = Metrics()
    app.add_middleware(Measuring, metrics, _ROUTES)
    add_front_page(app)

    @app.get("/health", operation_id="health")
    async def health() -> schemas.Health:
        """Answers at once, under any load, and needs no key."""
        return schemas.Health(status="ok", version=__version__)

    api = APIRouter(
        dependencies=[] if api_key is None else [_requiring(api_key)],
        responses=_REFUSALS,
        generate_unique_id_function=lambda route: route.name,
    )
    _add_analyze(api, analyzer, metrics)
    _add_report(api, analyzer, metrics)
    described = _describe(analyzer)

    @api.get("/domains")
    async def domains() -> schemas.Domains:
        """The model's domains and their aspects."""
        return described

    @api.get(
        "/metrics",
        name="metrics",
        response_class=Response,
        responses={200: {"content": {"text/plain": {}}}},
    )
    async def show_metrics() -> Response:
        """Counts and timings, for Prometheus."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    app.include_router(api)
    return app


def _add_analyze(api: APIRouter, analyzer: Analyzer, metrics: Metrics) -> None:
    backlog = Backlog(max_requests=MAX_WAITING_REQUESTS, max_bytes=MAX_WAITING_BYTES)
    metrics.backlog.labels("/analyze").set_function(lambda: backlog.requests)
    batcher = Batcher(analyzer)
    schema = schemas.Reviews.model_json_schema()
    schema["properties"]["domain"]["enum"] = [AUTO, *analyzer.domains]

    # The body is no parameter, or FastAPI would read it before the key and the backlog are checked.
    @api.post(
        "/analyze", response_model=schemas.Results, openapi_extra=_body("application/json", schema)
    )
    async def analyze(request: Request) -> Response:
        """The polarity, opinions and evidence of each review."""
        async with backlog.admit(request) as body:
            reviews = _parse(body)
            reply = await batcher.results_json(reviews.texts, reviews.domain)
        metrics.reviews.inc(len(reviews.texts))
        return Response(reply, media_type="application/json")


def _add_report(api: APIRouter, analyzer: Analyzer, metrics: Metrics) -> None:
    backlog = Backlog(max_requests=MAX_WAITING_FILES, max_bytes=MAX_WAITING_FILES * MAX_FILE)
    metrics.backlog.labels("/report").set_function(lambda: backlog.requests)
    one_at_a_time = asyncio.Lock()

    @api.post(
        "/report",
        response_model=schemas.FileReport,
        responses={422: {"model": schemas.FileRefusal, "description": "Cannot be analysed"}},
        openapi_extra=_body("application/octet-stream", {"type": "string", "format": "binary"}),
    )
    async def report(
        request: Request, options: Annotated[schemas.FileOptions, Query()]
    ) -> Response:
        """The report and the workbook for a file of reviews, which is the request's body."""
        analyzer.resolve_domain(options.domain)
        async with backlog.admit(request) as content, one_at_a_time:
            outcome = await asyncio.to_thread(report_on, content, options, analyzer.folder)
        if isinstance(outcome, schemas.FileRefusal):
            return Response(outcome.model_dump_json(), 422, media_type="application/json")
        metrics.reviews.inc(outcome.rows)
        return Response(outcome.model_dump_json(), media_type="application/json")


def _requiring(api_key: str) -> Any:
    bearer = HTTPBearer(auto_error=False, description="The server's KHENCHE_API_KEY.")

    async def check(given: Annotated[HTTPAuthorizationCredentials | None, Depends(bearer)]) -> None:
        if not (given and secrets.compare_digest(given.credentials.encode(), api_key.encode())):
            raise HTTPException(
                401,
                "The API key is missing or wrong. Send the header `Authorization: Bearer KEY`.",
                {"WWW-Authenticate": "Bearer"},
            )

    return Depends(check)


def _parse(body: bytearray) -> schemas.Reviews:
    try:
        return schemas.Reviews.model_validate_json(body)
    except ValidationError as error:
        # Listing the errors of a body with a million unknown fields would take seconds.
        problem = first_problem(error.errors()) if error.error_count() < 100 else "Unknown fields."
        raise KhencheError(f'{problem} Send JSON such as {{"texts": ["…"]}}.') from None


def _body(media_type: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


def _describe(analyzer: Analyzer) -> schemas.Domains:
    return schemas.Domains(
        model=analyzer.manifest.name,
        domains={domain: list(aspects) for domain, aspects in analyzer.domains.items()},
        aspect_names={
            lang: {
                domain: {aspect: aspect_name(aspect, lang, domain) for aspect in aspects}
                for domain, aspects in analyzer.domains.items()
            }
            for lang in LANGUAGES
        },
    )
