"""Lists whose members share a head."""

from collections.abc import Container, Iterator
from functools import reduce
from operator import or_

from taxalink.core.tokens import name_key
from taxalink.functions import phrases
from taxalink.kb import Store
from taxalink.labeling.function import labeling_function
from taxalink.lexicon import lists, subtypes
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span

_MOST_MEMBERS = 6


@labeling_function("SPECIES")
def coordination(doc: Note, kb: Store) -> Iterator[Span]:
    """Members that share a head give nested mentions: 'hepatitis B' and 'hepatitis B y C'."""
    for head in doc.found(phrases.organisms):
        if spans := listed_types(doc, head):
            *inner, whole = spans
            virus = doc.trailing(whole, doc.grammar.virus_after)  # "hepatitis B and C viruses"
            yield from [*inner, whole.through(virus) if virus else whole]


def listed_types(doc: Note, head: Span) -> list[Span]:
    """Return a span from the head through each member of its list, or nothing if it has no list.

    Each span has the codes of all the members so far, and all but the last are nested.
    """
    taken = doc.once(_starts_of_organisms)
    first = _first_type(doc, head, taken)
    start = head.through(first).coded(first.code) if first else head
    spans = _members(doc, head, start, taken, opened=bool(first))
    if len(spans) == 1:  # a type alone in brackets may be a footnote or a flag: "HIV (2)"
        return []
    if first and "(" in doc.keys[first.start : first.stop]:
        spans[-1] = spans[-1].through(doc.trailing(spans[-1], r"\)") or spans[-1])
    return [*(span.inner() for span in spans[:-1]), spans[-1]]


def _starts_of_organisms(doc: Note) -> set[int]:
    return {head.start for head in doc.found(phrases.organisms)}


def _members(
    doc: Note, head: Span, first: Span, taken: Container[int], *, opened: bool
) -> list[Span]:
    """Return `first`, and then the same span through each further member."""
    spans = [first]
    while (span := spans[-1]).code and len(spans) <= _MOST_MEMBERS:
        mark = doc.trailing(span, doc.cues["next_type"])
        member = (mark and _typed(doc, head, mark, opened=opened)) or _next_epithet(doc, head, span)
        if not (member and member.code) or member.stop - 1 in taken:
            break
        spans.append(span.through(member).coded(span.code | member.code))
    return spans


def _first_type(doc: Note, head: Span, taken: Container[int]) -> Span | None:
    """Return the "(A" of "hepatitis (A, B y C)", where the head has no type of its own."""
    mark = doc.trailing(head, doc.cues["first_type"])
    return _typed(doc, head, mark, opened=True) if mark and mark.stop - 1 not in taken else None


def _typed(doc: Note, head: Span, member: Span, *, opened: bool) -> Span | None:
    """Return the member with the code of its type. If the list is `opened`, the head has none."""
    if not head.code:
        return None
    mark, following = doc.tokens.texts[member.stop - 1], doc.next_token(member)
    word = doc.keys[following.start] if following else ""
    vowel = doc.grammar.vowel_words.get(mark.lower())
    if vowel and doc.typography.is_uncased(member.stop - 1):
        is_word = bool(vowel.fullmatch(word)) and word.isalnum()
    else:
        is_word = not subtypes.is_type(doc.kb, mark)
    if is_word or word in doc.grammar.units or doc.tokens.is_elided(member.stop - 1):
        return None
    if doc.trailing(member, doc.cues["after_no_type"]):
        return None
    typed = subtypes.with_type if opened else subtypes.with_other_type
    # "1-4" is a range, but "16-18" is two types.
    is_range = doc.keys[member.start - 1 : member.stop] in (["1", "-", "3"], ["1", "-", "4"])
    marks = map(str, range(2, int(mark) + 1)) if is_range else [subtypes.type_mark(mark)]
    codes = list(filter(None, (typed(doc.kb, head.code, doc.key(head).split(), m) for m in marks)))
    return member.coded(reduce(or_, codes)) if codes else None


def _next_epithet(doc: Note, head: Span, so_far: Span) -> Span | None:
    """Return the last word of 'S. mitis/oralis' or 'ganado vacuno y porcino', with its code."""
    link = doc.trailing(so_far, doc.cues["conjunction"]) if len(head) in (2, 3) else None
    if not (link and (word := doc.next_token(link))) or len(doc.keys[word.start]) < 4:
        return None
    if len(head) == 2:
        shared = doc.keys[head.start]
    elif head.code and doc.keys[head.start + 1] == ".":
        shared = name_key(doc.kb.describe(head.code)).partition(" ")[0]
    else:
        return None
    code = lists.with_head(doc.kb, shared, doc.keys[word.start])
    return word.coded(code) if code else None
