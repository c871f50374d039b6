"""The rows of a report that are about no patient: legends, cut-offs, titles and standing advice."""

from collections.abc import Iterator
from itertools import pairwise

from taxalink.clinical.lab.cutoffs import Part, measured
from taxalink.clinical.lab.sheet import Cell, Kind, Row, Subject
from taxalink.core import Assertion, Susceptibility

_LONGEST_DEFINITION = 9  # tokens from a sign to the word that the abbreviation stands for


def is_legend(row: Row, *, below_results: bool) -> bool:
    """Whether a row explains abbreviations or cut-offs: "BLEE = betalactamasa de espectro…"."""
    keys = row.sheet.keys
    signs = {"=", ":"} if below_results else {"="}
    if row.is_prose and "=" not in keys[row.tokens.start : row.tokens.stop]:
        return False
    for cell in row.cells:
        if signs.isdisjoint(keys[cell.tokens.start : cell.tokens.stop]):
            continue
        for (short, meaning), (long, other) in pairwise(
            sorted(_terms(cell), key=lambda t: t[0].start)
        ):
            between = keys[short.stop : long.start]
            sign = next((key for key in between[:2] if key in signs), None)
            abbreviation = len(short) <= 3 and row.sheet.note.tokens.texts[short.start].isupper()
            defined = (
                sign and abbreviation and meaning == other and len(between) <= _LONGEST_DEFINITION
            )
            if defined and (sign == "=" or _only_defines(cell, short)):
                return True
    if row.subjects and any(sign in keys[row.tokens.start : row.tokens.stop] for sign in "<>≤≥"):
        read = measured([Part(cell, cell.tokens) for cell in row.cells])
        return len(read.limits) > 1 and not (read.numbers or read.results)
    return False


def is_advice(subject: Subject, *, anywhere: bool) -> bool:
    """Whether a sentence speaks of the subject after a word such as "should" or "si"."""
    cell = subject.cell
    if len(cell.words()) < 6 or len(subject.row.cells) > 2:
        return False
    return any(anywhere or tokens.start < subject.tokens.start for tokens in cell.find("advice"))


def _only_defines(cell: Cell, short: range) -> bool:
    """After a colon there may be a result instead: "EPC: Klebsiella productora de carbapenemasa"."""
    codes = {s.target.code.taxids for s in cell.of(Kind.MENTION) if s.target.code}
    results = any(isinstance(value.meaning, Assertion) for value in cell.values)
    own = any(s.tokens.start == short.start for s in cell.of(Kind.MARKER))
    return not results and (len(codes) <= 1 or not own)


def _terms(cell: Cell) -> Iterator[tuple[range, object]]:
    """Yield the words that may be defined or may define, each with what it means."""
    drugs = cell.of(Kind.DRUG)
    for subject in cell.of(Kind.MARKER):
        if subject.about.table != "enzyme":
            yield subject.tokens, subject.about.rule.category
    for drug in drugs:
        kinds = {"methicillin": "methicillin", "vancomycin": "vancomycin"}
        yield drug.tokens, kinds.get(drug.about.name, drug.about)
    if not drugs:
        yield from (
            (v.tokens, v.meaning) for v in cell.values if isinstance(v.meaning, Susceptibility)
        )
