"""Collecting a note's statements about resistance, before they are assigned to isolates."""

from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from taxalink.clinical.context.reader import Reader
from taxalink.clinical.lab.answers import interpretations
from taxalink.clinical.lab.drug_lists import DrugLists
from taxalink.clinical.lab.headings import Headings
from taxalink.clinical.lab.outcomes import Outcome, is_attached, outcome
from taxalink.clinical.lab.sheet import Cell, Kind, Sheet, Subject, Value
from taxalink.clinical.lab.subjects import is_also_a_drug, is_in_a_name
from taxalink.core import Assertion, Susceptibility
from taxalink.support.threads import cached_property

_AS_INTERPRETATION: dict[object, Susceptibility] = {
    Assertion.AFFIRMED: Susceptibility.RESISTANT,
    Assertion.NEGATED: Susceptibility.SUSCEPTIBLE,
    **{each: each for each in Susceptibility},
}
_OPPOSITES: dict[object, Susceptibility] = {
    Susceptibility.RESISTANT: Susceptibility.SUSCEPTIBLE,
    Susceptibility.SUSCEPTIBLE: Susceptibility.RESISTANT,
}
_AN_ANSWER = 4  # the priority of the rules for a form's yes and no
_NEAR = 4  # tokens


class Finding(NamedTuple):
    """A drug's interpretation, or a resistance marker that is present (R) or absent (S)."""

    subject: Subject
    value: Susceptibility | None
    """None if the test was not done, or the finding is only suspected or ordered."""
    cell: Cell
    """The cell that holds the value, which determines the isolate that owns it."""
    place: int = 0
    among: int = 1
    """The row gives the subject `among` values, and `place` is this one's index."""

    @property
    def is_of_a_drug(self) -> bool:
        return self.subject.kind == Kind.DRUG


class Findings:
    def __init__(self, sheet: Sheet, headings: Headings) -> None:
        self.sheet, self.headings = sheet, headings
        self.all = list(self._read())

    def _read(self) -> Iterator[Finding]:
        lists = DrugLists()
        for cell in self.sheet.cells:
            listed = lists.read(cell)
            of_drugs = [
                finding
                for drug in cell.of(Kind.DRUG)
                for finding in self._of_drug(drug, listed.get(drug, []))
            ]
            yield from of_drugs
            taken = {finding.subject.tokens.start for finding in of_drugs}
            for marker in cell.of(Kind.MARKER):
                if not (marker.about.table == "enzyme" and marker.tokens.start in taken):
                    yield from self._of_marker(marker)

    @cached_property
    def marker_reader(self) -> Reader:
        """The context reader that treats the note's resistance markers as its mentions."""
        return self._reader(Kind.MARKER)

    @cached_property
    def _drug_reader(self) -> Reader:
        return self._reader(Kind.DRUG)

    def _reader(self, kind: Kind) -> Reader:
        targets = [subject.target for cell in self.sheet.cells for subject in cell.of(kind)]
        return Reader(self.sheet.segments, targets, organisms=True)

    def _of_marker(self, marker: Subject) -> list[Finding]:
        read = outcome(marker, self.marker_reader, self.headings)
        ambiguous = is_also_a_drug(self.sheet, marker.tokens) and not read.values
        if ambiguous and not _is_among_enzymes(marker):
            return []
        if not (read.values or read.words) and _names_the_method(marker):
            return []
        if not read.values and self.headings.labels_row(marker.cell):
            return []  # it labels a row, whose cells name each isolate's enzyme
        # "Productoras de BLEE:" applies to each organism in the list below it.
        items = takewhile(
            lambda row: self.headings.titles.get(row) is marker.cell, marker.row.below()
        )
        listed = [
            row
            for row in items
            if row.has_organism and not (read.values or marker.cell.has_organism)
        ]
        found = _of_test(marker, read)
        return [found[0]._replace(cell=row.cells[0]) for row in listed] or found

    def _of_drug(self, drug: Subject, listed: list[Value]) -> list[Finding]:
        cell = drug.cell
        own = [value._replace(cell=cell) for value in listed]
        if own and is_in_a_name(drug):
            return _placed(drug, own)
        in_cells = interpretations(drug, self.headings) if cell.row.is_split or not own else []
        if in_cells:
            return _placed(drug, in_cells)
        # "Resistencia a rifampicina" and "cefoxitin screen" are tests, which may be negative.
        if any(value.tokens in cell.find("resistance") for value in own):
            return _of_test(drug, outcome(drug, self._drug_reader, self.headings))
        if own:
            denied = own[0].meaning in _OPPOSITES and self._is_denied(drug)
            return (
                [Finding(drug, _OPPOSITES[own[0].meaning], cell)] if denied else _placed(drug, own)
            )
        if _is_screened(drug):
            read = outcome(drug, self._drug_reader, self.headings)
            return _of_test(drug, read) if read.words and (read.values or cell.values) else []
        return []

    def _is_denied(self, drug: Subject) -> bool:
        """Return whether a form answers no to the interpretation: "Resistente a meticilina: No"."""
        following = self.sheet.keys[
            drug.tokens.stop : drug.tokens.stop + 2 + 2 * ("?" in drug.cell.keys)
        ]
        asks = {":", "?"}.intersection(following) or drug.tokens.stop == drug.cell.tokens.stop
        if drug.cell.has_organism or not asks or drug.row.is_prose:
            return False
        read = outcome(drug, self._drug_reader, self.headings)
        answered = read.values or (read.cue and read.cue.rule.priority >= _AN_ANSWER)
        return bool(answered) and read.assertion == Assertion.NEGATED and read.words != "-"


