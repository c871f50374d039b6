"""JSON Lines: one note a line, with the probabilities and reasons that TSV has no room for."""

import json
from collections.abc import Iterable
from typing import TextIO

from taxalink.corpus.code import NO_CODE
from taxalink.corpus.document import Document, Mention


def write_documents(documents: Iterable[Document], file: TextIO) -> None:
    for document in documents:
        record = {"filename": document.name, "mentions": list(map(_record, document.mentions))}
        print(json.dumps(record, ensure_ascii=False), file=file)


def _record(mention: Mention) -> dict[str, object]:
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
    }


def _rounded(probability: float | None) -> float | None:
    return None if probability is None else round(probability, 4)
