"""People."""

from collections.abc import Iterator

from taxalink.corpus import HOMO_SAPIENS
from taxalink.kb import KnowledgeBase
from taxalink.labeling.es import cues
from taxalink.labeling.function import labeling_function
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span


@labeling_function("HUMAN")
def person(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A word for a person. One that is also an adjective must be used as a noun: 'su médico'."""
    for hit in doc.names():
        if (
            hit.name
            and hit.code == HOMO_SAPIENS
            and (
                not hit.name.ordinary
                or hit.name.text.isupper()
                or doc.starts_sentence(hit)
                or doc.before(hit, cues.BEFORE_A_PERSON)
            )
        ):
            yield hit


@labeling_function("HUMAN")
def person_phrase(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A person with their sex, branch of the family or field: 'paciente varón', 'tío paterno'."""
    for hit in doc.found(person):
        if detail := doc.after(hit, cues.SEX_OR_BRANCH):
            if doc.keys[detail.start] != "," or doc.keys[hit.start] == "paciente":
                yield hit.through(detail)
        elif doc.keys[hit.start].startswith(cues.HAS_A_FIELD) and (
            field := doc.after(hit, cues.FIELD)
        ):
            yield hit.through(field)
