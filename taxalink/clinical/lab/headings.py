"""Reading the headings above a note's rows: the role of each column and the title of each list."""

from enum import Enum, auto
from itertools import groupby
from operator import attrgetter

from taxalink.clinical.lab.samples import samples_in
from taxalink.clinical.lab.sheet import Cell, Kind, Row, Sheet, Value, over
from taxalink.core import Assertion
from taxalink.core.overlaps import longest

_LONGEST_HEADING = 5  # words
_LONGEST_TITLE = 15  # tokens
_LONGEST_YEAR = 4  # digits; a longer number is a field's value, as in "Lab ref 6610274"
_MOST_TIERS = 3
_OF_A_TITLE = (
    "positive",
    "negative",
    "pending",
    "organism_label",
    "result_label",
    "listed",
    "resistance",
    "filler",
)
_SIGNS = frozenset("<>≤≥")


class Role(Enum):
    CONTROL = auto()
    """A date, a control or an earlier result, none of which is the test's result."""
    REFERENCE = auto()
    RESULT = auto()
    ORGANISM = auto()
    TEST = auto()
    SPECIMEN = auto()
    SUBJECT = auto()
    """The results of the organism, drug or marker that heads the column."""


# The `[lab]` word list for each role. A heading that matches several takes the first role.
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
        """The rows that hold column headings."""
        self.transposed: dict[Row, Cell] = {}
        """For each row of a table with a column per sample, the first sample's heading."""
        self.titles: dict[Row, Cell] = {}
        """For each row of a list, the list's title: "No detectados:"."""
        self._roles: dict[Cell, Role | None] = {}
        self._above: dict[Row, list[Row]] = {}
        self._carried: dict[Cell, Role | None] = {}
        self._choices: dict[Row, list[Value]] = {}
        for _, rows in groupby((r for r in sheet.rows if r.table is not None), attrgetter("table")):
            self._read_table(list(rows))
        self._carry_references(sheet.rows)
        self._read_lists(sheet.rows)

    def role(self, cell: Cell) -> Role | None:
        """Return the role of the cell's column, according to the nearest heading above it."""
        own = (over(cell, tier.cells) for tier in reversed(self._above.get(cell.row, ())))
        return next((self._roles[heading] for heading in own if heading), self._carried.get(cell))

    def roles(self, row: Row) -> set[Role | None]:
        """Return the roles of all the column headings above a row."""
        return {self._roles[cell] for tier in self._above.get(row, ()) for cell in tier.cells}

    def awaits_result(self, cell: Cell) -> bool:
        """Return whether there is a results column to the right of the cell."""
        headings = (each for tier in self._above.get(cell.row, ()) for each in tier.cells)
        return any(
            self._roles[each] == Role.RESULT and each.left >= cell.right for each in headings
        )

    def is_double(self, row: Row) -> bool:
        """Return whether the row spans two lists side by side, each with a results column."""
        tier = self._above.get(row, [])[-1:]
        roles = [self._roles[cell] for heading in tier for cell in heading.cells]
        return roles.count(Role.RESULT) == 2 and roles[1::2] == [Role.RESULT] * 2

    def is_own_column(self, cell: Cell) -> bool:
        """Return whether a cell is itself a result, to which the row's other cells do not apply."""
        first = self.transposed.get(cell.row)
        in_transposed = (
            first and cell.number and cell.right > first.left and not cell.has(Kind.DRUG)
        )
        return bool(in_transposed) or self.role(cell) in (Role.RESULT, Role.SUBJECT)

    def labels_row(self, cell: Cell) -> bool:
        """Return whether a cell is the label of a row that has a value for each sample."""
        first = self.transposed.get(cell.row)
        return bool(first and cell.right <= first.left and cell is not cell.row.cells[-1])

    def choice(self, cell: Cell) -> Value | None:
        """Return the value that heads the cell's column, as in "Sensible | Resistente"."""
        choices = self._choices.get(cell.row, [])
        own = over(cell, [value.cell for value in choices])
        return next((value for value in choices if value.cell is own), None)

    def _read_table(self, rows: list[Row]) -> None:
        tiers, choices, previous = list[Row](), list[Value](), None
        # For a table with a column per sample: the first sample's heading, and the widest row.
        first, width = None, 0
        for row, following in zip(rows, [*rows[1:], None], strict=True):
            found = _choices(row, previous) if row.is_split else []
            is_data = not row.is_split or (row.subjects and (choices or len(row.cells) <= width))
            if not is_data and (_asks_across(row, following) or _is_heading(row, found)):
                tiers, choices = [*(tiers if previous in self.rows else ()), row][-_MOST_TIERS:], []
                self.rows.add(row)
                self._roles |= {cell: _role(cell) for cell in row.cells}
                if row.subjects or Role.RESULT in map(_role, row.cells):
                    width = 0
            elif row.is_split:
                self._above[row] = tiers
                if not tiers and (heading := _first_sample(row)):
                    first, width = (
                        first or heading,
                        max(width, len(row.cells) + (not heading.number)),
                    )
            if first and len(row.cells) <= width:
                self.transposed[row] = first
            choices = self._choices[row] = found or choices
            previous = row

    def _carry_references(self, rows: list[Row]) -> None:
        """Carry column roles into later sections, which keep the reference column but no heading.

        A field such as "Germen | E. coli | Sin desarrollo" shows that the columns are the same.
        """
        roles: list[Role | None] = []
        for row in rows:
            if row in self.rows:
                roles = [self._roles[cell] for cell in row.cells]
            elif roles[2:] and roles[-1] == Role.REFERENCE and len(row.cells) == len(roles):
                is_field = _role(row.cells[0]) in (Role.ORGANISM, Role.RESULT)
                if is_field and not self._above.get(row):
                    self._carried |= zip(row.cells, roles, strict=True)

    def _read_lists(self, rows: list[Row]) -> None:
        title = None
        for row in rows:
            is_open = row.keys[-1] == ":"
            is_short = len(row.cells) == 1 and len(row.keys) <= _LONGEST_TITLE
            is_title = is_short and (is_open or _titles_results(row.cells[0]))
            # A list goes on to a blank line, or to a row that is of another kind.
            ended = title and row.follows_blank_line and row.number > title.row.number + 1
            if title and row.subjects and not (is_title or is_open or row.is_prose or ended):
                self.titles[row] = title
            else:
                title = row.cells[0] if is_title else None


