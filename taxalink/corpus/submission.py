"""LivingNER's TSV of mentions (subtasks 1 and 2)."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TextIO

from taxalink.corpus.code import NO_CODE, Code, InvalidCodeError
from taxalink.corpus.document import Document, Label, Mention
from taxalink.corpus.spreadsheet import unguarded
from taxalink.corpus.table import Row, Table, whole_number
from taxalink.corpus.texts import note_name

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


def read_entries(table: Table, *, strict_codes: bool = False) -> list[Entry]:
    """One entry a row. A code that does not parse is None, or an error with `strict_codes`."""
    table.require(("label", "off0", "off1", "span"))
    column = next(filter(table.has, _CODE_COLUMNS), None)
    return [
        Entry(
            note_name(_typed(row, "filename")),
            row["mark"] if table.has("mark") else f"T{number}",
            _mention(row, _code(row, column, strict_codes) if column else None),
        )
        for number, row in enumerate(table.rows, 1)
    ]


def read_entries_of(
    table: Table, notes: Sequence[Document], *, strict_codes: bool = False
) -> list[Entry]:
    """As `read_entries`, with each row checked against its note."""
    # A table's ids stay as typed, even if they end in ".txt".
    named = {note_name(note.name): note for note in notes} | {note.name: note for note in notes}
    entries = []
    for row, entry in zip(table.rows, read_entries(table, strict_codes=strict_codes), strict=True):
        if not (note := named.get(entry.filename)):
            raise row.error("no note has this row's filename. Give the texts that it came from.")
        mention, text = entry.mention, note.text
        found = text[mention.start : mention.end]
        if mention.end > len(text) or _words(found) != _words(mention.text):
            raise row.error(
                f"the span is not what {entry.filename} holds at {mention.start}-{mention.end}. "
                "Offsets count characters, with the BOM and every carriage return."
            )
        entries.append(Entry(note.name, entry.mark, replace(mention, text=found)))
    return entries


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
        print(*(_cell(str(cell)) for cell in cells), sep="\t", file=file)


def _cell(text: str) -> str:
    text = re.sub(r"[^\S\u00a0]", " ", text)  # one row a line, and the span keeps its length
    # The corpus leaves inner quotes bare; only a leading one would mislead a reader.
    return '"' + text.replace('"', '""') + '"' if text.startswith('"') else text


def _typed(row: Row, column: str) -> str:
    return unguarded(row[column]) if row.path.suffix.lower() == ".csv" else row[column]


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
    return Mention(start, end, Label[row["label"].upper()], _typed(row, "span"), code)
