"""Telling a research paper from a clinical note. Some names mean something else in each."""

from taxalink.core import Code
from taxalink.matching.note import Note
from taxalink.matching.span import Span
from taxalink.names import Resolver
from taxalink.names.binomials import is_latin

_LEAST_PHRASES = 3  # different ones
_RESEARCH_PER_PATIENT = 3
# By their epithets.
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
    return bool(doc.found(_signs_of_a_paper))


def as_meant(doc: Note, hit: Span) -> Span:
    """The hit, with its model organism's code if a paper means that: "yeast", "Drosophila"."""
    if not (is_paper(doc) and hit.code and hit.code.taxids):
        return hit
    usual = doc.cues["model_name"].fills(key := doc.key(hit))
    if not (usual or doc.cues["model_name_if_named"].fills(key)):
        return hit
    group, kb = Code.of(*hit.code.taxids), doc.kb
    others = (h.code for h in doc.known if h.name and len(h) > 1 and is_latin(h.name))
    for epithet, model in _MODEL_ORGANISMS.items():
        if kb.find(*model.taxids) and kb.is_under(model, group):
            named = epithet in doc.keys
            if named or (usual and not any(c and kb.is_under(c, group) for c in others)):
                return hit.coded(model)
            break
    return hit


def _signs_of_a_paper(doc: Note, kb: Resolver) -> list[Span]:
    """Its phrases of research, or none if they are few beside those about one patient."""
    signs = list(doc.find(doc.cues["research"]))
    if len(set(map(doc.key, signs))) < _LEAST_PHRASES:
        return []
    clinical = sum(1 for _ in doc.find(doc.cues["one_patient"]))
    return signs if len(signs) > _RESEARCH_PER_PATIENT * clinical else []
