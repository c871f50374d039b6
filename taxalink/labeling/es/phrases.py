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
_MOST_ADDED = 6  # qualifiers or list members after one head


@labeling_function("SPECIES")
def qualified_organism(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """An organism with a trait, type or subspecies: 'Klebsiella pneumoniae BLEE'."""
    for head in doc.found(_organisms):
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
    for head in longest([*doc.found(qualified_organism), *doc.found(_organisms)]):
        kind = doc.before(head, cues.CLASS_NOUN) if head.start in latin_names else None
        if stage := kind or doc.before(head, cues.STAGE):
            yield head.through(stage)


@labeling_function("SPECIES")
def coordination(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """Members that share a head give nested mentions: 'hepatitis B' and 'hepatitis B y C'."""
    heads = doc.found(_organisms)
    taken = {head.start for head in heads}
    for span in heads:
        members: list[Span] = []
        stem = doc.keys[span.start : span.stop - 1]
        stems = [name_key(span.name.text).rpartition(" ")[0]] if span.name else []
        if span.code and span.code.taxid:  # "VHB y C" goes by "hepatitis B"
            stems += (
                [
                    name_key(name.text)[:-2]
                    for name in kb.names_of(span.code)
                    if name.in_lexicon
                    and name.text[-2:-1] == " "
                    and doc.keys[span.stop - 1].endswith(name.text[-1].lower())
                ]
                if doc.after(span, cues.NEXT_TYPE)
                else []
            )
        while span.code and len(members) < _MOST_ADDED:
            member, code = (
                _next_type(doc, kb, span, stems)
                or _next_epithet(doc, kb, span, stem)
                or (None, None)
            )
            if not (member and code) or member.stop - 1 in taken:
                break
            members.append(span.inner())
            span = span.through(member).coded(span.code | code)
        if members:
            yield from [*members, span]


def _organisms(doc: Note, kb: KnowledgeBase) -> list[Span]:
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


def _next_type(
    doc: Note, kb: KnowledgeBase, span: Span, stems: list[str]
) -> tuple[Span, Code] | None:
    if (member := doc.after(span, cues.NEXT_TYPE)) and not doc.tokens[
        member.stop - 1
    ].text.islower():
        for stem in filter(None, stems):
            for name in kb.named(f"{stem} {doc.keys[member.stop - 1]}"):
                return member, name.code
    return None


def _next_epithet(
    doc: Note, kb: KnowledgeBase, span: Span, stem: list[str]
) -> tuple[Span, Code] | None:
    """The rest of 'Salmonella typhi y paratyphi' or 'ganado vacuno y porcino'."""
    if len(stem) == 1 and (link := doc.after(span, cues.AND)) and (word := doc.next_token(link)):
        for name in kb.named(f"{stem[0]} {doc.keys[word.start]}")[:1]:
            if len(doc.keys[word.start]) > 3:
                return word, name.code
    return None
