"""Searching results for the mentions that `find` lists, and reporting those left out."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import groupby
from typing import NamedTuple

from taxalink.clinical.cohorts.clades import Clade
from taxalink.clinical.cohorts.conditions import Conditions
from taxalink.clinical.cohorts.criteria import CHOICES, Criteria, listed, read_alone
from taxalink.clinical.cohorts.dates import DateColumn
from taxalink.clinical.cohorts.left_out import LeftOut, unsaid
from taxalink.clinical.cohorts.patients import Finding, by_patient, first_findings, without_vague
from taxalink.clinical.cohorts.stored import StoredParts
from taxalink.clinical.cohorts.timeline import Timeline
from taxalink.core import Assertion, Document, Label, Mention
from taxalink.formats.parts import Parts
from taxalink.formats.results import Results
from taxalink.formats.roles import PATIENT, column_for, role_of
from taxalink.formats.table import heading_key
from taxalink.kb import Store
from taxalink.support.errors import TaxalinkError
from taxalink.support.spreadsheet import DateText

log = logging.getLogger(__name__)

TAXON, MONTH, WEEK = DERIVED = ("taxon", "month", "week")
"""What --by takes beside the kept columns."""
_OF_A_STRAIN = ("resistance", "susceptible", "enzymes")
_MOST_HELD = 30_000  # mentions; past that, the results are read a second time


class Scope(NamedTuple):
    """What a question asks of the notes and their patients, as the user typed it."""

    since: str | None = None
    until: str | None = None
    date_column: str | None = None
    first: str | None = None
    by: Sequence[str] = ()
    where: Mapping[str, list[str]] = {}
    dated: bool = False
    """Whether the answer shows dates, if there are any."""


class _Survey:
    """What a first pass over the results finds."""

    def __init__(
        self, candidates: Callable[[Document], Document], parts: Iterable[Results]
    ) -> None:
        self.ids, self.labels, self.unlinked = set[int](), set[Label](), set[Label]()
        self.cells: defaultdict[str, set[str]] = defaultdict(set)
        self.any = self.no_assertion = self.no_status = False
        """These three flags ignore mentions of people."""
        held: list[Document] | None = []
        room = _MOST_HELD
        for number, part in enumerate(parts):
            self.results, held = part, None if number and room < 0 else held
            for note in part.documents():
                self._add(note)
                if held is not None and (found := candidates(note)).mentions:
                    room -= len(found.mentions)
                    held.append(found)
        self.held = held

    def _add(self, note: Document) -> None:
        for name, cell in note.metadata.items():
            if cell:
                self.cells[name].add(cell)
        for mention in note.mentions:
            self.labels.add(mention.label)
            if mention.label != Label.HUMAN:
                self.any = True
                self.no_assertion |= mention.assertion is None
                self.no_status |= not mention.status and mention.assertion != Assertion.UNKNOWN
                self.ids.update(mention.code.taxids if mention.code else ())
                if not mention.label.linked:
                    self.unlinked.add(mention.label)


class Search:
    def __init__(
        self, parts: Parts | StoredParts, kb: Store, criteria: Criteria, scope: Scope
    ) -> None:
        self.kb, self.criteria, self._parts = kb, criteria, parts
        self._grammars = [each.grammar for each in kb.in_each_language()]
        survey = partial(_Survey, self._candidates)
        if isinstance(parts, StoredParts):
            self.layout, cells = parts.database.layout(), parts.database.samples()
            self._read(scope, cells, has_notes=bool(len(parts.database)))
            whose = self.patient if scope.first or self._counts_taxa else None
            parts.narrow(
                kb, criteria, self.timeline, whose, first=bool(scope.first and not scope.where)
            )
            self._survey = parts.survey(survey)
        else:
            self._survey = parts.survey(survey)
            self.layout, cells = self._survey.results.layout, self._survey.cells
            self._read(scope, cells, has_notes=bool(self._survey.labels))
        self._column = cache(lambda name: DateColumn(name, cells[name], self._grammars))
        self._with_dates = set[str]()
        self.marked_if_date = lru_cache(_MOST_HELD)(self._marked_if_date)
        self._check_attributes()
        self._tell_labels()

    def _read(self, scope: Scope, cells: Mapping[str, set[str]], *, has_notes: bool) -> None:
        """Find the columns that a question names, and the notes' dates."""
        self.first = self.kept(scope.first) if scope.first else None
        self.patient = self.first or column_for(PATIENT, self.layout.kept)
        self.by = list(dict.fromkeys(map(self._key, scope.by)))
        """The columns to group by, each with whether it is a kept one."""
        self._counts_taxa = (TAXON, False) in self.by
        self._conditions = Conditions(scope.where, self.layout, self._kept)
        chosen = self.kept(scope.date_column) if scope.date_column else None
        needed = not {(MONTH, False), (WEEK, False)}.isdisjoint(self.by)
        self.timeline, limits = Timeline(), (scope.since, scope.until)
        if chosen or (has_notes and (self.by or self.first or scope.dated or any(limits))):
            columns = {name: cells[name] for name in self.layout.kept}
            self.timeline = Timeline.of(columns, self._grammars, chosen, limits, needed=needed)
            if self.first and not self.timeline.column:
                log.warning("The notes have no dates, so --first goes by the order of their names.")

    def kept(self, heading: str) -> str:
        """Return the name of the kept column that a heading typed by the user refers to."""
        if name := self._kept(heading):
            return name
        raise TaxalinkError(
            f"no column called {heading!r} was kept. Run 'annotate -o FILE.jsonl --keep ...'"
            + f", or use: {', '.join(self.layout.kept)}" * bool(self.layout.kept)
            + "."
        )

    def _kept(self, heading: str) -> str | None:
        for name, shown in self.layout.kept.items():
            if heading_key(heading) in (heading_key(name), heading_key(shown)):
                return name
        # A database stores the laboratory's "nhc" under the name that the notes gave that column.
        role = role_of(heading) if isinstance(self._parts, StoredParts) else None
        return column_for(role, self.layout.kept) if role else None

    def _key(self, heading: str) -> tuple[str, bool]:
        if heading_key(heading) in DERIVED and not self._kept(heading):
            return heading_key(heading), False
        return self.kept(heading), True

    def _tell_labels(self) -> None:
        criteria, survey = self.criteria, self._survey
        if any(isinstance(taxon.clade, Clade) for taxon in criteria.taxa):
            self.warn_of_unknown_ids()
        for label in sorted(set(criteria.labels or ()) - survey.labels):
            log.warning("No mention has the label %s.", label)
        if survey.unlinked and not (criteria.labels or criteria.taxa):
            log.info(
                "Only organisms are listed. For the rest, give --labels %s.",
                ",".join(sorted(survey.unlinked)),
            )

    def _marked_if_date(self, name: str, cell: str) -> str:
        """Return a kept cell, as a `DateText` if it is a date."""
        chosen = bool(self.timeline.column and self.timeline.column.name == name)
        if not (moment := self._column(name).moment(cell, sure=chosen)):
            return cell
        if not (chosen or name in self._with_dates):
            self._with_dates.add(name)
            self._column(name).tell_order()
        return DateText.of(cell, moment)

    def found(self, *, counting: bool = False) -> Iterator[Document]:
        """Yield the notes with their matching mentions, then log the counts of near misses.

        When `counting`, a word such as "bacteriemia" is left out beside the organism it stands for.
        """
        matched, left_out = False, LeftOut(self.criteria.defaults)
        findings = self._findings(left_out, counting=counting)
        if self.first or self._counts_taxa:
            findings = self._of_patients(list(findings))
        for _, same in groupby(self._in_period(findings), lambda finding: id(finding.note)):
            own, matched = list(same), True
            yield own[0].note.with_mentions(finding.mention for finding in own)
        left_out.log()
        if not matched:
            log.info("No mention matches.")

    def _findings(self, left_out: LeftOut, *, counting: bool) -> Iterator[Finding]:
        """Yield what meets the criteria, at any date. Count the near misses in the period."""
        held, timeline, kb = self._survey.held, self.timeline, self.kb
        again = (self._candidates(note) for part in self._parts for note in part.documents())
        for note in again if held is None else held:
            # A patient who was first found on another ward is not new on this one.
            if not ((is_asked := self._conditions.hold_of_note(note)) or self.first):
                continue
            own = []
            for m in (m for m in note.mentions if self._conditions.hold(note, m)):
                day = timeline.day_of(note, m)
                if left_out.passes(m, self._unsaid(m), counted=is_asked and timeline.holds(day)):
                    own.append(Finding(note, m, day))
            if counting:
                own = without_vague(kb, own, lambda code: any(map(kb.is_broad, code.taxids)))
            yield from own

    def _of_patients(self, findings: list[Finding]) -> Iterator[Finding]:
        """Keep each patient's first findings, or else all but the vague, in the same order."""
        asked, kept = self.criteria.asked.get("resistance", ()), set[int]()
        for own in by_patient(findings, self.patient):
            chosen = (
                first_findings(self.kb, own, asked) if self.first else without_vague(self.kb, own)
            )
            kept.update(map(id, chosen))
        if self.first and (blank := sum(not f.note.metadata.get(self.first) for f in findings)):
            log.warning(
                "Mentions with no %s, whose notes each count as one: %d.", self.first, blank
            )
        return (f for f in findings if id(f) in kept and self._conditions.hold_of_note(f.note))

    def _in_period(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        undated, first, outside, timeline = 0, "", 0, self.timeline
        for finding in findings:
            if not finding.day:
                undated, first = undated + 1, first or finding.note.name
            if timeline.holds(finding.day):
                yield finding
            elif finding.day:
                outside += 1
        if timeline.column and undated and (timeline.period or self.by or self.first):
            log.warning(
                "Mentions with no readable date in %s, which %s: %d, the first in the note %s.",
                timeline.column.name,
                "are left out" if timeline.period else "do not count in a group's dates",
                undated,
                first,
            )
        if timeline.column and outside:
            log.info(
                "Mentions outside the period, by the column %s: %d.", timeline.column.name, outside
            )

    def warn_of_unknown_ids(self) -> None:
        if lacking := sorted(
            taxid for taxid in self._survey.ids if not self.kb.drift.lineage(taxid)
        ):
            log.warning(
                "This KB lacks %d of the ids, such as %d: run kb build.", len(lacking), lacking[0]
            )

    def _candidates(self, note: Document) -> Document:
        """Keep the mentions that meet all but the defaults, or might if the note said more."""
        read = [self._by_name(self.kb.with_term(m)) for m in note.mentions]
        mentions = listed(read, self.criteria.labels, taxa=bool(self.criteria.taxa))
        kept = tuple(m for m in mentions if self._unsaid(m) is not None)
        return note if kept == note.mentions else note.with_mentions(kept)

    def _unsaid(self, mention: Mention) -> Sequence[str] | None:
        return unsaid(self.kb, self.criteria, mention)

    def _check_attributes(self) -> None:
        """Refuse a question that these results cannot answer."""
        asked, survey, results = self.criteria.asked, self._survey, self._survey.results
        narrowed = {name for name, values in asked.items() if values != CHOICES[name]}
        unread = survey.no_assertion
        if (unread and asked.get("assertion") != CHOICES["assertion"]) or (
            "impact" in asked and (unread or "impact" in results.lacks)
        ):
            raise TaxalinkError(
                f"{results.source}: this has no assertions or impact, so negated mentions would "
                "count. Run 'annotate -o FILE.jsonl', or give '--assertion any' and no --impact."
            )
        if not survey.no_status:
            strains = [taxon.strain for taxon in self.criteria.taxa if taxon.strain]
            needed = {*narrowed, *(n for s in strains for n in _OF_A_STRAIN if getattr(s, n))}
            if survey.any and (lacking := needed.intersection(results.lacks)):
                raise TaxalinkError(
                    f"{results.source}: this has no {min(lacking)}. Run 'annotate -o FILE.jsonl'."
                )
            return
        if "status" in narrowed or "specimen" in asked:
            raise TaxalinkError(
                f"{results.source}: this has no status or specimen. Run 'annotate -o FILE.jsonl' "
                "again, or leave out --status and --specimen."
            )
        log.warning(
            "%s: this has no status, so vaccines and relatives count, and a resistance is known "
            "only from a mention's own words. Run 'annotate -o FILE.jsonl' again.",
            results.source,
        )

    def _by_name(self, mention: Mention) -> Mention:
        """Give a mention whose context was not read the resistance that its own words give."""
        stated = any(mention.attributes.get(name) for name in _OF_A_STRAIN)
        if mention.status or stated or mention.label == Label.HUMAN:
            return mention
        read = read_alone(self.kb, mention.text, mention.code).attributes
        return mention.with_attributes(**{name: read.get(name) for name in _OF_A_STRAIN})
