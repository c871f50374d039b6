"""Labeling functions for people."""

from collections.abc import Iterator
from dataclasses import replace

from taxalink.core import HOMO_SAPIENS, Label
from taxalink.functions import shorthand, words
from taxalink.kb import Name, Store
from taxalink.kb.records import SHORTHAND
from taxalink.labeling.function import labeling_function
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span


@labeling_function("HUMAN")
def person(doc: Note, kb: Store) -> Iterator[Span]:
    """A word for a person. One that is also an adjective must be used as a noun: 'su médico'."""
    for hit in doc.names():
        if hit.name and hit.code == HOMO_SAPIENS and _is_a_noun(doc, hit, hit.name):
            yield hit


@labeling_function("HUMAN", trusted=True)
def ward_person(doc: Note, kb: Store) -> Iterator[Span]:
    """A person as wards write it: 'pcte', 'pte de 40 años', 'vive con su mama y su papa'."""
    for hit in shorthand.hits(doc, SHORTHAND):
        if (
            hit.name
            and hit.code == HOMO_SAPIENS
            and (not hit.name.ordinary or _is_patient(doc, hit))
        ):
            yield hit
    for word in doc.find(doc.cues["parent_homonym"]):
        if _is_parent(doc, word):
            yield word
            yield Span(word.start, word.stop, vetoes=True, label=Label.SPECIES)  # the potato


@labeling_function("HUMAN")
def person_phrase(doc: Note, kb: Store) -> Iterator[Span]:
    """A person with their sex, branch of the family or field: 'paciente varón', 'tío paterno'."""
    for hit in [*doc.found(person), *doc.found(ward_person)]:
        if not hit.vetoes and (whole := _with_details(doc, hit)) != hit:
            yield whole


def _with_details(doc: Note, hit: Span) -> Span:
    cues, word = doc.cues, doc.keys[hit.start]
    whole = doc.extended(hit, cues["leading_sex_or_branch"], cues["trailing_sex_or_branch"])
    if whole.stop > hit.stop and doc.keys[hit.stop] == "," and not cues["patient"].fills(word):
        return replace(whole, stop=hit.stop)
    if whole == hit and cues["has_a_field"].fills(word):
        return doc.extended(hit, cues["leading_field"], cues["trailing_field"])
    return whole


def _is_a_noun(doc: Note, hit: Span, name: Name) -> bool:
    word = doc.text(hit)
    if doc.cues["parent_homonym"].fills(word.lower()):
        return False
    if not word[1:].islower() and doc.cues["no_person_in_capitals"].fills(word.lower()):
        return doc.typography.in_capitals(hit.start)
    unaccented = word.isascii() and not name.text.isascii()
    if unaccented and word.isupper() and len(word) <= words.ACRONYM_LETTERS:  # "TIA"
        kin = doc.after(hit, doc.cues["trailing_sex_or_branch"]) or doc.after(
            hit, doc.cues["after_a_parent"]
        )
        return bool(
            kin
            or doc.before(hit, doc.cues["before_a_parent"])
            or doc.before(hit, doc.cues["possessive"])
        )
    if not name.ordinary or name.text.isupper():
        return True
    if doc.beside(hit, doc.cues["before_a_person"], doc.cues["after_a_person"]):
        return True
    return doc.starts_sentence(hit) and not unaccented  # "Bebe dos cervezas"


def _is_patient(doc: Note, hit: Span) -> bool:
    if doc.text(hit).isupper() and not doc.typography.in_capitals(hit.start):
        return bool(doc.after(hit, doc.cues["age_or_sex"]))
    if doc.beside(hit, doc.cues["before_a_patient"], doc.cues["after_a_patient"]):
        return True
    if doc.after(hit, doc.cues["age_or_sex"]):
        return True
    alone = not doc.next_token(doc.after(hit, r"\.") or hit) and len(doc.sentences) == 1
    return doc.starts_sentence(hit) and bool(
        alone or doc.after(hit, doc.cues["after_an_opening_patient"])
    )


def _is_parent(doc: Note, word: Span) -> bool:
    """Return whether "mama" or "papa" is a parent. Unaccented, they also mean breast and potato."""
    father = doc.cues["father_homonym"].fills(doc.keys[word.start])
    if not doc.tokens.texts[word.start].isascii():
        return father  # the lexicon has "mamá"
    if doc.after(word, doc.cues["after_no_parent"]):
        return False
    if father and doc.before(word, doc.cues["before_a_father"]):
        return True
    if doc.before(word, doc.cues["before_a_parent"]):
        return True
    return bool(
        doc.after(word, doc.cues["after_a_parent"])
        and not doc.before(word, doc.cues["before_no_parent"])
    )
