"""Which isolate a result belongs to. The note's structure says, or the result has no owner.

In order, a result belongs to: the name that holds it; an isolate in its own row; the one that its
row names by number; the one that heads its column; or the one above it. It never moves on to
another isolate because the right one could not have it.
"""

from collections.abc import Callable, Iterable, Sequence

from taxalink.clinical.lab.findings import Finding, Findings
from taxalink.clinical.lab.headings import Headings, Role
from taxalink.clinical.lab.isolates import Isolate, labels_in
from taxalink.clinical.lab.sheet import Cell, Kind, Row, Subject, over
from taxalink.core import Specimen, Status
from taxalink.matching.span import Span
from taxalink.names.lists import list_marks

# How far below its isolate, or that isolate's last result, a result may be.
_MOST_ROWS, _MOST_SENTENCES = 30, 3
_MOST_BETWEEN = 6  # tokens from a result to an organism after it
_MOST_LISTED = 12  # isolates in one list
_LEADING_CUES = ("leading_qualifier", "leading_resistance")


class Owners:
    """Reads the rows from the top, and keeps in mind which isolates they may speak of."""

    def __init__(
        self,
        findings: Findings,
        headings: Headings,
        specimen_of: Callable[[Cell], Specimen | None],
    ) -> None:
        self._findings, self._headings, self._specimen_of = findings, headings, specimen_of
        self._listed: list[Isolate] = []
        """The last run of isolates with no result between them."""
        self._current: list[Isolate] = []
        """Those that the next result may be of."""
        self.early: list[Finding] = []
        """The findings that had no isolate above them."""
        self._by_label: dict[str, Isolate] = {}
        self._columns: dict[Cell, Isolate] = {}
        self._answered, self._rows, self._sentences = False, 0, 0

    def read(self, row: Row, isolates: Sequence[Isolate], findings: Sequence[Finding]) -> None:
        """Give the findings whose values are in this row to their isolates."""
        self._rows += 1
        self._sentences += (
            row.is_prose or row.sheet.keys[row.tokens.stop - 1] == "." and not row.is_split
        )
        if (
            self._rows > _MOST_ROWS
            or self._sentences > _MOST_SENTENCES
            or row.begins_clinical_section
        ):
            self._current, self._columns = [], {}
        for isolate in isolates:
            self._join(isolate, isolates)
        named = [each for each in isolates if not (each.is_vague or each.restates)]
        if not (self._read_columns(row, named, findings) or named):
            self._select(row)
        self._find_columns(row, findings)
        owned = False
        for finding in findings:
            owners = self._owners(finding, isolates, named)
            if not (named or self._current) and not any(not each.is_vague for each in owners):
                self.early.append(finding)
            for isolate in owners:
                isolate.findings.append(finding)
                owned |= isolate in self._current
        if not self._is_heading(row) and (found := [each for each in named if each.found]):
            self._list(found, row)
            self._answered = any(
                f.subject.kind == Kind.DRUG
                and f.cell.row is row
                and f.subject.tokens.start not in each.mention.tokens
                for each in found
                for f in each.findings
            )
        elif owned:
            self._answered, self._rows, self._sentences = True, 0, 0

    def give_to_only(self, finding: Finding, isolates: Sequence[Isolate]) -> None:
        """Give an early finding to the only isolate of its report that it can be of."""
        later = (
            each for each in isolates if each.mention.tokens.start > finding.subject.tokens.start
        )
        possible = _most_specific(
            [e for e in later if e.found and not e.is_vague and e.can_have(finding)]
        )
        if len({each.code for each in possible}) == 1 and not self._is_apart(finding, possible[0]):
            possible[0].findings.append(finding)

    # Which isolates are in mind

    def _list(self, found: list[Isolate], row: Row) -> None:
        last = self._listed[-1] if self._current else None
        goes_on = last and not (self._answered or row.is_prose or last.mention.row.is_prose)
        goes_on = goes_on and last and last.specimen == found[0].specimen
        self._listed = _most_specific([*self._listed * bool(goes_on), *found][-_MOST_LISTED:])
        self._current, self._columns = self._listed, {}
        self._by_label |= {each.label: each for each in found if each.label}
        self._rows = self._sentences = 0

    def _labelled(self, label: str) -> Isolate | None:
        place = int(label) if label.isdigit() else 0
        by_place = self._listed[place - 1] if 0 < place <= len(self._listed) else None
        return self._by_label.get(label, by_place)

    def _referred_to(self, cell: Cell, *, bare: bool) -> list[Isolate]:
        return list(filter(None, map(self._labelled, labels_in(cell, bare=bare))))

    def _select(self, row: Row) -> None:
        """Follow a row that names one isolate by its number: "Antibiograma de la cepa 2"."""
        if self._listed[1:] or self._by_label:
            referred = [
                isolate
                for cell in row.cells
                for isolate in self._referred_to(
                    cell, bare=self._headings.role(cell) == Role.ORGANISM
                )
            ]
            if referred:
                self._current, self._columns = list(dict.fromkeys(referred)), {}
                self._rows = self._sentences = 0

    def _read_columns(
        self, row: Row, named: Sequence[Isolate], findings: Sequence[Finding]
    ) -> bool:
        """Take up a row that has an isolate at the head of each of several columns."""
        if not row.is_split or any(
            f.subject.kind == Kind.DRUG and not _holders(f, named) for f in findings
        ):
            return False
        columns = {each.mention.cell: each for each in reversed(named) if each.found}
        if len(columns) < 2 and self._listed and not findings and not row.values:
            referred = {cell: self._referred_to(cell, bare=True) for cell in row.cells}
            columns = {cell: each[0] for cell, each in referred.items() if each} | columns
        if len(set(columns.values())) < 2:
            return False
        self._columns = {cell: columns[cell] for cell in row.cells if cell in columns}
        self._current = self._listed = list(self._columns.values())
        self._by_label |= {each.label: each for each in self._current if each.label}
        self._answered, self._rows, self._sentences = True, 0, 0
        return True

    def _is_heading(self, row: Row) -> bool:
        return any(
            cell.row is row and each.mention.row is row for cell, each in self._columns.items()
        )

    def _find_columns(self, row: Row, findings: Sequence[Finding]) -> None:
        """Without a heading, a row that has a value for each isolate shows where their columns are."""
        for finding in findings if row.is_split else ():
            full = finding.among == len(self._current) > 1 and not finding.place
            if full and not any(row.shares_table(cell.row) for cell in self._columns):
                cells = [each.cell for each in findings if each.subject is finding.subject]
                self._columns = dict(zip(cells, self._current, strict=False))

    def _join(self, isolate: Isolate, in_row: Sequence[Isolate]) -> None:
        """A strain's name may say again what was just named: "Enterococcus faecium (ERV)"."""
        if not isolate.marker or isolate.is_vague:
            return
        mention, row = isolate.mention, isolate.mention.row
        others = [each for each in in_row if not (each.marker or each.is_vague)]
        glossed = row.sheet.keys[mention.tokens.start - 1] == "("
        near = [
            o
            for o in others
            if o.mention.cell is not mention.cell
            or (glossed and o.mention.tokens.start < mention.tokens.start)
        ]
        if not (others or row.is_prose or isolate.label):
            near = [
                each
                for each in self._current
                if each.specimen == isolate.specimen
                and each.status == isolate.status
                and (self._rows == 1 or row.is_split or each.section)
            ]
        fitting = [each for each in near if each.is_among(isolate.code)]
        if fitting and (glossed or len({each.first for each in fitting}) == 1):
            isolate.restates = fitting[-1].first

    # The owners of one finding

    def _owners(
        self, finding: Finding, isolates: Sequence[Isolate], named: Sequence[Isolate]
    ) -> list[Isolate]:
        holders = _holders(finding, isolates)
        if any(each in named for each in holders) and finding.among == 1:
            return [each for each in holders if each.can_have(finding)]
        if restated := [each.restates for each in holders if each.restates]:
            return [*holders, *restated]
        if named and not self._is_heading(finding.cell.row):
            owners = self._in_row(finding, named)
        else:
            owners = self._in_column(finding) if self._columns or finding.among > 1 else None
            if owners is None:
                owners = self._above(finding)
            owners = [each for each in owners if not self._is_apart(finding, each)]
        if not (owners or named):
            owners = self._in_row(
                finding, [each for each in isolates if each not in holders and not each.marker]
            )
        return [each for each in (*holders, *owners) if each.can_have(finding)]

    def _in_row(self, finding: Finding, isolates: Sequence[Isolate]) -> list[Isolate]:
        subject, row = finding.subject, finding.cell.row
        start = subject.tokens.start if subject.row is row else finding.cell.tokens.stop
        before = [each for each in isolates if each.mention.tokens.start < start]
        after = [each for each in isolates if each.mention.tokens.start >= start]
        if after and subject.row is row and _leads(subject, after[0].mention):
            return after[:1]
        if finding.among == len(before) > 1:
            return [before[finding.place]]
        if before:
            every = (
                t
                for t in finding.cell.find("every")
                if before[-1].mention.tokens.stop <= t.start < start
            )
            owners = before if any(every) else before[-1:]
            owners = [each for each in owners if not self._is_apart(finding, each)]
            if owners or not after:
                return owners
        if not after:
            return []
        between = row.sheet.keys[subject.tokens.stop : after[0].mention.tokens.start]
        listed = list_marks(row.sheet.note.grammar).intersection(between)
        near = subject.kind == Kind.MARKER and len(between) <= _MOST_BETWEEN and not listed
        return (
            after[:1]
            if near or row.is_split or (":" in between and not row.is_prose and not listed)
            else []
        )

    def _in_column(self, finding: Finding) -> list[Isolate] | None:
        """Return None if the row is not one of the table that has a column for each isolate."""
        if finding.among == len(self._current) > 1:
            return [self._current[finding.place]]
        cells, row = list(self._columns), finding.cell.row
        if not (cells and row.is_split and row.shares_table(cells[0].row)):
            return [] if finding.among > 1 and self._current[1:] else None
        cell = finding.cell
        if not (row.aligned or cells[0].left) and len({s.cell for s in row.subjects}) == 1:
            cell = Cell(row, cell.tokens, cell.left - 1, cell.right - 1)  # no corner cell was typed
        heading = over(cell, cells, merged=True)
        return (
            [self._columns[heading]]
            if heading
            else None
            if finding.subject.kind == Kind.MARKER
            else []
        )

    def _above(self, finding: Finding) -> list[Isolate]:
        current = self._current
        if len({(each.code, each.label) for each in current}) <= 1:
            return current
        if finding.cell.find("every") and finding.cell.row.sheet.keys[
            finding.cell.find("every")[0].stop
        ] not in ("los", "las"):
            return current
        # A remark below several isolates is of the only one that it can be of, or of none.
        possible = [each for each in current if each.can_have(finding)]
        if len({(each.code, each.label) for each in possible}) == 1:
            return possible
        last = current[-1].mention
        alone = last.row is not current[-2].mention.row and not (
            last.row.is_split and last.row.values and finding.cell.row.is_split
        )
        return (
            current[-1:] if alone and not self._columns and self._is_next(last.row, finding) else []
        )

    def _is_next(self, row: Row, finding: Finding) -> bool:
        """Whether no other isolate's results, and no table for them all, come between."""
        return not self._answered or bool(self._current[-1].findings)

    def _is_apart(self, finding: Finding, isolate: Isolate) -> bool:
        """Whether the words around a result make it a finding of its own: "portador de KPC"."""
        subject, mention = finding.subject, isolate.mention
        elsewhere = mention.row is not finding.cell.row
        specimen = self._specimen_of(finding.cell) if elsewhere else None
        if subject.kind == Kind.MARKER and not subject.row.is_split:
            reader = self._findings.marker_reader
            cue = reader.decide("specimen", subject.target)
            specimen = cue.category if cue and cue.is_in_segment else specimen
            status = reader.decide("status", subject.target) if elsewhere else None
            if status and status.category not in (isolate.status, Status.PRESENT):
                return True
            start = subject.cell.tokens.start if elsewhere else mention.tokens.stop
            carriers = [
                t for t in subject.cell.find("carrier") if start <= t.start < subject.tokens.start
            ]
            strains = [
                t for t in subject.cell.find("strain") if start <= t.start < subject.tokens.start
            ]
            if (
                carriers
                and not strains
                and (
                    elsewhere
                    or subject.cell.words(start, carriers[0].start)
                    or (specimen and not isolate.specimen)
                )
            ):
                return True
        return bool(specimen and isolate.specimen and specimen != isolate.specimen)


def _most_specific(isolates: list[Isolate]) -> list[Isolate]:
    """Leave out a genus or a group that is reported beside one of its species, as in a panel."""
    return [
        each
        for each in isolates
        if not any(other.code != each.code and other.is_among(each.code) for other in isolates)
    ] or isolates


def _holders(finding: Finding, isolates: Iterable[Isolate]) -> list[Isolate]:
    start = finding.subject.tokens.start
    return [
        each
        for each in isolates
        if {start, finding.subject.tokens.stop - 1}.intersection(each.mention.tokens)
    ]


def _leads(subject: Subject, mention: Subject) -> bool:
    """Whether it qualifies the name straight after it: "vancomycin-resistant E. faecium"."""
    note, name = subject.row.sheet.note, Span(mention.tokens.start, mention.tokens.stop)
    leads = (note.before(name, note.cues[kind]) for kind in _LEADING_CUES)
    return subject.cell is mention.cell and any(
        lead and lead.start <= subject.tokens.start for lead in leads
    )
