"""A note as rows of cells. Each table line is a row, and any other sentence is a one-cell row."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from taxalink.clinical.context.masked import Target
from taxalink.clinical.context.segments import BOXES, PARAGRAPH, SENTENCE, Segments
from taxalink.core import NO_CODE, Assertion, Susceptibility
from taxalink.core.overlaps import longest
from taxalink.core.phrase import Phrase
from taxalink.core.tables import TableRow
from taxalink.support.threads import cached_property

# The meaning of each `[lab]` word list. A trait only masks a result word inside it.
_MEANINGS: Mapping[str, Assertion | Susceptibility | None] = {
    "trait": None,
    "susceptible": Susceptibility.SUSCEPTIBLE,
    "intermediate": Susceptibility.INTERMEDIATE,
    "resistant": Susceptibility.RESISTANT,
    "positive": Assertion.AFFIRMED,
    "negative": Assertion.NEGATED,
    "pending": Assertion.UNCERTAIN,
    "not_done": Assertion.UNKNOWN,
}
_FEWEST_IN_PROSE = 7  # words
_LONGEST_LABEL = 6  # tokens before a colon
_LONGEST_SUBHEADING = 12  # tokens
_MOST_IN_A_FIELD = 4  # sentences
_LONGEST_MIC = 3  # digits
_LONGEST_ROW = 300  # tokens
_LONGEST_INDENT = 300  # characters


class Kind(Enum):
    MENTION = auto()
    MARKER = auto()
    """An enzyme, a gene, a mechanism, or a resistant strain's name."""
    DRUG = auto()


@dataclass(eq=False)
class Subject:
    """A mention, marker or drug for which a result may be given."""

    kind: Kind
    target: Target
    cell: "Cell"
    about: Any = None
    """A `Drug` or a `Marker`."""

    @property
    def tokens(self) -> range:
        return range(self.target.start, self.target.stop)

    @property
    def row(self) -> "Row":
        return self.cell.row


class Value(NamedTuple):
    """Words that give a test's result, or a drug's interpretation."""

    meaning: Assertion | Susceptibility
    tokens: range
    cell: "Cell"


