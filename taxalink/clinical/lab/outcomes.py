"""Deciding a test's outcome: from the layout if possible, otherwise from the context rules."""

from functools import partial
from typing import NamedTuple

from taxalink.clinical.context.reader import Cue, Reader, is_among
from taxalink.clinical.lab.answers import results
from taxalink.clinical.lab.cutoffs import measured
from taxalink.clinical.lab.headings import Headings, Role
from taxalink.clinical.lab.parts import tail
from taxalink.clinical.lab.sheet import Cell, Kind, Subject, Value
from taxalink.core import Assertion, Code

# If a test has several results, as on several dates, the first in this order wins.
_PRECEDENCE = (Assertion.AFFIRMED, Assertion.UNCERTAIN, Assertion.NEGATED, Assertion.UNKNOWN)
_NOT_RESULTS = (Role.CONTROL, Role.REFERENCE, Role.SUBJECT)
_OF_A_LABEL = ("negative", "pending", "test_label", "result_label", "organism_label", "filler")
_ASSAYS = frozenset(("igg", "igm", "iga", "ag", "pcr"))
# These stay for life unless treated, so IgG shows an infection that is present: HIV, HTLV,
# hepatitis C, Treponema, Trypanosoma cruzi and Strongyloides.
_LIFELONG = Code.of(11632, 11103, 157, 5693, 6247)
_MOST_LINES = 6  # over which a list is wrapped
_MOST_BETWEEN = 2  # the most tokens between a marker and its result that may be words


class Outcome(NamedTuple):
    assertion: Assertion
    words: str | None = None
    """The words that decided the assertion, if any. With no evidence, it is affirmed."""
    values: tuple[Value, ...] = ()
    """All the values that the layout gave, in order."""
    cue: Cue | None = None


def outcome(subject: Subject, reader: Reader, headings: Headings) -> Outcome:
    cue = reader.decide("assertion", subject.target, partial(_is_anothers, subject, headings))
    ruled = Outcome(cue.category if cue else Assertion.AFFIRMED, reader.written(cue), cue=cue)
    if cue and cue.rule.under and cue.category == Assertion.AFFIRMED:
        return ruled  # such as an undetectable load, which does not rule out an HIV infection
    values = results(subject, headings, undecided=not (cue and cue.rule.priority))
    unread = [value.tokens for value in values] == [subject.tokens]
    if not (values or cue) and (label := _label_of_a_request(subject)):
        return Outcome(Assertion.UNCERTAIN, subject.row.sheet.text(label))
    if not (values or cue) and (listed := _result_in_label(subject)):
        return Outcome(Assertion(listed.meaning), subject.row.sheet.text(listed.tokens))
    if not values and ruled.assertion == Assertion.AFFIRMED and cue:
        values = _answer_to_its_label(subject)
    if not values or (cue and unread):
        return ruled
    final = [value for value in values if headings.role(value.cell) == Role.RESULT]
    best = min(final or values, key=lambda value: _PRECEDENCE.index(Assertion(value.meaning)))
    words = None if unread else subject.row.sheet.text(best.tokens)
    return Outcome(Assertion(best.meaning), words, tuple(values))


def is_attached(marker: Subject) -> bool:
    """Return whether a marker is written as part of a name: "Klebsiella pneumoniae KPC"."""
    start, keys = marker.tokens.start, marker.row.sheet.keys
    before = (m.tokens for m in marker.cell.of(Kind.MENTION) if m.tokens.start < start)
    return marker.cell.has_organism and any(
        keys[name.stop : start] in ([], ["-"]) for name in before
    )


def shows_only_igg(subject: Subject, read: Outcome, reader: Reader) -> bool:
    """Return whether all that is positive is IgG, which shows an infection that is over."""
    positive = [value for value in read.values if value.meaning == Assertion.AFFIRMED]
    ends = [value.tokens.start for value in positive]
    if not ends and read.cue and read.assertion == Assertion.AFFIRMED:
        ends = [reader.tokens(read.cue)[-1]]
    if not ends or is_among(reader.note.kb, _LIFELONG, subject.target.code):
        return False
    rows = {subject.row.sheet.cell_at(end).row for end in ends}
    ends += (v.tokens.start for row in rows for v in row.values if v.meaning == Assertion.AFFIRMED)
    return all(_assays_before(subject, end) == {"igg"} for end in ends)


def _assays_before(subject: Subject, result: int) -> frozenset[str]:
    """Return the kinds of assay that a result's row names between the result before and it."""
    row = subject.row.sheet.cell_at(result).row
    earlier = (value.tokens.stop for value in row.values if value.tokens.stop <= result)
    return _ASSAYS.intersection(row.sheet.keys[max(earlier, default=row.tokens.start) : result])


