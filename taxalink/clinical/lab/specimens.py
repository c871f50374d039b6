"""Finding each row's specimen in a report's layout: in a cell, a field or a heading above."""

from collections.abc import Sequence
from itertools import islice, takewhile

from taxalink.clinical.lab.samples import Sample, mentioned_in, names_organism, samples_in
from taxalink.clinical.lab.sheet import Cell, Row, Sheet, over
from taxalink.core import Assertion, Specimen
from taxalink.support.threads import cached_property

_MOST_ROWS = 100  # under a row of specimens
_NEAREST_FOOTER = 3  # rows from an organism down to the field that gives its specimen


class Specimens:
    """The constructor reads the rows from the top, and notes which heading each is under."""

    def __init__(self, sheet: Sheet) -> None:
        self._in_row = {row: list(samples_in(row)) for row in sheet.rows}
        self._above: dict[Row, Sample] = {}
        self._columns: dict[Row, list[Sample]] = {}
        """By row, the specimens that head its table's columns."""
        self._kinds_in_table: dict[int | None, set[object]] = {}
        self._current: Sample | None = None
        self._answered = False
        """Whether the current heading has had its result."""
        self._without: list[Row] = []
        """The recent rows with an organism whose specimen may yet be given below."""
        self._fields_follow = False
        self._last: dict[Row, Sample | None] = {}
        self._latest: Sample | None = None
        for row in sheet.rows:
            self._read(row, self._in_row[row])
            self._latest = self._current or (None if self._in_row[row] else self._latest)
            self._last[row] = self._latest

    def beside(self, cell: Cell) -> Sample | None:
        """Return the specimen at the head of the cell's column, or in its own row of a table."""
        row, columns = cell.row, self._columns.get(cell.row, [])
        if heading := row.is_split and over(cell, [each.cell for each in columns], merged=True):
            return next(each for each in columns if each.cell is heading)
        own = self._in_row[row] if row.is_split else []
        inside = [each for each in own if each.cell is cell]
        before = [each for each in own if each.cell.left <= cell.left]
        several = sum(each.has_organism for each in row.cells) > 1
        return next(iter(inside or (before[-1:] if several else [])), _best(own) if own else None)

    def above(self, row: Row) -> Sample | None:
        """Return the specimen of the heading or field under which the row stands."""
        return self._above.get(row)

    def section(self, row: Row) -> Sample | None:
        """Return the last specimen heading before the row, even if its scope has ended."""
        return self._last[row]

    def throughout(self, row: Row, *, cultured: bool) -> Sample | None:
        """Return the specimen heading of a report's row, or else the report's only specimen.

        A `cultured` organism must have a specimen, so with no heading, any mention of one counts.
        """
        if sample := self.section(row):
            return sample
        return self._only if cultured or any(self._in_row.values()) else None

    @cached_property
    def _only(self) -> Sample | None:
        samples = [each for in_row in self._in_row.values() for each in in_row]
        distinct = {each.kinds: each for each in samples or mentioned_in(self._in_row)}
        return next(iter(distinct.values())) if len(distinct) == 1 else None

    def kind_at(self, cell: Cell) -> Specimen | None:
        sample = self.beside(cell) or self.above(cell.row)
        return sample.kinds[0] if sample and sample.kinds else None

    def _read(self, row: Row, samples: list[Sample]) -> None:
        if self._current and not row.is_split and self._is_one_of_several(self._current):
            self._current = self._latest = None
        if self._current and _ends_scope(row, self._current):
            self._current = None
        if row.is_split:
            self._kinds_in_table.setdefault(row.table, set()).update(s.kinds for s in samples)
        organism = names_organism(row)
        if _heads_columns(row, samples):
            self._take_columns(row, samples)
        elif samples and self._replaces(sample := _best(samples)):
            self._take_heading(sample, is_footer=sample.labelled and not organism)
        elif organism and not samples and (self._fields_follow or not self._current or _opens(row)):
            self._without += [row] * (not _is_letterhead(row))
        if not (current := self._current):
            return
        self._above[row] = current
        negative = not row.is_prose and any(v.meaning == Assertion.NEGATED for v in row.values)
        self._answered |= organism or negative
        is_own_line = current.cell.row is row and not (row.is_split or current.labelled)
        if is_own_line and negative and not (organism or _heads_indented_rows(row)):
            self._current = None  # "Urocultivo: negativo" heads nothing

    def _take_columns(self, row: Row, samples: list[Sample]) -> None:
        # The row of organisms may come just before that of their specimens.
        rows = row.sheet.rows[max(0, row.number - _NEAREST_FOOTER) : row.number]
        rows += takewhile(row.shares_table, islice(row.below(), _MOST_ROWS))
        self._columns |= dict.fromkeys(rows, samples)
        self._current = self._latest = None

    def _take_heading(self, sample: Sample, *, is_footer: bool) -> None:
        """Make a sample the current heading. A footer also covers rows just above that had none."""
        row = sample.cell.row
        near = [each for each in self._without if row.number - each.number <= _NEAREST_FOOTER]
        if is_footer and near:
            self._fields_follow = True
            self._above |= dict.fromkeys(row.sheet.rows[near[0].number : row.number], sample)
        self._current, self._answered, self._without = sample, False, []

    def _is_one_of_several(self, sample: Sample) -> bool:
        """Return whether a sample applies only to its own row, in a table of several specimens."""
        row = sample.cell.row
        return row.is_split and not sample.labelled and len(self._kinds_in_table[row.table]) > 1

    def _replaces(self, sample: Sample) -> bool:
        if not (current := self._current):
            return True
        row, above = sample.cell.row, current.cell.row
        is_none = not (sample.kinds or sample.labelled or sample.cell.find("sampled"))
        if is_none and row.is_split and row.values:
            return False  # a test of the same sample: "Sangre oculta | Negativo"
        if row.is_split and row.shares_table(above) and sample.kinds == current.kinds:
            return sample.labelled  # a table repeats it in each row
        if self._answered or current.is_vague or not current.labelled:
            return True
        # Until a field has had its result, a test's title or a vaguer field only adds to it.
        return sample.labelled and not (sample.is_vague and current.kinds)