@dataclass(eq=False)
class Cell:
    row: "Row"
    number: int
    """Its index among the non-empty cells of its row."""
    tokens: range
    left: int
    right: int
    """Its horizontal extent, from `left` to `right`, comparable within one table."""
    subjects: list[Subject] = field(default_factory=list)
    _found: dict[str | Phrase, list[range]] = field(default_factory=dict)

    @cached_property
    def keys(self) -> list[str]:
        return self.row.sheet.keys[self.tokens.start : self.tokens.stop]

    def find(self, words: str | Phrase) -> list[range]:
        """Return the tokens of each match of a pattern, or of a list of the `[lab]` words."""
        if words not in self._found:
            cues = self.row.sheet.words[words] if isinstance(words, str) else words
            (text, offsets), first = self._folded, self.tokens.start
            self._found[words] = [
                range(first + bisect_right(offsets, start) - 1, first + bisect_left(offsets, end))
                for start, end in cues.spans(text)
            ]
        return self._found[words]

    def begins(self, *lists: str) -> range | None:
        """Return a match of one of these lists that no other word precedes."""
        firsts = (tokens for name in lists for tokens in self.find(name)[:1])
        return next((tokens for tokens in firsts if not self.words(stop=tokens.start)), None)

    def only(self, *lists: str, start: int = 0, stop: int | None = None) -> bool:
        """Return whether every word of the cell, or of a part of it, is in one of these lists."""
        return all(any(self.lists(name, at) for name in lists) for at in self.words(start, stop))

    def lists(self, name: str | Phrase, token: int) -> bool:
        """Return whether the token is part of a match of this list."""
        found = self.find(name)
        at = bisect_right(found, token, key=lambda tokens: tokens.start)
        return bool(at) and token in found[at - 1]

    def words(self, start: int = 0, stop: int | None = None) -> list[int]:
        """Return the cell's tokens within these bounds that are made of letters."""
        keys = self.row.sheet.keys
        stop = self.tokens.stop if stop is None else min(stop, self.tokens.stop)
        return [at for at in range(max(start, self.tokens.start), stop) if keys[at].isalpha()]

    def of(self, *kinds: Kind) -> list[Subject]:
        return [subject for subject in self.subjects if subject.kind in kinds]

    def has(self, *kinds: Kind) -> bool:
        return any(subject.kind in kinds for subject in self.subjects)

    @cached_property
    def has_organism(self) -> bool:
        """Whether it has a mention other than a marker or a label such as "germen"."""
        marked = {at for marker in self.of(Kind.MARKER) for at in marker.tokens}
        marked.update(
            drug.tokens.start for drug in self.of(Kind.DRUG) if drug.tokens == self.tokens
        )
        starts = (m.tokens.start for m in self.of(Kind.MENTION) if m.target.code != NO_CODE)
        return any(at not in marked and not self.lists("organism_label", at) for at in starts)

    @property
    def is_tested(self) -> bool:
        """Whether it names an organism, a marker or a drug."""
        return self.has_organism or self.has(Kind.MARKER, Kind.DRUG)

    @cached_property
    def colon(self) -> int | None:
        """The token that ends its label, if it has one."""
        return self.tokens.start + self.keys.index(":") if ":" in self.keys else None

    @property
    def has_digit(self) -> bool:
        return any(map(str.isdigit, self.keys))

    @property
    def has_box(self) -> bool:
        return not BOXES.isdisjoint(self.keys) or bool(
            self.find("box") or (self.find("mark") and self.words()[1:])
        )

    @cached_property
    def values(self) -> list[Value]:
        """Its results and interpretations, except a form's unticked options."""
        if self.keys == ["-"]:
            return [Value(Assertion.NEGATED, self.tokens, self)]
        found = [(tokens, name) for name in _MEANINGS for tokens in self.find(name)]
        return [
            Value(meaning, tokens, self)
            for tokens, name in longest(found, lambda each: each[0])
            if (meaning := _MEANINGS[name])
            if self._is_value(tokens) and not self.row.is_unticked(tokens)
        ]

    @cached_property
    def answer(self) -> Value | None:
        """The result, interpretation, yes or no that is the cell's only content."""
        ticks = {at for tick in self.find("mark") for at in tick}
        words = [at for at in self.words() if at not in ticks]
        if len(self.values) == 1 and set(self.values[0].tokens).issuperset(words):
            return self.values[0]
        for name, meaning in (("yes", Assertion.AFFIRMED), ("no", Assertion.NEGATED)):
            for tokens in self.find(name) if len(words) == 1 else ():
                if not self.row.is_unticked(tokens):
                    return Value(meaning, tokens, self)
        return None

    def _is_value(self, tokens: range) -> bool:
        """Reject signs and letters as in "Ag+Ac", "S. aureus", "R/O", "S25-4031" and "it's"."""
        note, keys, last = self.row.sheet.note, self.row.sheet.keys, tokens.stop - 1
        mark, word = [*keys[tokens.stop : min(tokens.stop + 2, self.tokens.stop)], "", ""][:2]
        if keys[last] == "+":
            return not mark.isalnum()
        if len(keys[last]) > 2 or len(tokens) > 1:
            return True
        joined = (mark in (".", "/") and word.isalpha()) or keys[last - 1] in ("'", "/", "_")
        is_code = mark.isdigit() and (word in ("-", "/") or len(mark) > _LONGEST_MIC)
        joined |= is_code and note.tokens.starts[last + 1] == note.tokens.ends[last]
        capital = note.tokens.texts[last].isupper() or note.typography.in_lower_case
        return not joined and (capital or len(self.words()) == 1)

    @cached_property
    def _folded(self) -> tuple[str, list[int]]:
        pieces = [key and f" {key}" for key in self.keys]
        # A line break in place of the first space lets a pattern begin with "^".
        return "\n" + "".join(pieces)[1:], list(accumulate(map(len, pieces), initial=1))


