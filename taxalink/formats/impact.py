"""LivingNER's TSV of clinical impact (subtask 3)."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import TextIO

from taxalink.core.code import Code, InvalidCodeError
from taxalink.core.document import AXES, Document, Mention
from taxalink.core.tokens import Tokens
from taxalink.formats.jsonl import as_json, note_record
from taxalink.formats.record import RecordLayout
from taxalink.formats.results import filenames
from taxalink.formats.table import Row, Table
from taxalink.support.spreadsheet import tsv_cell

_COLUMNS = [column for axis in AXES for column in (f"is{axis}", f"{axis}IDs")]
_MOST_AROUND = 500  # characters


@dataclass(frozen=True)
class Finding:
    """A Yes on one axis of one note."""

    axis: str
    codes: frozenset[Code] | None
    """The codes, or None if they do not parse."""


def is_impact(table: Table) -> bool:
    """Return whether a table has each note's impact. The corpus's enriched file does not count."""
    return any(table.has(f"is{axis}") for axis in AXES) and not table.has("off0")


def read_findings(table: Table, names: Collection[str] = ()) -> dict[str, list[Finding]]:
    """Return the findings of each note. If rows share a filename, the first counts."""
    table.require(_COLUMNS)
    notes: dict[str, list[Finding]] = {}
    written = [row["filename"] for row in table.rows]
    for row, name in zip(table.rows, filenames(written, names, table.unguard), strict=True):
        findings = [Finding(axis, _codes(row[f"{axis}IDs"])) for axis in AXES if _yes(row, axis)]
        notes.setdefault(name, findings)
    return notes


def findings_of(note: Document) -> list[Finding]:
    """Return the findings that a note's mentions support."""
    codes = {a: frozenset(m.code for m in note.mentions if m.code and a in m.impact) for a in AXES}
    return [Finding(axis, found) for axis, found in codes.items() if found]


def impact_rows(documents: Iterable[Document], layout: RecordLayout) -> Iterator[list[str]]:
    """Yield the headings, then a row for each note."""
    yield ["filename", *_COLUMNS, *layout.kept.values()]
    for note in documents:
        codes = {f.axis: "+".join(sorted(map(str, f.codes or ()))) for f in findings_of(note)}
        pairs = (("Yes", codes[axis]) if axis in codes else ("No", "NA") for axis in AXES)
        kept = (value or "" for value in layout.metadata(note).values())
        yield [note.name, *(cell for pair in pairs for cell in pair), *kept]


def write_impact_tsv(documents: Iterable[Document], layout: RecordLayout, file: TextIO) -> None:
    for row in impact_rows(documents, layout):
        print(*map(tsv_cell, row), sep="\t", file=file)


def write_impact_jsonl(documents: Iterable[Document], layout: RecordLayout, file: TextIO) -> None:
    for note in documents:
        record: dict[str, object] = {}
        tokens = Tokens(note.text)
        sentences = [(tokens.starts[s[0]], tokens.ends[s[-1]]) for s in tokens.sentences()]
        for axis in AXES:
            behind = [mention for mention in note.mentions if axis in mention.impact]
            record[axis] = {
                "yes": bool(behind),
                "codes": sorted({str(mention.code) for mention in behind}),
                "mentions": [
                    layout.record(m) | {"sentence": note.text[_around(sentences, m)]}
                    for m in behind
                ],
            }
        print(as_json(note_record(note, layout, record)), file=file)


def _around(sentences: list[tuple[int, int]], mention: Mention) -> slice:
    """Return where the mention's sentence is, cut short if it is very long."""
    start, end = sentences[bisect_left(sentences, mention.end, key=lambda edges: edges[1])]
    start = max(min(start, mention.start), mention.start - _MOST_AROUND)
    return slice(start, min(end, mention.end + _MOST_AROUND))


def _yes(row: Row, axis: str) -> bool:
    answer = row[f"is{axis}"].lower()
    if answer not in ("yes", "no"):
        raise row.error(f"is{axis} is neither Yes nor No. Correct that row.")
    return answer == "yes"


def _codes(cell: str) -> frozenset[Code] | None:
    parts = {part.strip() for part in cell.split("+")} - {"", "NA"}
    try:
        return frozenset(map(Code.parse, parts))
    except InvalidCodeError:
        return None
