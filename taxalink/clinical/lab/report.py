"""Combining the layout and the context rules into each mention's attributes."""

from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import Any

from taxalink.clinical.context.masked import Target
from taxalink.clinical.context.reader import Reader
from taxalink.clinical.context.verdict import LAYOUT, Answer, Verdict
from taxalink.clinical.lab import sampling
from taxalink.clinical.lab.asides import Asides, is_title
from taxalink.clinical.lab.findings import Findings
from taxalink.clinical.lab.headings import Headings
from taxalink.clinical.lab.isolates import Isolate
from taxalink.clinical.lab.not_taken import is_a_drug, is_a_term, not_taken
from taxalink.clinical.lab.outcomes import Outcome, outcome, shows_only_igg
from taxalink.clinical.lab.owners import give_findings
from taxalink.clinical.lab.parts import beside
from taxalink.clinical.lab.records import records, with_named_strain
from taxalink.clinical.lab.restatements import join_restatements
from taxalink.clinical.lab.sample_dates import sampled_on
from taxalink.clinical.lab.sheet import Kind, Sheet, Subject
from taxalink.clinical.lab.specimens import Specimens
from taxalink.clinical.lab.subjects import (
    may_be_isolated,
    place_markers_and_drugs,
    place_mentions,
    taxa_of,
)
from taxalink.core import Assertion, Status
from taxalink.lexicon.span import Span

Values = dict[str, Any]

_UNREAD = {"assertion": Assertion.UNKNOWN, "context_confidence": None}
_OF_A_FORM = 3  # the priority from which a rule of assertion is too sure for the model to overrule
_OF_THE_LAYOUT = 0.95  # about the share of its rows that are right in printouts of a new layout


