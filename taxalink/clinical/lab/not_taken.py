"""Telling the drugs of an antibiogram or an allergy from those that a patient took."""

from collections.abc import Sequence

from taxalink.clinical.lab.drugs import table_stems
from taxalink.clinical.lab.findings import Findings
from taxalink.clinical.lab.headings import Headings
from taxalink.clinical.lab.sheet import Kind, Sheet, Subject
from taxalink.core import Code, Label
from taxalink.kb import Store
from taxalink.kb.store import per_kb
from taxalink.kb.terms import stems
from taxalink.lexicon.span import Span

_PAUSES = frozenset(",;.")
_SHARE_OF_DRUGS = 0.15  # of a list of drugs, since only some have a known ending


def is_a_term(mention: Subject) -> bool:
    return bool(mention.target.code and mention.target.code.term)


def is_a_drug(mention: Subject) -> bool:
    """Return whether a terminology's concept is spelt as a drug, or many of the others are."""
    note, code = mention.row.sheet.note, mention.target.code
    if not (code and code.term):
        return False
    written = note.key(Span(mention.tokens.start, mention.tokens.stop))
    is_spelt = _is_spelt_as_a_drug(note.kb, written) or _is_drug_code(note.kb, code)
    return is_spelt or _is_of_drugs(note.kb, Label(code.label))


@per_kb
def _is_drug_code(kb: Store, code: Code) -> bool:
    return _is_spelt_as_a_drug(kb, kb.describe(code))


@per_kb
def _is_of_drugs(kb: Store, label: Label) -> bool:
    names = kb.terminologies[label].sample() if label in kb.terminologies else []
    return sum(_is_spelt_as_a_drug(kb, name) for name in names) > _SHARE_OF_DRUGS * len(names)


def _is_spelt_as_a_drug(kb: Store, name: str) -> bool:
    return stems(name) in table_stems() or kb.grammar.is_drug(name)


def not_taken(terms: Sequence[Subject], sheet: Sheet, headings: Headings) -> dict[Subject, str]:
    """Return the drugs that are only tested or not tolerated, each with the words that say so.

    A term that is not known for a drug is an allergen only if nothing else is in its list.
    """
    drugs = set(filter(is_a_drug, terms))
    findings = Findings(sheet, headings).all if drugs else []
    tested = {at: finding for finding in findings for at in finding.subject.tokens}
    found = {}
    for term in terms:
        if term in drugs and (finding := tested.get(term.tokens.start)):
            values = [*finding.cell.values, *term.row.values]
            found[term] = sheet.text(values[0].tokens if values else finding.subject.tokens)
        elif words := (_allergy(term, headings) if term in drugs else _allergy_to(term)):
            found[term] = sheet.text(words)
    return found


def _allergy_to(term: Subject) -> range | None:
    """Return the word for an allergy that leads a list of nothing but terms, up to this one."""
    cell, note = term.cell, term.row.sheet.note
    cues = [cue for cue in cell.find("allergy") if cue.stop <= term.tokens.start]
    if not cues or not (note.keys[cues[-1].stop] == ":" or cell.lists("link", cues[-1][-1])):
        return None  # "anafilaxia con disnea" names no allergen
    named = {at for each in cell.of(Kind.MENTION) for at in each.tokens}
    words = cell.words(cues[-1].stop, term.tokens.stop)
    is_list = all(
        not note.grammar.is_disease(note.keys[at])
        if at in named
        else note.keys[at] in note.grammar.conjunctions or cell.lists("between", at)
        for at in words
    )
    return cues[-1] if is_list and ";" not in note.keys[cues[-1].stop : term.tokens.start] else None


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
