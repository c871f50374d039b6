"""Reading a test's results, or a drug's interpretations, from the cells around it."""

from collections.abc import Sequence

from taxalink.clinical.lab.cutoffs import Measurement, Part, measured
from taxalink.clinical.lab.headings import Headings, Role, result_of_list
from taxalink.clinical.lab.parts import (
    OF_A_TEST,
    beside,
    in_cells,
    in_column,
    in_further_rows,
    tail,
)
from taxalink.clinical.lab.sheet import Cell, Kind, Subject, Value
from taxalink.clinical.lab.subjects import is_infectious, may_be_isolated
from taxalink.core import Assertion, Susceptibility

_MOST_CYCLES = 40  # the threshold cycle of a positive PCR is below this
_OF_A_DRUG = ("mic", "susceptible", "intermediate", "resistant", "mark")


def interpretations(drug: Subject, headings: Headings) -> list[Value]:
    """Return the S, I or R that other cells give a drug, in the order of their columns."""
    cells = [cell for cell in beside(drug, headings) if headings.role(cell) != Role.REFERENCE]
    in_row = [
        value
        for cell in cells
        for value in cell.values
        if not cell.subjects and cell.only(*_OF_A_DRUG, stop=value.tokens.start)
    ]
    below = [value for part in in_column(drug, headings) for value in part.values]
    for found in (in_row, _marked(drug, cells, headings), below, _over(drug, headings)):
        if own := [value for value in found if isinstance(value.meaning, Susceptibility)]:
            return own
    return []


def results(subject: Subject, headings: Headings, *, undecided: bool) -> list[Value]:
    """Return the results that the layout gives a test. If there are none, context rules decide.

    `undecided` means that those rules gave no answer. A value in the test's own cell or in the rows
    below it then counts too.
    """
    if headings.role(subject.cell) in (Role.RESULT, Role.SUBJECT):
        return []  # the cell is itself a result, not a test
    cells = beside(subject, headings)
    parts = [*tail(subject), *in_cells(subject, cells, headings)]
    own = measured(parts)
    answered = bool(own.results)
    if column := [] if answered else list(in_column(subject, headings)):
        parts = column
    elif subject.kind == Kind.MENTION and (undecided or (cells if answered else own.numbers)):
        parts += in_further_rows(subject, headings, answered=answered)
    read = measured(parts)
    only_own_words = all(part.cell is subject.cell for part in parts) and not read.references
    # A number after a food, or after a mention with a custom label, is a level, not a result.
    is_test = subject.kind != Kind.MENTION or is_infectious(subject)
    # The first of these readings that gives anything decides.
    for found in (
        _yes_or_no(subject, parts),
        [*(read.results if undecided or not only_own_words else ()), *_loads(subject, parts)],
        _marked(subject, cells, headings),
        (_growth(read, parts) or read.decided() or _amplified(read, parts)) if is_test else [],
        _over(subject, headings),
        _shared(subject) if undecided and subject.cell.has(Kind.MARKER) else [],
        [] if subject.cell.values else _listed(subject, headings),
        _ticked(subject),
        _unread(subject, read, parts, headings) if is_test else [],
    ):
        if values := [value for value in found if isinstance(value.meaning, Assertion)]:
            return values
    return []


def _yes_or_no(subject: Subject, parts: Sequence[Part]) -> list[Value]:
    """Return the yes or no answers beside or under a checklist's question."""
    cells = [p.cell for p in parts if p.cell is not subject.cell and not p.is_reference]
    cells = [cell for cell in cells if cell.answer or not cell.has_box]  # skip unticked boxes
    below = [cell for cell in cells if cell.row is not subject.row]
    follows = bool(cells and cells[0].answer and not cells[0].values)
    if follows and subject.cell.find("done"):  # "done: yes" does not give the result
        return [Value(Assertion.UNKNOWN, cells[0].tokens, cells[0])]
    # An organism's name under a test counts as a positive result.
    grown = {cell for cell in below if cell.has_organism and not cell.values}
    if not (follows or grown or any(cell.answer and not cell.values for cell in below)):
        return []
    answered = (cell for cell in cells if cell.answer or cell in grown)
    return [cell.answer or Value(Assertion.AFFIRMED, cell.tokens, cell) for cell in answered]


def _marked(subject: Subject, cells: Sequence[Cell], headings: Headings) -> list[Value]:
    """Return the value that heads a ticked cell or, for a drug, the only filled cell."""
    chosen = [(cell, value) for cell in cells if (value := headings.choice(cell))]
    if subject.kind != Kind.DRUG or chosen[1:]:
        chosen = [(cell, value) for cell, value in chosen if cell.find("mark")]
    return [Value(value.meaning, cell.tokens, cell) for cell, value in chosen if not cell.subjects]


def _over(subject: Subject, headings: Headings) -> list[Value]:
    """Return the value that heads the subject's column, if that column is a list."""
    is_list = subject.kind == Kind.DRUG or all(cell.subjects for cell in subject.row.cells)
    value = headings.choice(subject.cell) if is_list else None
    return [value._replace(cell=subject.cell)] if value else []


