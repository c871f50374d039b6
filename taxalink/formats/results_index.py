"""Looking up a results database's mentions by their notes' dates and patients.

The indexes are on SQL expressions of the kept cells, so SQLite keeps them up to date. They only
narrow a search: the caller still reads the dates and compares the patients.
"""

import json
from collections.abc import Collection, Iterable, Iterator
from sqlite3 import Connection
from typing import NamedTuple

from taxalink.formats.roles import DATE, PATIENT, cell_key, column_for

LISTED = "(SELECT value FROM json_each(?))"
"""The SQL for the members of a parameter, which is a list in JSON."""


class Use(NamedTuple):
    """A stored mention, with its note's cells."""

    kind: int
    note: int
    sampled_on: str | None
    date: str | None
    patient: str | None


def can_be_queried(column: str) -> bool:
    """Return whether SQLite's JSON paths can name this kept column."""
    return column.isprintable() and not {*'"\\'} & {*column}


def index_notes(connection: Connection, kept: Iterable[str]) -> None:
    """Index the notes by the kept columns that have the usual headings of a date and a patient."""
    columns = list(filter(can_be_queried, kept))
    for role, expression in ((DATE, _hour), (PATIENT, _bucket)):
        if column := column_for(role, columns):
            index = f"notes_by_{role} ON notes ({expression(column)})"
            connection.execute(f"CREATE INDEX IF NOT EXISTS {index}")


class Uses:
    """The stored mentions of some kinds. Each query works without its index, only more slowly."""

    def __init__(
        self, connection: Connection, kinds: Collection[int], date: str | None, patient: str | None
    ) -> None:
        """`date` and `patient` are the names of the kept columns, if there are any."""
        self._run, self._kinds = connection.execute, json.dumps(list(kinds))
        self._hour, self._bucket = _hour(date), _bucket(patient)
        self._select = f"SELECT kind, note, sampled_on, {_cell(date)}, {_cell(patient)}"
        self._of_kinds = f"""
            {self._select} FROM mentions INDEXED BY mentions_by_kind CROSS JOIN notes ON id = note
            WHERE kind IN {LISTED}
        """

    def __iter__(self) -> Iterator[Use]:
        return self._uses(self._of_kinds, self._kinds)

    def hours(self) -> list[str]:
        """Return the notes' distinct date cells, with any time cut to its hour."""
        return [hour for (hour,) in self._run(f"SELECT DISTINCT {self._hour} FROM notes")]

    def at(self, hours: Collection[str]) -> Iterator[Use]:
        """Yield those in the notes of some of the `hours`."""
        query = f"{self._of_kinds} AND +note IN ({self._notes_at})"  # "+" keeps the order of loops
        return self._uses(query, self._kinds, json.dumps(list(hours)))

    def of_patients(self, cells: Iterable[str], but: Collection[str]) -> Iterator[Use]:
        """Yield those of these patients and of some others, `but` not at these hours."""
        query = f"""
            {self._select} FROM notes CROSS JOIN mentions ON note = id
            WHERE {self._bucket} IN {LISTED} AND +id NOT IN ({self._notes_at})
            AND +kind IN {LISTED}
        """
        buckets = ["", *(cell_key(cell).lstrip("0") for cell in cells)]
        return self._uses(query, json.dumps(buckets), json.dumps(list(but)), self._kinds)

    @property
    def _notes_at(self) -> str:
        return f"SELECT id FROM notes WHERE {self._hour} IN {LISTED}"

    def _uses(self, query: str, *parameters: str) -> Iterator[Use]:
        return map(Use._make, self._run(query, parameters))


def _cell(column: str | None) -> str:
    """Return the SQL for a kept cell. An index is used only if its path is written out."""
    quoted = (column or "").replace("'", "''")
    return f"""json_extract(metadata, '$."{quoted}"')"""


def _hour(column: str | None) -> str:
    """Return the SQL that turns "2025-03-01 14:22:05" into "2025-03-01 14:00", and none into ""."""
    cell = f"coalesce({_cell(column)}, '')"
    return f"iif(instr({cell}, ':'), substr({cell}, 1, instr({cell}, ':')) || '00', {cell})"


def _bucket(column: str | None) -> str:
    """Return the SQL for a patient's key. Cells with a space or an accent all give ""."""
    return f"iif({_cell(column)} GLOB '*[^!-~]*', '', ltrim(lower({_cell(column)}), '0'))"
