"""Telling a research paper from a clinical note. Some names mean something else in each."""

from taxalink.core import Code
from taxalink.lexicon.binomials import is_latin
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span

_LEAST_PHRASES = 3  # different ones
_RESEARCH_PER_PATIENT = 3
# The model organisms, by epithet.
_MODEL_ORGANISMS = {
    "cerevisiae": Code.of(4932),
    "melanogaster": Code.of(7227),
    "thaliana": Code.of(3702),
    "elegans": Code.of(6239),
    "laevis": Code.of(8355),
    "crassa": Code.of(5141),
    "discoideum": Code.of(44689),
    "reinhardtii": Code.of(3055),
    "tuberculosis": Code.of(1773),
}


def is_paper(doc: Note) -> bool:
    return doc.cues.has("research") and doc.once(_has_signs_of_a_paper)


def as_meant(doc: Note, hit: Span) -> Span:
    """Return the hit, recoded if a paper means a model organism by it: "yeast", "Drosophila"."""
    if not (is_paper(doc) and hit.code and hit.code.taxids):
        return hit
    usual = doc.cues["model_name"].fills(key := doc.key(hit))
    if not (usual or doc.cues["model_name_if_named"].fills(key)):
        return hit
    model = doc.once(_model_organism, Code.of(*hit.code.taxids), usual)
    return hit.coded(model) if model else hit


def _model_organism(doc: Note, group: Code, usual: bool) -> Code | None:
    """Return the group's model organism if the paper names it.

    With `usual`, the group's name usually means it, so it is enough that no other member is named.
    """
    kb = doc.kb
    others = {hit.code for hit in doc.known if hit.name and len(hit) > 1 and is_latin(hit.name)}
    for epithet, model in _MODEL_ORGANISMS.items():
        if kb.find(*model.taxids) and kb.is_under(model, group):
            alone = usual and not any(code and kb.is_under(code, group) for code in others)
            return model if alone or epithet in doc.keys else None
    return None


def _has_signs_of_a_paper(doc: Note) -> bool:
    """Return whether the note has many research phrases, relative to those about one patient."""
    signs = list(doc.find(doc.cues["research"]))
    if len(set(map(doc.key, signs))) < _LEAST_PHRASES:
        return False
    clinical = sum(1 for _ in doc.find(doc.cues["one_patient"]))
    return len(signs) > _RESEARCH_PER_PATIENT * clinical
