"""Tables with a mention in each row: LivingNER's TSV (subtasks 1 and 2), and ours."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import Any, TextIO

from taxalink.core import Attribute, Label, Mention
from taxalink.core.code import InvalidCodeError
from taxalink.core.document import BUILT_IN_ATTRIBUTES
from taxalink.core.labels import InvalidLabelError
from taxalink.formats.record import (
    SUBMISSION_COLUMNS,
    SUSCEPTIBILITIES,
    Entry,
    RecordLayout,
    is_reserved,
)
from taxalink.formats.results import Results
from taxalink.formats.table import Row, Table, heading_key, unused_heading, whole_number
from taxalink.formats.workbook import cell_text
from taxalink.support.spreadsheet import tsv_cell

_CODE_COLUMNS = ("NCBITax", "code")
_PROBABILITY = re.compile(r"[01]([.,][0-9]+)?")
_OF_GOLD = [each for each in BUILT_IN_ATTRIBUTES if each.name in ("assertion", "status")]
_OF_THE_CODE = ("ish", "isn", "iscomplex")  # LivingNER's columns that only repeat the code


def write_tsv(entries: Iterable[Entry], layout: RecordLayout, file: TextIO) -> None:
    """Write LivingNER's columns, then the kept ones."""
    rows = ((*e.submission_cells(), *map(e.metadata.get, layout.kept)) for e in entries)
    for row in chain([(*SUBMISSION_COLUMNS, *layout.kept.values())], rows):
        file.write("\t".join(tsv_cell(cell_text(cell)) for cell in row) + "\n")


def table_results(table: Table, *, strict_codes: bool = False, attributes: bool = False) -> Results:
    """Parse a table's mentions. An invalid code becomes None, or an error with `strict_codes`.

    Without `attributes`, the other columns may hold anything: only a known assertion or status is
    taken from them.
    """
    table.require(("filename", "label", "off0", "off1", "span"))
    code, marked = next(filter(table.has, _CODE_COLUMNS), None), table.has("mark")
    table = _without_name_clash(table) if attributes else table
    layout = _layout(table) if attributes else RecordLayout()
    present = [a for a in layout.in_columns if attributes and table.has(a.name)]
    entries = []
    for number, row in enumerate(table.rows, 1):
        mention = _mention(table, row, code, strict_codes)
        if present:
            mention = mention.with_attributes(**{a.name: _value(table, row, a) for a in present})
        elif not attributes:
            mention = mention.with_attributes(**{a.name: _if_known(row, a) for a in _OF_GOLD})
        if attributes and _PROBABILITY.fullmatch(cell := row["probability"]):
            mention = replace(mention, probability=float(cell.replace(",", ".")))
        metadata = {name: table.unguard(row[name]) or None for name in layout.kept}
        mark = row["mark"] if marked else f"T{number}"
        entries.append(Entry(row["filename"], mark, mention, metadata, row.place))
    # In our own tables a filename is the note's exact name. In LivingNER's it may end in .txt.
    names = (table.unguard(entry.filename) for entry in entries)
    notes = dict.fromkeys(names if table.has("taxon") else ())
    lacks = [a.name for a in layout.attributes if a not in present] + ["code"] * (not code)
    return Results(table.path, entries, layout, notes, lacks, table.unguard)


def _without_name_clash(table: Table) -> Table:
    """Rename a user's column called `susceptibilities`. Ours lies between status and language."""
    if SUSCEPTIBILITIES not in (keys := list(map(heading_key, table.headings))):
        return table
    before = keys[: keys.index(SUSCEPTIBILITIES)]
    is_attribute = "probability" in keys[len(before) :]
    if "status" in before and "language" not in before and not is_attribute:
        return table
    old = list(table.headings)[len(before)]
    new = unused_heading(old, keys, "own_" if is_attribute else "note_")
    headings = {new if name == old else name: kind for name, kind in table.headings.items()}
    rows = (replace(row, cells=row.cells | {heading_key(new): row[old]}) for row in table.rows)
    return replace(table, headings=headings, rows=tuple(rows))


def _value(table: Table, row: Row, attribute: Attribute[Any]) -> object:
    try:
        return attribute.parse(table.unguard(row[attribute.name]))
    except ValueError:
        wanted = f" Use: {', '.join(attribute.values)}." * bool(attribute.values)
        raise row.error(f"the {attribute.name} cell is not one of its values.{wanted}") from None


def _if_known(row: Row, attribute: Attribute[Any]) -> object:
    try:
        return attribute.parse(row[attribute.name])
    except ValueError:
        return None


def _layout(table: Table) -> RecordLayout:
    """Return a table's layout. A column that varies within a note is an attribute, not metadata."""
    notes = len({row["filename"] for row in table.rows})
    headings = {h: kind for h, kind in table.headings.items() if heading_key(h) not in _OF_THE_CODE}
    own = (name for name in headings if not is_reserved(name))
    varying = [name for name in own if len({(r["filename"], r[name]) for r in table.rows}) > notes]
    return RecordLayout.of_columns(headings, varying)


def _mention(table: Table, row: Row, column: str | None, strict: bool) -> Mention:
    code, cell = None, row[column] if column else ""
    try:
        label = Label(unicodedata.normalize("NFKC", row["label"]))
        code = (
            label.read_code(cell if cell[0] == "0" else str(whole_number(cell) or cell))
            if cell
            else None
        )
    except InvalidLabelError as error:
        raise row.error(f"the label cell is {error}") from None
    except InvalidCodeError as error:
        if strict and label.built_in:
            raise row.error(f"the {column} cell is {error}") from None
    start, end = whole_number(row["off0"]), whole_number(row["off1"])
    if start is None or end is None:
        raise row.error("off0 and off1 must be whole numbers. Correct that row.")
    if start >= end:
        raise row.error("off0 must be less than off1. Correct that row.")
    label = Label(label, linked=bool(code and code.taxids))
    return Mention(start, end, label, table.unguard(row["span"]), code)
