"""Finding the words that name a row's specimen: a field's value, a title or a table cell."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from taxalink.clinical.lab.sheet import Cell, Kind, Row
from taxalink.core import Specimen
from taxalink.core.overlaps import longest

_NONE = "none"  # the `[specimens]` list for serum and the like, which have no specimen kind
_LONGEST_TITLE = 12  # words
_MOST_IN_A_CELL = 2  # words beside the name of a specimen
_LONGEST_LABEL = 8  # words before a colon


class Sample(NamedTuple):
    """Words that name a specimen. `kinds` is empty for serum, which has no specimen kind."""

    kinds: tuple[Specimen, ...]
    tokens: range
    cell: Cell
    labelled: bool = False
    """Whether it is a field's value, as in "Muestra: orina"."""

    @property
    def is_vague(self) -> bool:
        return self.kinds == (Specimen.OTHER,)


def samples_in(row: Row) -> Iterator[Sample]:
    """Yield at most one sample for each cell of a row. Prose is left to the context rules."""
    labelled = False
    for cell in () if row.is_prose else row.cells:
        label = next((at for at in cell.find("specimen_label") if _is_label(cell, at)), None)
        labelled = labelled or bool(label)
        start = label.stop if label else cell.tokens.start
        found = _names(cell, range(start, cell.tokens.stop if labelled else _end_of_title(cell)))
        if not (found or labelled or cell.subjects or cell.values) and _is_a_culture(cell):
            found = _names(cell, cell.tokens)  # "Cultivo de secreción: absceso"
        if found and (labelled or _is_title(cell, found)):
            yield _sample(cell, found, labelled)
        # The next cell is the value if this one is only the label, or is one of a form's choices.
        labelled = labelled and (not cell.words(start) or cell.has_box)


def mentioned_in(rows: Iterable[Row]) -> Iterator[Sample]:
    """Yield the specimens that the rows name anywhere but in a letterhead, even in prose."""
    for cell in (cell for row in rows for cell in row.cells if not cell.find("department")):
        if found := _names(cell, cell.tokens):
            yield _sample(cell, found, labelled=False)


def names_organism(row: Row) -> bool:
    """Return whether a row names an organism, or a resistant strain such as "SARM"."""
    markers = (subject.about for subject in row.subjects if subject.kind == Kind.MARKER)
    return row.has_organism or any(marker.names_a_strain for marker in markers)


def _is_label(cell: Cell, label: range) -> bool:
    """Return whether a word labels a field: it fills its cell, or a colon soon follows."""
    following = cell.keys[label.stop - cell.tokens.start :][:3]
    if cell.row.is_split and all(at in label for at in cell.words()):
        return True
    return bool({":", "="}.intersection(following)) and not following[0].isalpha()


def _is_a_culture(cell: Cell) -> bool:
    return bool(cell.begins("sampled")) and len(cell.words()) <= _LONGEST_TITLE


def _end_of_title(cell: Cell) -> int:
    """Return where a cell's title may end: at its label's colon, or at the end of a short cell."""
    keys, tokens = cell.row.sheet.keys, cell.tokens
    is_colon = (at for at in tokens if keys[at] == ":")
    times = {at for at in tokens[1:-1] if keys[at - 1].isdigit() and keys[at + 1].isdigit()}
    colon = next((at for at in is_colon if at not in times), None)
    if colon is not None and not cell.begins("test_label"):
        return colon if len(cell.words(stop=colon)) <= _LONGEST_LABEL else tokens.start
    return tokens.stop if len(cell.words()) <= _LONGEST_TITLE else tokens.start


def _names(cell: Cell, within: range) -> list[tuple[range, str]]:
    """Return the specimen names among these tokens, except those inside an organism's name."""
    lists = cell.row.sheet.note.language.context.specimens if within else {}
    taken = {at for subject in cell.subjects if subject.tokens[1:] for at in subject.tokens}
    found = [
        (tokens, kind)
        for kind, cues in lists.items()
        for tokens in cell.find(cues)
        if tokens.start in within and tokens.start not in taken
        if not cell.row.is_unticked(tokens)
    ]
    return longest(found, lambda each: each[0])


def _is_title(cell: Cell, found: Sequence[tuple[range, str]]) -> bool:
    """Return whether words such as "piel" or "sangre" are the title of a sample here."""
    row = cell.row
    labels_organism = (row.is_split or ":" in cell.keys) and names_organism(row)
    if cell.find("sampled") or labels_organism:
        return True
    if len(row.cells) == 2 and row.values:
        return False  # "Sangre | Negativo", of a dipstick
    aside = cell.tokens.start + cell.keys.index("(") if "(" in cell.keys[1:] else None
    others = [at for at in cell.words(stop=aside) if not any(at in name for name, _ in found)]
    return found[0][0].start < (aside or cell.tokens.stop) and len(others) <= (
        _MOST_IN_A_CELL if row.is_split else 0
    )


def _sample(cell: Cell, found: Sequence[tuple[range, str]], labelled: bool) -> Sample:
    """Return one sample for the names. It has several kinds only in a list: "sangre y orina"."""
    note, keys = cell.row.sheet.note, cell.row.sheet.keys
    order = list(note.language.context.specimens)
    tokens, kind = min(found, key=lambda each: order.index(each[1]))
    listed = [
        other
        for name, other in found
        if note.grammar.conjunctions.intersection(keys[max(0, name.start - 1) : name.stop + 1])
    ]
    # A vaginal and rectal swab is one screen.
    kinds = [kind, *listed] if kind in listed and kind != Specimen.SCREENING else [kind]
    return Sample(
        tuple(Specimen(k) for k in dict.fromkeys(kinds) if k != _NONE), tokens, cell, labelled
    )
