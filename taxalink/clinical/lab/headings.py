"""The headings over a note's rows: what each column holds, and what a list is a list of."""

from enum import Enum, auto

from taxalink.clinical.context.segments import PARAGRAPH
from taxalink.clinical.lab.sheet import Cell, Kind, Row, Sheet, Value, over
from taxalink.core import Assertion
from taxalink.core.overlaps import longest

_LONGEST_HEADING = 5  # words
_MOST_TIERS = 3
_SIGNS = frozenset("<>≤≥")


class Role(Enum):
    CONTROL = auto()
    """A date, a control or an earlier result, none of which answers the test."""
    REFERENCE = auto()
    RESULT = auto()
    ORGANISM = auto()
    TEST = auto()
    SPECIMEN = auto()
    SUBJECT = auto()
    """The results of the drug or marker that heads the column."""


# The `[lab]` words for each role. A heading with words of several has the first.
_LABELS = {
    Role.CONTROL: "control_label",
    Role.REFERENCE: "reference_label",
    Role.RESULT: "result_label",
    Role.ORGANISM: "organism_label",
    Role.TEST: "test_label",
    Role.SPECIMEN: "specimen_label",
}


class Headings:
    def __init__(self, sheet: Sheet) -> None:
        self.rows: set[Row] = set()
        """The rows that are headings of columns."""
        self.transposed: set[Row] = set()
        """The rows of tables that have a column for each sample, and their labels on the left."""
        self.titles: dict[Row, Cell] = {}
        """By each row of a list, the line above the list: "No detectados:"."""
        self._roles: dict[Cell, Role | None] = {}
        self._above: dict[Row, list[Row]] = {}
        self._choices: dict[Row, list[Value]] = {}
        self._read_tables([row for row in sheet.rows if row.table is not None])
        self._read_lists(sheet.rows)

    def role(self, cell: Cell) -> Role | None:
        """Return what the cell's column holds, as the lowest heading over it says."""
        own = (over(cell, tier.cells) for tier in reversed(self._above.get(cell.row, ())))
        return next((self._roles[heading] for heading in own if heading), None)

    def roles(self, row: Row) -> set[Role | None]:
        """Return those of all the columns over a row."""
        return {self._roles[cell] for tier in self._above.get(row, ()) for cell in tier.cells}

    def choice(self, cell: Cell) -> Value | None:
        """Return the value that heads the cell's column, as in "Sensible | Resistente"."""
        choices = self._choices.get(cell.row, [])
        own = over(cell, [value.cell for value in choices])
        return next((value for value in choices if value.cell is own), None)

    def _read_tables(self, rows: list[Row]) -> None:
        tiers, choices, previous, transposed = list[Row](), list[Value](), None, False
        for row in rows:
            if not (previous and row.shares_table(previous)):
                tiers, choices, previous, transposed = [], [], None, False
            if row.is_split:
                found = _choices(row, previous)
                if not (choices and row.subjects) and _is_heading(row, previous, found):
                    tiers = [*(tiers if previous in self.rows else ()), row][-_MOST_TIERS:]
                    choices, transposed = [], False
                    self.rows.add(row)
                    self._roles |= {cell: _role(cell) for cell in row.cells}
                else:
                    self._above[row] = tiers
                    transposed = transposed or (not tiers and _labels_samples(row))
                choices = found or choices
            if transposed:
                self.transposed.add(row)
            self._choices[row], previous = choices, row

    def _read_lists(self, rows: list[Row]) -> None:
        title = None
        for row in rows:
            after_gap = row.sheet.segments.breaks.get(row.tokens.start) == PARAGRAPH
            is_open = row.keys[-1] == ":"
            is_item = row.subjects and not (is_open or row.is_prose)
            # A list goes on to a blank line, or to a row that is of another kind.
            if title and is_item and not (after_gap and row.number > title.row.number + 1):
                self.titles[row] = title
            elif len(row.cells) == 1 and (is_open or (after_gap and row.cells[0].answer)):
                title = row.cells[0]
            else:
                title = None


def result_of_list(title: Cell) -> Value | None:
    """Return the result that a title gives its list. A list of what was asked for has none yet."""
    if title.answer and title.values:
        return title.answer
    asked = [*title.find("ordered"), *title.find("advice")]
    return Value(Assertion.UNCERTAIN, asked[0], title) if asked else None


def _is_heading(row: Row, above: Row | None, choices: list[Value]) -> bool:
    roles = [_role(cell) for cell in row.cells]
    unlabelled = (cell for cell, role in zip(row.cells, roles, strict=True) if not role)
    if not choices and any(cell.answer for cell in unlabelled):
        return False
    if row.has_organism:  # "Fecha | VIH"
        return roles[0] == Role.CONTROL and not above and not _has_digit(row)
    if sum(":" in cell.keys[:-1] for cell in row.cells) > 1:
        return False  # a row of fields
    # One label with something after it is a field, as in "Resultado | Flora mixta".
    labels = set(roles) - {None, Role.SUBJECT}
    is_fields = roles[1::2] == [None] * (len(roles) // 2) and all(roles[::2])
    several = (len(labels) > 1 and not is_fields) or roles.count(Role.SUBJECT) > 1
    tested = Role.SUBJECT in roles[1:] and not labels.isdisjoint((Role.ORGANISM, Role.SPECIMEN))
    return several or tested or Role.RESULT in roles[1:] or Role.REFERENCE in roles[1:]


def _labels_samples(row: Row) -> bool:
    """Whether a row is one label and then a value for each sample: "Muestra | Orina | Sangre"."""
    first, *others = row.cells
    if len(others) < 2 or first.subjects or any(":" in cell.keys for cell in others):
        return False
    numbered = all(_role(cell) == Role.SPECIMEN for cell in others)
    is_label = _role(first) in (Role.CONTROL, Role.SPECIMEN) and not any(map(_role, others))
    return numbered or is_label


def _role(cell: Cell) -> Role | None:
    if cell.has(Kind.MARKER, Kind.DRUG):
        return None if cell.values else Role.SUBJECT
    if cell.values and _SIGNS.intersection(cell.keys) and not any(map(str.isdigit, cell.keys)):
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
    plain = (cell for cell in row.cells if _SIGNS.isdisjoint(cell.keys) and not cell.has_box)
    values = [
        cell.answer or cell.values[0]
        for cell in plain
        if cell.answer or (len(cell.values) == 1 and _leads_a_list(cell))
    ]
    distinct = len({value.meaning for value in values}) == len(values) > 1
    named = any(cell.has_organism or cell.has(Kind.MARKER, Kind.DRUG) for cell in row.cells)
    asked = (
        above
        and sum(cell.has_organism or cell.has(Kind.MARKER, Kind.DRUG) for cell in above.cells) > 1
    )
    return values if distinct and not (named or asked or _has_digit(row)) else []


def _leads_a_list(cell: Cell) -> bool:
    """Whether a cell is a value and a preposition: "Sensible a"."""
    value = cell.values[0].tokens
    return value.start == cell.tokens.start and cell.only("link", start=value.stop)


def _has_digit(row: Row) -> bool:
    return any(map(str.isdigit, row.keys))