def _titles_results(cell: Cell) -> bool:
    """Return whether a line with no colon is a title: "PATHOGENS NOT DETECTED"."""
    if ":" in cell.keys or len(cell.words()) > _LONGEST_HEADING:
        return False
    opens = cell.row.follows_blank_line or cell.begins("organism_label", "listed", "resistance")
    return bool(opens and cell.values and result_of_list(cell))


def result_of_list(title: Cell) -> Value | None:
    """Return the result that a title gives its list. A list of ordered tests is `uncertain`."""
    if len(title.values) == 1 and title.only(*_OF_A_TITLE):
        return title.values[0]
    asked = [*title.find("ordered"), *title.find("advice")]
    return Value(Assertion.UNCERTAIN, asked[0], title) if asked else None


def reports_an_isolate(row: Row) -> bool:
    """Return whether a row has an organism beside its date, its specimen or its drugs."""
    has_drugs = any(cell.has(Kind.DRUG) and not cell.has_organism for cell in row.cells)
    return row.has_organism and (has_drugs or row.begins_with_date or any(samples_in(row)))


def _asks_across(row: Row, below: Row | None) -> bool:
    """Return whether a row has a test per column, answered in the next row: "Fecha | VIH | VHC"."""
    if not (below and below.is_split and row.has_organism) or reports_an_isolate(row):
        return False
    corner, label = _role(row.cells[0]), below.cells[0]
    if corner in (Role.ORGANISM, Role.RESULT) or label.subjects or label.find("growth"):
        return False  # it has an isolate in each column
    tests = sum(cell.has_organism or cell.has(Kind.MARKER) for cell in row.cells)
    asks = tests > 1 or corner in (Role.CONTROL, Role.SPECIMEN)
    answers = (cell.answer.meaning for cell in below.cells if cell.answer)
    is_answered = any(isinstance(meaning, Assertion) for meaning in answers)
    return asks and is_answered and not any(cell.answer for cell in row.cells)


