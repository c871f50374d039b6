"""doccano's JSONL. Its offsets count UTF-16 units, as JavaScript does."""

from collections.abc import Iterator, Mapping
from typing import Any

from taxalink.core import Document
from taxalink.core.overlaps import outermost
from taxalink.core.tokens import Tokens
from taxalink.formats.record import Record
from taxalink.formats.tools.tasks import Task, from_utf16, name_in, span_record, to_utf16

_KEYS = ("entities", "label", "labels")  # with relations, without them, and in old versions
_FIELDS = ("start_offset", "end_offset", "label")


def is_task(record: Mapping[str, Any]) -> bool:
    """Return whether a record has spans. A note's own list of tags may have the same key."""
    if not isinstance(_text(record), str) or not isinstance(spans := _spans(record), list):
        return False
    if not spans:
        return "Comments" in record or list(record)[:2] == ["filename", "label"]
    return isinstance(first := spans[0], list) or (isinstance(first, dict) and _FIELDS[0] in first)


def tasks(record: Mapping[str, Any]) -> Iterator[Task]:
    text, spans = _text(record), []
    for each in _spans(record):
        start, end, label = (each[field] for field in _FIELDS) if isinstance(each, dict) else each
        spans.append(span_record(text, from_utf16(text, start), from_utf16(text, end), label))
    yield Task(name_in(record), text, spans)


def _text(record: Mapping[str, Any]) -> Any:
    return record.get("text", record.get("data"))


def _spans(record: Mapping[str, Any]) -> Any:
    return next((record[key] for key in _KEYS if key in record), None)


def pre_annotation(note: Document) -> Record:
    """Return the note with its outermost mentions, since a new project refuses any overlap."""
    spans = [
        [to_utf16(note.text, m.start), to_utf16(note.text, m.end), m.label]
        for _, m in outermost(Tokens(note.text), note.mentions)
    ]
    own = {"filename": note.name, "label": spans, "text": note.text}
    return own | {k: v for k, v in note.metadata.items() if k not in (*own, *_KEYS, "id")}
