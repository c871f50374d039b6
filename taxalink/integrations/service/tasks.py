"""What a worker process does for a request."""

import logging
import signal
from collections.abc import Callable
from typing import Any, TypeVar

from taxalink.core import Assertion, Document
from taxalink.core.highlight import highlighted
from taxalink.formats.jsonl import jsonl_line
from taxalink.formats.lists import Records
from taxalink.formats.note_tables import row_source
from taxalink.formats.record import Record
from taxalink.formats.source import UnreadableNoteError
from taxalink.kb import NotInKbError
from taxalink.kb.ranks import checked_ranks
from taxalink.pipeline.annotating import Pipeline
from taxalink.pipeline.batch.workers import Setup, loaded_once, start_worker
from taxalink.reports.pages import facts_of, render
from taxalink.reports.search import search_records
from taxalink.support.errors import TaxalinkError

T = TypeVar("T")
Note = tuple[int, str | int, str]
"""A note's position in the request, its id and its text."""


class RequestError(Exception):
    """An HTTP status, and a message that quotes nothing of the request."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(status, detail)
        self.status, self.detail = status, detail


def start() -> None:
    start_worker()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a service manager signals the whole group


def guarded(setup: Setup, task: Callable[..., T], *arguments: Any) -> T:
    """Call `task` with the pipeline of `setup` and the `arguments`, raising only `RequestError`."""
    pipeline = loaded_once(setup)
    try:
        return task(pipeline, *arguments)
    except RequestError:
        raise
    except UnreadableNoteError as error:
        raise RequestError(422, str(error)) from None
    except TaxalinkError as error:
        raise RequestError(500, str(error)) from None
    except Exception as error:  # its message may quote the note
        raise RequestError(500, f"a fault in taxalink ({type(error).__name__}).") from None


def load(setup: Setup) -> dict[str, str]:
    """Load and warm up the pipeline of `setup`, and return the fingerprints of its parts."""
    pipeline = loaded_once(setup)
    pipeline.annotate("Paciente con Escherichia coli y Klebsiela.")
    logging.getLogger("taxalink").setLevel(logging.ERROR)  # a search's warnings quote its query
    return setup.fingerprints(pipeline)


def annotate(pipeline: Pipeline, notes: list[Note]) -> bytes:
    """Run the `pipeline` on the `notes`, and return their JSON records joined by commas."""
    lines = (jsonl_line(_annotated(pipeline, note), pipeline.layout) for note in notes)
    return ",".join(lines).encode(errors="backslashreplace")


def preview(pipeline: Pipeline, note: Note) -> str:
    """Run the `pipeline` on a `note`, and return it as HTML with a table of its mentions."""
    document = _annotated(pipeline, note)
    rows = [
        {
            "mention": m.text,
            "label": m.label,
            "code": m.code or "",
            "taxon": pipeline.kb.describe(m.code) if m.code else "",
            **facts_of(m, pipeline.layout),
        }
        for m in document.mentions
    ]
    return render(
        "service-note.html",
        text=highlighted(document.text, document.mentions),
        language=document.language,
        rows=Records(rows[0] if rows else (), map(dict.values, rows)).filled(),
        unknown=sum(m.assertion == Assertion.UNKNOWN for m in document.mentions),
    )


def search(
    pipeline: Pipeline, query: str, under: str | None, rank: str | None, limit: int
) -> list[Record]:
    """Return the hits of `taxalink kb search` for `query`, with the options of the same names."""
    kb = pipeline.kb
    try:
        ancestor = None if under is None else kb.resolve(under)
        if rank is not None:
            checked_ranks([rank], kb.ranks())
    except TaxalinkError:
        raise RequestError(404, "the KB lacks that 'under' taxon, or that 'rank'.") from None
    try:
        return search_records(kb, query, ancestor, rank, limit)
    except NotInKbError:
        return []


def _annotated(pipeline: Pipeline, note: Note) -> Document:
    position, name, text = note
    document = row_source(place := f"notes[{position}]", name, text).read()
    mentions = pipeline.annotate(document.text, place)
    return document.with_mentions(mentions, mentions.language)
