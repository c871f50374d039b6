"""Finding the subjects of a note's results: mentions, resistance markers and drugs."""

from collections.abc import Iterable
from typing import NamedTuple

from taxalink.clinical.context.masked import MaskedText, Target
from taxalink.clinical.context.reader import is_among
from taxalink.clinical.lab.drugs import drugs_in
from taxalink.clinical.lab.sheet import Cell, Kind, Sheet, Subject
from taxalink.core import Code
from taxalink.core.context_rules import Rule
from taxalink.core.overlaps import longest
from taxalink.core.tokens import name_key
from taxalink.kb.records import BACTERIA

FUNGI = Code.of(4751)
_NOT_TESTED_FOR = Code.of(7742, 33090, 6656, 6447)  # vertebrates, plants, arthropods, molluscs
_MARKERS = ("resistant_name", "susceptible_name", "enzyme", "mechanism")


class Marker(NamedTuple):
    table: str
    """The table of context rules that found it, such as "enzyme"."""
    rule: Rule

    @property
    def names_a_strain(self) -> bool:
        """Whether it stands for an organism too, as "SARM" does."""
        return self.table.endswith("name")


def place_mentions(sheet: Sheet, targets: Iterable[Target]) -> list[Subject]:
    """Put each mention in its cell, and return them in the note's order."""
    ordered = sorted(targets, key=lambda target: (target.start, -target.stop))
    return [_placed(sheet, Kind.MENTION, target) for target in ordered]


def place_markers_and_drugs(sheet: Sheet) -> None:
    """Put each marker and drug in its cell, even if it is part of a mention."""
    plain, rules = MaskedText(sheet.segments), sheet.note.language.context
    possible = rules.index.possible_in(set(plain.text.split()))
    found = [
        (plain.span(*match).tokens, Marker(table, rule))
        for table in _MARKERS
        for rule in rules[table]
        if rule.cues in possible
        for match in rule.cues.spans(plain.text)
    ]
    enzymes = set[int]()
    for tokens, marker in longest(found, lambda each: each[0]):
        _placed(sheet, Kind.MARKER, Target(tokens.start, tokens.stop), marker)
        # "CTX-M" and "OXA-48" are not drugs. "IMP" may be either, and its result decides.
        if marker.table == "enzyme" and not is_also_a_drug(sheet, tokens):
            enzymes.update(tokens)
    edges = [*(cell.tokens.start for cell in sheet.cells), len(sheet.keys)]
    for tokens, drug in drugs_in(sheet.note.tokens, edges):
        if tokens.start not in enzymes and _may_be_a_drug(sheet.cell_at(tokens.start), tokens):
            _placed(sheet, Kind.DRUG, Target(tokens.start, tokens.stop), drug)
    for cell in sheet.cells:
        cell.subjects.sort(key=lambda subject: subject.tokens.start)


def is_also_a_drug(sheet: Sheet, tokens: range) -> bool:
    """Return whether an enzyme could be imipenem's code: "IMP", "IMI 2", but not "IMP-1"."""
    keys = sheet.keys[tokens.start : tokens.stop]
    return keys[0] in ("imp", "imi") and "-" not in keys


def may_be_isolated(mention: Subject) -> bool:
    """Return whether a mention may be a bacterium or fungus, and so can have an antibiogram."""
    code, kb = mention.target.code, mention.row.sheet.note.kb
    if not (code and code.taxids):
        return False
    return code.taxids >= BACTERIA.taxids or is_among(kb, BACTERIA | FUNGI, Code(code.taxids))


def is_infectious(mention: Subject) -> bool:
    """Return whether a laboratory would test for the organism, unlike a food, pet or insect."""
    code, kb = mention.target.code, mention.row.sheet.note.kb
    return bool(code and code.taxids) and not is_among(kb, _NOT_TESTED_FOR, code)


def taxa_of(mention: Subject) -> frozenset[int]:
    return mention.target.code.taxids if mention.target.code else frozenset()


def is_in_a_name(subject: Subject) -> bool:
    """Return whether a marker or a drug is part of a mention."""
    return any(subject.tokens.start in mention.tokens for mention in subject.cell.of(Kind.MENTION))


def _may_be_a_drug(cell: Cell, tokens: range) -> bool:
    """Return whether a match can be a drug, unlike either word of "E. coli", or a list's "AND"."""
    sheet = cell.row.sheet
    word = sheet.keys[tokens.start]
    if len(word) == 1 or cell.lists("between", tokens.start):
        return len(cell.words()) == 1 and cell.row.is_split
    codes = (m.target.code for m in cell.of(Kind.MENTION) if tokens.start in m.tokens)
    return not any(
        f" {word}" in f" {name_key(sheet.note.kb.describe(c))}" for c in codes if c and c.taxids
    )


def _placed(sheet: Sheet, kind: Kind, target: Target, about: object = None) -> Subject:
    cell = sheet.cell_at(target.start)
    cell.subjects.append(subject := Subject(kind, target, cell, about))
    return subject
