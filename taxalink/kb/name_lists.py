"""Lists of names: a user's table, the two public Spanish dictionaries, and the export of edits."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TextIO

from taxalink.core import BUILT_IN_LABELS, Code, Label
from taxalink.core.tokens import name_key
from taxalink.formats.table import Row, read_table, whole_number
from taxalink.kb.database import StorageError
from taxalink.kb.edits import Editor, clean_name
from taxalink.kb.records import BUNDLED, DIAGNOSES, IMPORTED, NCBI, OWN_TOPIC, USER, Removal
from taxalink.kb.rejections import REJECTED, rejection
from taxalink.kb.store import Store
from taxalink.kb.strains import StrainTraits
from taxalink.kb.user_edits import Edits
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import read_lines

_COLUMNS = {
    "name": ("name", "nombre", "spanish name", "common name", "nombre comun", "term", "termino"),
    "code": (
        *("code", "codigo", "taxid", "tax id", "ncbitax", "ncbi", "ncbi id", "ncbi taxid"),
        *("taxon", "scientific name", "nombre cientifico", "id"),
    ),
}
_ANSWERS = dict.fromkeys(("yes", "si", "true", "verdadero", "1", "x"), True) | dict.fromkeys(
    ("no", "false", "falso", "0"), False
)
_REMOVED = "removed from "
_QUOTED = re.compile(r'^"([^"]*)"$')  # as a spreadsheet may save a dictionary again
_GROUPED_DIGITS = re.compile(r"[0-9]{1,3}(?:[.,\s][0-9]{3})+(?:[.,]0+)?")


class ListFormat(StrEnum):
    TABLE = "table"
    LIVINGNER = "livingner"
    LIFEMAP = "lifemap"


# The dictionaries have tabs, no header and no quoting: the code is first, and the name is here.
_NAME_AT = {ListFormat.LIVINGNER: 4, ListFormat.LIFEMAP: 2}


@dataclass
class Imported:
    """The counts of what an import did."""

    added: int = 0
    removed: int = 0
    rejections: int = 0
    """Rows that repeat a rejection made in a review."""
    known: int = 0
    """Rows that the KB had already."""
    ordinary: int = 0
    """Added names that need context in a note."""
    second: int = 0
    """Added names for which another meaning still ranks first."""
    rejected: list[str] = field(default_factory=list)
    """A message for each rejected row, with its line number."""


def import_names(
    editor: Editor,
    path: Path | str,
    chosen: ListFormat | None = None,
    *,
    prefer: bool = False,
    language: str | None = None,
) -> Imported:
    """Add a list's names. With `prefer` they are the user's own, and overrule the bundled.

    A row that gives no language is in `language`, or else the KB's, since a language is needed to
    tell which names are everyday words.
    """
    result, language = Imported(), language or editor.kb.language.code
    for row in _rows(Path(path), chosen or _format_of(Path(path))):
        try:
            _import_row(editor, row, USER if prefer else IMPORTED, language, result)
        except StorageError:
            raise
        except TaxalinkError as error:
            result.rejected.append(str(row.error(str(error))))
    return result


def export_names(kb: Store, file: TextIO) -> None:
    """Write the user's names, imports, removals and rejections as a table for `import_names`."""
    edits = Edits.of(kb.database)
    table = csv.writer(file, delimiter="\t", lineterminator="\n")
    topics = any(name.kind.name != OWN_TOPIC for name in edits.names)
    own = list(_term_rows(kb))
    header = ("name", "code", "ordinary", "language", "source", *["topic"] * topics)
    table.writerow((*header, *["label"] * bool(own)))
    for text, code, source in edits.removals:
        action = source if source == REJECTED else _REMOVED + source
        table.writerow((text, code or "", "", "", action, *[""] * (topics + bool(own))))
    for name in edits.names:
        ordinary, (topic, *origin) = "yes" if name.ordinary else "no", name.kind
        table.writerow(
            (name.text, name.code, ordinary, *origin, *[topic] * topics, *[""] * bool(own))
        )
    table.writerows((*cells, *[""] * topics, label) for *cells, label in own)


