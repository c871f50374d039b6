"""Finding the cells that may hold a subject's result: after it, beside it or under it."""

from collections.abc import Iterator, Sequence
from itertools import islice

from taxalink.clinical.lab.cutoffs import Part, is_limit
from taxalink.clinical.lab.headings import Headings, Role, reports_an_isolate
from taxalink.clinical.lab.sheet import Cell, Kind, Row, Subject, over
from taxalink.clinical.lab.subjects import may_be_isolated

OF_A_TEST = (
    "assay",
    "unit",
    "result_label",
    "reference_label",
    "cycle",
    "filler",
    "resistance",
    "screen",
)
"""The `[lab]` lists whose words may stand between a test's name and its value."""
_OF_A_VALUE = ("positive", "negative", "pending", "not_done", "growth", "below", "above")
_FURTHEST = 40  # tokens after a subject in its own cell
_LONGEST_NAME = 8  # tokens of a test's name after its organism
_MOST_FURTHER_ROWS = 8  # of one test
_BRACKETS = {"(": 1, "[": 1, ")": -1, "]": -1}


def tail(subject: Subject) -> list[Part]:
    """Return the words after a subject in its cell, as far as they describe its value."""
    cell, keys, start = subject.cell, subject.row.sheet.keys, subject.tokens.stop
    later = cell.row.subjects_between(start, start + _FURTHEST)
    stop = min(later[0].tokens.start if later else start + _FURTHEST, cell.tokens.stop)
    if cell.row.is_prose:
        # In prose, a result in words is left to the context rules.
        if subject.kind != Kind.DRUG and not any(map(str.isdigit, keys[start:stop])):
            return []
    elif cell.colon is not None and start <= cell.colon < min(stop, start + _LONGEST_NAME):
        start = cell.colon  # all of the label is the test's name: "Dengue, antígeno NS1: positivo"
    depth = 0
    for at in range(start, stop):
        depth += _BRACKETS.get(keys[at], 0)
        if depth <= 0 and not cell.only(*OF_A_TEST, *_OF_A_VALUE, start=at, stop=at + 1):
            stop = at
            break
    return [Part(cell, range(start, stop))] if start < stop else []


def beside(subject: Subject, headings: Headings) -> list[Cell]:
    """Return the cells of the subject's row that belong to it, up to the next subject."""
    cells, at = subject.row.cells, subject.cell.number
    if headings.is_own_column(subject.cell):
        return []
    is_last = cells[-1].subjects or not any(cell.values for cell in cells[1:])
    if at and is_last and not cells[0].subjects and cells[0].answer:
        before = cells[at - 1]  # this row gives each result before its test
        return [before] if before.values and not before.subjects else []
    own = []
    for cell in cells[at + 1 :]:
        # A cell that names something else may still open with the result: "Positivo (KPC)".
        if not cell.is_tested or (cell.values and not cell.words(stop=cell.values[0].tokens.start)):
            own.append(cell)
        if cell.is_tested:
            break
    return own


def in_cells(subject: Subject, cells: Sequence[Cell], headings: Headings) -> Iterator[Part]:
    """Yield the parts of these cells that may hold the subject's result or its reference."""
    # In a list of isolates, a column such as "Contaminante" is not the organism's result.
    is_isolate = headings.role(subject.cell) == Role.ORGANISM
    is_isolate &= Role.TEST not in headings.roles(subject.row)
    has_antibiogram = subject.kind == Kind.MENTION and subject.row.has_interpretation
    for cell in cells:
        role = headings.role(cell)
        if has_antibiogram and (cell.keys == ["-"] or not cell.values):
            continue  # a drug that was not tested, or its concentration
        if role in (Role.CONTROL, Role.SUBJECT):
            continue
        if is_isolate and role not in (Role.RESULT, Role.REFERENCE):
            continue
        # In "Nitritos: negativo" the result has a label of its own.
        first = cell.values[0].tokens.start if cell.values else cell.tokens.start
        is_result = role == Role.RESULT or cell.begins("result_label")
        if is_result or cell.only(*OF_A_TEST, "mark", "below", "above", stop=first):
            stop = cell.subjects[0].tokens.start if cell.subjects else cell.tokens.stop
            yield Part(cell, range(cell.tokens.start, stop), role == Role.REFERENCE)


