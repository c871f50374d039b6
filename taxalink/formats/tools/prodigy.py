"""Prodigy's JSONL. Its offsets count characters, and a span must cover whole tokens."""

from collections.abc import Iterator, Mapping
from typing import Any

from taxalink.core import Document
from taxalink.core.overlaps import outermost
from taxalink.core.tokens import Tokens
from taxalink.formats.record import Record
from taxalink.formats.tools.tasks import Task, name_in, span_record
from taxalink.formats.words import spacy_words

_ONE_SPAN = ("ner", "spans")  # the interfaces that ask only whether a span is right


def is_task(record: Mapping[str, Any]) -> bool:
    return "text" in record and ("_input_hash" in record or isinstance(record.get("spans"), list))


def tasks(record: Mapping[str, Any]) -> Iterator[Task]:
    name, text = name_in(record.get("meta") or {}, record), record["text"]
    answer, is_binary = record.get("answer", "accept"), record.get("_view_id") in _ONE_SPAN
    if answer != "accept" and not (is_binary and answer == "reject"):
        yield Task(name, text, left_out="Tasks left out because they were rejected or ignored")
        return
    spans = [span_record(text, s["start"], s["end"], s["label"]) for s in record.get("spans") or ()]
    checked = [range(span["start"], span["end"]) for span in spans] if is_binary else None
    yield Task(name, text, spans if answer == "accept" else (), checked=checked)


def pre_annotation(note: Document) -> Record:
    """Return the note with its own tokens and its outermost mentions, as `ner.manual` takes it."""
    words = spacy_words(note, tokens := Tokens(note.text))
    firsts = {word.start: number for number, word in enumerate(words)}
    lasts = {word.end: number for number, word in enumerate(words)}
    return {
        "meta": {"filename": note.name}
        | {k: v for k, v in note.metadata.items() if k != "filename"},
        "text": note.text,
        "tokens": [
            {"text": note.text[start:end], "start": start, "end": end, "id": number, "ws": spaced}
            for number, (start, end, spaced) in enumerate(words)
        ],
        "spans": [
            {"start": m.start, "end": m.end, "label": m.label}
            | {"token_start": firsts[m.start], "token_end": lasts[m.end]}
            for _, m in outermost(tokens, note.mentions)
        ],
    }
