"""People."""

from collections.abc import Iterator

from taxalink.core import HOMO_SAPIENS, Label
from taxalink.kb import Name
from taxalink.kb.records import SHORTHAND
from taxalink.labeling.function import labeling_function
from taxalink.languages.es import cues, shorthand, ward_cues, words
from taxalink.matching.note import Note
from taxalink.matching.span import Span
from taxalink.names import Resolver


@labeling_function("HUMAN")
def person(doc: Note, kb: Resolver) -> Iterator[Span]:
    """A word for a person. One that is also an adjective must be used as a noun: 'su médico'."""
    for hit in doc.names():
        if hit.name and hit.code == HOMO_SAPIENS and _is_a_noun(doc, hit, hit.name):
            yield hit


@labeling_function("HUMAN", trusted=True)
def ward_person(doc: Note, kb: Resolver) -> Iterator[Span]:
    """A person as wards write it: 'pcte', 'pte de 40 años', 'vive con su mama y su papa'."""
    for hit in shorthand.hits(doc, SHORTHAND):
        if (
            hit.name
            and hit.code == HOMO_SAPIENS
            and (not hit.name.ordinary or _is_patient(doc, hit))
        ):
            yield hit
    for at in doc.positions(ward_cues.PARENT.fullmatch):
        if _is_parent(doc, span := Span(at, at + 1)):
            yield span
            yield Span(at, at + 1, vetoes=True, label=Label.SPECIES)  # the potato


@labeling_function("HUMAN")
def person_phrase(doc: Note, kb: Resolver) -> Iterator[Span]:
    """A person with their sex, branch of the family or field: 'paciente varón', 'tío paterno'."""
    for hit in [*doc.found(person), *doc.found(ward_person)]:
        if hit.vetoes:
            continue
        if detail := doc.after(hit, cues.SEX_OR_BRANCH):
            if doc.keys[detail.start] != "," or doc.keys[hit.start] == "paciente":
                yield hit.through(detail)
        elif doc.keys[hit.start].startswith(cues.HAS_A_FIELD) and (
            field := doc.after(hit, cues.FIELD)
        ):
            yield hit.through(field)


def _is_a_noun(doc: Note, hit: Span, name: Name) -> bool:
    word = doc.text(hit)
    if word.lower() in ward_cues.PARENTS_UNACCENTED:
        return False
    unaccented = word.isascii() and not name.text.isascii()
    if unaccented and word.isupper() and len(word) <= words.ACRONYM_LETTERS:  # "TIA"
        kin = doc.after(hit, cues.SEX_OR_BRANCH) or doc.after(hit, ward_cues.AFTER_A_PARENT)
        return bool(
            kin or doc.before(hit, ward_cues.BEFORE_A_PARENT) or doc.before(hit, ward_cues.HIS)
        )
    if not name.ordinary or name.text.isupper() or doc.before(hit, cues.BEFORE_A_PERSON):
        return True
    return doc.starts_sentence(hit) and not unaccented  # "Bebe dos cervezas"


def _is_patient(doc: Note, hit: Span) -> bool:
    if doc.text(hit).isupper() and not doc.typography.in_capitals(hit.start):
        return bool(doc.after(hit, ward_cues.AGE_OR_SEX))
    if doc.before(hit, ward_cues.THE) or doc.after(hit, ward_cues.AGE_OR_SEX):
        return True
    if doc.after(hit, ward_cues.A_PATIENT_DOES):
        return True
    alone = not doc.next_token(doc.after(hit, cues.DOT) or hit) and len(doc.sentences) == 1
    return doc.starts_sentence(hit) and bool(alone or doc.after(hit, ward_cues.A_PATIENT_IS))


def _is_parent(doc: Note, word: Span) -> bool:
    """Whether "mama" or "papa" is a parent. Unaccented, they also mean breast and potato."""
    if doc.tokens.texts[word.start].lower() not in ward_cues.PARENTS_UNACCENTED:
        return doc.keys[word.start].startswith("p")  # the lexicon has "mamá"
    if doc.after(word, ward_cues.AFTER_A_BREAST):
        return False
    if doc.keys[word.start].startswith("p") and doc.before(word, ward_cues.BEFORE_A_FATHER):
        return True
    if doc.before(word, ward_cues.BEFORE_A_PARENT):
        return True
    return bool(
        doc.after(word, ward_cues.AFTER_A_PARENT)
        and not doc.before(word, ward_cues.BEFORE_A_BREAST)
    )
