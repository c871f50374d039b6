"""Diagnoses that have one agent."""

from collections.abc import Iterator
from dataclasses import replace

from taxalink.core.overlaps import longest
from taxalink.functions import lists, shorthand, vetoes
from taxalink.kb import Store
from taxalink.kb.records import DIAGNOSES, DISEASES
from taxalink.labeling.function import labeling_function
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.lexicon.surnames import follows_title


@labeling_function("DISEASE", trusted=True)
def diagnosis(doc: Note, kb: Store) -> Iterator[Span]:
    """A diagnosis with one agent, by that agent's code: 'sida', 'hepatitis B o C'."""
    hits = longest([*doc.names(DISEASES), *shorthand.hits(doc, DIAGNOSES)])
    other = vetoes.defined_otherwise(doc, hits)
    for hit in hits:
        if not (hit.name and hit.code) or doc.text(hit) in other or follows_title(doc, hit):
            continue
        if doc.beside(hit, doc.cues["before_a_mere_name"], doc.cues["after_a_mere_name"]):
            continue
        whole = doc.extended(hit, doc.cues["leading_kind"], doc.cues["trailing_kind"])
        if len(hit) == 1 and vetoes.has_another_sense(doc, hit, qualified=whole != hit):
            continue
        if hit.name.ordinary and not _is_cued(doc, hit, has_a_kind=whole != hit):
            continue
        if types := lists.listed_types(doc, hit):
            yield from (replace(span, start=whole.start) for span in types)
        elif hit.code.taxid:
            yield whole


def _is_cued(doc: Note, hit: Span, has_a_kind: bool) -> bool:
    if doc.after(hit, doc.cues["after_no_diagnosis"]):
        return False
    # Capitals set "TB" apart from "tb", which is "también".
    distinct = doc.text(hit).isupper() and not doc.typography.in_capitals(hit.start)
    distinct &= doc.cues["diagnosis_in_capitals"].fills(doc.keys[hit.start])
    return bool(
        has_a_kind
        or distinct
        or doc.after(hit, doc.cues["result"])
        or doc.near(hit, doc.cues["infection"])
    )