@dataclass(eq=False)
class Row:
    """A table line or a sentence. Place its subjects before reading its cached properties."""

    sheet: "Sheet"
    number: int
    table: int | None = None
    """Its table's number, if it is a table row or a short line directly below one."""
    is_split: bool = False
    """Whether it is laid out in cells."""
    aligned: bool = True
    cells: list[Cell] = field(default_factory=list)

    @property
    def tokens(self) -> range:
        return range(self.cells[0].tokens.start, self.cells[-1].tokens.stop)

    @cached_property
    def keys(self) -> list[str]:
        return self.sheet.keys[self.tokens.start : self.tokens.stop]

    @cached_property
    def subjects(self) -> list[Subject]:
        return [subject for cell in self.cells for subject in cell.subjects]

    @cached_property
    def values(self) -> list[Value]:
        return [value for cell in self.cells for value in cell.values]

    @property
    def has_organism(self) -> bool:
        return any(cell.has_organism for cell in self.cells)

    @cached_property
    def has_interpretation(self) -> bool:
        """Whether it has an S, an I or an R."""
        return any(isinstance(value.meaning, Susceptibility) for value in self.values)

    @cached_property
    def has_only_names(self) -> bool:
        """Whether every word in it is part of a subject."""
        names = {at for subject in self.subjects for at in subject.tokens}
        return all(names.issuperset(cell.words()) for cell in self.cells)

    @property
    def follows_blank_line(self) -> bool:
        return self.sheet.segments.breaks.get(self.tokens.start) == PARAGRAPH

    @property
    def begins_line(self) -> bool:
        return self.sheet.segments.breaks.get(self.tokens.start) != SENTENCE

    @property
    def first_of_line(self) -> "Row":
        """The sentence that begins this row's line, looking only a few sentences back."""
        near = self.sheet.rows[max(0, self.number - _MOST_IN_A_FIELD) : self.number + 1]
        return next((row for row in reversed(near) if row.begins_line), near[0])

    @cached_property
    def is_prose(self) -> bool:
        """Whether it is a sentence, and not a heading, a labelled field or a row of cells."""
        if self.is_split or ":" in self.keys[:_LONGEST_LABEL]:
            return False
        long = sum(map(str.isalpha, self.keys)) >= _FEWEST_IN_PROSE
        return not self.begins_line or (long and self.keys[-1] == ".")

    @cached_property
    def begins_clinical_section(self) -> bool:
        """Whether it is a heading of a clinician's note, such as "Plan:", which ends a report."""
        if self.is_split or self.is_prose or not (label := self.cells[0].begins("clinical")):
            return False
        following = self.keys[label.stop - self.tokens.start :]
        return (":" in following[:4] or len(following) < 3) and not self.values

    @property
    def begins_with_date(self) -> bool:
        day, mark, month = [*self.keys[:3], "", ""][:3]
        return day.isdigit() and mark in ("/", "-") and month.isdigit()

    def subjects_between(self, start: int, stop: int) -> list[Subject]:
        """Return the row's subjects that begin within this range of tokens."""
        first, last = (bisect_left(self.subjects, at, key=_start) for at in (start, stop))
        return self.subjects[first:last]

    def below(self) -> Iterator["Row"]:
        rows = self.sheet.rows
        return (rows[at] for at in range(self.number + 1, len(rows)))

    def shares_table(self, other: "Row") -> bool:
        return self.table is not None and self.table == other.table

    def is_unticked(self, tokens: range) -> bool:
        """Return whether these words have an empty check box.

        A box comes before its words, unless the row ends in one.
        """
        if not self._empty_boxes:
            return False
        if next(key for key in reversed(self.keys) if key not in (".", "")) in BOXES | {")"}:
            return any(box.start == tokens.stop for box in self._empty_boxes)
        return any(box.stop == tokens.start for box in self._empty_boxes)

    @cached_property
    def _empty_boxes(self) -> list[range]:
        return [box for cell in self.cells for box in cell.find("box")]


