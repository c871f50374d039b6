"""Joining what the layout and the context rules say of each mention."""

from collections.abc import Collection
from itertools import pairwise
from typing import Any

from taxalink.clinical.context.masked import Target
from taxalink.clinical.context.reader import Reader, is_among
from taxalink.clinical.lab.asides import Asides, is_title, vaccine_words
from taxalink.clinical.lab.findings import Findings
from taxalink.clinical.lab.headings import Headings
from taxalink.clinical.lab.isolates import Isolate
from taxalink.clinical.lab.outcomes import Outcome, outcome
from taxalink.clinical.lab.owners import give_findings
from taxalink.clinical.lab.records import join_restatements, records, with_named_strain
from taxalink.clinical.lab.samples import Sample
from taxalink.clinical.lab.sheet import Sheet, Subject
from taxalink.clinical.lab.specimens import Specimens
from taxalink.clinical.lab.subjects import may_be_isolated, place_markers_and_drugs, place_mentions
from taxalink.core import Assertion, Code, Specimen, Status
from taxalink.core.tokens import name_key
from taxalink.kb.records import VIRUSES

Values = dict[str, Any]

_NEVER_ISOLATED = Code.of(7742, 33090)  # vertebrates and plants
_STATED = 2  # the priority of a rule for a specimen's own name, and not for a syndrome's
_SPECIMEN = ("specimen", "other_specimens", "specimen_cue")


