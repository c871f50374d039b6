"""What `lf report` remembers of its last run on some notes: offsets and codes, and no text."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import platformdirs

from taxalink.core import Code, Document, Label, Mention
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import replacing


@dataclass(frozen=True)
class Snapshot:
    documents: Sequence[Document]
    spans: dict[str, int]
    """How many spans each function gave."""


def recall(documents: Sequence[Document], labels: Iterable[Label] | None) -> Snapshot | None:
    """Return the last run on these same texts and labels, if there was one."""
    with suppress(OSError, ValueError, KeyError, TypeError, TaxalinkError):  # it is only a cache
        stored = json.loads(_path(documents, labels).read_text("utf-8"))
        earlier = [
            replace(
                note,
                mentions=tuple(
                    Mention(
                        start, end, Label(label), note.text[start:end], code and Code.parse(code)
                    )
                    for start, end, label, code in mentions
                ),
            )
            for note, mentions in zip(documents, stored["mentions"], strict=True)
        ]
        return Snapshot(earlier, stored["spans"])
    return None


def remember(snapshot: Snapshot, labels: Iterable[Label] | None) -> None:
    notes = snapshot.documents
    mentions = [
        [(m.start, m.end, m.label, m.code and str(m.code)) for m in note.mentions] for note in notes
    ]
    with suppress(OSError, TaxalinkError):
        path = _path(notes, labels)
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_text(json.dumps({"mentions": mentions, "spans": snapshot.spans}), "utf-8")


def differences(
    these: Sequence[Document], those: Sequence[Document]
) -> list[tuple[Document, Mention]]:
    """Return the mentions of `these` that `those` lack, or have with another code."""
    found = []
    for note, other in zip(these, those, strict=True):
        theirs = {(m.start, m.end, m.label, m.code) for m in other.mentions}
        found += [
            (note, m) for m in note.mentions if (m.start, m.end, m.label, m.code) not in theirs
        ]
    return found


def _path(documents: Sequence[Document], labels: Iterable[Label] | None) -> Path:
    digest = hashlib.sha256(",".join(sorted(labels or ())).encode())
    for note in documents:
        digest.update(f"{len(note.text)}:{note.text}".encode())
    folder = platformdirs.user_cache_path("taxalink", appauthor=False) / "reports"
    return folder / f"{digest.hexdigest()}.json"
