"""Assigning results to isolates by the note's structure. If that is unclear, a result has no owner.

In order, a result belongs to: the name that contains it; an isolate in its own row; the one that
heads its column; or the one above it. If that isolate cannot have the result, it does not pass to
an earlier one. A result given for several isolates goes to the only one that can have it.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from taxalink.clinical.lab.asides import Asides, is_title
from taxalink.clinical.lab.findings import Finding, Findings
from taxalink.clinical.lab.isolates import Isolate, most_specific
from taxalink.clinical.lab.listing import Listing
from taxalink.clinical.lab.sheet import Cell, Kind, Row, Subject, over
from taxalink.clinical.lab.specimens import Specimens
from taxalink.core import Status, Susceptibility
from taxalink.lexicon.lists import list_marks
from taxalink.lexicon.span import Span

_MOST_BETWEEN = 6  # tokens from a marker to an organism after it
_MOST_DENIED = 8  # tokens from a denial to the resistance that it covers
_MOST_IN_A_ROW = 12  # isolates before a result that are considered
_MOST_IN_A_PANEL = 60  # organisms
_LEADING_CUES = ("leading_qualifier", "leading_resistance")


def give_findings(
    findings: Findings, isolates: Sequence[Isolate], specimens: Specimens, asides: Asides
) -> None:
    """Add each finding to the isolates that own it."""
    in_row: dict[Row, tuple[list[Isolate], list[Finding]]] = defaultdict(lambda: ([], []))
    for isolate in isolates:
        in_row[isolate.mention.row][0].append(isolate)
    for finding in findings.all:
        in_row[finding.cell.row][1].append(finding)
    owners = _Owners(findings, specimens, isolates, asides.is_report)
    for row in findings.sheet.rows:
        owners.read(row, *_without_asides(row, *in_row[row], asides))
    for finding in owners.early if asides.is_report else ():
        owners.give_to_only(finding)
    has_named = any(each.found and not each.is_vague for each in isolates)
    for isolate in isolates:
        if isolate.is_enzyme and has_named and findings.headings.labels_row(isolate.mention.cell):
            isolate.heads_results = True
        if isolate.marker and not isolate.findings:  # it heads a column, or labels a row
            isolate.findings.append(Finding(isolate.marker, None, isolate.marker.cell))


def _without_asides(
    row: Row, isolates: list[Isolate], findings: list[Finding], asides: Asides
) -> tuple[list[Isolate], list[Finding]]:
    """Return the row's isolates and findings that are about the patient's samples.

    A name in a legend, a remark or a test's title gets only the findings within that name.
    """
    is_remark = any(each.status == Status.GENERAL and not each.is_vague for each in isolates)
    is_aside = row in asides.legends or (asides.is_report and is_remark)
    idle = {each for each in isolates if is_aside or _is_only_a_title(each)}
    own = []
    for finding in findings:
        holders = _holders(finding, isolates)
        for isolate in idle.intersection(holders):
            isolate.findings += [finding] * isolate.can_have(finding)
        if (
            not is_aside
            and idle.isdisjoint(holders)
            and (holders or not asides.is_advice(finding.subject))
        ):
            own.append(finding)
    return [each for each in isolates if each not in idle], own


def _is_only_a_title(isolate: Isolate) -> bool:
    """Return whether a mention is just "SARM" or "KPC" in a test's name, or "SARM" in a comment."""
    if isolate.supported:
        return False
    return is_title(isolate.mention) if isolate.is_enzyme else bool(isolate.marker)