def _is_heading(row: Row, choices: list[Value]) -> bool:
    """Return whether a row's cells are labels, drugs or markers, with no data among them."""
    roles = [_role(cell) for cell in row.cells]
    unlabelled = (cell for cell, role in zip(row.cells, roles, strict=True) if not role)
    has_answer = not choices and any(cell.answer for cell in unlabelled)
    has_code = row.keys[0].isdigit() and len(row.keys[0]) > 2
    has_fields = sum(":" in cell.keys[:-1] for cell in row.cells) > 1
    if has_answer or has_code or has_fields or row.has_organism:
        return False
    if any(sample.labelled for sample in samples_in(row)):
        return False
    # Labels that alternate with other cells are fields: "Muestra | 1234 | Fecha | 05/11".
    labels = set(roles) - {None, Role.SUBJECT}
    alternate = not any(roles[1::2]) and all(roles[::2])
    several = (len(labels) > 1 and not alternate) or roles.count(Role.SUBJECT) > 1
    tested = Role.SUBJECT in roles[1:] and not labels.isdisjoint((Role.ORGANISM, Role.SPECIMEN))
    return several or tested or Role.RESULT in roles[1:] or Role.REFERENCE in roles[1:]


def _first_sample(row: Row) -> Cell | None:
    """Return the first sample's cell, if a row has one per sample: "Muestra | Orina | Sangre"."""
    corner, *others = row.cells
    isolates = [cell for cell in row.cells if cell.has_organism]
    if isolates[1:]:
        return None if row.values or any(samples_in(row)) else isolates[0]
    if len(others) < 2 or corner.subjects or any(":" in cell.keys for cell in others):
        return None
    roles = set(map(_role, others))
    numbered = roles == {Role.SPECIMEN}  # "Muestra 1 | Muestra 2"
    labelled = _role(corner) in (Role.CONTROL, Role.SPECIMEN) and roles == {None}
    dates = [cell for cell in others if cell.keys[0].isdigit() and cell.keys[1:2] in (["/"], ["-"])]
    if dates[1:] and dates == others[-len(dates) :] and _role(corner) and not isolates:
        return dates[0]
    if not (numbered or labelled):
        return None
    return isolates[0] if isolates else corner if corner.has_digit else others[0]


def _role(cell: Cell) -> Role | None:
    if cell.is_tested:
        return None if cell.values else Role.SUBJECT
    if cell.values and _SIGNS.intersection(cell.keys) and not cell.has_digit:
        return Role.REFERENCE  # the breakpoints, as in "S ≤" and "R >"
    has_code = any(key.isdigit() and len(key) > _LONGEST_YEAR for key in cell.keys)
    if has_code or ":" in cell.keys[:-1] or len(cell.words()) > _LONGEST_HEADING:
        return None
    found = ((tokens, role) for role, name in _LABELS.items() for tokens in cell.find(name))
    roles = {role for _, role in longest(found, lambda each: each[0])}
    role = next((role for role in _LABELS if role in roles), None)
    is_title = role == Role.RESULT and cell.words()[2:] and not cell.begins("result_label")
    return None if is_title else role  # "Listado de resultados"


def _choices(row: Row, above: Row | None) -> list[Value]:
    """Return a row's values if they are column headings rather than answers to the row above."""
    plain = (cell for cell in row.cells if _SIGNS.isdisjoint(cell.keys) and not cell.has_box)
    values = [
        cell.answer or cell.values[0]
        for cell in plain
        if cell.answer or (len(cell.values) == 1 and _leads_a_list(cell))
    ]
    distinct = len({value.meaning for value in values}) == len(values) > 1
    is_data = any(cell.is_tested or cell.has_digit for cell in row.cells)
    is_asked = above and sum(cell.is_tested for cell in above.cells) > 1
    return values if distinct and not (is_data or is_asked) else []


def _leads_a_list(cell: Cell) -> bool:
    """Return whether a cell is a value and a preposition: "Sensible a"."""
    value = cell.values[0].tokens
    return value.start == cell.tokens.start and cell.only("link", start=value.stop)
