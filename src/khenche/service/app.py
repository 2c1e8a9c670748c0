"""The service's routes, over one `Analyzer`."""

import re
import secrets
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import ValidationError

from khenche import __version__
from khenche.analyzer import Analyzer
from khenche.domains import BUILT_IN, aspect_name
from khenche.errors import KhencheError
from khenche.schema import AUTO, LANGUAGES, SPAM_THRESHOLD
from khenche.service import schemas
from khenche.service.backlog import Backlog
from khenche.service.batcher import Batcher
from khenche.service.front_page import add_front_page
from khenche.service.metrics import Measuring, Metrics
from khenche.service.report_route import MAX_FILE, add_report
from khenche.service.scratch import remove_leftovers
from khenche.web.guards import MEGABYTE, first_problem, guarded_app

MAX_BODY = 10 * MEGABYTE
MAX_WAITING_REQUESTS = 256
MAX_WAITING_BYTES = 40 * MEGABYTE

# In JSON: an escaped backslash or a surrogate pair, which stay, or else half a pair.
_SURROGATES = re.compile(
    rb"\\(?:(?P<whole>\\|ud[89ab]\w\w\\ud[c-f]\w\w)|ud[89a-f][\da-f]{2})", re.IGNORECASE
)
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
    remove_leftovers()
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
    add_report(api, analyzer, metrics)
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
    body = {"required": True, "content": {"application/json": {"schema": schema}}}

    # The body is no parameter, or FastAPI would read it before the key and the backlog are checked.
    @api.post("/analyze", response_model=schemas.Results, openapi_extra={"requestBody": body})
    async def analyze(request: Request) -> Response:
        """The polarity, opinions and remarks of each review."""
        with backlog.admit(request) as admitted:
            reviews = _parse(await admitted.body())
            reply = await batcher.results_json(reviews.texts, reviews.domain)
        metrics.reviews.inc(len(reviews.texts))
        return Response(reply, media_type="application/json")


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


def _parse(body: bytes) -> schemas.Reviews:
    # Half an emoji is what a cut JavaScript string ends in. The library reads it as a gap too.
    body = _SURROGATES.sub(lambda escape: escape[0] if escape["whole"] else b" ", body)
    try:
        return schemas.Reviews.model_validate_json(body)
    except ValidationError as error:
        # Listing the errors of a body with a million unknown fields would take seconds.
        problem = first_problem(error.errors()) if error.error_count() < 100 else "Unknown fields."
        raise KhencheError(f'{problem} Send JSON such as {{"texts": ["…"]}}.') from None


def _describe(analyzer: Analyzer) -> schemas.Domains:
    typed = analyzer.manifest.aspect_names
    return schemas.Domains(
        model=analyzer.manifest.name,
        domains={domain: list(aspects) for domain, aspects in analyzer.domains.items()},
        domain_names={
            lang: {one: BUILT_IN[one].name[lang] for one in analyzer.domains if one in BUILT_IN}
            for lang in LANGUAGES
        },
        aspect_names={
            lang: {
                domain: {aspect: aspect_name(aspect, lang, domain, typed) for aspect in aspects}
                for domain, aspects in analyzer.domains.items()
            }
            for lang in LANGUAGES
        },
        spam_threshold=SPAM_THRESHOLD,
        max_upload_bytes=MAX_FILE,
    )