def _ends_scope(row: Row, heading: Sample) -> bool:
    """Return whether a row ends a heading's scope, as a clinical section or the next date does."""
    if row.begins_clinical_section:
        return True
    if heading.labelled:
        return False
    title = heading.cell.row
    if row.is_split:
        return False
    if row.begins_with_date and title.begins_with_date:
        return True
    is_apart = row.follows_blank_line and row.number > title.number + 1
    says_little = (row.is_prose and not row.subjects) or (
        is_apart and (row.is_prose or not row.subjects)
    )
    return says_little and not row.values


def _opens(row: Row) -> bool:
    """Return whether a row is the title of a new test, whose own fields come below it."""
    is_alone = row.follows_blank_line and not (row.is_split or row.is_prose or row.values)
    return is_alone and bool(row.cells[0].find("assay"))


def _heads_indented_rows(row: Row) -> bool:
    below, indent = next(row.below(), None), row.sheet.indent
    return bool(
        below and below.begins_line and indent(below.tokens.start) > indent(row.tokens.start)
    )


def _heads_columns(row: Row, samples: Sequence[Sample]) -> bool:
    """Return whether each specimen has a column, rather than one sample filling several cells."""
    if not row.is_split or row.values or len({each.kinds for each in samples}) < 2:
        return False
    labels = (cell for cell in row.cells[1:] if cell.colon or not cell.has_digit)
    has_fields = any(cell.begins("specimen_label") for cell in labels)
    is_form = any(cell.has_box for cell in row.cells)
    is_data = row.begins_with_date or names_organism(row)
    return 2 * len(samples) > len(row.cells) and not (has_fields or is_form or is_data)


def _is_letterhead(row: Row) -> bool:
    return any(cell.find("department") or cell.find("discipline") for cell in row.cells)


def _best(samples: Sequence[Sample]) -> Sample:
    """Return the most informative sample: a specific kind over "other", a field over a title."""
    return min(samples, key=lambda sample: (sample.is_vague, not sample.labelled))
