"""Lists whose members share a head."""

from collections.abc import Iterator

from taxalink.functions import phrases
from taxalink.labeling.function import labeling_function
from taxalink.matching.note import Note
from taxalink.matching.span import Span
from taxalink.names import Resolver, lists, subtypes

_MOST_MEMBERS = 6


@labeling_function("SPECIES")
def coordination(doc: Note, kb: Resolver) -> Iterator[Span]:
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
            virus = doc.after(span, doc.grammar.virus_after)  # "hepatitis B and C viruses"
            yield from [*inner, span.through(virus) if virus else span]


def _next_type(doc: Note, kb: Resolver, head: Span, so_far: Span) -> Span | None:
    if not (head.code and (member := doc.after(so_far, doc.cues["next_type"]))):
        return None
    mark, following = doc.tokens.texts[member.stop - 1], doc.next_token(member)
    word = doc.keys[following.start] if following else ""
    vowel = doc.grammar.vowel_words.get(mark.lower())
    if vowel and doc.typography.is_uncased(member.stop - 1):
        is_word = bool(vowel.fullmatch(word))
    else:
        is_word = not subtypes.is_type(kb, mark)
    if is_word or word in doc.grammar.units or doc.tokens.is_elided(member.stop - 1):
        return None
    words = doc.key(head).split()
    code = subtypes.with_other_type(kb, head.code, words, subtypes.type_mark(mark))
    return member.coded(code) if code else None


def _next_epithet(doc: Note, kb: Resolver, head: Span, so_far: Span) -> Span | None:
    """The rest of 'Salmonella typhi y paratyphi' or 'ganado vacuno y porcino'."""
    link = doc.after(so_far, doc.cues["conjunction"]) if len(head) == 2 else None
    if not (link and (word := doc.next_token(link))) or len(doc.keys[word.start]) < 4:
        return None
    code = lists.with_head(kb, doc.keys[head.start], doc.keys[word.start])
    return word.coded(code) if code else None