class Sheet:
    def __init__(self, segments: Segments, mentions: Iterable[Target]) -> None:
        self.segments, self.note, self.keys = segments, segments.note, segments.keys
        self.words = self.note.language.context.lab
        self.rows: list[Row] = []
        tables = {row.tokens.start: row for row in segments.table_rows}
        # Very long sentences are cut, so that the work on a row stays small.
        cuts = (range(a, b, _LONGEST_ROW) for a, b in pairwise(segments.starts))
        inside = {at for each in mentions for at in range(each.start + 1, each.stop)}
        starts = {at for each in cuts for at in each} - (inside - tables.keys())
        for start, stop in pairwise(sorted({*starts, len(self.keys)})):
            rest = range(max(start, self.rows[-1].tokens.stop if self.rows else 0), stop)
            if given := tables.get(start):
                self.rows.append(self._table_row(given))
            elif any(self.keys[rest.start : rest.stop]):
                self.rows.append(self._sentence(rest))
        self.cells = [cell for row in self.rows for cell in row.cells]

    def cell_at(self, token: int) -> Cell:
        return self.cells[max(0, bisect_right(self.cells, token, key=_start) - 1)]

    def text(self, tokens: range) -> str:
        """Return these tokens as the note has them."""
        starts, ends = self.note.tokens.starts, self.note.tokens.ends
        return self.note.document.text[starts[tokens.start] : ends[tokens.stop - 1]]

    def indent(self, token: int) -> int:
        """Return how far along its line a token is, in characters."""
        start = self.note.tokens.starts[token]
        before = self.note.document.text[max(0, start - _LONGEST_INDENT) : start]
        return len(before.rpartition("\n")[2].expandtabs())

    def _table_row(self, given: TableRow) -> Row:
        row = Row(self, len(self.rows), given.table, True, given.aligned)
        row.cells = [Cell(row, number, *cell) for number, cell in enumerate(given.cells)]
        last = row.cells[-1]  # it may go on in the next line
        stop = min(self.segments.at(last.tokens.stop - 1).stop, last.tokens.stop + _LONGEST_ROW)
        last.tokens = self.segments.trimmed(range(last.tokens.start, stop))
        return row

    def _sentence(self, tokens: range) -> Row:
        row, left, right = Row(self, len(self.rows)), 0, 1
        tokens = self.segments.trimmed(tokens)
        above = self.rows[-1] if self.rows else row
        if above.table is not None and len(tokens) < _LONGEST_SUBHEADING:
            row.table, row.aligned = above.table, above.aligned
            if row.aligned:
                left = self.indent(tokens.start)
                right = left + len(self.text(tokens))
        row.cells = [Cell(row, 0, tokens, left, right)]
        return row


def over(cell: Cell, headings: Sequence[Cell], *, merged: bool = False) -> Cell | None:
    """Return the one of `headings`, from a row of the same table, that is in the cell's column.

    With `merged`, a heading also covers the columns to its right, up to the next heading.
    """
    if not headings or not headings[0].row.shares_table(cell.row):
        return None

    def overlap(other: Cell) -> int:
        return min(cell.right, other.right) - max(cell.left, other.left)

    nearest = max(headings, key=overlap)
    if overlap(nearest) > 0:
        return nearest
    if merged and (before := [other for other in headings if other.left <= cell.left]):
        return before[-1]
    return nearest if cell.row.aligned and overlap(nearest) >= -1 else None


def _start(item: Subject | Cell) -> int:
    return item.tokens.start
