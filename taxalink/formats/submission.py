"""Tables with a mention in each row: LivingNER's TSV (subtasks 1 and 2), and ours."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TextIO

from taxalink.core import Attribute, Code, Label, Mention
from taxalink.core.code import InvalidCodeError
from taxalink.core.labels import InvalidLabelError
from taxalink.formats.record import SUBMISSION_COLUMNS, Entry, RecordLayout, is_reserved
from taxalink.formats.results import Results
from taxalink.formats.table import Row, Table, heading_key, whole_number
from taxalink.formats.workbook import cell_text
from taxalink.support.spreadsheet import tsv_cell

_CODE_COLUMNS = ("NCBITax", "code")
_PROBABILITY = re.compile(r"[01]([.,][0-9]+)?")
_OF_THE_CODE = ("ish", "isn", "iscomplex")  # LivingNER's columns that only repeat what it says


def write_tsv(entries: Iterable[Entry], layout: RecordLayout, file: TextIO) -> None:
    """LivingNER's columns, then those that were kept."""
    headings = [*SUBMISSION_COLUMNS, *layout.kept.values()]
    places = list(map(list(layout.columns).index, headings))
    print(*map(tsv_cell, headings), sep="\t", file=file)
    for row in layout.rows(entries, lambda code: ""):
        print(*(tsv_cell(cell_text(row[at])) for at in places), sep="\t", file=file)


def table_results(table: Table, *, strict_codes: bool = False, attributes: bool = False) -> Results:
    """A code that does not parse is None, or an error with `strict_codes`.

    Without `attributes` only spans, labels and codes are read, so other columns may hold anything.
    """
    table.require(("filename", "label", "off0", "off1", "span"))
    code, marked = next(filter(table.has, _CODE_COLUMNS), None), table.has("mark")
    layout = _layout(table) if attributes else RecordLayout()
    present = [a for a in layout.in_columns if attributes and table.has(a.name)]
    entries = []
    for number, row in enumerate(table.rows, 1):
        mention = _mention(table, row, code, strict_codes)
        if present:
            mention = mention.with_attributes(**{a.name: _value(table, row, a) for a in present})
        if attributes and _PROBABILITY.fullmatch(cell := row["probability"]):
            mention = replace(mention, probability=float(cell.replace(",", ".")))
        metadata = {name: table.unguard(row[name]) or None for name in layout.kept}
        mark = row["mark"] if marked else f"T{number}"
        entries.append(Entry(row["filename"], mark, mention, metadata, row.place))
    # In our own tables a name stands as it is. In LivingNER's it may be the note's file.
    notes = (
        dict.fromkeys(table.unguard(entry.filename) for entry in entries)
        if table.has("taxon")
        else ()
    )
    lacks = [a.name for a in layout.attributes if a not in present] + ["code"] * (not code)
    return Results(table.path, entries, layout, notes, lacks, table.unguard)


def _value(table: Table, row: Row, attribute: Attribute[Any]) -> object:
    try:
        return attribute.parse(table.unguard(row[attribute.name]))
    except ValueError:
        wanted = f" Use: {', '.join(attribute.values)}." * bool(attribute.values)
        raise row.error(f"the {attribute.name} cell is not one of its values.{wanted}") from None


def _layout(table: Table) -> RecordLayout:
    """A column that differs within a note is none of that note's metadata."""
    notes = len({row["filename"] for row in table.rows})
    headings = {h: kind for h, kind in table.headings.items() if heading_key(h) not in _OF_THE_CODE}
    own = (name for name in headings if not is_reserved(name))
    varying = [name for name in own if len({(r["filename"], r[name]) for r in table.rows}) > notes]
    return RecordLayout.of_columns(headings, varying)


def _mention(table: Table, row: Row, column: str | None, strict: bool) -> Mention:
    code, cell = None, row[column] if column else ""
    try:
        label = Label(unicodedata.normalize("NFKC", row["label"]))
        code = Code.parse(str(whole_number(cell) or cell)) if cell else None
    except InvalidLabelError as error:
        raise row.error(f"the label cell is {error}") from None
    except InvalidCodeError as error:
        if strict and label.built_in:  # a label of the user's own may have codes of another kind
            raise row.error(f"the {column} cell is {error}") from None
    start, end = whole_number(row["off0"]), whole_number(row["off1"])
    if start is None or end is None:
        raise row.error("off0 and off1 must be whole numbers. Correct that row.")
    if start >= end:
        raise row.error("off0 must be less than off1. Correct that row.")
    label = Label(label, linked=bool(code and code.taxids))
    return Mention(start, end, label, table.unguard(row["span"]), code)