class Report:
    """One note, as read for one label's mentions."""

    def __init__(self, reader: Reader, targets: Collection[Target]) -> None:
        self._reader, self._sheet = reader, Sheet(reader.segments, targets)
        self._mentions = place_mentions(self._sheet, targets)
        self._cultured = [m for m in self._mentions if reader.organisms and may_be_isolated(m)]
        if self._cultured:
            place_markers_and_drugs(self._sheet)
        self._headings = Headings(self._sheet)
        self._specimens = Specimens(self._sheet)
        self._asides = Asides(self._sheet, self._specimens, organisms=reader.organisms)

    def attributes(self) -> dict[Target, Values]:
        """Return each mention's attributes, with a `code` where its isolate corrects that."""
        outcomes = {m: outcome(m, self._reader, self._headings) for m in self._mentions}
        values = {m: self._of_mention(m, read) for m, read in outcomes.items()}
        _share_specimens(values)
        unsupported = {m for m in self._asides.unsupported(outcomes) if not self._names_specimen(m)}
        owning = self._add_isolates(values, unsupported) if self._cultured else set()
        values |= {m: with_named_strain(m, values[m]) for m in self._cultured}
        # A report's title or comment adds nothing to its results, unless an antibiogram follows.
        supported = [m for m in self._mentions if m not in unsupported]
        stated = {m.target.code: m for m in sorted(supported, key=lambda m: _is_listed(values[m]))}
        for mention in unsupported - owning:
            own = values[mention]
            if _is_listed(own) or (own["status"] == Status.PAST and is_title(mention)):
                result = stated.get(mention.target.code)
                own |= values[result] if result else {"assertion": Assertion.UNKNOWN}
        return {mention.target: own for mention, own in values.items()}

    def _of_mention(self, mention: Subject, read: Outcome) -> Values:
        reader, status, words = self._reader, Status.PRESENT, None
        cue = reader.decide("status", mention.target)
        # A test that has a result is no vaccine, whatever heading is above it.
        is_tested = read.values and mention.cell.find("assay")
        if self._asides.is_general(mention, read):
            status = Status.GENERAL
        elif words := vaccine_words(mention, reader, self._headings):
            status = Status.PREVENTION
        elif cue and (cue.is_in_segment or cue.category != Status.PREVENTION or not is_tested):
            status, words = cue.category, reader.written(cue)
        values = {
            "assertion": read.assertion,
            "cue": read.words,
            "status": status,
            "status_cue": words,
        }
        sampled = reader.organisms and not is_among(
            reader.note.kb, _NEVER_ISOLATED, mention.target.code
        )
        if sampled and (words or status != Status.GENERAL):
            values |= self._specimen(mention, read, status)
        return values

    def _names_specimen(self, mention: Subject) -> bool:
        """Whether its own words say where it was found: "Foley urine with C. albicans"."""
        cue = self._reader.decide("specimen", mention.target)
        stated = cue and cue.is_in_segment and cue.rule.priority >= _STATED
        return (
            bool(stated)
            and may_be_isolated(mention)
            and mention.row.is_prose
            and not is_title(mention)
        )

    def _specimen(self, mention: Subject, read: Outcome, status: Status) -> Values:
        reader = self._reader
        # A test whose results run across or down is of the specimens in which it was positive.
        cells = [value.cell for value in read.values if value.meaning == read.assertion]
        samples = list(filter(None, map(self._specimens.beside, cells or [mention.cell])))
        cue = reader.decide("specimen", mention.target)
        if cue and cue.is_in_segment and cue.rule.priority >= _STATED:
            samples *= reader.tokens(cue).stop - 1 not in mention.cell.tokens
        elif not samples and status == Status.PRESENT:
            samples = list(
                filter(
                    None,
                    [
                        self._heading(
                            mention,
                            has_cue=bool(cue and (cue.is_in_segment or mention.row.is_prose)),
                            read=read,
                        )
                    ],
                )
            )
        if samples:
            kinds = [kind for sample in samples for kind in _kinds(mention, sample)]
            words: str | None = self._sheet.text(samples[0].tokens)
        else:
            listed = (cue, *reader.listed_with("specimen", cue)) if cue else ()
            kinds, words = [each.category for each in listed], reader.written(cue)
        if Specimen.SCREENING in kinds and is_among(reader.note.kb, VIRUSES, mention.target.code):
            nasal = self._sheet.words["nose"].spans(f" {name_key(words or '')}")
            kinds = [
                Specimen.RESPIRATORY if nasal else Specimen.OTHER
            ]  # nobody screens for its carriage
        first, *others = dict.fromkeys(kinds or [None])
        return dict(zip(_SPECIMEN, (first, tuple(others), words), strict=True)) if first else {}

    def _heading(self, mention: Subject, read: Outcome, *, has_cue: bool) -> Sample | None:
        """Return the heading that gives a mention its specimen, if one does."""
        row, heading = mention.row, self._specimens.above(mention.row)
        cultured = may_be_isolated(mention)
        if self._asides.is_report:
            return heading or self._specimens.throughout(row, cultured=cultured)
        if not heading or has_cue or any(cell.find("serology") for cell in row.cells):
            return None
        title = heading.cell.row
        if title is row:
            return heading if row.is_split or heading.tokens.start < mention.tokens.start else None
        # In a clinician's note, a heading reaches only what is plainly a result.
        is_next = row.number == title.number + 1
        is_first = not (mention.cell.number or mention.cell.words(stop=mention.tokens.start))
        if row.is_prose:
            return (
                heading
                if (is_next and cultured) or (read.words and (is_next or heading.labelled))
                else None
            )
        if title.subjects and not heading.labelled:  # "Urocultivo: E. coli" heads more isolates
            return heading if is_first and cultured else None
        return heading if cultured or read.words else None

    def _add_isolates(
        self, values: dict[Subject, Values], unsupported: set[Subject]
    ) -> set[Subject]:
        """Add each isolate's record, and return the mentions that own a result of their own."""
        if not (findings := Findings(self._sheet, self._headings)).all:
            return set()
        isolates = [
            Isolate(
                mention,
                found=values[mention]["assertion"] != Assertion.NEGATED,
                status=values[mention]["status"],
                specimen=values[mention].get("specimen"),
                section=self._specimens.section(mention.row),
                supported=mention not in unsupported,
            )
            for mention in self._cultured
        ]
        give_findings(findings, isolates, self._specimens, self._asides)
        owning = {each.mention for each in isolates if each.has_results or each.carrier}
        join_restatements(isolates, is_report=self._asides.is_report)
        for isolate, record in records(isolates):
            values[isolate.mention] |= record
        for isolate in isolates:
            own, stands_for = values[isolate.mention], isolate.restates or isolate.carrier
            if stands_for and isolate.found and not isolate.specimen:
                own |= {name: values[stands_for.mention].get(name) for name in _SPECIMEN}
            if isolate.carrier and not isolate.carrier.is_among(isolate.code):
                own["code"] = isolate.carrier.code.narrowed()  # Acinetobacter's "carbapenemasa"
            if isolate.heads_results:
                own["status"] = Status.GENERAL
        return owning


def _kinds(mention: Subject, sample: Sample) -> tuple[Specimen, ...]:
    """A serology has no specimen, though its report says that blood was drawn."""
    drawn = {Specimen.BLOOD, Specimen.SCREENING}.intersection(sample.kinds)
    return (
        () if drawn and any(cell.find("serology") for cell in mention.row.cells) else sample.kinds
    )


def _share_specimens(values: dict[Subject, Values]) -> None:
    """In "la cepa del urocultivo se identifica como Proteus", the two mentions are one isolate."""
    for strain, mention in pairwise(values):
        refers = strain.cell is mention.cell and strain.cell.lists("strain", strain.tokens.start)
        if refers and not values[mention].get("specimen") and _is_listed(values[mention]):
            values[mention] |= {name: values[strain].get(name) for name in _SPECIMEN}


def _is_listed(values: Values) -> bool:
    return (values["assertion"], values["status"]) == (Assertion.AFFIRMED, Status.PRESENT)
