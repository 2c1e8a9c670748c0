"""The labelling page and its API. Each request names its person by the token from their link."""

import mimetypes
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from fastapi import Path as InPath
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.staticfiles import StaticFiles

from khenche.annotate import desk
from khenche.annotate.database import Project, StorageError, read_settings
from khenche.annotate.label import Label
from khenche.annotate.people import Person, Role, identify
from khenche.service.guards import MEGABYTE, guarded_app, refusal

_STATUSES = {desk.NotYoursError: 404, desk.LockedError: 409, StorageError: 503}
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

    @api.get("/desk")
    def look(person: Annotated[Person, Depends(caller)]) -> desk.Desk:
        return desk.look(project, person)

    @api.put("/labels/{review}")
    def save(
        person: Annotated[Person, Depends(caller)],
        review: Annotated[int, InPath(ge=1, lt=2**63)],
        label: Label,
    ) -> desk.Desk:
        return desk.save(project, person, review, label)

    @api.delete("/labels/{review}")
    def undo(
        person: Annotated[Person, Depends(caller)], review: Annotated[int, InPath(ge=1, lt=2**63)]
    ) -> desk.Desk:
        return desk.undo(project, person, review)

    app = guarded_app(title="khenche annotate", local_only=local_only, body_limit=MEGABYTE)
    app.include_router(api)
    for kind in _STATUSES:
        app.add_exception_handler(kind, _refuse)
    # The Windows registry can give a script a type that browsers refuse.
    mimetypes.add_type("text/javascript", ".js")
    # The page's files hold nothing of the project, so they need no link.
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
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
