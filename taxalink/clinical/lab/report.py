"""Joining what the layout and the context rules say of each mention."""

from collections.abc import Collection
from typing import Any

from taxalink.clinical.context.masked import Target
from taxalink.clinical.context.reader import Reader, is_among
from taxalink.clinical.lab.answers import beside
from taxalink.clinical.lab.asides import is_advice, is_legend
from taxalink.clinical.lab.findings import Finding, Findings
from taxalink.clinical.lab.headings import Headings
from taxalink.clinical.lab.isolates import Isolate
from taxalink.clinical.lab.outcomes import Outcome, outcome
from taxalink.clinical.lab.owners import Owners
from taxalink.clinical.lab.records import join_restatements, records
from taxalink.clinical.lab.sheet import Cell, Row, Sheet, Subject
from taxalink.clinical.lab.samples import Sample
from taxalink.clinical.lab.specimens import Specimens
from taxalink.clinical.lab.subjects import may_be_isolated, place_markers_and_drugs, place_mentions
from taxalink.core import NO_CODE, Assertion, Code, Specimen, Status
from taxalink.threads import cached_property

_NEVER_ISOLATED = Code.of(7742, 33090)  # vertebrates and plants
_STATED = 2  # the priority of a rule for a specimen's own name, and not for a syndrome or a heading
_MOST_IN_A_PANEL = 60  # organisms
_MOST_PROSE = 0.5  # of the rows of a laboratory's report


