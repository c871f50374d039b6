"""The cells that answer a subject: beside it, under it or over it, as its table runs."""

from collections.abc import Iterator, Sequence
from itertools import islice

from taxalink.clinical.lab.cutoffs import Measurement, Part, is_limit, measured
from taxalink.clinical.lab.headings import Headings, Role, result_of_list
from taxalink.clinical.lab.samples import samples_in
from taxalink.clinical.lab.sheet import Cell, Kind, Row, Subject, Value, over
from taxalink.clinical.lab.subjects import is_infectious, may_be_isolated
from taxalink.core import Assertion, Susceptibility

_FURTHEST = 40  # tokens after a subject in its own cell
_MOST_FURTHER_ROWS = 8  # of one test
_LONGEST_NAME = 8  # tokens of a test's name after its organism
_MOST_CYCLES = 40
_OF_A_TEST = (
    "assay",
    "unit",
    "result_label",
    "reference_label",
    "cycle",
    "filler",
    "resistance",
    "screen",
)
"""The words that may stand between a test's name and its value."""
_OF_A_VALUE = ("positive", "negative", "pending", "not_done", "growth", "below", "above")
_OF_A_DRUG = ("mic", "susceptible", "intermediate", "resistant", "mark")
_NOT_ANSWERS = (Role.CONTROL, Role.SUBJECT)


def interpretations(drug: Subject, headings: Headings) -> list[Value]:
    """Return the S, I or R that other cells give a drug, in the order of their columns."""
    cells = [cell for cell in beside(drug, headings) if headings.role(cell) != Role.REFERENCE]
    in_row = [
        value
        for cell in cells
        for value in cell.values
        if not cell.subjects and cell.only(*_OF_A_DRUG, stop=value.tokens.start)
    ]
    in_column = [value for part in _column(drug, headings) for value in part.values]
    for found in (in_row, _marked(drug, cells, headings), in_column, _over(drug, headings)):
        if own := [value for value in found if isinstance(value.meaning, Susceptibility)]:
            return own
    return []


