"""Mentions that were read back from a file, and matching them to their notes."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from taxalink.core import Document, Label, Mention
from taxalink.core.document import Metadata
from taxalink.formats.extraction import repaired
from taxalink.formats.notes import note_name
from taxalink.formats.record import Entry, RecordLayout, entries_of, with_entries
from taxalink.support.errors import TaxalinkError

NOTES_A_PART = 200
"""How many notes of a large result are held in memory at a time."""


@dataclass(frozen=True)
class Results:
    source: Path | str
    entries: Sequence[Entry]
    layout: RecordLayout
    notes: Collection[str] = ()
    """The exact names of its notes where known, including those with no mention."""
    lacks: Collection[str] = ()
    """The names of the attributes, and "code", that the file has no column for."""
    unguard: Callable[[str], str] = str
    metadata: Mapping[str, Metadata] = field(default_factory=dict, repr=False)
    """Each note's metadata, if the file has a record even for a note with no mention."""
    checked: Mapping[str, tuple[range, ...]] = field(default_factory=dict)
    """For each note that is annotated only in part, the characters that were checked."""
    texts: Sequence[Document] = ()
    """The notes themselves, if the file holds their text."""

    @classmethod
    def of(
        cls, source: Path | str, documents: Sequence[Document], layout: RecordLayout, first: int = 1
    ) -> Self:
        """Return the results in some documents, which messages number from `first`."""
        entries = [
            entry
            for number, note in enumerate(documents, first)
            for entry in entries_of([note], f"{source}, note {number}")
        ]
        metadata = {note.name: note.metadata for note in documents}
        checked = {note.name: note.checked for note in documents if note.checked is not None}
        texts = [note.with_mentions(()) for note in documents if note.text]
        return cls(source, entries, layout, metadata.keys(), (), str, metadata, checked, texts)

    @property
    def labels(self) -> set[Label]:
        return {entry.mention.label for entry in self.entries}

    def named(self, notes: Collection[str] = ()) -> list[Entry]:
        """Return the entries, with their filenames matched to `notes` or else to the file's own."""
        names = filenames([e.filename for e in self.entries], notes or self.notes, self.unguard)
        return [
            entry if name == entry.filename else replace(entry, filename=name)
            for entry, name in zip(self.entries, names, strict=True)
        ]

    def documents(self) -> list[Document]:
        """Return the notes that have a mention, without their text.

        In files that were joined, two notes may have one name. Each keeps its own metadata.
        """
        notes: dict[object, list[Entry]] = {}
        for entry in self.named():
            notes.setdefault((entry.filename, *entry.metadata.items()), []).append(entry)
        grouped = ((rows[0], tuple(row.mention for row in rows)) for rows in notes.values())
        return [Document(e.filename, "", mentions, metadata=e.metadata) for e, mentions in grouped]

    def attach(self, notes: Iterable[Document]) -> tuple[list[Document], list[Entry]]:
        """Return the notes with their mentions, and the same mentions in the file's order.

        Only spans, labels, codes, assertions and statuses are taken, and each span is checked
        against its note. If a note's offsets count its stored text and not the extracted text,
        the stored text is used.
        """
        named = {note.name: replace(note, checked=self.checked.get(note.name)) for note in notes}
        listed, entries = self.named(named), []
        for entry in listed:
            if not (note := named.get(entry.filename)):
                raise TaxalinkError(
                    f"{entry.place}: no note has this row's filename. Give the texts that it "
                    "came from."
                )
            if note.stored and not _is_in(entry.mention, note.text):
                named[note.name] = replace(note, text=note.stored, stored=None)
        for entry in listed:
            note, m = named[entry.filename], entry.mention
            if not _is_in(m, note.text):
                raise TaxalinkError(
                    f"{entry.place}: the span is not what {entry.filename} holds at "
                    f"{m.start}-{m.end}. Offsets count characters, with the BOM and every "
                    "carriage return."
                )
            mention = Mention(m.start, m.end, m.label, note.text[m.start : m.end], m.code)
            mention = mention.with_attributes(assertion=m.assertion, status=m.status)
            entries.append(replace(entry, mention=mention, metadata=note.metadata))
        return with_entries(named.values(), entries), entries


def filenames(
    written: Sequence[str], notes: Collection[str], unguard: Callable[[str], str]
) -> list[str]:
    """Return the note that each filename means: x for "x.txt", unless a note is called "x.txt"."""
    pairs = zip(written, map(unguard, written), strict=True)
    typed = [raw if raw in notes and bare not in notes else bare for raw, bare in pairs]
    known = {*notes, *(name for name in set(typed) if note_name(name) == name)}
    longer = {note_name(name): name for name in notes if note_name(name) not in notes}

    def meant(name: str) -> str:
        if name in notes or (not notes and note_name(name) in known):
            return name
        return longer.get(note_name(name), note_name(name))

    return list(map(meant, typed))


def _is_in(mention: Mention, text: str) -> bool:
    found = text[mention.start : mention.end]
    inside = 0 <= mention.start < mention.end <= len(text)
    return inside and (found == mention.text or _words(repaired(found)) == _words(mention.text))


def _words(span: str) -> list[str]:
    return unicodedata.normalize("NFC", span).replace("\ufeff", "").split()
