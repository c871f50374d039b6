"""The rows that explain abbreviations or cut-offs: "BLEE = betalactamasa de espectro extendido"."""

from collections.abc import Container, Iterator
from itertools import pairwise

from taxalink.clinical.lab.cutoffs import Part, measured
from taxalink.clinical.lab.sheet import Cell, Kind, Row, Sheet
from taxalink.core import Assertion, Resistance, Susceptibility

_LONGEST_DEFINITION = 9  # tokens from an abbreviation to the word that it stands for


def legends(sheet: Sheet) -> set[Row]:
    """Return the sheet's rows that are legends."""
    found, signs, tabled = set[Row](), {"="}, set[str]()
    for row in (row for row in sheet.rows if row.subjects):
        is_labelled = ":" in row.keys[:4] and row.cells[0].begins("legend")
        defines = any(_defines(c, signs, tabled) or _glosses(c, tabled) for c in row.cells)
        goes_on = not (row.begins_line or row.values) and sheet.rows[row.number - 1] in found
        if is_labelled or defines or goes_on or _gives_limits(row):
            found.add(row)
        if row.is_split:
            tabled.update(sheet.text(subject.tokens) for subject in row.subjects)
        if not row.is_prose and any(cell.values or cell.answer for cell in row.cells):
            signs = {"=", ":"}  # colons define only below the results; above, they mark fields
    return found


def _defines(cell: Cell, signs: set[str], tabled: Container[str]) -> bool:
    """Return whether a cell has an abbreviation, one of `signs`, and then its expansion.

    A colon always counts as a sign if a table above has used the abbreviation.
    """
    if {"=", ":"}.isdisjoint(cell.keys):
        return False
    sheet = cell.row.sheet
    for (short, meaning), (long, other) in pairwise(sorted(_terms(cell), key=lambda t: t[0].start)):
        between = sheet.keys[short.stop : long.start]
        is_short = len(short) <= 3 and sheet.note.tokens.texts[short.start].isupper()
        if is_short and meaning == other and len(between) <= _LONGEST_DEFINITION:
            is_known = sheet.text(short) in tabled and not cell.row.is_split
            if is_known and between[:1] == [":"] and not _has_worded_result(cell):
                return True
            sign = signs.intersection(between[:2])
            if "=" in sign or (sign and not _gives_result(cell, short)):
                return True
    return False


def _glosses(cell: Cell, tabled: Container[str]) -> bool:
    """Return whether a marker is followed by an unrecognised explanation that holds no result.

    A colon introduces an explanation only if a table above has used the marker.
    """
    sheet = cell.row.sheet
    for marker in cell.of(Kind.MARKER):
        at = marker.tokens.stop
        signs = ("=", ":") if sheet.text(marker.tokens) in tabled else ("=",)
        if at not in cell.tokens or sheet.keys[at] not in signs or len(cell.words(at)) < 3:
            continue
        answers = (*(value.tokens for value in cell.values), *cell.find("yes"), *cell.find("no"))
        names_more = any(each.tokens.start > at for each in cell.of(Kind.MARKER, Kind.MENTION))
        is_field = sheet.keys[at] == ":" and (names_more or cell.values)
        if not is_field and all(answer.start != at + 1 for answer in answers):
            return True
    return False


def _gives_result(cell: Cell, label: range) -> bool:
    """Return whether a colon introduces a result: "EPC: Klebsiella productora de carbapenemasa"."""
    taxa = {m.target.code.taxids for m in cell.of(Kind.MENTION) if m.target.code}
    of_marker = any(marker.tokens.start == label.start for marker in cell.of(Kind.MARKER))
    return _has_worded_result(cell) or (of_marker and len(taxa) > 1)


def _has_worded_result(cell: Cell) -> bool:
    return any(isinstance(value.meaning, Assertion) for value in cell.values)


def _terms(cell: Cell) -> Iterator[tuple[range, object]]:
    """Yield each span that may be an abbreviation or a definition, with its meaning."""
    for marker in cell.of(Kind.MARKER):
        if marker.about.table != "enzyme":
            yield marker.tokens, marker.about.rule.category
    for drug in cell.of(Kind.DRUG):  # "SARM" is defined by a drug: methicillin
        yield drug.tokens, drug.about.name if drug.about.name in set(Resistance) else drug.about
    if not cell.has(Kind.DRUG):
        verdicts = (value for value in cell.values if isinstance(value.meaning, Susceptibility))
        yield from ((value.tokens, value.meaning) for value in verdicts)


def _gives_limits(row: Row) -> bool:
    """Return whether a row has cut-offs and no value: "VHC: negativo <0,8; positivo >1"."""
    if {"<", ">", "≤", "≥"}.isdisjoint(row.keys):
        return False
    read = measured([Part(cell, cell.tokens) for cell in row.cells])
    return len(read.limits) > 1 and not (read.numbers or read.results)