class Report:
    def __init__(self, reader: Reader, targets: Collection[Target]) -> None:
        self._reader, self._sheet = reader, Sheet(reader.segments)
        self._mentions = place_mentions(self._sheet, targets)
        self._cultured = [m for m in self._mentions if reader.organisms and may_be_isolated(m)]
        if self._cultured:
            place_markers_and_drugs(self._sheet)
        self._headings = Headings(self._sheet)

    def attributes(self) -> dict[Target, dict[str, Any]]:
        values: dict[Subject, dict[str, Any]] = {}
        reported: dict[Code, dict[str, Any]] = {}
        """By taxon, what the rows that are not prose have said so far."""
        for mention in self._mentions:
            read = self._outcome(mention)
            status = self._reader.decide("status", mention.target)
            values[mention] = {
                "assertion": read.assertion,
                "cue": read.words,
                "status": status.category if status else Status.PRESENT,
                "status_cue": self._reader.written(status),
            }
            if self._is_aside(mention, read, reported):
                values[mention] |= {"status": Status.GENERAL, "status_cue": None}
                continue
            code = Code(mention.target.code.taxids) if mention.target.code else NO_CODE
            if read.values and (words := self._vaccinated(mention)):
                values[mention] |= {"status": Status.PREVENTION, "status_cue": words}
            if not mention.row.is_prose and not (_is_listed(reported.get(code))):
                reported[code] = dict(values[mention])
            elif (
                code in reported
                and not (read.words or status)
                and mention.row.is_prose
                and self._is_report
            ):
                values[mention] |= reported[code]  # a comment on a result is no new finding
            if self._reader.organisms and not is_among(self._reader.note.kb, _NEVER_ISOLATED, code):
                values[mention] |= self._specimen(mention, read, values[mention]["status"])
        if self._cultured:
            self._add_isolates(values)
        return {mention.target: own for mention, own in values.items()}

    @cached_property
    def _specimens(self) -> Specimens:
        return Specimens(self._sheet)

    @cached_property
    def _is_report(self) -> bool:
        """Whether the note is a laboratory's own, and no clinician's."""
        rows = self._sheet.rows
        if sum(row.is_prose for row in rows) > _MOST_PROSE * len(rows) or len(rows) < 3:
            return False
        if any(row.begins_clinical_section for row in rows):
            return False
        return any(row.is_split and row.values for row in rows) or any(
            (sample := self._specimens.above(row))
            and (sample.labelled or not sample.cell.row.subjects)
            for row in rows
        )

    @cached_property
    def _legends(self) -> set[Row]:
        legends, below_results = set(), False
        for row in self._sheet.rows:
            if row.subjects and is_legend(row, below_results=below_results):
                legends.add(row)
            below_results = below_results or (
                not row.is_prose and bool(row.subjects and row.values)
            )
        return legends

    def _outcome(self, mention: Subject) -> Outcome:
        read = outcome(mention, self._reader, self._headings)
        if not read.words and read.assertion == Assertion.AFFIRMED and not mention.row.is_prose:
            cells = mention.row.cells[: mention.row.cells.index(mention.cell) + 1][-2:]
            title = next(filter(None, (cell.begins("test_label") for cell in cells)), None)
            if title and self._is_report:  # a test that is named, with no result
                return Outcome(Assertion.UNCERTAIN, self._sheet.text(title))
        return read

    def _is_aside(self, mention: Subject, read: Outcome, reported: Collection[Code]) -> bool:
        if mention.row in self._legends:
            return True
        code = mention.target.code
        new = bool(reported and code and Code(code.taxids) not in reported)
        stated = read.values or read.assertion != Assertion.AFFIRMED
        if stated or not self._is_report:
            return False
        units = (t.stop for t in mention.cell.find("department") if not mention.row.is_prose)
        return mention.tokens.start in units or is_advice(mention, anywhere=new)

    def _vaccinated(self, mention: Subject) -> str | None:
        """Return the words by which a test's row puts its result down to a vaccine."""
        for other in mention.cell.subjects:  # "Hepatitis B, anti-HBs"
            same = other is not mention and other.target.code == mention.target.code
            cue = self._reader.decide("status", other.target) if same else None
            if cue and cue.category == Status.PREVENTION:
                return self._reader.written(cue)
        cells = (cell for cell in beside(mention) if not cell.find("no"))
        found = [tokens for cell in cells for tokens in cell.find("vaccinated")]
        return self._sheet.text(found[0]) if found else None

    def _specimen(self, mention: Subject, read: Outcome, status: Status) -> dict[str, Any]:
        reader, specimens = self._reader, self._specimens
        if mention.cell.lists("department", mention.tokens.start):
            return {}
        # A test that heads a column, or whose results run across, is of the rows that are positive.
        cells = [value.cell for value in read.values if value.meaning == read.assertion]
        samples = list(filter(None, map(specimens.beside, cells or [mention.cell])))
        cue = reader.decide("specimen", mention.target)
        stated = cue and cue.rule.priority >= _STATED and cue.is_in_segment
        if stated and (
            not samples or self._sheet.cell_at(reader.tokens(cue).start) is mention.cell
        ):
            samples = []
        elif not samples and status == Status.PRESENT:
            heading = specimens.above(mention.row)
            prose = mention.row.is_prose and not self._is_report
            samples = [heading] if heading and not (prose and (cue or not read.words)) else []
            # In a clinician's note, a line such as "Urocultivo: E. coli" heads only more isolates.
            inline = heading and not heading.labelled and heading.cell.row.subjects
            if (
                heading
                and heading.cell is mention.cell
                and heading.tokens.start > mention.tokens.start
            ):
                samples = []
            if inline and heading and heading.cell.row is not mention.row and not self._is_report:
                samples *= (
                    not mention.row.is_prose
                    and may_be_isolated(mention)
                    and not mention.cell.words(stop=mention.tokens.start)
                    and mention.cell is mention.row.cells[0]
                )
        if samples:
            kinds = [kind for sample in samples for kind in self._kinds(mention, sample)]
            words = self._sheet.text(samples[0].tokens)
        elif cue:
            kinds = [each.category for each in (cue, *reader.listed_with("specimen", cue))]
            words = reader.written(cue) or ""
        if not (samples or cue) or not kinds:
            return {}
        first, *others = dict.fromkeys(kinds)
        return {"specimen": first, "other_specimens": tuple(others), "specimen_cue": words}

    def _kinds(self, mention: Subject, sample: Sample) -> tuple[Specimen, ...]:
        if {Specimen.BLOOD, Specimen.SCREENING}.intersection(sample.kinds) and any(
            c.find("serology") for c in mention.row.cells
        ):
            return ()
        return sample.kinds

    def _add_isolates(self, values: dict[Subject, dict[str, Any]]) -> None:
        isolates = [
            Isolate(
                mention,
                values[mention]["assertion"] != Assertion.NEGATED,
                values[mention]["status"],
                values[mention].get("specimen"),
                self._specimens.above(mention.row),
            )
            for mention in self._cultured
        ]
        findings = Findings(self._sheet, self._headings)
        by_row: dict[Row, tuple[list[Isolate], list[Finding]]] = {}
        for finding in findings:
            by_row.setdefault(finding.cell.row, ([], []))[1].append(finding)
        if not by_row:
            return
        for isolate in isolates:
            by_row.setdefault(isolate.mention.row, ([], []))[0].append(isolate)
        owners = Owners(findings, self._headings, self._specimen_at)
        for row in self._sheet.rows:
            own, found = by_row.get(row, ([], []))
            general = self._is_report and any(each.status == Status.GENERAL for each in own)
            if row in self._legends or general:
                for isolate in own:  # it keeps what its own name says, and takes or gives nothing
                    isolate.findings += (
                        f
                        for f in found
                        if f.subject.tokens.start in isolate.mention.tokens and isolate.can_have(f)
                    )
                continue
            if self._is_report:
                found = [
                    f
                    for f in found
                    if any(f.subject.tokens.start in i.mention.tokens for i in own)
                    or not is_advice(f.subject, anywhere=False)
                ]
            owners.read(row, own, found)
        for finding in owners.early if self._is_report else ():
            if finding.cell.row.is_split:
                section = self._specimens.above(finding.cell.row)
                owners.give_to_only(
                    finding,
                    [
                        i
                        for i in isolates[:_MOST_IN_A_PANEL]
                        if i.section is section and i.status == Status.PRESENT
                    ],
                )
        for isolate in isolates:  # a column's heading has no finding in its own row
            if isolate.marker and not isolate.findings:
                isolate.findings.append(Finding(isolate.marker, None, isolate.marker.cell))
        join_restatements(isolates, is_report=self._is_report)
        for isolate, record in records(isolates):
            values[isolate.mention] |= record
        for isolate in isolates:
            first = values[isolate.first.mention]
            if isolate.restates and isolate.found and not isolate.specimen:
                values[isolate.mention] |= {k: v for k, v in first.items() if "specimen" in k}

    def _specimen_at(self, cell: Cell) -> Specimen | None:
        sample = self._specimens.beside(cell) or self._specimens.above(cell.row)
        return sample.kinds[0] if sample and sample.kinds else None


def _is_listed(values: dict[str, Any] | None) -> bool:
    return bool(
        values and (values["assertion"], values["status"]) == (Assertion.AFFIRMED, Status.PRESENT)
    )
