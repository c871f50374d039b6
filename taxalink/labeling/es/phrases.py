"""Longer mentions built around an organism that another function found."""

from collections.abc import Iterator

from taxalink.corpus.tokens import name_key
from taxalink.kb import KnowledgeBase
from taxalink.labeling.es import cues, latin, words
from taxalink.labeling.function import labeling_function
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span, longest

_HEADS = (
    latin.scientific_name,
    latin.genus_name,
    latin.genus_spp,
    latin.abbreviated_genus,
    latin.misspelt_name,
    words.common_name,
    words.acronym,
    words.disease_as_agent,
    words.virus_of,
)
_MOST_ADDED = 6  # qualifiers or list members after one head


@labeling_function("SPECIES")
def qualified_organism(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """An organism with a trait that NCBI has no node for: 'Klebsiella pneumoniae BLEE'."""
    for head in doc.spans(_organisms):
        span = head
        for _ in range(_MOST_ADDED):
            if not (qualifier := doc.after(span, cues.QUALIFIER)):
                break
            span = span.through(qualifier)
        if span != head:
            yield span.narrower()


@labeling_function("SPECIES")
def stage_or_rank(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """An organism after its life stage or rank: 'larvas de Anisakis', 'género Candida'."""
    for head in doc.spans(_organisms):
        if stage := doc.before(head, cues.STAGE):
            yield head.through(stage)


@labeling_function("SPECIES")
def coordination(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """Types that share a head give nested mentions: 'hepatitis B' and 'hepatitis B y C'."""
    for span in doc.spans(_organisms):
        if not span.name:
            continue
        stem = name_key(span.name.text).rpartition(" ")[0]
        members: list[Span] = []
        while span.code and len(members) < _MOST_ADDED:
            member = doc.after(span, cues.NEXT_TYPE)
            letter = doc.tokens[member.stop - 1] if member else None
            names = kb.named(f"{stem} {letter.key}") if letter and not letter.text.islower() else ()
            if not (member and names):
                break
            members.append(span.inner())
            span = span.through(member).coded(span.code | names[0].code)
        if members:
            yield from [*members, span]


def _organisms(doc: Note, kb: KnowledgeBase) -> list[Span]:
    return longest(span for function in _HEADS for span in doc.spans(function.rule))
