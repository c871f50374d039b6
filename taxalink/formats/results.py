"""Mentions that were read back from a file, and their match to the notes that they are in."""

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


@dataclass(frozen=True)
class Results:
    source: Path | str
    entries: Sequence[Entry]
    layout: RecordLayout
    notes: Collection[str] = ()
    """The names that it is known to have as they stand, those with no mention included."""
    lacks: Collection[str] = ()
    """Of "code" and the attributes, those that it has no place for."""
    unguard: Callable[[str], str] = str
    metadata: Mapping[str, Metadata] = field(default_factory=dict, repr=False)
    """By note, if it has a record for each. A note with no mention is in no entry."""

    @classmethod
    def of(
        cls, source: Path | str, documents: Sequence[Document], layout: RecordLayout, first: int = 1
    ) -> Self:
        """`first` is the number in the file of the first of these notes."""
        entries = [
            replace(entry, place=f"{source}, note {number}")
            for number, note in enumerate(documents, first)
            for entry in entries_of([note])
        ]
        metadata = {note.name: note.metadata for note in documents}
        return cls(source, entries, layout, metadata.keys(), metadata=metadata)

    @property
    def labels(self) -> set[Label]:
        return {entry.mention.label for entry in self.entries}

    def named(self, notes: Collection[str] = ()) -> list[Entry]:
        """The entries, each with its note's name among `notes` or else among the file's own."""
        names = filenames([e.filename for e in self.entries], notes or self.notes, self.unguard)
        return [
            entry if name == entry.filename else replace(entry, filename=name)
            for entry, name in zip(self.entries, names, strict=True)
        ]

    def documents(self) -> list[Document]:
        """The notes that have a mention, without their text.

        In files that were joined, two notes may have one name. Each keeps its own metadata.
        """
        notes: dict[object, list[Entry]] = {}
        for entry in self.named():
            notes.setdefault((entry.filename, *entry.metadata.items()), []).append(entry)
        grouped = ((rows[0], tuple(row.mention for row in rows)) for rows in notes.values())
        return [Document(e.filename, "", mentions, metadata=e.metadata) for e, mentions in grouped]

    def attach(self, notes: Iterable[Document]) -> tuple[list[Document], list[Entry]]:
        """The notes with their spans, labels and codes; and the same mentions in the file's order.

        Each is checked against its note. A note is taken as stored if that is what its
        annotations count, and not its plain text.
        """
        named = {note.name: note for note in notes}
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
            entries.append(replace(entry, mention=mention, metadata=note.metadata))
        return with_entries(named.values(), entries), entries


def filenames(
    written: Sequence[str], notes: Collection[str], unguard: Callable[[str], str]
) -> list[str]:
    """Each row's note. "x.txt" is the note x, unless that is another note's name as it stands."""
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
