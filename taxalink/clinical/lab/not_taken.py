"""Telling the drugs of an antibiogram or an allergy from those that a patient took."""

from collections.abc import Sequence

from taxalink.clinical.lab.drugs import table_stems
from taxalink.clinical.lab.findings import Findings
from taxalink.clinical.lab.headings import Headings
from taxalink.clinical.lab.sheet import Kind, Sheet, Subject
from taxalink.kb.terms import stems
from taxalink.lexicon.span import Span

_PAUSES = frozenset(",;.")


def is_a_drug(mention: Subject) -> bool:
    """Return whether a mention is of a terminology's concept, and is spelt as a drug."""
    note, code = mention.row.sheet.note, mention.target.code
    if not (code and code.term):
        return False
    written = note.key(Span(mention.tokens.start, mention.tokens.stop))
    names = (written, note.kb.describe(code))
    return any(stems(name) in table_stems() or note.grammar.is_drug(name) for name in names)


def not_taken(drugs: Sequence[Subject], sheet: Sheet, headings: Headings) -> dict[Subject, str]:
    """Return the drugs that are only tested or not tolerated, each with the words that say so."""
    findings = Findings(sheet, headings).all if drugs else []
    tested = {at: finding for finding in findings for at in finding.subject.tokens}
    found = {}
    for drug in drugs:
        if finding := tested.get(drug.tokens.start):
            values = [*finding.cell.values, *drug.row.values]
            found[drug] = sheet.text(values[0].tokens if values else finding.subject.tokens)
        elif words := _allergy(drug, headings):
            found[drug] = sheet.text(words)
    return found


def _allergy(drug: Subject, headings: Headings) -> range | None:
    """Return the word for an allergy that follows the drug, or that leads the list that has it."""
    cell, keys = drug.cell, drug.row.sheet.keys
    cues = cell.find("allergy")
    for cue in cues:
        if cue.start == drug.tokens.stop and len(cue) == 1 and ":" not in keys[cue.stop :][:1]:
            return cue
    if not (before := [cue for cue in cues if cue.stop <= drug.tokens.start]):
        title = headings.titles.get(drug.row) or (drug.row.cells[0] if cell.number else None)
        leads = title and len(title.words()) <= 3 and title.begins("allergy")
        return leads if leads and _is_listed(drug, cell.tokens.start) else None
    follows_a_pause = keys[before[-1].stop] in _PAUSES
    return before[-1] if not follows_a_pause and _is_listed(drug, before[-1].stop) else None


def _is_listed(drug: Subject, start: int) -> bool:
    """Return whether only a list's other members, and remarks in brackets, lie before the drug."""
    cell, keys, depth = drug.cell, drug.row.sheet.keys, 0
    named = {at for each in cell.of(Kind.MENTION, Kind.DRUG) for at in each.tokens}
    unknown = 0
    for at in range(start, drug.tokens.start):
        depth += (keys[at] == "(") - (keys[at] == ")")
        if keys[at] == ";":
            return False
        if keys[at] == "," or keys[at] in cell.row.sheet.note.grammar.conjunctions:
            unknown *= unknown > 1  # one word alone is a member that the terminology lacks
        elif keys[at].isalpha() and not (depth or at in named or cell.lists("between", at)):
            unknown += 1
    return not unknown
