"""LivingNER's TSV of mentions (subtasks 1 and 2)."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TextIO

from taxalink.corpus.code import NO_CODE, Code, InvalidCodeError
from taxalink.corpus.document import Document, Label, Mention
from taxalink.corpus.extraction import repaired
from taxalink.corpus.table import Row, Table, whole_number
from taxalink.corpus.texts import note_name
from taxalink.spreadsheet import tsv_cell, unguarded

COLUMNS = ("filename", "mark", "label", "off0", "off1", "span", "NCBITax")
_CODE_COLUMNS = ("NCBITax", "code")


@dataclass(frozen=True)
class Entry:
    """A mention as one row of the file."""

    filename: str
    mark: str
    mention: Mention


def has_codes(table: Table) -> bool:
    return any(map(table.has, _CODE_COLUMNS))


def read_entries(
    table: Table, *, strict_codes: bool = False, notes: Collection[str] = ()
) -> list[Entry]:
    """One entry a row. A code that does not parse is None, or an error with `strict_codes`.

    `notes` are the names that the rows are known to refer to.
    """
    table.require(("label", "off0", "off1", "span"))
    column = next(filter(table.has, _CODE_COLUMNS), None)
    return [
        Entry(
            name,
            row["mark"] if table.has("mark") else f"T{number}",
            _mention(row, _code(row, column, strict_codes) if column else None),
        )
        for number, (row, name) in enumerate(
            zip(table.rows, filenames(table, notes), strict=True), 1
        )
    ]


def filenames(table: Table, notes: Collection[str] = ()) -> list[str]:
    """Each row's note. "x.txt" is the note x, unless that is another note's name as it stands."""
    pairs = ((row["filename"], unguarded(row["filename"], table.path)) for row in table.rows)
    typed = [raw if raw in notes and bare not in notes else bare for raw, bare in pairs]
    known = {*notes, *(name for name in set(typed) if note_name(name) == name)}
    longer = {note_name(name): name for name in notes if note_name(name) not in notes}

    def meant(name: str) -> str:
        if name in notes or (not notes and note_name(name) in known):
            return name
        return longer.get(note_name(name), note_name(name))

    return list(map(meant, typed))


def read_entries_of(
    table: Table, notes: Sequence[Document], *, strict_codes: bool = False
) -> list[Entry]:
    """As `read_entries`, with each row checked against its note."""
    named, entries = {note.name: note for note in notes}, []
    listed = read_entries(table, strict_codes=strict_codes, notes=named)
    for row, entry in zip(table.rows, listed, strict=True):
        if not (note := named.get(entry.filename)):
            raise row.error("no note has this row's filename. Give the texts that it came from.")
        mention = entry.mention
        if not _is_in(mention, note.text):
            raise row.error(
                f"the span is not what {entry.filename} holds at {mention.start}-{mention.end}. "
                "Offsets count characters, with the BOM and every carriage return."
            )
        found = note.text[mention.start : mention.end]
        entries.append(replace(entry, mention=replace(mention, text=found)))
    return entries


def as_annotated(notes: Sequence[Document], table: Table) -> list[Document]:
    """The notes, each as stored if its annotations were made on that and not on its plain text."""
    extracted = {note.name: note for note in notes if note.stored}
    for entry in read_entries(table, notes={note.name for note in notes}) if extracted else ():
        note = extracted.get(entry.filename)
        if note and note.stored and not _is_in(entry.mention, note.text):
            extracted[note.name] = Document(note.name, note.stored)
    return [extracted.get(note.name, note) for note in notes]


def entries_of(documents: Iterable[Document]) -> Iterator[Entry]:
    for document in documents:
        for number, mention in enumerate(document.mentions, 1):
            yield Entry(document.name, f"T{number}", mention)


def with_entries(notes: Iterable[Document], entries: Iterable[Entry]) -> list[Document]:
    """The notes, each with its entries as its mentions."""
    mentions: dict[str, list[Mention]] = {}
    for entry in entries:
        mentions.setdefault(entry.filename, []).append(entry.mention)
    return [replace(note, mentions=tuple(mentions.get(note.name, ()))) for note in notes]


def write_entries(entries: Iterable[Entry], file: TextIO) -> None:
    print(*COLUMNS, sep="\t", file=file)
    for entry in entries:
        m = entry.mention
        cells = (entry.filename, entry.mark, m.label, m.start, m.end, m.text, m.code or NO_CODE)
        print(*(tsv_cell(str(cell)) for cell in cells), sep="\t", file=file)


def _is_in(mention: Mention, text: str) -> bool:
    found = text[mention.start : mention.end]
    return mention.end <= len(text) and _words(repaired(found)) == _words(mention.text)


def _words(span: str) -> list[str]:
    return unicodedata.normalize("NFC", span).replace("\ufeff", "").split()


def _code(row: Row, column: str, strict: bool) -> Code | None:
    try:
        return Code.parse(str(whole_number(row[column]) or row[column]))
    except InvalidCodeError as error:
        if strict and row[column]:
            raise row.error(f"the {column} cell is {error}") from None
        return None


def _mention(row: Row, code: Code | None) -> Mention:
    if row["label"].upper() not in Label.__members__:
        raise row.error("the label is neither SPECIES nor HUMAN. Mend that row.")
    start, end = whole_number(row["off0"]), whole_number(row["off1"])
    if start is None or end is None:
        raise row.error("off0 and off1 must be whole numbers. Mend that row.")
    if start >= end:
        raise row.error("off0 must be less than off1. Mend that row.")
    return Mention(start, end, Label[row["label"].upper()], unguarded(row["span"], row.path), code)
