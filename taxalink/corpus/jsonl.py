"""JSON Lines: one note a line, with the probabilities and reasons that TSV has no room for."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

from taxalink.corpus.code import NO_CODE, Code
from taxalink.corpus.document import Assertion, Document, Label, Mention
from taxalink.errors import TaxalinkError
from taxalink.files import read_lines


def write_documents(documents: Iterable[Document], file: TextIO) -> None:
    for document in documents:
        record = {
            "filename": document.name,
            "mentions": list(map(mention_record, document.mentions)),
        }
        print(json.dumps(record | extracted_text(document), ensure_ascii=False), file=file)


def extracted_text(note: Document) -> dict[str, str]:
    """The text that offsets count, where that is not the file's."""
    return {} if note.stored is None else {"text": note.text}


def read_documents(path: Path) -> list[Document]:
    """What `write_documents` wrote, with each mention's span, code, assertion and impact."""
    documents = []
    for number, line in enumerate(read_lines(path), 1):
        try:
            if line.strip():
                record = json.loads(line)
                mentions = tuple(map(_mention, record["mentions"]))
                documents.append(Document(str(record["filename"]), "", mentions))
        except (ValueError, KeyError, TypeError, TaxalinkError):
            raise TaxalinkError(
                f"{path}, line {number}: not a note's mentions as 'annotate' writes them in JSONL."
            ) from None
    if not documents:
        raise TaxalinkError(f"{path}: this is empty. Give what 'annotate' wrote.")
    return documents


def _mention(record: dict[str, Any]) -> Mention:
    return Mention(
        int(record["start"]),
        int(record["end"]),
        Label(record["label"]),
        str(record["text"]),
        Code.parse(str(record["code"])),
        assertion=Assertion(record["assertion"]) if record.get("assertion") else None,
        impact=tuple(map(str, record.get("impact") or ())),
    )


def mention_record(mention: Mention) -> dict[str, object]:
    return {
        "start": mention.start,
        "end": mention.end,
        "text": mention.text,
        "label": mention.label,
        "code": str(mention.code or NO_CODE),
        "probability": _rounded(mention.probability),
        "voters": mention.voters,
        "reason": mention.reason,
        "confidence": _rounded(mention.confidence),
        "runners_up": [{"code": str(c), "confidence": _rounded(p)} for c, p in mention.runners_up],
        "assertion": mention.assertion,
        "cue": mention.cue,
        "impact": mention.impact,
    }


def _rounded(probability: float | None) -> float | None:
    return None if probability is None else round(probability, 4)