def _answer_to_its_label(subject: Subject) -> list[Value]:
    """Return the one result of a field whose label only asks: "Portador de SARM: negativo"."""
    cell, colon = subject.cell, subject.tokens.stop
    answers = [value for value in cell.values if isinstance(value.meaning, Assertion)]
    rest = cell.words(colon) if cell.colon == colon else []
    return [value for value in answers if rest and set(value.tokens).issuperset(rest)]


def _label_of_a_request(subject: Subject) -> range | None:
    """Return the label of a field that lists what was tested for: "Genes tested: KPC, NDM"."""
    cell, keys = subject.cell, subject.row.sheet.keys
    labels = (
        at for at in cell.find("ordered") if at.stop < subject.tokens.start and keys[at.stop] == ":"
    )
    return None if subject.row.is_prose else next(labels, None)


def _result_in_label(subject: Subject) -> Value | None:
    """Return the result that a field's label gives its whole list: "Pending tests: HIV; HCV"."""
    sheet, number = subject.row.sheet, subject.row.number
    rows = reversed(sheet.rows[max(0, number - _MOST_LINES) : number + 1])
    heads = (row for row in rows if sheet.keys[row.tokens.start - 1] not in (",", ";"))
    first = next(heads, subject.row).cells[0]
    if first.colon is None:
        return None
    is_label = first.colon < subject.tokens.start and first.only(*_OF_A_LABEL, stop=first.colon)
    values = [value for value in first.values if isinstance(value.meaning, Assertion)]
    return values[0] if is_label and values and values[-1].tokens.stop <= first.colon else None


def _is_anothers(subject: Subject, headings: Headings, cue: range) -> bool:
    """Return whether the layout shows that a cue is a reference value or another test's result."""
    row, cell = subject.row, subject.row.sheet.cell_at(cue.stop - 1)
    is_before = cue.start < subject.tokens.stop
    if cell.row is not row:
        return cell.row.is_split and headings.role(cell) in _NOT_RESULTS
    if cell is not subject.cell:
        if headings.role(cell) in _NOT_RESULTS or row.sheet.keys[cue.stop - 1] == "?":
            return True
        if headings.is_own_column(subject.cell) and (cell.number or cell.answer):
            return True
        if is_before:  # the previous test's result does not apply to this one
            return bool(cell.answer and row.subjects_between(row.tokens.start, cell.tokens.start))
        if row.has_interpretation:
            return subject.kind == Kind.MENTION  # the rest of its row is its antibiogram
    if is_before:
        return False
    if _joins_two_assays(cell, cue):
        return True
    references = measured(tail(subject)).references
    overlaps = any(cue.start < each.stop and each.start < cue.stop for each in references)
    return overlaps or _follows_a_marker(subject, cue)


def _joins_two_assays(cell: Cell, cue: range) -> bool:
    """Return whether a plus sign is part of a test's name ("Ag p24 + Ac"), not its result."""
    keys = cell.row.sheet.keys
    if keys[cue.start : cue.stop] != ["+"] or {"+", "-"} & {*keys[cue.stop : cell.tokens.stop]}:
        return False  # in "IgG + IgM -", each sign is a result
    return cell.lists("assay", cue.start - 1) and cell.lists("assay", cue.stop)


def _follows_a_marker(subject: Subject, cue: range) -> bool:
    """Return whether a result belongs to a later marker, as in "E. coli BLEE (KPC negativo)".

    It applies to the subject too if they form one list: "Acinetobacter, BLEE y KPC negativos".
    """
    sheet, end = subject.row.sheet, subject.tokens.stop
    tested = [
        other
        for other in subject.row.subjects_between(subject.tokens.start, cue.start)
        if other.kind == Kind.MARKER
        or (
            other.kind == Kind.DRUG and (other.cell.find("resistance") or other.cell.find("screen"))
        )
    ]
    if not tested or (last := tested[-1]).tokens.start < end:
        return False
    gap = sheet.keys[last.tokens.stop : cue.start]
    if any(map(str.isalpha, gap[_MOST_BETWEEN:])):
        return False
    first = tested[0]
    if first is not last and first.kind == Kind.MARKER and is_attached(first):
        is_name = subject.kind == Kind.MENTION or subject is first
        return is_name and sheet.keys[first.tokens.stop] in (",", ";", "(", "[")
    between = sheet.keys[end : cue.start]
    if between.count("(") > between.count(")"):
        return True
    if subject.kind != Kind.MENTION or not subject.cell.has_organism or ")" in gap:
        return False
    if last.cell is subject.cell and sheet.cell_at(cue.stop - 1) is not subject.cell:
        return False  # the whole cell is the test: "E. coli BLEE | Negativo"
    in_list = sheet.keys[last.tokens.start - 1] in sheet.note.grammar.conjunctions
    return between[0] == ":" or not in_list