def _of_test(subject: Subject, read: Outcome) -> list[Finding]:
    return _placed(subject, read.values or [Value(read.assertion, subject.tokens, subject.cell)])


def _placed(subject: Subject, values: Sequence[Value]) -> list[Finding]:
    rows = (list(in_row) for _, in_row in groupby(values, lambda value: value.cell.row))
    return [
        Finding(subject, _AS_INTERPRETATION.get(value.meaning), value.cell, place, len(in_row))
        for in_row in rows
        for place, value in enumerate(in_row)
    ]


def _names_the_method(marker: Subject) -> bool:
    """Return whether a marker only names the method: "carbapenemase not detected by mCIM"."""
    cell, kind = marker.cell, marker.about.rule.category
    same = (each for each in cell.of(Kind.MARKER) if each.about.rule.category == kind)
    between = range(next(same).tokens.stop, marker.tokens.start)
    has_result = any(value.tokens.start in between for value in cell.values)
    return marker.about.table == "mechanism" and has_result and not cell.has_organism


def _is_screened(drug: Subject) -> bool:
    """Return whether a positive or negative after the drug is the result of a resistance test."""
    cell, near = drug.cell, range(drug.tokens.start - _NEAR, drug.tokens.stop + 2)
    if drug.about.name == "cefoxitin" and not drug.row.is_prose:
        return True
    words = (*cell.find("screen"), *cell.find("resistance"))
    return any(tokens.start in near for tokens in words) and not cell.find("induced")


def _is_among_enzymes(marker: Subject) -> bool:
    """Return whether the words around "IMP" show that it means the enzyme, not "impression"."""
    cell, near = marker.cell, range(marker.tokens.start - _NEAR, marker.tokens.stop + _NEAR)
    others = (
        each for each in marker.row.subjects_between(near.start, near.stop) if each is not marker
    )
    around = (
        *(each.tokens for each in others if each.kind == Kind.MARKER),
        *(
            value.tokens
            for value in cell.values
            if value.tokens.start - marker.tokens.stop in (0, 1)
        ),
        *cell.find("strain"),
        *cell.find("carrier"),
    )
    is_heading = marker.tokens.start == cell.tokens.start and cell.keys[1:2] == [":"]
    is_near = any(tokens.start in near or tokens.stop in near for tokens in around)
    return is_attached(marker) or (is_near and not (is_heading and not cell.values))
