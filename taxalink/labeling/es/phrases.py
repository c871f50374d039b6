"""Longer mentions built around an organism that another function found."""

from collections.abc import Iterator

from taxalink.corpus import Code
from taxalink.corpus.tokens import name_key
from taxalink.kb import KnowledgeBase
from taxalink.labeling.es import acronyms, context, cues, latin, spelling, words
from taxalink.labeling.function import labeling_function
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span, longest

_LATIN = (
    latin.scientific_name,
    latin.unlisted_species,
    latin.abbreviated_genus,
    spelling.genus_spp,
    latin.genus_name,
    spelling.misspelt_name,
)
_HEADS = (
    *_LATIN,
    words.virus_name,
    words.common_name,
    acronyms.acronym,
    context.disease_as_agent,
    context.homonym_in_context,
)
_MOST_ADDED = 6  # qualifiers after one head


@labeling_function("SPECIES")
def qualified_organism(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """An organism with a trait, type or subspecies: 'Klebsiella pneumoniae BLEE'."""
    for head in doc.found(organisms):
        span = _subspecies(doc, kb, head) or head
        for _ in range(_MOST_ADDED):
            if qualifier := doc.after(span, cues.QUALIFIER):
                span = span.through(qualifier).narrower()
            elif (kind := doc.after(span, cues.TYPE)) and _is_type(doc, kind):
                span = span.through(kind).coded(_type_code(doc, kb, span, kind))
            else:
                break
        if span != head:
            yield span


@labeling_function("SPECIES")
def stage_or_rank(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """An organism after its life stage, rank or kind: 'larvas de Anisakis', 'género Candida'."""
    latin_names = {span.start for function in _LATIN for span in doc.found(function)}
    for head in longest([*doc.found(qualified_organism), *doc.found(organisms)]):
        kind = doc.before(head, cues.CLASS_NOUN) if head.start in latin_names else None
        if stage := kind or doc.before(head, cues.STAGE):
            yield head.through(stage)


def organisms(doc: Note, kb: KnowledgeBase) -> list[Span]:
    return longest(span for function in _HEADS for span in doc.found(function))


def _subspecies(doc: Note, kb: KnowledgeBase, head: Span) -> Span | None:
    rank = doc.after(head, cues.SUBSPECIES)
    if not (rank and head.code and (word := doc.next_token(rank))):
        return None
    epithet = doc.keys[word.start]
    if len(epithet) < 4 or latin.frequency(doc.text(word)) >= 3:
        return None
    named = [kb[key] for key in kb.keys_between(name_key(kb.describe(head.code)), epithet)]
    return head.through(word).coded(named[0] if named else head.code.narrowed())


def _is_type(doc: Note, kind: Span) -> bool:
    return not doc.tokens[kind.stop - 1].text.islower() or doc.keys[kind.stop - 1] not in "aeouy"


def _type_code(doc: Note, kb: KnowledgeBase, head: Span, kind: Span) -> Code | None:
    """NCBI's own node for "serogrupo B" if it has one."""
    if not head.code:
        return None
    *_, word, value = doc.keys[kind.start : kind.stop]
    keys = kb.keys_between(name_key(kb.describe(head.code)), value)
    typed = [key for key in keys if key.split()[-2].startswith((word[:5], "type"))]
    return kb[typed[0]] if typed else head.code.narrowed()