class Report:
    """One note's layout, read for one group of mentions."""

    def __init__(self, reader: Reader, targets: Collection[Target]) -> None:
        self._reader, self._sheet = reader, Sheet(reader.segments, targets)
        self._mentions = place_mentions(self._sheet, targets)
        self._cultured = [m for m in self._mentions if reader.organisms and may_be_isolated(m)]
        terms = [] if reader.organisms else list(filter(is_a_term, self._mentions))
        if self._cultured or any(map(is_a_drug, terms)):
            place_markers_and_drugs(self._sheet)
        self._headings = Headings(self._sheet)
        self._not_taken = not_taken(terms, self._sheet, self._headings)
        self._specimens = Specimens(self._sheet)
        self._asides = Asides(self._sheet, self._specimens, organisms=reader.organisms)
        self._sampling = sampling.Sampling(
            reader, self._specimens, is_report=self._asides.is_report
        )
        self._outcomes = {m: outcome(m, reader, self._headings) for m in self._mentions}

    def verdicts(self) -> dict[Target, Verdict]:
        """Return the assertion and the status that the layout and the rules give each mention."""
        verdicts, retracted = {}, dict[str, Answer]()
        for mention in sorted(self._mentions, key=lambda m: -m.tokens.start):
            verdict = self._verdict(mention, read := self._outcomes[mention])
            name = " ".join(self._sheet.keys[mention.tokens.start : mention.tokens.stop])
            if read.cue and read.cue.rule.retracts:
                retracted[name] = verdict.assertion._replace(is_final=True)
            verdicts[mention.target] = verdict._replace(
                assertion=retracted.get(name, verdict.assertion)
            )
        return verdicts

    def attributes(self, verdicts: Mapping[Target, Verdict]) -> dict[Target, Values]:
        """Return each mention's attributes, including a `code` if its isolate corrects the code."""
        outcomes = self._outcomes
        values = {m: self._of_mention(m, read, verdicts[m.target]) for m, read in outcomes.items()}
        _share_specimens(values)
        doubtful = self._asides.unsupported(outcomes)
        unsupported = {m for m in doubtful if not self._is_sampled(m, outcomes[m])}
        owning = self._add_isolates(values, unsupported) if self._cultured else set()
        values |= {
            mention: with_named_strain(mention, values[mention]) for mention in self._cultured
        }
        _settle(values, unsupported, owning)
        for mention, own in values.items():
            if own.get("specimen") or own.get("resistance"):
                span, is_past = (
                    Span(mention.target.start, mention.target.stop),
                    own["status"] == Status.PAST,
                )
                own["sampled_on"] = sampled_on(self._sheet.note, span, is_past=is_past)
        return {mention.target: own for mention, own in values.items()}

    def _verdict(self, mention: Subject, read: Outcome) -> Verdict:
        source = read.cue.rule.id if read.cue else LAYOUT if read.words or read.values else ""
        is_aside = self._asides.is_general(mention, read)
        status = Answer(Status.GENERAL, None, LAYOUT) if is_aside else self._status(mention, read)
        is_settled = self._asides.is_report or is_aside or (read.values and mention.row.is_split)
        confidence = _OF_THE_LAYOUT if is_settled and read.assertion != Assertion.UNKNOWN else None
        is_a_forms = read.cue.rule.priority >= _OF_A_FORM if read.cue else not mention.row.is_prose
        is_final = (is_a_forms and bool(read.cue or read.values)) or _precedes_a_field(mention)
        return Verdict(Answer(read.assertion, read.words, source, is_final), status, confidence)

    def _of_mention(self, mention: Subject, read: Outcome, verdict: Verdict) -> Values:
        values = verdict.attributes()
        if (verdict.status.value, verdict.status.source) == (Status.GENERAL, LAYOUT):
            return values
        read = read._replace(assertion=values["assertion"])
        is_present = values["status"] == Status.PRESENT
        return values | self._sampling.attributes(mention, read, is_present=is_present)

    def _status(self, mention: Subject, read: Outcome) -> Answer:
        if mention in self._not_taken:
            return Answer(Status.GENERAL, self._not_taken[mention], LAYOUT, is_final=True)
        if words := self._vaccine_words(mention):
            return Answer(Status.PREVENTION, words, LAYOUT)
        cue = self._reader.decide("status", mention.target)
        is_open = not cue or cue.category == Status.PRESENT
        if is_open and shows_only_igg(mention, read, self._reader):
            return Answer(Status.PAST, read.words, LAYOUT)
        if not cue:
            return Answer(Status.PRESENT)
        # A test with a result is not a vaccination, whatever heading is above it.
        is_tested = read.values and mention.cell.find("assay")
        if is_tested and cue.category == Status.PREVENTION and not cue.is_in_segment:
            return Answer(Status.PRESENT)
        return Answer(cue.category, self._reader.written(cue), cue.rule.id)

    def _vaccine_words(self, mention: Subject) -> str | None:
        """Return the words in a test's row that attribute its result to a vaccine."""
        cell = mention.cell
        if not (mention.row.is_split or (cell.colon and cell.find("serology"))):
            return None
        first, *others = mentions = cell.of(Kind.MENTION)
        if first is mention and [each.target.code for each in others] == [mention.target.code]:
            cue = self._reader.decide("status", others[0].target)  # "Hepatitis B, anti-HBs"
            if cue and cue.category == Status.PREVENTION and cue.is_in_segment:
                return self._reader.written(cue)
        is_only = len(set(filter(None, map(taxa_of, mentions)))) == 1
        cells = [*([cell] if is_only else []), *beside(mention, self._headings)]
        found = [
            words for each in cells if not each.find("no") for words in each.find("vaccinated")
        ]
        return self._sheet.text(found[0]) if found else None

    def _is_sampled(self, mention: Subject, read: Outcome) -> bool:
        """Return whether a sentence gives the specimen: "Foley urine with C. albicans"."""
        is_sentence = mention.row.is_prose or mention.row.keys[-1] == "."
        is_finding = is_sentence and may_be_isolated(mention) and not is_title(mention)
        is_remark = not read.words and self._asides.is_closing_remark(mention)
        return is_finding and not is_remark and self._sampling.is_stated(mention)

    def _add_isolates(
        self, values: dict[Subject, Values], unsupported: set[Subject]
    ) -> set[Subject]:
        """Add each isolate's record, and return the mentions that take part in a result."""
        if not (findings := Findings(self._sheet, self._headings)).all:
            return set()
        isolates = [
            Isolate(
                mention,
                assertion=values[mention]["assertion"],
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
                own |= _specimen_of(values[stands_for.mention])
            if isolate.carrier and not isolate.carrier.is_among(isolate.code):
                own["code"] = isolate.carrier.code.narrowed()  # Acinetobacter's "carbapenemasa"
            if isolate.heads_results:
                own["status"] = Status.GENERAL
        return owning


def _precedes_a_field(mention: Subject) -> bool:
    """Return whether another field's short answer follows, as in "VHC crónica Alergias: no"."""
    cell = mention.cell
    if cell.colon is None or cell.colon <= mention.tokens.stop:
        return False
    label = mention.row.sheet.text(range(cell.colon - 1, cell.colon))
    return label[:1].isupper() and len(cell.words(cell.colon)) == 1


def _settle(values: dict[Subject, Values], unsupported: set[Subject], owning: set[Subject]) -> None:
    """Keep the mentions in a report's titles and comments from adding to its results.

    Such a mention takes the result that the report gives its taxon, or else is `unknown`.
    """

    def strain(mention: Subject) -> object:
        """Return a mention's code, and whether it is susceptible: SASM has SARM's code."""
        code = mention.target.code
        return code, bool(code and code.narrower and values[mention].get("susceptible"))

    supported = (mention for mention in values if mention not in unsupported)
    # If a taxon has several results, a positive one sorts last and so is kept.
    stated = {strain(m): m for m in sorted(supported, key=lambda m: _is_found(values[m]))}
    for mention in unsupported - owning:
        own = values[mention]
        if _is_found(own) or (own["status"] == Status.PAST and is_title(mention)):
            result = stated.get(strain(mention))
            own |= values[result] if result else _UNREAD


def _share_specimens(values: dict[Subject, Values]) -> None:
    """Give a name its strain's specimen: "la cepa del urocultivo se identifica como Proteus"."""
    for strain, mention in pairwise(values):
        lacks_one = _is_found(values[mention]) and not values[mention].get("specimen")
        if (
            lacks_one
            and strain.cell is mention.cell
            and strain.cell.lists("strain", strain.tokens.start)
        ):
            values[mention] |= _specimen_of(values[strain])


def _specimen_of(values: Values) -> Values:
    return {name: values.get(name) for name in sampling.ATTRIBUTES}


def _is_found(values: Values) -> bool:
    return (values["assertion"], values["status"]) == (Assertion.AFFIRMED, Status.PRESENT)
