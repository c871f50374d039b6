"""The annotations that training is given."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Self

from taxalink.core import Document
from taxalink.core.tokens import Tokens
from taxalink.formats.impact import Finding
from taxalink.formats.inputs import open_notes
from taxalink.formats.livingner import read_corpus, read_impact
from taxalink.formats.notes import Notes
from taxalink.formats.reading import MentionSource, audit_part, read_mentions
from taxalink.formats.results_database import corrected_notes, is_results_database
from taxalink.formats.source import AUDIT_ANSWERS, AUDIT_CHOSEN
from taxalink.support.errors import TaxalinkError


def is_corpus(source: MentionSource) -> bool:
    """Return whether the gold is a folder, which has its own texts."""
    if isinstance(source, str | PathLike):
        return Path(source).is_dir() and not Path(source, AUDIT_ANSWERS).is_file()
    return isinstance(source, Notes)


@dataclass(frozen=True)
class Gold:
    documents: list[Document] = field(default_factory=list)
    notes: Notes = field(default_factory=lambda: Notes([]))
    """Where their texts came from, unless that was the unlabelled notes."""
    table: Path | None = None
    """The file of mentions, if they came without their texts."""
    findings: dict[str, list[Finding]] = field(default_factory=dict)

    @classmethod
    def read(cls, source: MentionSource, texts: Sequence[Document] = ()) -> Self:
        """Read a corpus folder, Documents, or mentions in the `texts`, whose notes become gold."""
        if source is None:
            return cls()
        source = audit_part(source, AUDIT_CHOSEN)
        path = Path(source) if isinstance(source, str | PathLike) else None
        if is_corpus(source):
            notes = open_notes(source)
            (folder,) = notes.inputs
            return cls(read_corpus(folder, notes), notes, findings=read_impact(folder))
        if path and is_results_database(path):
            return cls(corrected_notes(path), table=path)
        own = list(source) if isinstance(source, list | tuple) else []
        results = read_mentions(source, strict_codes=True)
        if not (own or texts or results.texts):
            raise TaxalinkError(
                f"{results.source}: these mentions need their notes. Give --texts too."
            )
        documents, entries = results.attach(own or [*texts, *results.texts])
        named = {*results.notes, *(entry.filename for entry in entries)}
        return cls([note for note in documents if note.name in named], open_notes(own), path)

    def partial(self) -> Self:
        """Return gold in which only the sentences that have an annotation count as checked."""
        return replace(self, documents=list(map(_partly_checked, self.documents)))


def _partly_checked(note: Document) -> Document:
    if note.checked is not None:
        return note
    tokens = Tokens(note.text)
    sentences = (range(tokens.starts[s.start], tokens.ends[s[-1]]) for s in tokens.sentences())
    marked = (s for s in sentences if any(m.start in s for m in note.mentions))
    return replace(note, checked=tuple(marked))
