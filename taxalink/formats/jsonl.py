"""JSON Lines: one note a line, with all that is known of its mentions."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from taxalink.core import Document
from taxalink.formats.record import SUSCEPTIBILITIES, Record, RecordLayout, own_attributes
from taxalink.formats.results import Results
from taxalink.formats.workbook import cell_text
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import read_lines

_FAULTS = (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError)

as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def write_jsonl(documents: Iterable[Document], layout: RecordLayout, file: TextIO) -> None:
    for note in documents:
        print(jsonl_line(note, layout), file=file)


def jsonl_line(note: Document, layout: RecordLayout, *, with_text: bool = False) -> str:
    body = {"mentions": list(map(layout.record, note.mentions))}
    record = note_record(note, layout, body)
    return as_json(record | {"text": note.text} if with_text else record)


def note_record(note: Document, layout: RecordLayout, body: Mapping[str, Any]) -> Record:
    """Return a note's record. It includes the text if that was extracted or repaired."""
    record: Record = {"filename": note.name, **body}
    if note.language:
        record["language"] = note.language
    if note.checked is not None:
        record["checked"] = [[each.start, each.stop] for each in note.checked]
    if layout.kept:
        record["metadata"] = layout.metadata(note)
    return record if note.stored is None else record | {"text": note.text}


def jsonl_records(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield each line's place, for messages, and its parsed JSON."""
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            place = f"{path}, line {number}"
            try:
                yield place, json.loads(line)
            except _FAULTS:
                raise _not_results(place) from None


def read_jsonl(path: Path) -> Results:
    if not (records := list(jsonl_records(path))):
        raise TaxalinkError(f"{path}: this is empty. Give what 'annotate' wrote.")
    return results_of_records(path, records)


def results_of_records(source: Path, records: Sequence[tuple[str, Any]], first: int = 1) -> Results:
    """Build results from pairs of a place and a note's record, numbering the notes from `first`."""
    for place, record in records:
        mentions = record.get("mentions") if isinstance(record, dict) else None
        if not isinstance(mentions, list | tuple) or not all(isinstance(m, dict) for m in mentions):
            raise _not_results(place)
        for mention in mentions:
            if not isinstance(mention.get(SUSCEPTIBILITIES), dict | None):
                mention[f"own_{SUSCEPTIBILITIES}"] = mention.pop(SUSCEPTIBILITIES)
    layout = RecordLayout(own_attributes(m for _, record in records for m in record["mentions"]))
    documents = []
    for place, record in records:
        try:
            kept = {k: cell_text(v) or None for k, v in (record.get("metadata") or {}).items()}
            mentions = tuple(map(layout.mention, record["mentions"]))
            note = Document(str(record["filename"]), record.get("text", ""), mentions, None, kept)
            if "checked" in record:
                note = replace(note, checked=tuple(range(*each) for each in record["checked"]))
            documents.append(note)
        except (*_FAULTS, TaxalinkError):
            raise _not_results(place) from None
    names = dict.fromkeys(name for note in documents for name in note.metadata)
    return Results.of(source, documents, layout.keeping(names), first)


def _not_results(place: str) -> TaxalinkError:
    return TaxalinkError(f"{place}: not a note's mentions as 'annotate' writes them in JSONL.")
