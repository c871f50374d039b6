"""Diagnoses that have one agent."""

from collections.abc import Iterator

from taxalink.core.overlaps import longest
from taxalink.core.phrase import Phrase
from taxalink.kb.records import DIAGNOSES, DISEASES
from taxalink.labeling.function import labeling_function
from taxalink.languages.es import cues, shorthand
from taxalink.matching.note import Note
from taxalink.matching.span import Span
from taxalink.matching.surnames import follows_title
from taxalink.names import Resolver

_KIND = (
    r"(extra)?pulmonar|pleural|pleuropulmonar|miliar|ganglionar|meningea|cerebral|osea|renal"
    r"|intestinal|peritoneal|genitourinaria|genital|ocular|cutanea|visceral|mucocutanea|hepatica"
    r"|oral|orofaringea|esofagica|(vulvo)?vaginal|invasiva|invasora|diseminada|sistemica"
    r"|cronica|aguda|activa|latente|primaria|secundaria|terciaria|precoz|temprana|tardia"
    r"|congenita|gestacional|grave|leve|persistente"
)
_KINDS = Phrase(rf"({_KIND})( ({_KIND})){{0,2}}")
_TALK_OF_INFECTION = Phrase(
    r"infeccion|diagnostic\w+|dx|idx|dg|jc|antecedentes?|sospecha|descart\w+|probable|posible"
    r"|tuvo|contactos?|casos?|episodios?|recurren\w+|recidiva\w*|tratad[oa]|curad[oa]|vacun\w+"
    r"|profilaxis|cribado|tamizaje|bacilifer[oa]|quantiferon|igra|mantoux|ppd|isoniazida|rifampicina"
    r"|toxina|diarreas?|fidaxomicina|vancomicina|cotrimoxazol|vih|aislamiento"
    r"|(tto|tratamiento) (de|para|por)"
)
_ANOTHER_SENSE = Phrase(
    r"- (9|10|11)|(9|10|11) (cm|es)|medtronic|biotronik", r"tipo (i|ii|1|2)", r"(: )?\d+ [.,] \d+"
)
_NOT_A_DIAGNOSIS = Phrase(
    r"(pandemia|era|epoca|confinamiento|unidad|planta|sala|area|zona|circuito|hospital|programa|plan)"
    r"( (del?|por|nacional de))?( la)?",
    r"pseudo|seudo|pre|tipo",
)


@labeling_function("DISEASE", trusted=True)
def diagnosis(doc: Note, kb: Resolver) -> Iterator[Span]:
    """A diagnosis with one agent, by that agent's code: 'tuberculosis pulmonar', 'sida'."""
    for hit in longest([*doc.names(DISEASES), *shorthand.hits(doc, DIAGNOSES)]):
        if not (hit.name and hit.code and hit.code.taxid) or follows_title(doc, hit):
            continue
        kind = doc.after(hit, _KINDS)
        if doc.before(hit, _NOT_A_DIAGNOSIS) or (
            hit.name.ordinary and not _is_cued(doc, hit, kind)
        ):
            continue
        yield hit.through(kind) if kind else hit


def _is_cued(doc: Note, hit: Span, kind: Span | None) -> bool:
    if doc.after(hit, _ANOTHER_SENSE):
        return False
    # Capitals set "TB" apart from "tb", which is "también".
    distinct = doc.text(hit).isupper() and not doc.typography.in_capitals(hit.start)
    distinct &= doc.keys[hit.start] == "tb"
    return bool(
        kind or distinct or doc.after(hit, cues.RESULT) or doc.near(hit, _TALK_OF_INFECTION)
    )
