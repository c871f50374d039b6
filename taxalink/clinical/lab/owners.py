"""Which isolate a result belongs to. The note's structure says, or the result has no owner.

In order, a result belongs to: the name that holds it; an isolate in its own row; the one that heads
its column; or the one above it. It never moves on to an earlier isolate because the right one could
not have it.
"""

from collections import defaultdict
from collections.abc import Sequence

from taxalink.clinical.lab.asides import Asides, is_title
from taxalink.clinical.lab.findings import Finding, Findings
from taxalink.clinical.lab.isolates import Isolate, most_specific
from taxalink.clinical.lab.listing import Listing
from taxalink.clinical.lab.sheet import Cell, Kind, Row, Subject, over
from taxalink.clinical.lab.specimens import Specimens
from taxalink.core import Status
from taxalink.matching.span import Span
from taxalink.names.lists import list_marks

_MOST_BETWEEN = 6  # tokens from a marker to an organism after it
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
        own, found = in_row[row]
        general = asides.is_report and any(
            i.status == Status.GENERAL and not i.is_vague for i in own
        )
        if general or row in asides.legends:  # its names keep what they say, and no more
            for isolate in own:
                isolate.findings += (f for f in found if isolate.holds(f) and isolate.can_have(f))
            continue
        # The "SARM" of a test's name or of a comment says nothing of the report's isolates.
        idle = [i for i in own if i.marker and not i.supported and not i.is_enzyme]
        idle += (i for i in own if not i.supported and is_title(i.mention) and i.is_enzyme)
        for isolate in idle:
            isolate.findings += (f for f in found if isolate.holds(f))
        found = [f for f in found if not any(i.holds(f) for i in idle)]
        own = [i for i in own if i not in idle]
        held = (f for f in found if any(i.holds(f) for i in own) or not asides.is_advice(f.subject))
        owners.read(row, own, list(held))
    for finding in owners.early if asides.is_report else ():
        owners.give_to_only(finding)
    has_named = any(each.found and not each.is_vague for each in isolates)
    for isolate in isolates:
        isolate.heads_results |= (
            isolate.is_enzyme and has_named and findings.headings.labels_row(isolate.mention.cell)
        )
        if isolate.marker and not isolate.findings:  # it heads a column, or labels a row
            isolate.findings.append(Finding(isolate.marker, None, isolate.marker.cell))


class _Owners:
    def __init__(
        self, findings: Findings, specimens: Specimens, isolates: Sequence[Isolate], is_report: bool
    ) -> None:
        self._findings, self._specimens, self._isolates = findings, specimens, isolates
        self._listing = Listing(findings.headings, isolates)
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
            holders = [each for each in isolates if each.holds(finding)]
            if (
                named
                and not any(each in named for each in holders)
                and self._findings.headings.is_double(row)
            ):
                self.early.append(finding)  # the organism beside it is of another list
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
        """Give a finding to the only isolate below it in its panel that it can be of."""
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
        """A strain's name may say again what was just named: "Enterococcus faecium (ERV)"."""
        if not isolate.marker or isolate.is_vague:
            return None
        mention, row, listing = isolate.mention, isolate.mention.row, self._listing
        others = [each for each in in_row if not (each.marker or each.is_vague)]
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
        if finding.among == 1 and any(each in named for each in holders):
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
        # With no organism to give it to, it is of a word such as "cepa" in its row.
        vague = [each for each in isolates if each not in holders and not each.marker]
        return owners or ([] if named else self._in_row(finding, vague))

    def _in_row(self, finding: Finding, isolates: Sequence[Isolate]) -> list[Isolate]:
        subject, row = finding.subject, finding.cell.row
        start = subject.tokens.start if subject.row is row else finding.cell.tokens.stop
        before = _before(isolates, start)
        after = isolates[len(before) :][:1]
        if after and _leads(subject, after[0].mention):
            return list(after)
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
        return list(after) if row.is_split or ((is_near or is_label) and not in_list) else []

    def _in_column(self, finding: Finding) -> list[Isolate] | None:
        """Return None if the finding is not in a table that has a column for each isolate."""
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
        """Return the only isolate of the specimen that the finding's own row of a table names."""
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
        # Below a list, it is of the only isolate that it can be of.
        possible = [each for each in current if each.can_have(finding)]
        if len({(each.code, each.label) for each in possible}) == 1:
            return possible
        # Or else it is of the last, if that has a line to itself and nothing was said of all.
        last, is_shared = current[-1], bool(self._listing.columns)
        is_shared |= last.mention.row is current[-2].mention.row
        is_shared |= bool(
            finding.cell.row.is_split and last.mention.row.is_split and last.mention.row.values
        )
        return [] if is_shared or (self._listing.answered and not last.findings) else [last]

    def _is_apart(self, finding: Finding, isolate: Isolate) -> bool:
        """Whether a result is of another specimen or time, or a finding of its own."""
        subject, elsewhere = finding.subject, isolate.mention.row is not finding.cell.row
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
    return [each for each in isolates if each.mention.tokens.start < token]


def _leads(subject: Subject, mention: Subject) -> bool:
    """Whether it qualifies the name straight after it: "vancomycin-resistant E. faecium"."""
    note, name = subject.row.sheet.note, Span(mention.tokens.start, mention.tokens.stop)
    leads = (note.before(name, note.cues[kind]) for kind in _LEADING_CUES)
    in_one_cell = subject.cell is mention.cell
    return in_one_cell and any(lead and lead.start <= subject.tokens.start for lead in leads)


def _is_carried(marker: Subject, organism: Subject, *, in_report: bool) -> bool:
    """Whether the patient carries a marker ("portador de KPC"), and not the organism before it."""
    cell = marker.cell
    start = organism.tokens.stop if organism.cell is cell else cell.tokens.start
    between = range(start, marker.tokens.start)
    carriers = [tokens for tokens in cell.find("carrier") if tokens.start in between]
    if not carriers or any(tokens.start in between for tokens in cell.find("strain")):
        return False
    # With no subject of its own, it goes on from a name in its sentence or above it in a report.
    words = [at for at in cell.words(start, carriers[0].start) if len(cell.row.sheet.keys[at]) > 1]
    return bool(words) or (organism.cell is not cell and not in_report)
