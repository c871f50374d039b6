"""The output of `find`: a row for each mention, note, group of notes or taxon."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from itertools import product

from taxalink.clinical.cohorts.checks import CHECK, VERDICT, row_check
from taxalink.clinical.cohorts.clades import counts
from taxalink.clinical.cohorts.criteria import HAS_OR_HAD, facets
from taxalink.clinical.cohorts.patients import species_of, taxon_name
from taxalink.clinical.cohorts.search import MONTH, TAXON, Search
from taxalink.clinical.lab.drugs import whonet_code
from taxalink.core import Code, Document, Mention
from taxalink.core.attributes import JOIN
from taxalink.formats.lists import Rows
from taxalink.formats.record import RecordLayout
from taxalink.formats.roles import WARD, cell_key, column_for
from taxalink.formats.table import unused_heading
from taxalink.kb import Store
from taxalink.support.spreadsheet import DateText

log = logging.getLogger(__name__)

_SENTENCE, _TAXA = "sentence", "taxa"
_BETWEEN = "; "  # a group's values in one cell
_EVIDENCE = (VERDICT, CHECK, _SENTENCE)
_MOST_CHECKS = 900  # which fit in a spreadsheet's cell
_MOST_SENTENCES = 5  # in the row of a note or a group


def mention_rows(
    found: Iterable[Document], layout: RecordLayout, kb: Store, *, labelled: bool, evidence: bool
) -> Rows:
    """Return a row for each mention. With `evidence`, it is a list that `correct` can take back."""
    attributes = layout.findings
    columns = ("filename", "start", "end", "text", "code", "taxon", *["label"] * labelled)
    rows = (
        (
            *(note.name, m.start, m.end, m.text, m.code and str(m.code), taxon_name(kb, m)),
            *[str(m.label)] * labelled,
            *(attribute.cell(attribute.of(m)) for attribute in attributes),
            *layout.metadata(note).values(),
            *((None, row_check(note.name, m), _sentence(m)) if evidence else ()),
        )
        for note in found
        for m in note.mentions
    )
    headings = [*columns, *(a.name for a in attributes), *layout.kept.values()]
    return Rows(_with_evidence(headings) if evidence else headings, rows)


def _with_evidence(headings: Iterable[str]) -> list[str]:
    return [*(unused_heading(each, _EVIDENCE, "note_") for each in headings), *_EVIDENCE]


@dataclass(slots=True)
class _Group:
    """The totals and values of the notes that share one output row."""

    cells: Sequence[str | None] = ()
    """What it is grouped by, as its first note writes it."""
    patients: set[str] = field(default_factory=set)
    notes: int = 0
    mentions: int = 0
    values: set[tuple[str, str]] = field(default_factory=set)
    """Pairs of a column name and a value to list in that column."""
    days: tuple[date, date] | None = None
    quotes: list[str] = field(default_factory=list)
    quoted: set[int] = field(default_factory=set)
    checks: list[str] = field(default_factory=list)

    def listed(self, column: str) -> str:
        return _BETWEEN.join(
            sorted(value for name, value in self.values if value and name == column)
        )

    def quote(self, text: str) -> None:
        if hash(text) not in self.quoted and len(self.quotes) < _MOST_SENTENCES:
            self.quotes.append(text)
        self.quoted.add(hash(text))

    def evidence(self, *, correctable: bool = True) -> Iterator[str | None]:
        """Yield the cells for a person's verdict and for `correct`, and then the sentences."""
        if correctable:
            yield from (None, " ".join(self.checks) if len(self.checks) <= _MOST_CHECKS else None)
        more = len(self.quoted) - len(self.quotes)
        yield " | ".join([*self.quotes, *[f"and {more} more"] * bool(more)])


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
            self._search.kb,
            labelled=labelled,
            evidence=self._evidence,
        )

    def by_note(self) -> Rows:
        def row(note: Document) -> Iterable[object]:
            self._add(group := _Group(), note, "")
            yield from (note.name, group.mentions, group.listed(_TAXA))
            yield from self._layout.metadata(self._dated(note)).values()
            yield from group.evidence() if self._evidence else ()

        columns = ["filename", "mentions", _TAXA, *self._layout.kept.values()]
        return Rows(_with_evidence(columns) if self._evidence else columns, map(row, self._found()))

    def by_columns(self) -> Rows:
        """Return a row per group of mentions. Other kept columns list the group's values."""
        search, headings = self._search, self._layout.kept
        dates, by = search.timeline.column, search.by
        others = [n for n in headings if (n, True) not in by and not (dates and n == dates.name)]
        widened = (name for name in HAS_OR_HAD if name not in search.criteria.defaults)
        shown = [*widened, "resistance", "enzymes", "specimen"]
        groups = self._groups(shown, others)
        if blank := sum(group.mentions for key, group in groups.items() if not all(key)):
            log.warning(
                "Mentions grouped together because a column to group by is empty: %d.", blank
            )
        counts_patients = bool(search.patient and (search.patient, True) not in by)

        def row(group: _Group) -> Iterable[object]:
            for (name, is_kept), cell in zip(by, group.cells, strict=True):
                yield self._kept_cell(name, cell) if is_kept else cell
            yield from [len(group.patients)] * counts_patients
            yield from (group.notes, group.mentions, *map(group.listed, (_TAXA, *shown)))
            if dates:
                yield from (self._day_cell(day) for day in group.days or (None, None))
            yield from (self._kept_cell(name, group.listed(headings[name])) for name in others)
            yield from group.evidence(correctable=not counts_patients) if self._evidence else ()

        rest = [headings[name] for name in others]
        columns = [
            *(headings[name] if is_kept else name for name, is_kept in by),
            *[unused_heading("patients", rest, "distinct_")] * counts_patients,
            *("notes", "mentions", _TAXA, *shown),
            *("first_date", "last_date") * bool(dates),
            *rest,
        ]
        if self._evidence:
            columns = [*columns, _SENTENCE] if counts_patients else _with_evidence(columns)
        in_order = sorted(groups.values(), key=lambda group: [cell or "" for cell in group.cells])
        if by == [(TAXON, False)]:
            in_order.sort(key=lambda group: (-len(group.patients), -group.notes))
        return Rows(columns, map(row, in_order))

    def _groups(self, shown: Sequence[str], others: Sequence[str]) -> dict[tuple[str, ...], _Group]:
        search, groups = self._search, dict[tuple[str, ...], _Group]()
        for note in self._found(counting=True):
            members = defaultdict[tuple[str | None, ...], list[Mention]](list)
            for m in note.mentions:
                for cells in product(*(self._cells(note, m, *column) for column in search.by)):
                    members[cells].append(m)
            for cells, mentions in members.items():
                key = tuple(cell_key(cell or "") for cell in cells)
                group = groups.setdefault(key, _Group(cells))
                self._add(group, note.with_mentions(mentions), f"{note.name}: ")
                group.patients.update(cell_key(p) for p in [_cell(note, search.patient or "")] if p)
                kept = ((self._layout.kept[name], _cell(note, name)) for name in others)
                group.values.update((heading, cell) for heading, cell in kept if cell)
                for m in mentions:
                    values = facets(m) | {"enzymes": m.enzymes, "status": [m.status or ""]}
                    group.values.update((name, value) for name in shown for value in values[name])
                    if day := search.timeline.day_of(note, m):
                        days = (day, *(group.days or ()))
                        group.days = min(days), max(days)
        return groups

    def _cells(self, note: Document, m: Mention, name: str, is_kept: bool) -> list[str | None]:
        """Return a mention's values in a column to group by. "VHB y C" has two taxa."""
        if is_kept:
            return [_cell(note, name)]
        if name == TAXON:
            species = species_of(self._search.kb, m.code)
            return [self._describe(code) or m.text.lower() for code in species]
        day = self._search.timeline.day_of(note, m)
        return [day.strftime("%Y-%m" if name == MONTH else "%G-W%V") if day else None]

    def isolates(self) -> Rows:
        """Return a row for each mention that has results by drug, with a column for each drug."""
        search, kb = self._search, self._search.kb
        found = [(note, m) for note in self._found() for m in note.mentions if m.susceptibilities]
        drugs = sorted({drug for _, m in found for drug in m.susceptibilities})
        ward = column_for(WARD, self._layout.kept)
        rows = (
            (
                *(note.name, _cell(note, search.patient or "")),
                self._day_cell(search.timeline.day_of(note, m)),
                *(_cell(note, ward or ""), m.specimen and str(m.specimen)),
                m.code and kb.describe(Code(m.code.taxids)),
                *(JOIN.join(m.resistance), JOIN.join(m.enzymes)),
                *(m.susceptibilities.get(drug) for drug in drugs),
            )
            for note, m in found
        )
        about = ("isolate_id", "patient_id", "date", "ward", "specimen", "organism")
        return Rows([*about, "resistance", "enzymes", *map(whonet_code, drugs)], rows)

    def by_rank(self, rank: str) -> Rows:
        search = self._search
        if not search.criteria.taxa:
            search.warn_of_unknown_ids()
        clades = [taxon.clade for taxon in search.criteria.taxa]
        by_taxon = counts(search.kb, self._found(counting=True), rank.lower(), clades)
        rows = ((str(code), self._describe(code), notes, count) for code, notes, count in by_taxon)
        return Rows(("code", "taxon", "notes", "mentions"), rows)

    def _dated(self, note: Document) -> Document:
        if not self._evidence:
            return note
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

    def _found(self, *, counting: bool = False) -> Iterator[Document]:
        unquoted = False
        for note in self._search.found(counting=counting):
            unquoted |= not all(mention.sentence for mention in note.mentions)
            yield note
        if self._evidence and unquoted:
            log.warning("These results hold no sentences. Run 'annotate -o FILE.jsonl' for them.")

    def _add(self, group: _Group, note: Document, prefix: str) -> None:
        group.notes += 1
        group.mentions += len(note.mentions)
        for m in note.mentions:
            if m.code or not m.label.linked:
                group.values.add(
                    (_TAXA, taxon_name(self._search.kb, m) or m.text.lower() * (not m.code))
                )
            if self._evidence and (text := _sentence(m)):
                group.quote(prefix + text)
            if self._evidence and len(group.checks) <= _MOST_CHECKS:
                group.checks.append(row_check(note.name, m))


def _sentence(mention: Mention) -> str | None:
    """Return the mention's sentence, plus the row or sentence that gave its resistance."""
    sentence, cue = mention.sentence, mention.resistance_cue
    whole = f"{sentence} […] {cue}" if sentence and cue and cue not in sentence else sentence
    return whole and " ".join(whole.split())


def _cell(note: Document, name: str) -> str | None:
    return (note.metadata.get(name) or "").strip() or None
