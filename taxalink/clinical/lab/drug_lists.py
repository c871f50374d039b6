"""Drugs and their interpretations within a sentence or a cell.

An interpretation either follows its drugs ("oxacilina >=4 R") or leads a list of them ("sensible a
amikacina y colistina").
"""

from itertools import pairwise

from taxalink.clinical.lab.sheet import Cell, Kind, Subject, Value
from taxalink.core import Susceptibility
from taxalink.core.phrase import Phrase

_DOSE = Phrase(r"\d+( · \d+)? (g|gr|mg|mu|mui)(?! / m?l(\s|$))")
_LIST_MARKS = frozenset(",;/-+")
_LONGEST_GAP = 24  # tokens between two drugs of a list
_LONGEST_TITLE = 8  # tokens of a line that only opens a list
_MOST_UNKNOWN = 3  # words in a list that may name a drug missing from `drugs.tsv`


class DrugLists:
    """A reader that takes cells in the note's order, since a list may continue on the next line."""

    def __init__(self) -> None:
        self._open: Value | None = None

    def read(self, cell: Cell) -> dict[Subject, list[Value]]:
        """Return the interpretations that the cell's own words give each of its drugs."""
        drugs = cell.of(Kind.DRUG)
        goes_on = self._open and drugs and not cell.words(stop=drugs[0].tokens.start)
        leading = self._open if goes_on and not cell.row.values else None
        self._open = None
        if not drugs and (
            cell.row.is_prose or len(cell.tokens) > _LONGEST_TITLE or cell.keys[-1] == "."
        ):
            return {}
        given: dict[Subject, list[Value]] = {}
        waiting: list[Subject] = []
        """The most recent drugs, to which a following interpretation would apply."""
        end = cell.tokens.start
        items: list[Subject | Value] = [*drugs, *_interpretations(cell)]
        items.sort(key=lambda item: item.tokens.start)
        for item, following in pairwise([*items, None]):
            if isinstance(item, Subject):
                if not _continues_list(cell, end, item):
                    leading, waiting = None, []
                if leading:
                    given[item] = [leading]
                if leading or any(map(str.isdigit, cell.row.sheet.keys[end : item.tokens.start])):
                    waiting = []  # a drug with a value of its own shares no later interpretation
                waiting, end = [*waiting, item], item.tokens.stop
            elif item:
                trails = bool(waiting) and _is_bare(cell, end, item.tokens.start)
                start = _start_of_list(cell, item, following)
                has_link = start and cell.words(item.tokens.stop, start)
                if start and (leading or has_link or not trails):
                    leading, waiting, end = item, [], start
                elif trails and _closes(cell, item, following):
                    for drug in waiting:
                        given[drug] = [*([] if leading else given.get(drug, [])), item]
                    leading, end = None, item.tokens.stop
                    waiting = waiting[-1:] if isinstance(following, Value) else []
        if cell.keys[-1] != "." and _is_bare(cell, end, cell.tokens.stop):
            self._open = leading
        return given


def _interpretations(cell: Cell) -> list[Value]:
    """Return a cell's interpretations, counting "resistencia a" as R, though it may be negated."""
    values = [value for value in cell.values if isinstance(value.meaning, Susceptibility)]
    taken = {at for value in values for at in value.tokens}
    nouns = [] if cell.find("induced") else cell.find("resistance")
    return values + [
        Value(Susceptibility.RESISTANT, n, cell) for n in nouns if n.start not in taken
    ]


def _start_of_list(cell: Cell, value: Value, following: Subject | Value | None) -> int | None:
    """Return where the list that an interpretation leads would begin, if it can lead one."""
    start, keys = value.tokens.stop, cell.row.sheet.keys
    for link in cell.find("link"):
        if start <= link.start <= start + 1 and all(map(str.isalpha, keys[start : link.start])):
            return link.stop
    if start < cell.tokens.stop and keys[start] in (":", "="):
        return start + 1
    if (
        keys[value.tokens.start] == "i" and value.tokens.start > cell.tokens.start + 1
    ):  # Catalan's "and", and English's pronoun
        return None
    if isinstance(following, Subject):
        return start if set(keys[start : following.tokens.start]) <= set("-()]") else None
    is_title = not cell.row.is_split and cell.answer and len(keys[value.tokens.start]) > 1
    return start if is_title else None


def _continues_list(cell: Cell, start: int, drug: Subject) -> bool:
    """Return whether only list words join a drug to the previous one, and no dose follows it."""
    sheet = cell.row.sheet
    keys = sheet.keys[start : drug.tokens.start]
    if len(keys) > _LONGEST_GAP or cell.lists(_DOSE, drug.tokens.stop):
        return False
    unknown, depth = 0, 0
    for at, key in enumerate(keys, start):
        depth += (key == "(") - (key == ")")
        if depth < 0 or unknown > _MOST_UNKNOWN:
            return False
        if depth:
            continue
        if key in _LIST_MARKS or key in sheet.note.grammar.conjunctions:
            unknown = 0
        elif not cell.only("between", "link", "mic", start=at, stop=at + 1):
            unknown += 1
    return not unknown


def _is_bare(cell: Cell, start: int, stop: int) -> bool:
    """Return whether the range has only a measurement, punctuation or a verb such as "es"."""
    words = ("mic", "between", "screen", "mark", "susceptible", "intermediate", "resistant")
    return stop - start <= _LONGEST_GAP and cell.only(*words, start=start, stop=stop)


def _closes(cell: Cell, value: Value, following: Subject | Value | None) -> bool:
    """Return whether an interpretation can end a list. A single letter before a word cannot."""
    stop = value.tokens.stop
    if len(cell.row.sheet.keys[stop - 1]) > 1 or (following and following.tokens.start == stop):
        return True
    return _is_bare(cell, stop, stop + 1) or bool(cell.row.subjects_between(stop, stop + 1))
