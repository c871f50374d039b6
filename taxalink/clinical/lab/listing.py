"""Tracking the isolates that a row may refer to: those listed above it or heading its columns."""

from collections.abc import Sequence

from taxalink.clinical.lab.findings import Finding, Findings
from taxalink.clinical.lab.headings import Role
from taxalink.clinical.lab.isolates import Isolate, footnote_at, labels_in, most_specific
from taxalink.clinical.lab.sheet import Cell, Row

# How far below its isolate, or below that isolate's last result, a result may be.
_MOST_ROWS, _MOST_SENTENCES = 30, 3
_MOST_LISTED = 12  # isolates in one list


class Listing:
    """The isolates in scope, updated as the rows are read from the top."""

    def __init__(self, findings: Findings, isolates: Sequence[Isolate]) -> None:
        self._headings = findings.headings
        self._full_rows: dict[tuple[int | None, int], list[Cell]] = {}
        """By table and number of values, the value cells of the first row with that many."""
        for finding in (each for each in findings.all if each.among > 1 and each.cell.row.is_split):
            cells = self._full_rows.setdefault((finding.cell.row.table, finding.among), [])
            cells += [finding.cell] * (len(cells) < finding.among)
        self.current: list[Isolate] = []
        """The isolates to which the next result may belong."""
        self.columns: dict[Cell, Isolate] = {}
        """The isolate of each column, keyed by the heading cell."""
        self.answered = False
        """Whether the current isolates have a result, so that the next one begins a new list."""
        self.distance = 0
        """The number of rows since the current isolates were listed or had a result."""
        self._sentences = 0
        self._listed: list[Isolate] = []
        named = [each for each in reversed(isolates) if each.found and not each.is_vague]
        self._by_label = {each.label: each for each in named if each.label}
        """Filled in advance, since a table may precede the list that numbers its isolates."""
        self._by_footnote: dict[str | None, Isolate] = {}

    def enter(self, row: Row) -> None:
        """Advance to a row, and forget the current isolates if they are now too far above."""
        self.distance += 1
        self._sentences += row.is_prose or (row.keys[-1] == "." and not row.is_split)
        far = self.distance > _MOST_ROWS or self._sentences > _MOST_SENTENCES
        if far or row.begins_clinical_section:
            self.current, self.columns = [], {}

    def refer(self, row: Row, named: Sequence[Isolate], findings: Sequence[Finding]) -> None:
        """Update the current isolates if a row heads columns, or cites an isolate by its label."""
        if columns := self._heads(row, named, findings):
            self._listed = list(columns.values())
            self._take(self._listed)
            self.columns, self.answered = columns, True
        elif not named and (noted := self._noted(row)):
            self._take([noted])
        elif not named and (self._listed[1:] or self._by_label):
            cells = ((cell, self._headings.role(cell) == Role.ORGANISM) for cell in row.cells)
            if referred := [each for cell, bare in cells for each in self._referred(cell, bare)]:
                self._take(list(dict.fromkeys(referred)))
        # With no heading, a row that has a value for each isolate shows where their columns are.
        headed = any(row.shares_table(cell.row) for cell in self.columns)
        if findings and row.is_split and not (headed or named):
            cells_of_values = self._full_rows.get((row.table, len(self.current)), [])
            self.columns = dict(zip(cells_of_values, self.current, strict=False)) or self.columns

    def is_heading(self, row: Row) -> bool:
        return any(cell.row is row is each.mention.row for cell, each in self.columns.items())

    def add(self, found: list[Isolate], row: Row) -> None:
        """Make a row's isolates current, extending the list above if nothing came between."""
        last = self._listed[-1] if self.current and not self.answered else None
        goes_on = last and last.specimen == found[0].specimen
        goes_on = last and goes_on and not (row.is_prose or last.mention.row.is_prose)
        again = {(each.label, each.code) for each in found if each.label}
        earlier = [
            each for each in self._listed if goes_on and (each.label, each.code) not in again
        ]
        self._listed = most_specific([*earlier, *found][-_MOST_LISTED:])
        self._take(self._listed)
        self.answered = any(f.is_of_a_drug and not i.holds(f) for i in found for f in i.findings)

    def note_result(self) -> None:
        self.answered, self.distance, self._sentences = True, 0, 0

    def _take(self, isolates: list[Isolate]) -> None:
        self.current, self.columns = isolates, {}
        self._by_label |= {each.label: each for each in isolates if each.label}
        self._by_footnote |= {each.footnote: each for each in isolates if each.footnote}
        self.distance = self._sentences = 0

    def _noted(self, row: Row) -> Isolate | None:
        """Return the isolate of which the row is a footnote."""
        mark = footnote_at(row.cells[0], row.tokens.start)
        numbered = (
            self._by_label.get(mark.strip("()[]")) if mark and not self._by_footnote else None
        )
        return self._by_footnote.get(mark, numbered)

    def _referred(self, cell: Cell, bare: bool) -> list[Isolate]:
        by_place = {str(place): each for place, each in enumerate(self._listed, 1)}
        known = by_place | self._by_label
        return [known[label] for label in labels_in(cell, bare=bare) if label in known]

    def _heads(
        self, row: Row, named: Sequence[Isolate], findings: Sequence[Finding]
    ) -> dict[Cell, Isolate]:
        """Return the isolate of each cell, if the row has several and gives no drug's result."""
        loose = [f for f in findings if not any(each.holds(f) for each in named)]
        if not row.is_split or any(finding.is_of_a_drug for finding in loose):
            return {}
        columns = {each.mention.cell: each for each in reversed(named) if each.found}
        if len(columns) < 2 and not loose and not row.values:
            referred = ((cell, self._referred(cell, bare=True)) for cell in row.cells)
            columns = {cell: each[0] for cell, each in referred if each} | columns
        ordered = {cell: columns[cell] for cell in row.cells if cell in columns}
        specific = most_specific(list(dict.fromkeys(columns.values())))
        is_transposed = row in self._headings.transposed and not row.cells[0].has_organism
        return ordered if len(specific) > (0 if is_transposed else 1) else {}