class _Owners:
    def __init__(
        self, findings: Findings, specimens: Specimens, isolates: Sequence[Isolate], is_report: bool
    ) -> None:
        self._findings, self._specimens, self._isolates = findings, specimens, isolates
        self._listing = Listing(findings, isolates)
        self._is_report = is_report
        self._of_marker = {each.marker: each for each in isolates if each.marker}
        self.early: list[Finding] = []
        """The findings in tables that had no isolate above them."""

    def read(self, row: Row, isolates: Sequence[Isolate], findings: Sequence[Finding]) -> None:
        """Give the findings whose values are in this row to their isolates."""
        listing = self._listing
        listing.enter(row)
        for isolate in isolates:
            isolate.restates = self._restated(isolate, isolates)
        named = [each for each in isolates if not (each.is_vague or each.restates)]
        listing.refer(row, named, findings)
        answered = False
        for finding in findings:
            holders = _holders(finding, isolates)
            if named and self._findings.headings.is_double(row) and set(named).isdisjoint(holders):
                self.early.append(finding)  # the organism beside it belongs to another list
                self._give(finding, holders, [])
                continue
            owners = self._owners(finding, holders, isolates, named)
            self._give(finding, holders, owners)
            answered |= any(each in listing.current and each.can_have(finding) for each in owners)
            if row.is_split and not (named or listing.current) and row.values:
                self.early.append(finding)
        if not listing.is_heading(row) and (found := [each for each in named if each.found]):
            listing.add(found, row)
        elif answered:
            listing.note_result()

    def give_to_only(self, finding: Finding) -> None:
        """Give a finding to an isolate below it in its panel, if exactly one can have it."""
        section = self._specimens.section(finding.cell.row)
        later = [
            each
            for each in self._isolates[:_MOST_IN_A_PANEL]
            if each.mention.row.number >= finding.cell.row.number
            or each.mention.row.shares_table(finding.cell.row)
            if each.section is section
            if each.found and each.status == Status.PRESENT and not each.is_vague
        ]
        in_last_row = [each for each in later if each.mention.row is later[-1].mention.row]
        cells = [each.mention.cell for each in in_last_row]
        if cells[1:] and (own := over(finding.cell, cells, merged=True)):
            later = [in_last_row[cells.index(own)]]  # a table may name its isolates last
        possible = most_specific([each for each in later if each.can_have(finding)])
        if len({each.code for each in possible}) == 1 and not self._is_apart(finding, possible[0]):
            self._give(finding, [], possible[:1])

    def _give(
        self, finding: Finding, holders: Sequence[Isolate], owners: Sequence[Isolate]
    ) -> None:
        for isolate in dict.fromkeys((*holders, *owners)):
            if isolate.can_have(finding):
                isolate.findings.append(finding)
        carrier = next((i for i in owners if not i.is_vague and i.can_have(finding)), None)
        for enzyme in filter(None, (*holders, self._of_marker.get(finding.subject))):
            if carrier and enzyme.mention.row is not finding.cell.row:
                enzyme.heads_results = True
            elif carrier and enzyme.is_enzyme:
                enzyme.carrier = carrier

    def _restated(self, isolate: Isolate, in_row: Sequence[Isolate]) -> Isolate | None:
        """Return the isolate that a strain name repeats, if any: "Enterococcus faecium (ERV)"."""
        if not isolate.marker or isolate.is_vague:
            return None
        mention, row, listing = isolate.mention, isolate.mention.row, self._listing
        around = (*_before(in_row, mention.tokens.start), *_after(in_row, mention.tokens.stop))
        others = [each for each in around if not (each.marker or each.is_vague)]
        glossed = row.sheet.keys[mention.tokens.start - 1] == "("
        if glossed and (before := _before(others, mention.tokens.start)):
            near = before[-1:]
        elif others or row.is_prose or isolate.label:
            near = [each for each in others if each.mention.cell is not mention.cell]
        else:
            is_next = listing.distance == 1 or row.is_split or isolate.section
            near = [
                each
                for each in (listing.current if is_next else ())
                if (each.specimen, each.status) == (isolate.specimen, isolate.status)
            ]
        fitting = {each.first for each in near if each.is_among(isolate.code)}
        return fitting.pop() if len(fitting) == 1 else None

    def _owners(
        self,
        finding: Finding,
        holders: Sequence[Isolate],
        isolates: Sequence[Isolate],
        named: Sequence[Isolate],
    ) -> list[Isolate]:
        if finding.among == 1 and any(not (each.is_vague or each.restates) for each in holders):
            return []
        if restated := [each.restates for each in holders if each.restates]:
            return restated
        if named and not self._listing.is_heading(finding.cell.row):
            return self._in_row(finding, named)
        owners = self._in_column(finding)
        if owners is None:
            owners = self._above(finding)
        owners = [each for each in owners if not self._is_apart(finding, each)]
        owners = owners or self._of_specimen(finding)
        # With no organism to own it, the finding goes to a word such as "cepa" in its row.
        if owners or named:
            return owners
        near = (
            *_before(isolates, finding.subject.tokens.stop),
            *_after(isolates, finding.subject.tokens.stop),
        )
        return self._in_row(finding, [i for i in near if i not in holders and not i.marker])

    def _in_row(self, finding: Finding, isolates: Sequence[Isolate]) -> list[Isolate]:
        subject, row = finding.subject, finding.cell.row
        start = subject.tokens.start if subject.row is row else finding.cell.tokens.stop
        before, after = _before(isolates, start), _after(isolates, start)
        if after and _leads(subject, after[0].mention):
            return after
        if finding.among == len(before) > 1:
            return [before[finding.place]]
        if before:
            between = range(before[-1].mention.tokens.stop, start)
            of_all = any(tokens.start in between for tokens in finding.cell.find("every"))
            owners = before if of_all else before[-1:]
            if owners := [each for each in owners if not self._is_apart(finding, each)]:
                return owners
        if not after:
            return []
        # "BLEE en una Klebsiella", or a test with the organism as its result.
        keys = row.sheet.keys[subject.tokens.stop : after[0].mention.tokens.start]
        in_list = list_marks(row.sheet.note.grammar).intersection(keys)
        is_near = subject.kind == Kind.MARKER and len(keys) <= _MOST_BETWEEN
        is_label = ":" in keys and not row.is_prose
        return after if row.is_split or ((is_near or is_label) and not in_list) else []

    def _in_column(self, finding: Finding) -> list[Isolate] | None:
        """Return the isolates of the finding's column, or None if isolates have no columns."""
        current, columns = self._listing.current, self._listing.columns
        cells, cell, row = list(columns), finding.cell, finding.cell.row
        if finding.among == len(current) > 1:
            return [current[finding.place]]
        if not (cells and row.is_split and row.shares_table(cells[0].row)):
            return [] if finding.among > 1 and current[1:] else None
        # A heading that was typed with no corner cell stands one place to the left.
        if not (row.aligned or cells[0].left) and sum(bool(c.subjects) for c in row.cells) == 1:
            cell = Cell(row, cell.number, cell.tokens, cell.left - 1, cell.right - 1)
        if heading := over(cell, cells, merged=bool(cells[1:]) or row.aligned):
            return [columns[heading]]
        return [] if finding.is_of_a_drug else None

    def _of_specimen(self, finding: Finding) -> list[Isolate]:
        """Return the only isolate from the specimen that is named in the finding's table row."""
        sample = self._specimens.beside(finding.cell)
        if not (sample and sample.kinds and sample.cell.row is finding.cell.row):
            return []
        above = (
            i
            for i in self._isolates[:_MOST_IN_A_PANEL]
            if i.mention.row.shares_table(finding.cell.row)
        )
        own = [i for i in above if i.specimen == sample.kinds[0] and i.found and not i.is_vague]
        return own if len(own) == 1 and finding.is_of_a_drug else []

    def _above(self, finding: Finding) -> list[Isolate]:
        current = self._listing.current
        if len({(each.code, each.label) for each in current}) <= 1 or finding.cell.begins("every"):
            return current
        listing, last, row = self._listing, current[-1], finding.cell.row
        # A sentence, a table's columns and a panel of tests each apply to all their isolates.
        is_panel = row.is_split and last.mention.row.is_split and last.mention.row.values
        is_shared = listing.columns or is_panel or last.mention.row is current[-2].mention.row
        is_next = not (is_shared or listing.answered) and listing.distance == 1
        if is_next and (last.label or last.can_have(finding)):
            listing.current = [last]  # the results directly follow its line
            return [last]
        possible = [each for each in current if each.can_have(finding)]
        if len({(each.code, each.label) for each in possible}) == 1:
            return possible
        return [] if is_shared or (listing.answered and not last.findings) else [last]

    def _is_apart(self, finding: Finding, isolate: Isolate) -> bool:
        """Return whether a finding is from another specimen or time, or is a separate finding."""
        subject, elsewhere = finding.subject, isolate.mention.row is not finding.cell.row
        if elsewhere and finding.value == Susceptibility.RESISTANT and _follows_a_denial(finding):
            return True
        specimen = self._specimens.kind_at(finding.cell) if elsewhere else None
        if subject.kind == Kind.MARKER and not subject.row.is_split:
            reader = self._findings.marker_reader
            cue = reader.decide("specimen", subject.target)
            specimen = cue.category if cue and cue.is_in_segment else specimen
            status = reader.decide("status", subject.target) if elsewhere else None
            if status and status.category not in (isolate.status, Status.PRESENT):
                return True
            if _is_carried(subject, isolate.mention, in_report=self._is_report):
                return True
        return bool(specimen and isolate.specimen and specimen != isolate.specimen)