def in_further_rows(subject: Subject, headings: Headings, *, answered: bool) -> Iterator[Part]:
    """Yield the parts of the rows that continue a test: "IgM  Negativo", "Resultado: …"."""
    own = subject.row
    for row in islice(own.below(), _MOST_FURTHER_ROWS):
        if row.is_prose or any(cell.is_tested for cell in row.cells):
            return
        first = row.cells[0]
        if answered and first.begins("named_test"):
            return
        is_reference = bool(first.begins("reference_label")) or is_limit(first)
        is_indented = answered and row.shares_table(own) and first.left >= subject.cell.right
        answers_label = own.keys[-1] == ":" and row.number == own.number + 1 and first.answer
        is_result = first.begins("assay") or any(c.begins("result_label") for c in row.cells)
        if is_reference or is_indented or answers_label or is_result:
            for part in in_cells(subject, row.cells, headings):
                yield part._replace(is_reference=part.is_reference or is_reference)
        elif answered or not first.begins("specimen_label", "test_label", "control_label"):
            return


def in_column(subject: Subject, headings: Headings) -> Iterator[Part]:
    """Yield the parts in the column under a subject, if it heads one."""
    own = subject.row
    peers = _peers(subject) if _heads_a_column(subject, headings) else []
    if len(peers) < (1 if own in headings.rows else 2):
        return
    for row in own.below():
        is_near = row.number <= own.number + 2 and not row.is_prose
        in_table = own.is_split and row.shares_table(own)
        if not (is_near or in_table) or _ends_column(subject, row, headings):
            return
        label = row.cells[0]
        if row in headings.rows or (label.begins("control_label") and row.cells[1:]):
            continue
        is_limits = bool(
            label.begins("reference_label") or label.find("above") or label.find("below")
        )
        if len(row.values) == len(peers) > 1:  # they match one to one, however they are spaced
            value = row.values[peers.index(subject.tokens.start)]
            yield Part(value.cell, value.tokens, is_limits)
        elif row.is_split and own.is_split:
            under = (cell for cell in row.cells if over(cell, own.cells) is subject.cell)
            yield from (Part(cell, cell.tokens, is_limits) for cell in under)


def _heads_a_column(subject: Subject, headings: Headings) -> bool:
    """Return whether the subject's row has names but no results, so rows below may hold them."""
    row = subject.row
    if row in headings.rows:
        return True
    if row.is_prose or any(cell.answer or (cell.values and cell.subjects) for cell in row.cells):
        return False
    if not row.is_split:
        return row.has_only_names
    is_across = subject.cell.has_organism and subject.cell.number and row in headings.transposed
    if is_across and may_be_isolated(subject):
        return False  # it heads its own antibiogram
    is_pair = len(row.cells) == 2 and [cell.has_organism for cell in row.cells] == [True, False]
    return not (is_pair or reports_an_isolate(row))


def _peers(subject: Subject) -> list[int]:
    """Return the first token of each subject that heads a column in this subject's row."""
    row, starts = subject.row, {subject.tokens.start}
    for cell in row.cells:
        codes = {each.tokens.start for each in cell.of(Kind.MARKER, Kind.DRUG)}
        if not row.is_split:
            starts.update(each.tokens.start for each in cell.subjects if cell.has_organism)
            starts |= codes
        elif len(codes) > 1 and codes.issuperset(cell.words()):  # a run of codes: "AMP CIP GEN"
            starts |= codes
        elif cell.is_tested and cell is not subject.cell:
            starts.add(cell.tokens.start)
    return sorted(starts)


def _ends_column(subject: Subject, row: Row, headings: Headings) -> bool:
    """Return whether a row ends the subject's column by having subjects of its own.

    An isolate that labels a row does not end a column of drugs or markers.
    """
    if row in headings.rows:
        return row.number > subject.row.number + 1  # and is not the heading's second tier
    # Under a heading, an organism past the first cell is the result of a test.
    is_result = subject.row in headings.rows and not row.cells[0].has_organism
    if subject.cell.has_organism and row.has_organism and not is_result:
        return True
    others = (cell for cell in row.cells if not cell.has_organism)
    return any(c.has(Kind.DRUG) or (not c.number and c.has(Kind.MARKER)) for c in others)