def _term_rows(kb: Store) -> Iterator[tuple[object, ...]]:
    for label, terminology in kb.vocabularies.items():
        for name in terminology.names(USER):
            yield name.text, name.code, "yes" if name.ordinary else "no", name.language, USER, label
        for digested in sorted(terminology.rejections):
            yield digested, "", "", "", REJECTED, label


def _import_term(label: str, editor: Editor, row: Row, result: Imported) -> None:
    terms = editor.terms(label)
    if row["source"].lower() == REJECTED:
        terms.keep_rejected(rejection(row["name"]).text)
        result.rejections += 1
        return
    resolve = terms.terminology.resolve if terms.terminology.is_loaded else editor.kb.resolve
    code = resolve(row["code"]) if row["code"] else None
    ordinary = _ANSWERS.get(name_key(row["ordinary"]), False)
    language = row["language"].lower() or None
    terms.add(clean_name(row["name"]), code, ordinary=ordinary, language=language)
    result.added += 1


def _format_of(path: Path) -> ListFormat:
    if path.suffix.lower() == ".dmp":
        return ListFormat.LIVINGNER
    return ListFormat.LIFEMAP if "VERNACULAR" in path.name.upper() else ListFormat.TABLE


def _rows(path: Path, chosen: ListFormat) -> Iterator[Row]:
    if chosen == ListFormat.TABLE:
        yield from read_table(path, _COLUMNS, headless=_columns_of, ragged=True).rows
        return
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            cells = [_QUOTED.sub(r"\1", cell.strip()) for cell in line.split("\t")]
            cells += [""] * _NAME_AT[chosen]
            yield Row(f"{path}, line {number}", {"code": cells[0], "name": cells[_NAME_AT[chosen]]})


def _columns_of(cells: list[str]) -> tuple[str, ...]:
    """Return the columns of a list with no header, if this row is a name and a code."""
    coded = [bool(re.fullmatch(r"[0-9][0-9|H ]*", cell)) for cell in cells if cell]
    known = {(False, True): ("name", "code"), (True, False): ("code", "name")}
    return known.get((coded[0], coded[1]), ()) if len(coded) == 2 and all(cells[:2]) else ()


def _import_row(editor: Editor, row: Row, source: str, default: str, result: Imported) -> None:
    if row.overflows:
        raise TaxalinkError("it has more cells than the header. Quote the cell that was split.")
    is_own = row["label"] and row["label"].upper() not in (*BUILT_IN_LABELS, Label.DISEASE)
    if row["label"].upper() in editor.kb.vocabularies or (is_own and not row["code"]):
        return _import_term(row["label"], editor, row, result)
    if not row["label"] and editor.kb.terminologies and (concept := editor.kb.term(row["code"])):
        return _import_term(concept.label, editor, row, result)
    text, code, origin = row["name"], row["code"], row["source"].lower()
    if number := whole_number(code):
        code = str(number)
    elif _GROUPED_DIGITS.fullmatch(code):
        raise TaxalinkError("the code has a thousands separator. Save that column as text.")
    if origin in (_REMOVED + BUNDLED, _REMOVED + NCBI):
        editor.keep_out(Removal(text, Code.parse(code) if code else None, origin.split()[-1]))
        result.removed += 1
        return
    if origin == REJECTED:
        editor.keep_rejected(text)
        result.rejections += 1
        return
    if not text or not code:
        raise TaxalinkError(f"the {'code' if text else 'name'} is empty. Fill it in.")
    answer = name_key(row["ordinary"])
    if answer and answer not in _ANSWERS:
        raise TaxalinkError("'ordinary' is neither yes nor no. Correct it, or leave it empty.")
    topic = row["topic"].lower()
    language = row["language"].lower() or (None if origin == USER else default)
    kb = editor.kb.in_language(language)
    name = editor.add(
        text,
        code,
        ordinary=_ANSWERS[answer] if answer else kb.grammar.is_ordinary(text),
        topic=topic if topic == DIAGNOSES or StrainTraits.of_topic(topic) else OWN_TOPIC,
        language=language,
        source=USER if origin == USER else source,
    )
    result.added += name is not None
    result.ordinary += name is not None and name.ordinary
    result.known += name is None
    result.second += name is not None and kb.look_up(name_key(text))[0].code != name.code