def _before(isolates: Sequence[Isolate], token: int) -> list[Isolate]:
    """Return the last isolates that begin before a token."""
    stop = bisect_left(isolates, token, key=_start)
    return list(isolates[max(0, stop - _MOST_IN_A_ROW) : stop])


def _after(isolates: Sequence[Isolate], token: int) -> list[Isolate]:
    """Return the first isolate that begins at a token or later, if there is one."""
    start = bisect_left(isolates, token, key=_start)
    return list(isolates[start : start + 1])


def _holders(finding: Finding, isolates: Sequence[Isolate]) -> list[Isolate]:
    return [each for each in _before(isolates, finding.subject.tokens.stop) if each.holds(finding)]


def _start(isolate: Isolate) -> int:
    return isolate.mention.tokens.start


def _leads(subject: Subject, mention: Subject) -> bool:
    """Return whether a subject qualifies the name after it: "vancomycin-resistant E. faecium"."""
    note, name = subject.row.sheet.note, Span(mention.tokens.start, mention.tokens.stop)
    leads = (note.before(name, note.cues[kind]) for kind in _LEADING_CUES)
    in_one_cell = subject.cell is mention.cell
    return in_one_cell and any(lead and lead.start <= subject.tokens.start for lead in leads)


def _follows_a_denial(finding: Finding) -> bool:
    """Return whether a denial opens a finding's clause, and is no part of a result's own words."""
    subject, cell = finding.subject, finding.subject.cell
    gaps = (
        cell.row.sheet.keys[tokens.stop : subject.tokens.start]
        for tokens in cell.find("denial")
        if 0 < subject.tokens.start - tokens.stop <= _MOST_DENIED
        if not any(tokens.start in value.tokens for value in cell.values)
    )
    marks = list_marks(cell.row.sheet.note.grammar) | {":", "("}
    return not cell.row.is_split and any(map(marks.isdisjoint, gaps))


def _is_carried(marker: Subject, organism: Subject, *, in_report: bool) -> bool:
    """Return whether a marker's carrier is the patient ("portador de KPC"), not the organism."""
    cell = marker.cell
    start = organism.tokens.stop if organism.cell is cell else cell.tokens.start
    between = range(start, marker.tokens.start)
    carriers = [tokens for tokens in cell.find("carrier") if tokens.start in between]
    if not carriers or any(tokens.start in between for tokens in cell.find("strain")):
        return False
    # With no subject, "portador" refers to a name in its sentence, or above it in a report.
    words = [at for at in cell.words(start, carriers[0].start) if len(cell.row.sheet.keys[at]) > 1]
    return bool(words) or (organism.cell is not cell and not in_report)
