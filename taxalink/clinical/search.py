"""Searching results: which mentions `find` gives, and what it says of the others."""

import logging
from collections import Counter
from collections.abc import Iterator
from datetime import date

from taxalink.clinical.criteria import ANY, CHOICES, Criteria, read_alone, unmet
from taxalink.clinical.dates import DateColumn, Period
from taxalink.core import Document, Label, Mention
from taxalink.errors import TaxalinkError
from taxalink.formats.results import Results
from taxalink.formats.table import heading_key
from taxalink.names import Resolver

log = logging.getLogger(__name__)

_OF_A_STRAIN = ("resistance", "susceptible", "enzymes")


class Search:
    def __init__(self, results: Results, kb: Resolver, criteria: Criteria) -> None:
        self.kb, self.layout, self.criteria = kb, results.layout, criteria
        self.dates: DateColumn | None = None
        self._period: Period | None = None
        self._documents = results.documents()
        mentions = [m for note in self._documents for m in note.mentions if m.label != Label.HUMAN]
        self._ids = {taxid for m in mentions if m.code for taxid in m.code.taxids}
        self._check_attributes(results, mentions)
        if criteria.taxa:
            self.warn_of_unknown_ids()
        for label in sorted(set(criteria.labels or ()) - results.labels):
            log.warning("No mention has the label %s.", label)
        others = {m.label for m in mentions if not m.label.linked}
        if others and not (criteria.labels or criteria.taxa):
            log.info(
                "Only organisms are listed. For the rest, give --labels %s.",
                ",".join(sorted(others)),
            )

    def kept(self, heading: str) -> str:
        """The name of the kept column that the user means."""
        for name, shown in self.layout.kept.items():
            if heading_key(heading) in (heading_key(name), heading_key(shown)):
                return name
        raise TaxalinkError(
            f"no column called {heading!r} was kept. Run 'annotate -o FILE.jsonl --keep ...'"
            + f", or use: {', '.join(self.layout.kept)}" * bool(self.layout.kept)
            + "."
        )

    def read_dates(self, heading: str | None, since: str | None, until: str | None) -> None:
        """Find the notes' dates, and from now on keep to the period, if there is one."""
        columns = {
            name: {cell for note in self._documents if (cell := note.metadata.get(name))}
            for name in ([self.kept(heading)] if heading else self.layout.kept)
        }
        grammars = [kb.grammar for kb in self.kb.in_each_language()]
        if heading:
            self.dates = DateColumn(*columns.popitem(), grammars)
        elif self._documents:
            self.dates = DateColumn.among(columns, grammars, needed=bool(since or until))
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
                raise TaxalinkError("--since is after --until. Exchange them.")
            self._period = Period(start.first, end.last)

    def date_of(self, note: Document) -> date | None:
        return (
            self.dates.dates.get(note.metadata.get(self.dates.name) or "") if self.dates else None
        )

    def found(self) -> list[tuple[Document, Mention]]:
        """The mentions that meet the criteria. The log counts those that a default left out."""
        found, reasons, options = [], Counter[str](), dict[str, None]()
        defaults = self.criteria.defaults
        for note, mention in self._in_period():
            if failed := unmet(mention, defaults):
                reasons[next(iter(failed.values()))[0]] += 1
                options |= dict.fromkeys(failed)
            else:
                found.append((note, mention))
        if reasons:
            log.warning(
                "Mentions left out: %d (%s). To see them, give %s.",
                reasons.total(),
                ", ".join(f"{count} {reason}" for reason, count in reasons.most_common()),
                " ".join(f"--{option} {ANY}" for option in sorted(options)),
            )
        if not found:
            log.info("No mention matches.")
        return found

    def warn_of_unknown_ids(self) -> None:
        if lacking := sorted(taxid for taxid in self._ids if not self.kb.drift.lineage(taxid)):
            log.warning(
                "This KB lacks %d of the ids, such as %d: run kb build.", len(lacking), lacking[0]
            )

    def _in_period(self) -> Iterator[tuple[Document, Mention]]:
        undated, outside = list[str](), 0
        for note in self._documents:
            mentions, day = list(self.criteria.candidates(note)), self.date_of(note)
            undated += [note.name] * len(mentions) * (not day)
            if not self._period or (day and self._period.first <= day <= self._period.last):
                yield from ((note, mention) for mention in mentions)
            elif day:
                outside += len(mentions)
        if self.dates and undated:
            log.warning(
                "Mentions with no readable date in %s, which %s: %d, the first in the note %s.",
                self.dates.name,
                "are left out" if self._period else "date no group",
                len(undated),
                undated[0],
            )
        if self.dates and outside:
            log.info("Mentions outside the period, by the column %s: %d.", self.dates.name, outside)

    def _check_attributes(self, results: Results, mentions: list[Mention]) -> None:
        """Refuse a question that these results cannot answer."""
        asked = self.criteria.asked
        narrowed = {name for name, values in asked.items() if values != CHOICES[name]}
        unread = any(mention.assertion is None for mention in mentions)
        if (unread and asked.get("assertion") != CHOICES["assertion"]) or (
            "impact" in asked and (unread or "impact" in results.lacks)
        ):
            raise TaxalinkError(
                f"{results.source}: this has no assertions or impact, so negated mentions would "
                "count. Run 'annotate -o FILE.jsonl', or give '--assertion any' and no --impact."
            )
        if all(mention.status for mention in mentions):
            strains = [taxon.strain for taxon in self.criteria.taxa if taxon.strain]
            needed = {*narrowed, *(n for s in strains for n in _OF_A_STRAIN if getattr(s, n))}
            if mentions and (lacking := needed.intersection(results.lacks)):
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
        self._documents = [
            note.with_mentions(m if m.status else self._by_name(m) for m in note.mentions)
            for note in self._documents
        ]

    def _by_name(self, mention: Mention) -> Mention:
        read = read_alone(self.kb, mention.text, mention.code).attributes
        return mention.with_attributes(**{name: read.get(name) for name in _OF_A_STRAIN})
