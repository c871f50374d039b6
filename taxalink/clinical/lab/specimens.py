"""The specimen that a report's layout gives a row: from a cell, a field or a heading above."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from taxalink.clinical.lab.sheet import Cell, Kind, Row, Sheet, over
from taxalink.core import Assertion, Specimen
from taxalink.core.overlaps import longest
from taxalink.names.lists import list_marks

_LONGEST_TITLE = 12  # words
_LONGEST_CELL = 8
_NEAREST_FOOTER = 3  # rows from an organism down to the field that gives its specimen


class Sample(NamedTuple):
    """Words that name a specimen. `kinds` is empty for a serum, which has none."""

    kinds: tuple[Specimen, ...]
    tokens: range
    cell: Cell
    labelled: bool = False
    """Whether it is a field's value, as in "Muestra: orina"."""


class Specimens:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._words = sheet.note.language.context.specimens
        self._above: dict[Row, Sample] = {}
        self._columns: dict[Row, list[Sample]] = {}
        self._in_row: dict[Row, list[Sample]] = {}
        self._follow_headings()

    def beside(self, cell: Cell) -> Sample | None:
        """Return the specimen in the cell's own row of a table, or at the head of its column."""
        columns = self._columns.get(cell.row, [])
        heading = over(cell, [sample.cell for sample in columns], merged=True)
        own = [s for s in self._in_row.get(cell.row, ()) if s.cell.row.is_split]
        before = [sample for sample in own if sample.cell.left <= cell.left]
        inside = [sample for sample in own if sample.cell is cell]
        if heading:
            return next(sample for sample in columns if sample.cell is heading)
        several = sum(map(names_organism, cell.row.cells)) > 1
        return next(iter(inside or (before[-1:] if several else []) or own), None)

    def above(self, row: Row) -> Sample | None:
        """Return the specimen of the heading or field under which the row stands."""
        return self._above.get(row)

    def _follow_headings(self) -> None:
        current: Sample | None = None
        columns: list[Sample] = []
        answered, orphans, footers = False, list[Row](), False
        for row in self._sheet.rows:
            if row.is_prose:
                # Prose ends a heading's scope, unless it tells what grew or follows a field.
                if current and not current.labelled and not (row.subjects or row.values):
                    current = None
            elif row.begins_clinical_section or (
                current
                and not current.labelled
                and row.begins_with_date
                and current.cell.row.begins_with_date
            ):
                current = None
            samples = self._in_row[row] = [] if row.is_prose else list(self._samples(row))
            if columns and not row.shares_table(columns[0].cell.row):
                columns = []
            organism = any(map(names_organism, row.cells))
            distinct = {sample.kinds for sample in samples if not sample.labelled or samples[1:]}
            if (
                row.is_split
                and len(distinct) > 1
                and not row.values
                and len({s.cell for s in samples if s.kinds}) > 1
                and not any(s.labelled for s in samples[1:])
                and _heads_columns(row, samples)
            ):
                columns = samples
                self._columns |= dict.fromkeys((o for o in orphans if o.shares_table(row)), columns)
            elif samples:
                sample = _chosen(samples)
                # The title of a test does not overrule the field before it.
                yields = current and current.labelled and not (answered or sample.labelled)
                refines = current and not answered and current.kinds == (Specimen.OTHER,)
                vaguer = (
                    current
                    and not answered
                    and current.labelled
                    and current.kinds
                    and sample.kinds == (Specimen.OTHER,)
                )
                if (refines or not yields) and not vaguer:
                    near = [o for o in orphans if row.number - o.number <= _NEAREST_FOOTER]
                    if sample.labelled and near and not organism:
                        footers = True
                        self._above |= dict.fromkeys(
                            self._sheet.rows[near[0].number : row.number], sample
                        )
                    current, answered, orphans = sample, False, []
            if organism and (footers or not current) and not samples:
                orphans.append(row)
            if current:
                self._above[row] = current
            if columns:
                self._columns[row] = columns
            negative = (
                any(value.meaning != Assertion.AFFIRMED for value in row.values)
                if samples
                else False
            )
            if (
                negative
                and current
                and current.cell.row is row
                and not row.is_split
                and not organism
                and not current.labelled
            ):
                current = None
            answered |= organism or (
                not row.is_prose and any(v.meaning == Assertion.NEGATED for v in row.values)
            )

    def _samples(self, row: Row) -> Iterator[Sample]:
        labelled = False
        for cell in row.cells:
            label = next(
                (at for at in cell.find("specimen_label") if self._is_label(cell, at)), None
            )
            start = label.stop if label else cell.tokens.start
            stop = cell.tokens.stop
            labelled = labelled or bool(label)
            if not labelled:
                stop = self._end_of_title(cell)
            if sample := self._named(cell, range(start, stop), labelled):
                yield sample
            labelled = bool(label) and not cell.words(start)

    def _is_label(self, cell: Cell, label: range) -> bool:
        """Whether the word labels a field: it fills its cell, or a colon soon follows."""
        following = self._sheet.keys[label.stop : min(label.stop + 3, cell.tokens.stop)]
        fills = (
            cell.row.is_split and not cell.words(stop=label.start) and not cell.words(label.stop)
        )
        return fills or (
            bool({":", "="}.intersection(following)) and not any(map(str.isalpha, following[:1]))
        )

    def _end_of_title(self, cell: Cell) -> int:
        """Return how much of a cell may name the specimen of its row or of those below."""
        keys, tokens = self._sheet.keys, cell.tokens
        most = _LONGEST_CELL
        colon = next((at for at in tokens if keys[at] == ":" and not keys[at - 1].isdigit()), None)
        if colon is not None and not cell.begins("test_label"):
            return colon if len(cell.words(stop=colon)) <= most else tokens.start
        return tokens.stop if len(cell.words()) <= _LONGEST_TITLE else tokens.start

    def _named(self, cell: Cell, within: range, labelled: bool) -> Sample | None:
        if not within:
            return None
        names = {at for subject in cell.subjects for at in subject.tokens}
        matches = [
            (tokens, kind)
            for kind, cues in self._words.items()
            for tokens in cell.find(cues)
            if tokens.start in within and tokens.start not in names
        ]
        found = longest(matches, lambda match: match[0])
        if not labelled and not self._is_title(cell, found):
            return None
        if not found:
            return None
        order = list(self._words)
        tokens, kind = min(found, key=lambda match: order.index(match[1]))
        marks = list_marks(self._sheet.note.grammar) - {",", "/"}
        keys = self._sheet.keys
        listed = [
            k
            for t, k in found
            if keys[t.start - 1] in marks or keys[min(t.stop, len(keys) - 1)] in marks
        ]
        kinds = dict.fromkeys(Specimen(each) for each in (kind, *listed) if each != "none")
        return Sample(() if kind == "none" else tuple(kinds), tokens, cell, labelled)

    def _is_title(self, cell: Cell, found: Sequence[tuple[range, str]]) -> bool:
        """Words such as "piel" or "sangre" are a title only where they speak of a sample."""
        if not found:
            return False
        named = {at for tokens, _ in found for at in tokens}
        row = cell.row
        alone = named.issuperset(cell.words()) and (
            len(row.cells) == 1 or not row.values or bool(row.subjects) or len(row.cells) > 2
        )
        return (
            alone
            or bool(cell.find("sampled"))
            or (row.is_split and any(map(names_organism, row.cells)))
        )


def names_organism(cell: Cell) -> bool:
    return cell.has_organism or any(marker.about.names_a_strain for marker in cell.of(Kind.MARKER))


def _heads_columns(row: Row, samples: Sequence[Sample]) -> bool:
    """Whether each specimen has a column, as opposed to one sample described in two cells."""
    return len(samples) >= len(row.cells) - 1 and not (
        len(samples) == 2 and samples[0].cell is row.cells[0] and len(row.cells) > 2
    )


def _chosen(samples: Sequence[Sample]) -> Sample:
    """Return the one that says the most: a field before a title, and a kind before "other"."""
    return min(samples, key=lambda sample: (sample.kinds == (Specimen.OTHER,), not sample.labelled))
