"""Reading what a person changed in a line list."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from taxalink.clinical.cohorts.checks import (
    CHECK,
    CORRECTABLE,
    VERDICT,
    Check,
    name_digest,
    place_digest,
    row_check,
    value_digest,
)
from taxalink.core import Attribute, Document, Mention
from taxalink.core.tokens import name_key
from taxalink.formats.results_database import WRONG, ResultsDatabase
from taxalink.formats.table import Row, read_table, whole_number
from taxalink.support.errors import TaxalinkError
from taxalink.support.threads import cached_property

log = logging.getLogger(__name__)

_WRONG = {"wrong", "incorrect", "incorrecto", "incorrecta", "incorrecte", "mal", "erroneo", "falso"}
_RIGHT = {"", "right", "correct", "correcto", "correcta", "correcte", "bien", "ok"}


class Edit(NamedTuple):
    note: Document
    mention: Mention
    changes: dict[str, Any]


class EditedList:
    """A line list, with the database that it was written from."""

    def __init__(self, path: Path, database: ResultsDatabase) -> None:
        self._database = database
        lacking = (
            f"this has no column called {VERDICT}. Give a list of mentions, notes or patients, as "
            "'find -o' writes it, or in Python find(evidence=True)."
        )
        self._table = read_table(path, {VERDICT: (VERDICT,)}, ragged=True, lacking=lacking)
        self._by_mention = all(map(self._table.has, ("filename", "start", "end", "text")))
        if not (self._by_mention or self._table.has(CHECK)):
            raise TaxalinkError(f"{path}: its column {CHECK} is gone. Run 'find -o' again.")

    def edits(self) -> list[Edit]:
        """Return the changes, and log the rows whose text is no longer as the list has it."""
        found, lost = list[Edit](), list[str]()
        read = [VERDICT, *CORRECTABLE * self._by_mention]
        log.info("Changes are read only in: %s.", ", ".join(read))
        for row in self._table.rows:
            if row.overflows:
                raise row.error("this has more cells than the header. Correct that row.")
            edits = list(self._edits(row))
            found += filter(None, edits)
            lost += [row.place.rpartition(" ")[2]] * (None in edits)
        if lost:
            log.warning(
                f"{self._table.path}: these lines were not applied in full, since the database "
                f"lacks their note or its text has changed: {', '.join(lost)}."
            )
        return found

    def _edits(self, row: Row) -> Iterator[Edit | None]:
        """Yield an edit for each mention that a changed row stands for, or None if it is gone."""
        is_wrong, checks = _is_wrong(row), list(map(Check.parse, row[CHECK].split()))
        if None in checks or (is_wrong and not (checks or self._by_mention)):
            raise row.error(f"the cell in the column {CHECK} is not as 'find' wrote it.")
        given = self._values(row) if self._by_mention else {}
        for check in checks or [None] * self._by_mention:
            if check:
                given = {k: v for k, v in given.items() if value_digest(v) != check.values[k]}
            if not (is_wrong or given):
                continue
            note = self._note(row, check)
            if not (note and (mention := self._mention(row, check, note))):
                yield None
                continue
            if not check:  # so a value that is as the model gave it was not changed
                given = {k: v for k, v in given.items() if v != getattr(mention, k)}
            if is_wrong or given:
                yield Edit(note, mention, {WRONG: True} if is_wrong else given)

    def _values(self, row: Row) -> dict[str, Any]:
        values = {}
        for name in filter(self._table.has, CORRECTABLE):
            attribute: Attribute[Any] = getattr(Mention, name)
            words = row[name].replace(",", "+").replace(";", "+").strip("+ ")
            try:
                values[name] = attribute.parse(words)
            except ValueError:
                raise row.error(f"{name} takes: {', '.join(attribute.values)}.") from None
        return values

    def _note(self, row: Row, check: Check | None) -> Document | None:
        name = self._table.unguard(row["filename"])
        ids = list(self._database.ids("name = ?", name))
        if check and not (ids and name_digest(name) == check.note):
            ids = self._by_digest.get(check.note, [])
        notes = self._database.documents(ids, corrected=False)
        return max(notes, key=lambda note: bool(self._mention(row, check, note)), default=None)

    @cached_property
    def _by_digest(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for number, name in self._database.run("SELECT id, name FROM notes"):
            found.setdefault(name_digest(name), []).append(number)
        return found

    def _mention(self, row: Row, check: Check | None, note: Document) -> Mention | None:
        """Return the row's mention, if its note still has it in the same sentence."""
        start, end = (whole_number(row[column]) or 0 for column in ("start", "end"))
        if check and (same := [m for m in note.mentions if place_digest(m) == check.place]):
            # A sentence may have a name twice. If the note was amended, both may have moved.
            alike = [m for m in same if Check.parse(row_check(note.name, m)) == check] or same
            return next((m for m in same if m.start == start), alike[0])
        # A later model may cut the mention or its sentence otherwise.
        text, sentence = (name_key(row[c].partition(" […] ")[0]) for c in ("text", "sentence"))
        if not (text and name_key(note.text[start:end]) == text):
            return None
        near = note.text[max(0, start - 4 * len(sentence)) : end + 4 * len(sentence)]
        if (check and not sentence) or sentence not in name_key(near):
            return None
        touching = [m for m in note.mentions if m.start < end and start < m.end]
        return min(touching, key=lambda m: abs(m.start - start) + abs(m.end - end), default=None)


def _is_wrong(row: Row) -> bool:
    if (verdict := name_key(row[VERDICT])) not in _WRONG | _RIGHT:
        raise row.error(f"the {VERDICT} is not understood. Write wrong or right, or nothing.")
    return verdict in _WRONG
