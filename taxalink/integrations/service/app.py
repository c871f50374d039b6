"""The routes of the HTTP service."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.security import HTTPBearer

from taxalink.integrations.service import tasks
from taxalink.integrations.service.schemas import Health, Hits, Note, Notes, Problem, Records
from taxalink.integrations.service.tasks import RequestError
from taxalink.integrations.service.workers import Workers
from taxalink.lexicon.search import LONGEST_QUERY
from taxalink.pipeline.batch.workers import NOTES_A_TASK
from taxalink.reports.pages import render

log = logging.getLogger(__name__)

_CAUSES = {
    400: "The Host header is wrong, or the body cannot be parsed.",
    401: "The token is missing or wrong.",
    404: "The KB lacks that ancestor or rank.",
    408: "The body came too slowly.",
    413: "The body is too large.",
    415: "The body is not declared as JSON.",
    422: "A field is missing or wrong, or a note cannot be read.",
    503: "The queue is full, or no worker is ready.",
}
_FIELDS = {*Notes.model_fields, *Note.model_fields, "q", "under", "rank", "limit"}
_Name = Query(min_length=1, max_length=LONGEST_QUERY)


def create_app(workers: Workers, *, token: bool) -> FastAPI:
    """Return the ASGI application.

    Args:
        workers: The processes that answer its requests.
        token: Whether requests need a token, which the OpenAPI schema and the page then say.
    """

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        watching = asyncio.create_task(workers.watch())
        yield
        watching.cancel()

    app = FastAPI(
        title="taxalink",
        version=(release := version("taxalink")),
        lifespan=lifespan,
        # FastAPI's pages load scripts from elsewhere, and its telemetry records failed requests.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={RequestValidationError: _invalid, RequestError: _failed},
    )
    # The guard checks the token. This only declares it.
    declared = [Depends(HTTPBearer(auto_error=False))] * token
    private = APIRouter(dependencies=declared, responses=_problems(*sorted(_CAUSES.keys() - {404})))

    @private.post("/annotate", response_model=Records)
    async def annotate(body: Notes) -> Response:
        """Each note's record, in order, as `taxalink annotate` writes it in JSONL."""
        notes = [(position, note.id, note.text) for position, note in enumerate(body.notes)]
        parts = [notes[at : at + NOTES_A_TASK] for at in range(0, len(notes), NOTES_A_TASK)]
        records = b",".join(await workers.map(tasks.annotate, parts))
        return Response(b'{"notes":[%b]}' % records, media_type="application/json")

    @private.get("/kb/search", response_model=Hits, responses=_problems(404))
    async def search(
        q: Annotated[str, _Name],
        under: Annotated[str | None, _Name] = None,
        rank: Annotated[str | None, _Name] = None,
        limit: Annotated[int, Query(ge=1, le=100)] = 10,
    ) -> Response:
        """The hits of `taxalink kb search`, best first."""
        return JSONResponse({"hits": await workers.run(tasks.search, q, under, rank, limit)})

    @private.post("/preview", include_in_schema=False)
    async def preview(note: Note) -> Response:
        return HTMLResponse(await workers.run(tasks.preview, (0, note.id, note.text)))

    @app.get("/health", responses=_problems(400, 503))
    async def health() -> Health:
        """Whether a worker is ready. It does not wait in the queue."""
        if not workers.ready:
            raise RequestError(503, "no worker is ready.")
        return Health(status="ok", version=release, workers=workers.ready)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return HTMLResponse(render("service.html", token=token))

    app.include_router(private)
    return app


def _problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Problem, "description": _CAUSES[status]} for status in statuses}


async def _invalid(_: Request, error: RequestValidationError) -> Response:
    """Answer an invalid request. FastAPI's own answer would quote the input."""
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return JSONResponse({"detail": "the body is not JSON."}, 400)
    place = "".join(
        f"[{part}]" if isinstance(part, int) else f".{part}" * (part in _FIELDS)
        for part in first["loc"]
    )
    return JSONResponse({"detail": f"{place.lstrip('.') or 'the body'}: {first['msg']}."}, 422)


async def _failed(_: Request, error: RequestError) -> Response:
    if error.status == 500:
        log.error(error.detail)
    return JSONResponse({"detail": error.detail}, error.status)