def _shared(marker: Subject) -> list[Value]:
    """Return the result of a list of markers: "(KPC, VIM) not detected", "Negativo (KPC, VIM)"."""
    cell, keys = marker.cell, marker.row.sheet.keys
    after = [value for value in cell.values if value.tokens.start >= marker.tokens.stop]
    before = [v for v in cell.values[-1:] if keys[v.tokens.stop : v.tokens.stop + 1] == ["("]]
    if not (value := next(iter(after or before), None)) or cell.has_organism:
        return []
    first, second = (marker, value) if after else (value, marker)
    listed = {at for other in cell.of(Kind.MARKER) for at in other.tokens}
    others = (at for at in cell.words(first.tokens.stop, second.tokens.start) if at not in listed)
    lists = ("strain", "filler", "between", "assay")
    return [value] * all(cell.only(*lists, start=at, stop=at + 1) for at in others)


def _listed(subject: Subject, headings: Headings) -> list[Value]:
    """Return the result that the title of the subject's list gives: "No detectados:"."""
    title = headings.titles.get(subject.row)
    value = result_of_list(title) if title else None
    # A tick shows that a test was ordered, but not what its result was.
    ticked = subject.cell.has_box and value and value.meaning != Assertion.UNCERTAIN
    return [value._replace(cell=subject.cell)] if value and not ticked else []


def _ticked(subject: Subject) -> list[Value]:
    """Return the result of a check box, if it is the only one and is next to the subject."""
    cell = subject.cell
    boxes = [*cell.find("box"), *cell.find("mark")] if cell.row.is_split else []
    if len(boxes) != 1 or cell.values or cell.find("yes") or cell.find("no"):
        return []
    if subject.tokens.start != boxes[0].stop and subject.tokens.stop != boxes[0].start:
        return []
    return [Value(Assertion.NEGATED if cell.find("box") else Assertion.AFFIRMED, boxes[0], cell)]


def _loads(subject: Subject, parts: Sequence[Part]) -> list[Value]:
    """Return a positive result for each measured viral load, even if another was undetectable."""
    own = (part for part in parts if not part.is_reference and part.cell is not subject.cell)
    counts = [measured([part]) for part in own] if subject.cell.find("load") else []
    firsts = (read.numbers[0] for read in counts if read.numbers and not read.results)
    counted = (n for n in firsts if not n.is_below and not n.is_index and n.value)
    return [Value(Assertion.AFFIRMED, number.tokens, number.cell) for number in counted]


def _amplified(read: Measurement, parts: Sequence[Part]) -> list[Value]:
    """Return a positive result for a PCR that has a threshold cycle: "Ct 19,4"."""
    if not any(part.find("cycle") for part in parts if not part.is_reference):
        return []
    cycles = (n for n in read.numbers[:1] if not n.is_bound and 0 < n.value < _MOST_CYCLES)
    return [Value(Assertion.AFFIRMED, number.tokens, number.cell) for number in cycles]


def _growth(read: Measurement, parts: Sequence[Part]) -> list[Value]:
    """Return a positive result for each amount of growth in a table: "Abundante", "10^5 UFC/mL"."""
    if read.limits or any(number.is_below for number in read.numbers):
        return []
    own = (part for part in parts if part.cell.row.is_split and not part.is_reference)
    return [Value(Assertion.AFFIRMED, at, p.cell) for p in own for at in p.find("growth")]


def _unread(
    subject: Subject, read: Measurement, parts: Sequence[Part], headings: Headings
) -> list[Value]:
    """Return `unknown` for a test whose value is present or expected, but was not understood."""
    if read.results or any(p.find("growth") or "%" in p.keys or p.cell.has_box for p in parts):
        return []
    is_test = headings.role(subject.cell) == Role.TEST or not may_be_isolated(subject)
    # A number of 1 or more after a bacterium may be its identification score.
    any_size = is_test or subject.cell.find("assay")
    has_index = any(number.is_index and (any_size or number.value < 1) for number in read.numbers)
    unread = read.references or (has_index and all(map(_is_bare, parts)))
    if unread or _lacks_its_result(subject, parts, headings, is_test=is_test):
        return [Value(Assertion.UNKNOWN, subject.tokens, subject.cell)]
    return []


def _is_bare(part: Part) -> bool:
    """Return whether a part has only test words and numbers, and no dose unit follows."""
    cell, stop = part.cell, part.tokens.stop
    is_dose = cell.words(stop, stop + 1) and cell.row.sheet.keys[stop - 1].isdigit()
    return not is_dose and cell.only(*OF_A_TEST, start=part.tokens.start, stop=stop)


def _lacks_its_result(
    subject: Subject, parts: Sequence[Part], headings: Headings, *, is_test: bool
) -> bool:
    """Return whether the table has a place for the subject's result, but none was understood."""
    row = subject.row
    # A virus that heads a column is a test, while a bacterium may head its own antibiogram.
    is_strain = not (subject.cell.has_organism or any(part.values for part in parts))
    may_head = subject.kind == Kind.MENTION and (is_strain or not may_be_isolated(subject))
    if may_head and row.cells[1:] and parts and all(part.cell.row is not row for part in parts):
        return True
    is_filled = any(headings.role(part.cell) == Role.RESULT for part in parts)
    is_awaited = headings.awaits_result(subject.cell) and (is_test or is_filled)
    is_denial = any(part.cell is not subject.cell and part.cell.begins("no") for part in parts)
    others = (value for value in row.values if value.cell is not subject.cell)
    has_antibiogram = any(isinstance(value.meaning, Susceptibility) for value in others)
    return (is_awaited or is_denial) and not has_antibiogram