def results(subject: Subject, headings: Headings, *, undecided: bool) -> list[Value]:
    """Return the results that the layout gives a test. With none, the context rules decide.

    If those leave it `undecided`, a value in its own cell or in the rows below it counts too.
    """
    if headings.role(subject.cell) in (Role.RESULT, Role.SUBJECT):
        return []  # it is itself what was found
    cells = beside(subject, headings)
    parts = [*tail(subject), *_parts(subject, cells, headings)]
    answered = bool(measured(parts).results)
    if column := [] if answered else _column(subject, headings):
        parts = column
    elif subject.kind == Kind.MENTION and (undecided or (answered and cells)):
        parts += _further(subject, headings, answered=answered)
    read = measured(parts)
    only_own_words = all(part.cell is subject.cell for part in parts) and not read.references
    # The number after a food, or after a label of the user's own, is a level and decides nothing.
    is_test = subject.kind != Kind.MENTION or is_infectious(subject)
    for found in (
        _yes_or_no(subject, parts),
        [] if only_own_words and not undecided else read.results,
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


def tail(subject: Subject) -> list[Part]:
    """Return the words after a subject in its cell, for as long as they speak of its value."""
    cell, start = subject.cell, subject.tokens.stop
    later = cell.row.subjects_between(start, start + _FURTHEST)
    stop = min(later[0].tokens.start if later else start + _FURTHEST, cell.tokens.stop)
    keys = cell.row.sheet.keys
    if start >= stop or (
        cell.row.is_prose
        and subject.kind != Kind.DRUG
        and not any(map(str.isdigit, keys[start:stop]))
    ):
        return []
    # All of a field's label is the test's name: "Dengue, antígeno NS1: positivo".
    colon = cell.tokens.start + cell.keys.index(":") if ":" in cell.keys else 0
    if not cell.row.is_prose and start <= colon < min(stop, start + _LONGEST_NAME):
        start = colon
    depth = 0
    for at in range(start, stop):
        depth += (keys[at] in "([") - (keys[at] in ")]") if keys[at] else 0
        if depth <= 0 and not cell.only(*_OF_A_TEST, *_OF_A_VALUE, start=at, stop=at + 1):
            stop = at
            break
    return [Part(cell, range(start, stop))] if start < stop else []


def beside(subject: Subject, headings: Headings) -> list[Cell]:
    """Return the cells of its row that are the subject's, up to the next subject."""
    cells, at = subject.row.cells, subject.cell.number
    if headings.is_own_column(subject.cell):
        return []
    if at and cells[-1].subjects and not cells[0].subjects and cells[0].answer:
        before = cells[at - 1]  # this row gives each result before its test
        return [before] if before.values and not before.subjects else []
    own = []
    for cell in cells[at + 1 :]:
        named = cell.has_organism or cell.has(Kind.MARKER, Kind.DRUG)
        if not named or (cell.values and not cell.words(stop=cell.values[0].tokens.start)):
            own.append(cell)
        if named:
            break
    return own


def _parts(subject: Subject, cells: Sequence[Cell], headings: Headings) -> Iterator[Part]:
    # In a list of isolates, a column such as "Contaminante" is no test of the organism.
    is_isolate = headings.role(subject.cell) == Role.ORGANISM
    is_isolate &= Role.TEST not in headings.roles(subject.row)
    # A dash in an antibiogram is a drug that was not tested.
    has_drugs = any(isinstance(value.meaning, Susceptibility) for value in subject.row.values)
    for cell in cells:
        role = headings.role(cell)
        if has_drugs and subject.kind == Kind.MENTION and (cell.keys == ["-"] or not cell.values):
            continue
        if role in _NOT_ANSWERS or (is_isolate and role not in (Role.RESULT, Role.REFERENCE)):
            continue
        # In "Nitritos: negativo" the result has a label of its own.
        first = cell.values[0].tokens.start if cell.values else cell.tokens.start
        if (
            role == Role.RESULT
            or cell.begins("result_label")
            or cell.only(*_OF_A_TEST, "mark", "below", "above", stop=first)
        ):
            stop = cell.subjects[0].tokens.start if cell.subjects else cell.tokens.stop
            yield Part(cell, range(cell.tokens.start, stop), role == Role.REFERENCE)


def _further(subject: Subject, headings: Headings, *, answered: bool) -> Iterator[Part]:
    """Yield the parts of the rows that go on with a test: "IgM  Negativo", "Resultado: …"."""
    for row in islice(subject.row.below(), _MOST_FURTHER_ROWS):
        first = row.cells[0]
        if row.is_prose or any(c.has_organism or c.has(Kind.MARKER, Kind.DRUG) for c in row.cells):
            return
        indented = answered and row.shares_table(subject.row) and first.left >= subject.cell.right
        is_reference = bool(first.begins("reference_label")) or is_limit(first)
        answers_label = subject.row.keys[-1] == ":" and row.number == subject.row.number + 1
        if (
            indented
            or is_reference
            or (answers_label and first.answer)
            or first.begins("assay", "result_label")
        ):
            for part in _parts(subject, row.cells, headings):
                yield part._replace(is_reference=part.is_reference or is_reference)
        elif answered or not first.begins("specimen_label", "test_label", "control_label"):
            return


def _column(subject: Subject, headings: Headings) -> list[Part]:
    """Return what stands under a subject that heads a column."""
    row, parts = subject.row, list[Part]()
    peers = _peers(subject, headings)
    for other in row.below() if peers else ():
        adjacent = other.number <= row.number + 2 and not other.is_prose
        if not (adjacent or (row.is_split and other.shares_table(row))) or _ends_column(
            subject, other, headings
        ):
            break
        if other in headings.rows or (other.cells[0].begins("control_label") and other.cells[1:]):
            continue
        label = other.cells[0]
        is_reference = bool(
            label.begins("reference_label") or label.find("above") or label.find("below")
        )
        values = [value for cell in other.cells for value in cell.values]
        if len(values) == len(peers) > 1:  # they match one to one, however they are spaced
            own = values[peers.index(subject.tokens.start)]
            parts.append(Part(own.cell, own.tokens, is_reference))
        elif other.is_split and row.is_split:
            under = (cell for cell in other.cells if over(cell, row.cells) is subject.cell)
            parts += (Part(cell, cell.tokens, is_reference) for cell in under)
    return parts


def _peers(subject: Subject, headings: Headings) -> list[int]:
    """Return where each subject of a row of headings starts, or nothing for any other row."""
    row = subject.row
    is_heading = row in headings.rows
    if row.is_prose or (
        not is_heading and any(cell.answer or (cell.values and cell.subjects) for cell in row.cells)
    ):
        return []
    if (
        not is_heading
        and row.is_split
        and subject.cell.has_organism
        and may_be_isolated(subject)
        and row in headings.transposed
        and subject.cell.number
    ):
        return []  # it heads its own antibiogram
    starts = {subject.tokens.start}
    for cell in row.cells:
        tested = [each.tokens.start for each in cell.of(Kind.MARKER, Kind.DRUG)]
        named = [each.tokens.start for each in cell.of(Kind.MENTION)] if cell.has_organism else []
        # A cell is one heading whatever it names, unless it is a run of codes: "AMP CIP GEN".
        if not row.is_split or (tested[1:] and set(cell.words()) <= set(tested)):
            starts.update(tested or named if row.is_split else (*tested, *named))
        elif (tested or named) and cell is not subject.cell:
            starts.add(cell.tokens.start)
    named_only = {at for each in row.subjects for at in each.tokens}.issuperset(
        row.cells[0].words()
    )
    is_alone = len(starts) < 2 or not (row.is_split or named_only)
    return sorted(starts) if is_heading or not (is_alone or _reports_an_isolate(row)) else []


def _reports_an_isolate(row: Row) -> bool:
    """Whether a row is an isolate with its sample, drugs or marker, and not a row of tests."""
    if not (row.is_split and row.has_organism):
        return False
    others = [cell for cell in row.cells if not cell.has_organism]
    is_pair = len(row.cells) == 2 and row.cells[0].has_organism and others
    has_drugs = any(cell.has(Kind.DRUG) for cell in others)
    return bool(is_pair or has_drugs or row.begins_with_date or any(samples_in(row)))


def _ends_column(subject: Subject, row: Row, headings: Headings) -> bool:
    """Whether a row has subjects of its own. An isolate may label a row of drugs or markers."""
    if row in headings.rows:
        return row.number > subject.row.number + 1  # and is not the heading's second tier
    if (
        subject.cell.has_organism
        and row.has_organism
        and (row.cells[0].has_organism or subject.row not in headings.rows)
    ):
        return True
    own = (cell for cell in row.cells if not cell.has_organism)
    return any(cell.has(Kind.DRUG) or (not cell.number and cell.has(Kind.MARKER)) for cell in own)


def _yes_or_no(subject: Subject, parts: Sequence[Part]) -> list[Value]:
    """Return the answers to a checklist's question, if a yes or a no follows it or is under it."""
    cells = [p.cell for p in parts if p.cell is not subject.cell and not p.is_reference]
    cells = [cell for cell in cells if cell.answer or not cell.has_box]  # less the unticked
    answers = [cell.answer for cell in cells]
    first_is_one = answers and answers[0] and not cells[0].values
    in_column = any(c.answer and not c.values for c in cells if c.row is not subject.row)
    if first_is_one and subject.cell.find("done"):  # that it was tested says nothing of the result
        return [Value(Assertion.UNKNOWN, cells[0].tokens, cells[0])]
    # Under a test, an organism's name is a positive result.
    grown = [c for c in cells if c.has_organism and not c.values and c.row is not subject.row]
    found = [
        cell.answer or Value(Assertion.AFFIRMED, cell.tokens, cell)
        for cell in cells
        if cell.answer or cell in grown
    ]
    return found if first_is_one or in_column or grown else []


def _marked(subject: Subject, cells: Sequence[Cell], headings: Headings) -> list[Value]:
    """Return the heading over a cross, or for a drug over the only cell that is filled."""
    chosen = [(cell, value) for cell in cells if (value := headings.choice(cell))]
    if subject.kind != Kind.DRUG or chosen[1:]:
        chosen = [(cell, value) for cell, value in chosen if cell.find("mark")]
    return [Value(value.meaning, cell.tokens, cell) for cell, value in chosen if not cell.subjects]


def _over(subject: Subject, headings: Headings) -> list[Value]:
    """Return the value that heads the list in which the subject stands."""
    is_list = subject.kind == Kind.DRUG or all(cell.subjects for cell in subject.row.cells)
    value = headings.choice(subject.cell) if is_list else None
    return [value._replace(cell=subject.cell)] if value else []


def _shared(marker: Subject) -> list[Value]:
    """Return the result after a list of markers: "genes (KPC, NDM, VIM) not detected"."""
    cell = marker.cell
    value = next((v for v in cell.values if v.tokens.start >= marker.tokens.stop), None)
    if not value or cell.has_organism:
        return []
    listed = {at for other in cell.of(Kind.MARKER) for at in other.tokens}
    others = (at for at in cell.words(marker.tokens.stop, value.tokens.start) if at not in listed)
    lists = ("strain", "filler", "between", "assay")
    return [value] * all(cell.only(*lists, start=at, stop=at + 1) for at in others)


def _listed(subject: Subject, headings: Headings) -> list[Value]:
    title = headings.titles.get(subject.row)
    value = result_of_list(title) if title else None
    # A tick says what was asked for, but not which result each has.
    ticked = subject.cell.has_box and value and value.meaning != Assertion.UNCERTAIN
    return [value._replace(cell=subject.cell)] if value and not ticked else []


def _ticked(subject: Subject) -> list[Value]:
    """Return the state of the box that shares a table's cell with the subject alone."""
    cell = subject.cell
    boxes = [*cell.find("box"), *cell.find("mark")] if cell.row.is_split else []
    if len(boxes) != 1 or cell.values or cell.find("yes") or cell.find("no"):
        return []
    if subject.tokens.start != boxes[0].stop and subject.tokens.stop != boxes[0].start:
        return []
    return [Value(Assertion.NEGATED if cell.find("box") else Assertion.AFFIRMED, boxes[0], cell)]


def _amplified(read: Measurement, parts: Sequence[Part]) -> list[Value]:
    """A PCR that has a threshold cycle is positive: "Ct 19,4"."""
    if not any(part.find("cycle") for part in parts if not part.is_reference):
        return []
    cycles = (n for n in read.numbers[:1] if not n.is_bound and 0 < n.value < _MOST_CYCLES)
    return [Value(Assertion.AFFIRMED, number.tokens, number.cell) for number in cycles]


def _growth(read: Measurement, parts: Sequence[Part]) -> list[Value]:
    if read.limits or any(number.is_below for number in read.numbers):
        return []
    in_cells = (part for part in parts if part.cell.row.is_split and not part.is_reference)
    return [Value(Assertion.AFFIRMED, at, p.cell) for p in in_cells for at in p.find("growth")]


def _unread(
    subject: Subject, read: Measurement, parts: Sequence[Part], headings: Headings
) -> list[Value]:
    """A test is `unknown` if its value is there, or should be, and was not understood."""
    if read.results or any(p.find("growth") or "%" in p.keys or p.cell.has_box for p in parts):
        return []
    is_antibiogram = any(isinstance(value.meaning, Susceptibility) for value in subject.row.values)
    is_test = headings.role(subject.cell) == Role.TEST or not may_be_isolated(subject)
    filled = any(headings.role(part.cell) == Role.RESULT for part in parts)
    expected = headings.awaits_result(subject.cell) and (is_test or filled)
    expected |= any(part.cell is not subject.cell and part.cell.begins("no") for part in parts)
    expected &= not is_antibiogram
    # A virus that heads a column is a test, while a bacterium may head its own antibiogram.
    heads = subject.kind == Kind.MENTION and not may_be_isolated(subject) and subject.row.cells[1:]
    expected |= bool(heads and parts and all(p.cell.row is not subject.row for p in parts))
    # From 1 up, the number after a bacterium may be the score of its identification.
    indices = (
        n
        for n in read.numbers
        if n.is_index and (n.value < 1 or is_test or subject.cell.find("assay"))
    )
    keys = subject.row.sheet.keys
    is_index = any(indices) and not any(
        part.cell.words(part.tokens.stop, part.tokens.stop + 1)
        and keys[part.tokens.stop - 1].isdigit()  # a dose
        or not part.cell.only(*_OF_A_TEST, start=part.tokens.start, stop=part.tokens.stop)
        for part in parts
    )
    unread = expected or is_index or read.references
    return [Value(Assertion.UNKNOWN, subject.tokens, subject.cell)] if unread else []
