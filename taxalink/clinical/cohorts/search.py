"""Searching results for the mentions that `find` lists, and reporting those left out."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from functools import cache, lru_cache, partial

from taxalink.clinical.cohorts.criteria import CHOICES, Criteria, listed, read_alone
from taxalink.clinical.cohorts.dates import DateColumn, Period
from taxalink.clinical.cohorts.left_out import LeftOut, unsaid
from taxalink.core import Assertion, Document, Label, Mention
from taxalink.formats.parts import Parts
from taxalink.formats.results import Results
from taxalink.formats.table import heading_key
from taxalink.lexicon import Resolver
from taxalink.support.errors import TaxalinkError
from taxalink.support.spreadsheet import DateText

log = logging.getLogger(__name__)

_OF_A_STRAIN = ("resistance", "susceptible", "enzymes")
_MOST_HELD = 3000  # mentions; past that, the results are read a second time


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
    def __init__(self, parts: Parts, kb: Resolver, criteria: Criteria) -> None:
        self.kb, self.criteria, self._parts = kb, criteria, parts
        self._survey = survey = parts.survey(partial(_Survey, self._candidates))
        self.layout = survey.results.layout
        self.dates: DateColumn | None = None
        self._period: Period | None = None
        self._grammars = [each.grammar for each in kb.in_each_language()]
        self._column = cache(lambda name: DateColumn(name, survey.cells[name], self._grammars))
        self._with_dates = set[str]()
        self.marked_if_date = lru_cache(_MOST_HELD)(self._marked_if_date)
        self._check_attributes()
        if criteria.taxa:
            self.warn_of_unknown_ids()
        for label in sorted(set(criteria.labels or ()) - survey.labels):
            log.warning("No mention has the label %s.", label)
        if survey.unlinked and not (criteria.labels or criteria.taxa):
            log.info(
                "Only organisms are listed. For the rest, give --labels %s.",
                ",".join(sorted(survey.unlinked)),
            )

    def kept(self, heading: str) -> str:
        """Return the name of the kept column that a heading typed by the user refers to."""
        for name, shown in self.layout.kept.items():
            if heading_key(heading) in (heading_key(name), heading_key(shown)):
                return name
        raise TaxalinkError(
            f"no column called {heading!r} was kept. Run 'annotate -o FILE.jsonl --keep ...'"
            + f", or use: {', '.join(self.layout.kept)}" * bool(self.layout.kept)
            + "."
        )

    def read_dates(self, heading: str | None, since: str | None, until: str | None) -> None:
        """Find the column of the notes' dates, and limit the search to the period, if given."""
        columns = {
            name: self._survey.cells[name]
            for name in ([self.kept(heading)] if heading else self.layout.kept)
        }
        if heading:
            self.dates = DateColumn(*columns.popitem(), self._grammars)
        elif self._survey.labels:
            self.dates = DateColumn.among(columns, self._grammars, needed=bool(since or until))
        if not self.dates:
            return
        self.dates.check()
        if since or until:
            start, end = (self.dates.period(text) if text else Period() for text in (since, until))
            if not (start and end):
                raise TaxalinkError(
                    "--since and --until take a date, a month, a quarter or a year, such as "
                    "2025-03-31, 2025-03, 2025-Q1 or 2025."
                )
            if start.first > end.last:
                raise TaxalinkError("--since is after --until. Swap them.")
            self._period = Period(start.first, end.last)

    def date_of(self, note: Document) -> date | None:
        return (
            self.dates.dates.get(note.metadata.get(self.dates.name) or "") if self.dates else None
        )

    def _marked_if_date(self, name: str, cell: str) -> str:
        """Return a kept cell, as a `DateText` if it is a date."""
        chosen = bool(self.dates and self.dates.name == name)
        if not (moment := self._column(name).moment(cell, sure=chosen)):
            return cell
        if not (chosen or name in self._with_dates):
            self._with_dates.add(name)
            self._column(name).tell_order()
        return DateText.of(cell, moment)

    def found(self) -> Iterator[Document]:
        """Yield the notes with their matching mentions, then log the counts of near misses."""
        matched, left_out = False, LeftOut(self.criteria.defaults)
        for note in self._in_period():
            if kept := [m for m in note.mentions if left_out.passes(m, self._unsaid(m))]:
                matched = True
                yield note.with_mentions(kept)
        left_out.log()
        if not matched:
            log.info("No mention matches.")

    def warn_of_unknown_ids(self) -> None:
        if lacking := sorted(
            taxid for taxid in self._survey.ids if not self.kb.drift.lineage(taxid)
        ):
            log.warning(
                "This KB lacks %d of the ids, such as %d: run kb build.", len(lacking), lacking[0]
            )

    def _candidates(self, note: Document) -> Document:
        """Keep the mentions that meet all but the defaults, or might if the note said more."""
        read = note.with_mentions(map(self._by_name, note.mentions))
        mentions = listed(read, self.criteria.labels, taxa=bool(self.criteria.taxa))
        return note.with_mentions(m for m in mentions if self._unsaid(m) is not None)

    def _unsaid(self, mention: Mention) -> Sequence[str] | None:
        return unsaid(self.kb, self.criteria, mention)

    def _in_period(self) -> Iterator[Document]:
        undated, first, outside, held = 0, "", 0, self._survey.held
        again = (self._candidates(note) for part in self._parts for note in part.documents())
        for note in again if held is None else held:
            count = sum(not self._unsaid(m) for m in note.mentions) if self.dates else 0
            if not (day := self.date_of(note)) and count:
                undated, first = undated + count, first or note.name
            if not self._period or (day and self._period.first <= day <= self._period.last):
                yield note
            elif day:
                outside += count
        if self.dates and undated:
            log.warning(
                "Mentions with no readable date in %s, which %s: %d, the first in the note %s.",
                self.dates.name,
                "are left out" if self._period else "do not count in a group's dates",
                undated,
                first,
            )
        if self.dates and outside:
            log.info("Mentions outside the period, by the column %s: %d.", self.dates.name, outside)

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
