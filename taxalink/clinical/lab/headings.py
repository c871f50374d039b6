"""The headings over a table's rows, and what they say that each column holds."""

from enum import Enum, auto

from taxalink.clinical.lab.sheet import Cell, Kind, Row, Sheet, Value, over
from taxalink.core.overlaps import longest

_LONGEST_HEADING = 5  # words


class Role(Enum):
    CONTROL = auto()
    """A date, a control or an earlier result, none of which answers the test."""
    REFERENCE = auto()
    RESULT = auto()
    ORGANISM = auto()
    TEST = auto()
    SUBJECT = auto()
    """The results of the drug or marker that heads the column."""


# The `[lab]` words for each role. A heading with words of several has the first.
_LABELS = {
    Role.CONTROL: "control_label",
    Role.REFERENCE: "reference_label",
    Role.RESULT: "result_label",
    Role.ORGANISM: "organism_label",
    Role.TEST: "test_label",
}


class Headings:
    def __init__(self, sheet: Sheet) -> None:
        self.rows: set[Row] = set()
        """The rows that are headings."""
        self._roles: dict[Cell, Role | None] = {}
        self._above: dict[Row, Row] = {}
        self._choices: dict[Row, list[Value]] = {}
        heading, choices, previous = None, list[Value](), None
        for row in (row for row in sheet.rows if row.table is not None):
            if not (previous and row.shares_table(previous)):
                heading, choices, previous = None, [], None
            if row.is_split and (found := _choices(row, previous)):
                choices = found
            elif row.is_split and not (choices and row.subjects) and _is_heading(row, previous):
                heading, choices = row, []
                self.rows.add(row)
                self._roles |= {cell: _role(cell) for cell in row.cells}
            elif row.is_split and heading:
                self._above[row] = heading
            self._choices[row], previous = choices, row

    def role(self, cell: Cell) -> Role | None:
        """Return what the cell's column holds, if a heading says."""
        heading = self._above.get(cell.row)
        own = over(cell, heading.cells) if heading else None
        return self._roles[own] if own else None

    def roles(self, row: Row) -> set[Role | None]:
        """Return those of all the columns over a row."""
        heading = self._above.get(row)
        return {self._roles[cell] for cell in heading.cells} if heading else set()

    def choice(self, cell: Cell) -> Value | None:
        """Return the value that heads the cell's column, as in "Sensible | Resistente"."""
        choices = self._choices.get(cell.row, [])
        own = over(cell, [value.cell for value in choices])
        return next((value for value in choices if value.cell is own), None)


def _is_heading(row: Row, above: Row | None) -> bool:
    if any(cell.answer and not _has_sign(cell) for cell in row.cells):
        return False
    roles = [_role(cell) for cell in row.cells]
    if row.has_organism:  # "Fecha | VIH"
        return roles[0] == Role.CONTROL and not above and not any(map(str.isdigit, row.keys))
    # One label with something after it is a field, as in "Resultado | Flora mixta".
    several = len(set(roles) - {None, Role.SUBJECT}) > 1 or roles.count(Role.SUBJECT) > 1
    tested = Role.SUBJECT in roles[1:] and Role.ORGANISM in roles
    return several or tested or Role.RESULT in roles[1:] or Role.REFERENCE in roles[1:]


def _role(cell: Cell) -> Role | None:
    if cell.has(Kind.MARKER, Kind.DRUG):
        return None if cell.values else Role.SUBJECT
    if cell.values and _has_sign(cell) and not any(map(str.isdigit, cell.keys)):
        return Role.REFERENCE  # the breakpoints, as in "S ≤" and "R >"
    if ":" in cell.keys[:-1] or len(cell.words()) > _LONGEST_HEADING:
        return None
    found = ((tokens, role) for role, name in _LABELS.items() for tokens in cell.find(name))
    roles = {role for _, role in longest(found, lambda each: each[0])}
    role = next((role for role in _LABELS if role in roles), None)
    is_title = role == Role.RESULT and cell.words()[2:] and not cell.begins("result_label")
    return None if is_title else role  # "Listado de resultados"


def _choices(row: Row, above: Row | None) -> list[Value]:
    """Return a row's values if they head its columns, and are not the answers to the row above."""
    values = [cell.answer for cell in row.cells if cell.answer and not _has_sign(cell)]
    distinct = len({value.meaning for value in values}) == len(values) > 1
    named = any(cell.has_organism or cell.has(Kind.MARKER, Kind.DRUG) for cell in row.cells)
    asked = above and sum(bool(cell.subjects) for cell in above.cells) > 1
    return (
        values
        if distinct and not named and not asked and not any(map(str.isdigit, row.keys))
        else []
    )


def _has_sign(cell: Cell) -> bool:
    return not {"<", ">", "≤", "≥"}.isdisjoint(cell.keys)
