"""The output of `find`: a row for each mention, note, group of notes or taxon."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache

from taxalink.clinical.cohorts.clades import counts
from taxalink.clinical.cohorts.criteria import HAS_OR_HAD, facets
from taxalink.clinical.cohorts.search import Search
from taxalink.core import Code, Document, Mention
from taxalink.formats.lists import Rows
from taxalink.formats.record import Describe, RecordLayout
from taxalink.support.spreadsheet import DateText

log = logging.getLogger(__name__)

_SENTENCE, _TAXA = "sentence", "taxa"
_BETWEEN = "; "  # a group's values in one cell
_MOST_SENTENCES = 5  # in the row of a note or a group


def mention_rows(
    found: Iterable[Document],
    layout: RecordLayout,
    describe: Describe,
    *,
    labelled: bool,
    evidence: bool,
) -> Rows:
    attributes = layout.findings
    columns = ("filename", "start", "end", "text", "code", "taxon", *["label"] * labelled)
    rows = (
        (
            *(note.name, m.start, m.end, m.text, m.code and str(m.code)),
            m.code and describe(m.code),
            *[str(m.label)] * labelled,
            *(attribute.cell(attribute.of(m)) for attribute in attributes),
            *layout.metadata(note).values(),
            *[_sentence(m)] * evidence,
        )
        for note in found
        for m in note.mentions
    )
    added = [*(a.name for a in attributes), *layout.kept.values(), *[_SENTENCE] * evidence]
    return Rows([*columns, *added], rows)


@dataclass(slots=True)
class _Group:
    """The totals and values of the notes that share one output row."""

    notes: int = 0
    mentions: int = 0
    values: set[tuple[str, str]] = field(default_factory=set)
    """Pairs of a column name and a value to list in that column."""
    days: tuple[date, date] | None = None
    quotes: list[str] = field(default_factory=list)
    quoted: set[int] = field(default_factory=set)

    def listed(self, column: str) -> str:
        return _BETWEEN.join(
            sorted(value for name, value in self.values if value and name == column)
        )

    def quote(self, text: str) -> None:
        if hash(text) not in self.quoted and len(self.quotes) < _MOST_SENTENCES:
            self.quotes.append(text)
        self.quoted.add(hash(text))

    def evidence(self) -> str:
        more = len(self.quoted) - len(self.quotes)
        return " | ".join([*self.quotes, *[f"and {more} more"] * bool(more)])


class LineList:
    def __init__(self, search: Search, *, evidence: bool) -> None:
        """Prepare a search's rows. With `evidence`, each ends with its supporting sentences."""
        self._search, self._layout, self._evidence = search, search.layout, evidence
        self._describe: Callable[[Code], str] = cache(search.kb.describe)

    def by_mention(self) -> Rows:
        labelled = bool(self._search.criteria.labels)
        return mention_rows(
            map(self._dated, self._found()),
            self._layout,
            self._describe,
            labelled=labelled,
            evidence=self._evidence,
        )

    def by_note(self) -> Rows:
        def row(note: Document) -> Iterable[object]:
            self._add(group := _Group(), note, "")
            yield from (note.name, group.mentions, group.listed(_TAXA))
            yield from self._layout.metadata(self._dated(note)).values()
            yield from [group.evidence()] * self._evidence

        kept = self._layout.kept.values()
        columns = ("filename", "mentions", _TAXA, *kept, *[_SENTENCE] * self._evidence)
        return Rows(columns, map(row, self._found()))

    def by_columns(self, names: Sequence[str]) -> Rows:
        """Return a row per group of notes. Other kept columns list the group's distinct values."""
        dates, headings = self._search.dates, self._layout.kept
        others = [n for n in headings if n not in names and not (dates and n == dates.name)]
        widened = (name for name in HAS_OR_HAD if name not in self._search.criteria.defaults)
        shown = [*widened, "resistance", "enzymes", "specimen"]
        groups: defaultdict[tuple[str | None, ...], _Group] = defaultdict(_Group)
        for note in self._found():
            group = groups[tuple(_cell(note, name) for name in names)]
            self._add(group, note, f"{note.name}: ")
            for m in note.mentions:
                values = facets(m) | {"enzymes": m.enzymes, "status": [m.status or ""]}
                group.values.update((name, value) for name in shown for value in values[name])
            group.values.update((headings[n], cell) for n in others if (cell := _cell(note, n)))
            if day := self._search.date_of(note):
                days = (day, *(group.days or ()))
                group.days = min(days), max(days)
        if blank := sum(group.mentions for key, group in groups.items() if not all(key)):
            log.warning(
                "Mentions grouped together because a column to group by is empty: %d.", blank
            )

        def row(key: tuple[str | None, ...], group: _Group) -> Iterable[object]:
            yield from map(self._kept_cell, names, key)
            yield from (group.notes, group.mentions, *map(group.listed, (_TAXA, *shown)))
            if dates:
                yield from (self._day_cell(day) for day in group.days or (None, None))
            yield from (self._kept_cell(name, group.listed(headings[name])) for name in others)
            yield from [group.evidence()] * self._evidence

        columns = [
            *(headings[name] for name in names),
            *("notes", "mentions", _TAXA, *shown),
            *("first_date", "last_date") * bool(dates),
            *(headings[name] for name in others),
            *[_SENTENCE] * self._evidence,
        ]
        in_order = sorted(groups, key=lambda key: [cell or "" for cell in key])
        return Rows(columns, (row(key, groups[key]) for key in in_order))

    def by_rank(self, rank: str) -> Rows:
        search = self._search
        if not search.criteria.taxa:
            search.warn_of_unknown_ids()
        clades = [taxon.clade for taxon in search.criteria.taxa]
        by_taxon = counts(search.kb, self._found(), rank.lower(), clades)
        rows = ((str(code), self._describe(code), notes, count) for code, notes, count in by_taxon)
        return Rows(("code", "taxon", "notes", "mentions"), rows)

    def _dated(self, note: Document) -> Document:
        cells = {name: self._kept_cell(name, cell) for name, cell in note.metadata.items()}
        return replace(note, metadata=cells)

    def _kept_cell(self, name: str, cell: str | None) -> str | None:
        """Mark a date in a line list, so that a workbook can sort and filter by it."""
        if not (cell and self._evidence) or _BETWEEN in cell:
            return cell
        return self._search.marked_if_date(name, cell)

    def _day_cell(self, day: date | None) -> str | None:
        if not day:
            return None
        return DateText.of(str(day), day) if self._evidence else str(day)

    def _found(self) -> Iterator[Document]:
        unquoted = False
        for note in self._search.found():
            unquoted |= not all(mention.sentence for mention in note.mentions)
            yield note
        if self._evidence and unquoted:
            log.warning("These results hold no sentences. Run 'annotate -o FILE.jsonl' for them.")

    def _add(self, group: _Group, note: Document, prefix: str) -> None:
        group.notes += 1
        group.mentions += len(note.mentions)
        for m in note.mentions:
            if m.code or not m.label.linked:
                group.values.add((_TAXA, self._describe(m.code) if m.code else m.text.lower()))
            if self._evidence and (text := _sentence(m)):
                group.quote(prefix + text)


def _sentence(mention: Mention) -> str | None:
    """Return the mention's sentence, plus the row or sentence that gave its resistance."""
    sentence, cue = mention.sentence, mention.resistance_cue
    whole = f"{sentence} […] {cue}" if sentence and cue and cue not in sentence else sentence
    return whole and " ".join(whole.split())


def _cell(note: Document, name: str) -> str | None:
    return (note.metadata.get(name) or "").strip() or None
