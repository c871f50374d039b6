"""The cells that answer a subject: beside it, under it or over it, as its table runs."""

from collections.abc import Iterator, Sequence
from itertools import islice

from taxalink.clinical.lab.cutoffs import Measurement, Part, is_limit, measured
from taxalink.clinical.lab.headings import Headings, Role
from taxalink.clinical.lab.sheet import Cell, Kind, Row, Subject, Value, over
from taxalink.clinical.lab.subjects import may_be_isolated
from taxalink.core import Assertion, Susceptibility

_FURTHEST = 40  # tokens after a subject in its own cell
_MOST_FURTHER_ROWS = 8  # of one test
_OF_A_TEST = ("assay", "unit", "result_label", "reference_label", "cycle", "between")
"""The words that may stand between a test's name and its value."""
_OF_A_DRUG = ("mic", "susceptible", "intermediate", "resistant", "mark")
_NOT_ANSWERS = (Role.CONTROL, Role.SUBJECT)


def interpretations(drug: Subject, headings: Headings) -> list[Value]:
    """Return the S, I or R that other cells give a drug, in the order of their columns."""
    cells = [cell for cell in beside(drug) if headings.role(cell) != Role.REFERENCE]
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
    if headings.role(subject.cell) == Role.RESULT:
        return []  # it is itself what was found
    cells = beside(subject)
    parts = [*tail(subject), *_parts(subject, cells, headings)]
    answered = bool(measured(parts).results)
    if column := [] if answered else _column(subject, headings):
        parts = column
    elif subject.kind == Kind.MENTION and (undecided or (answered and cells)):
        parts += _further(subject, headings, answered=answered)
    read = measured(parts)
    only_own_words = all(part.cell is subject.cell for part in parts) and not read.references
    for found in (
        _yes_or_no(subject, parts),
        [] if only_own_words and not undecided else read.results,
        _marked(subject, cells, headings),
        _growth(read, parts),
        read.decided(),
        _over(subject, headings),
        _unread(subject, read, parts, headings),
    ):
        if values := [value for value in found if isinstance(value.meaning, Assertion)]:
            return values
    return []


def tail(subject: Subject) -> list[Part]:
    """Return the rest of the subject's cell, if it goes straight on to a value."""
    cell, start = subject.cell, subject.tokens.stop
    later = cell.row.subjects_between(start, start + _FURTHEST)
    stop = min(later[0].tokens.start if later else start + _FURTHEST, cell.tokens.stop)
    part = Part(cell, range(start, stop))
    if not part.tokens or (cell.row.is_prose and not any(map(str.isdigit, part.keys))):
        return []
    read = measured([part])
    firsts = [*(each.tokens for each in (*read.results, *read.numbers[-1:])), *read.references]
    first = min((tokens.start for tokens in firsts), default=stop)
    return [part] if cell.only(*_OF_A_TEST, start=start, stop=first) else []


def beside(subject: Subject) -> list[Cell]:
    """Return the cells of its row that are the subject's, up to the next subject."""
    cells, at = subject.row.cells, subject.cell.number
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
    for cell in cells:
        role = headings.role(cell)
        if role in _NOT_ANSWERS or (is_isolate and role not in (Role.RESULT, Role.REFERENCE)):
            continue
        # In "Nitritos: negativo" the result has a label of its own.
        first = cell.values[0].tokens.start if cell.values else cell.tokens.start
        if role == Role.RESULT or cell.only(*_OF_A_TEST, "mark", "below", "above", stop=first):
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
        if indented or is_reference or first.begins("assay", "result_label"):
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
        if other.cells[0].begins("control_label") and other.cells[1:]:
            continue
        is_reference = bool(other.cells[0].begins("reference_label"))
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
    if row.is_prose or any(cell.answer or (cell.values and cell.subjects) for cell in row.cells):
        return []
    named = [s for s in row.subjects if s.kind != Kind.MENTION or s.cell.has_organism]
    if row.is_split:  # a cell is one heading, whatever it names
        cells = {each.cell for each in named} - {subject.cell}
        starts = sorted([subject.tokens.start, *(cell.tokens.start for cell in cells)])
    else:
        starts = sorted({subject.tokens.start, *(each.tokens.start for each in named)})
    if row in headings.rows:
        return starts
    # "K. pneumoniae | BLEE" is an isolate with its marker, and heads nothing.
    is_isolate = row.cells[0].has_organism and any(each.kind != Kind.MENTION for each in named)
    return [] if len(starts) < 2 + is_isolate else starts


def _ends_column(subject: Subject, row: Row, headings: Headings) -> bool:
    """Whether a row has subjects of its own. An isolate may label a row of drugs or markers."""
    if row in headings.rows or (subject.cell.has_organism and row.has_organism):
        return True
    own = (cell for cell in row.cells if not cell.has_organism)
    return any(cell.has(Kind.DRUG) or (not cell.number and cell.has(Kind.MARKER)) for cell in own)


def _yes_or_no(subject: Subject, parts: Sequence[Part]) -> list[Value]:
    """Return the answers to a checklist's question, if a yes or a no follows it or is under it."""
    cells = [p.cell for p in parts if p.cell is not subject.cell and not p.is_reference]
    answers = [cell.answer for cell in cells]
    first_is_one = answers and answers[0] and not cells[0].values
    in_column = any(c.answer and not c.values for c in cells if c.row is not subject.row)
    return list(filter(None, answers)) if first_is_one or in_column else []


def _marked(subject: Subject, cells: Sequence[Cell], headings: Headings) -> list[Value]:
    """Return the heading over a cross, or for a drug over the only cell that is filled."""
    chosen = [(cell, value) for cell in cells if (value := headings.choice(cell))]
    if subject.kind != Kind.DRUG or chosen[1:]:
        chosen = [(cell, value) for cell, value in chosen if cell.find("mark")]
    return [Value(value.meaning, cell.tokens, cell) for cell, value in chosen if not cell.subjects]


def _over(subject: Subject, headings: Headings) -> list[Value]:
    """Return the value that heads the list in which the subject stands."""
    value = headings.choice(subject.cell)
    return [value._replace(cell=subject.cell)] if value else []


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
    expected = Role.RESULT in headings.roles(subject.row) and (is_test or filled)
    expected &= not is_antibiogram
    # A virus that heads a column is a test, while a bacterium may head its own antibiogram.
    heads = subject.kind == Kind.MENTION and not may_be_isolated(subject) and subject.row.cells[1:]
    expected |= bool(heads and parts and all(p.cell.row is not subject.row for p in parts))
    is_index = any(number.is_index for number in read.numbers) and all(
        part.cell.only(*_OF_A_TEST, start=part.tokens.start, stop=part.tokens.stop)
        for part in parts
    )
    unread = expected or is_index or read.references
    return [Value(Assertion.UNKNOWN, subject.tokens, subject.cell)] if unread else []
