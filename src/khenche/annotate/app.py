"""The labelling page and its API. Each request names its person by the token from their link."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from fastapi import Path as InPath
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from khenche.annotate import tasks
from khenche.annotate.database import Project, StorageError, read_settings
from khenche.annotate.people import Person, Role, identify
from khenche.web.guards import MEGABYTE, guarded_app, refusal
from khenche.web.pages import add_page

ReviewId = Annotated[int, InPath(ge=1, lt=2**63)]
_STATUSES = {
    tasks.NotYoursError: 404,
    tasks.StaleError: 409,
    tasks.LockedError: 423,
    StorageError: 503,
}
_bearer = HTTPBearer(auto_error=False)


@dataclass(frozen=True)
class Briefing:
    project: str
    name: str
    role: Role
    lang: str
    guideline: str
    aspects: list[dict[str, object]]


def create_app(project: Project, *, local_only: bool) -> FastAPI:
    def caller(given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> Person:
        if given and (person := identify(project, given.credentials)):
            return person
        detail = "Open your own link. `khenche annotate links` shows it."
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})

    api = APIRouter(prefix="/api", include_in_schema=False)

    @api.get("/briefing")
    def brief(person: Annotated[Person, Depends(caller)]) -> Briefing:
        return _briefing(project, person)

    @api.get("/tasks/next")
    def look_ahead(person: Annotated[Person, Depends(caller)]) -> tasks.Place:
        return tasks.look(project, person)

    @api.get("/tasks/{review}")
    def look(person: Annotated[Person, Depends(caller)], review: ReviewId) -> tasks.Place:
        return tasks.look(project, person, review)

    @api.put("/tasks/{review}")
    def save(
        person: Annotated[Person, Depends(caller)], review: ReviewId, submission: tasks.Submission
    ) -> tasks.Place:
        return tasks.save(project, person, review, submission)

    app = guarded_app(title="khenche annotate", local_only=local_only, body_limit=MEGABYTE)
    app.include_router(api)
    for kind in _STATUSES:
        app.add_exception_handler(kind, _refuse)
    add_page(app, Path(__file__).with_name("page"))
    return app


async def _refuse(_: Request, error: Exception) -> Response:
    return refusal(next(_STATUSES[k] for k in _STATUSES if isinstance(error, k)), str(error))


def _briefing(project: Project, person: Person) -> Briefing:
    with project.reading() as db:
        settings = read_settings(db)
    aspects = [{"id": id, **aspect} for id, aspect in settings.aspects.items()]
    return Briefing(
        project.path.stem, person.name, person.role, settings.lang, settings.guideline, aspects
    )
