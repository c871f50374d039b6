"""Lists whose members share a head."""

from collections.abc import Iterator

from taxalink.corpus.tokens import name_key
from taxalink.kb import KnowledgeBase
from taxalink.labeling.es import cues, phrases
from taxalink.labeling.function import labeling_function
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span

_MOST_MEMBERS = 6


@labeling_function("SPECIES")
def coordination(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """Members that share a head give nested mentions: 'hepatitis B' and 'hepatitis B y C'."""
    heads = doc.found(phrases.organisms)
    taken = {head.start for head in heads}
    for head in heads:
        span, inner = head, list[Span]()
        while span.code and len(inner) < _MOST_MEMBERS:
            member = _next_type(doc, kb, head, span) or _next_epithet(doc, kb, head, span)
            if not (member and member.code) or member.stop - 1 in taken:
                break
            inner.append(span.inner())
            span = span.through(member).coded(span.code | member.code)
        if inner:
            yield from [*inner, span]


def _next_type(doc: Note, kb: KnowledgeBase, head: Span, so_far: Span) -> Span | None:
    member = doc.after(so_far, cues.NEXT_TYPE)
    if not member or doc.tokens.texts[member.stop - 1].islower():
        return None
    stems = [name_key(head.name.text).rpartition(" ")[0]] if head.name else []
    if head.code and head.code.taxid:  # "VHB y C" goes by "hepatitis B"
        keys = (name_key(name.text) for name in kb.names_of(head.code) if name.in_lexicon)
        stems += [key[:-2] for key in keys if key[-2:] == f" {doc.keys[head.stop - 1][-1]}"]
    names = (name for stem in stems for name in kb.named(f"{stem} {doc.keys[member.stop - 1]}"))
    return next((member.coded(name.code) for name in names), None)


def _next_epithet(doc: Note, kb: KnowledgeBase, head: Span, so_far: Span) -> Span | None:
    """The rest of 'Salmonella typhi y paratyphi' or 'ganado vacuno y porcino'."""
    link = doc.after(so_far, cues.AND) if len(head) == 2 else None
    if not (link and (word := doc.next_token(link))) or len(doc.keys[word.start]) < 4:
        return None
    names = kb.named(f"{doc.keys[head.start]} {doc.keys[word.start]}")
    return word.coded(names[0].code) if names else None
