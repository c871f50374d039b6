"""Candidates composed from the known names inside a mention."""

from collections.abc import Iterator
from functools import lru_cache, reduce
from itertools import takewhile
from operator import or_
from typing import NamedTuple

from taxalink.core import NO_CODE, Code, zipf
from taxalink.core.overlaps import longest
from taxalink.core.tokens import name_key
from taxalink.kb import Store
from taxalink.lexicon.fuzzy import CLOSE
from taxalink.lexicon.lists import joins, list_members
from taxalink.lexicon.misspellings import lexicon_index, organisms
from taxalink.lexicon.span import Span
from taxalink.lexicon.subtypes import (
    has_type,
    is_type,
    type_mark,
    with_epithet,
    with_other_type,
    with_type,
)
from taxalink.linker.mention_context import Candidate, MentionContext

_LONGEST_PART = 6  # in words


class _Part(NamedTuple):
    """A known name inside the mention."""

    span: Span
    code: Code
    after: list[int]
    """The mention's words after it that belong to no part."""
    specific: bool
    """False if it only classifies another part, as 'larvas' does in 'larvas de mosca'."""


def heads(context: MentionContext) -> Iterator[Candidate]:
    """Yield the code of each known name inside the mention, with and without `|H`."""
    parts = _parts(context)
    keys, texts = context.note.keys, context.note.tokens.texts
    specific = [part for part in parts if part.specific]
    for part in parts:
        brackets = keys[context.span.start : part.span.start]
        shared = {
            "head_share": len(part.span) / len(context.span),
            "head_is_minor": not part.specific,
            "head_has_rivals": part.specific and len({p.code for p in specific}) > 1,
            "head_leads": len(specific) > 1 and part == specific[0],
            "head_in_brackets": brackets.count("(") > brackets.count(")"),
            # An unusual word after a genus is taken as an epithet.
            "head_lacks_epithet": context.kb.rank(part.code) == "genus"
            and part.span.stop in part.after
            and context.grammar.is_unusual(texts[part.span.stop]),
        }
        yield part.code, shared | {"head": 1.0, "head_is_narrow": part.code.narrower}
        if part.code.taxids and not part.code.narrower:
            hints = [context.gold.narrows(keys[i]) for i in part.after if len(keys[i]) > 3]
            own = {
                "narrowed_head": 1.0,
                "words_after_head": bool(part.after),
                "words_narrow": max(hints, key=abs, default=0.0),
                "type_after_head": any(
                    is_type(context.kb, texts[i]) or texts[i].isupper() for i in part.after
                ),
                "trait_after_head": bool(part.after)
                and context.note.near(
                    part.span,
                    context.note.cues["trait"],
                    back=0,
                    ahead=context.span.stop - part.span.stop,
                ),
                "broad_head": _is_broad(context.kb, part.code),
            }
            yield part.code.narrowed(), shared | own


def lists(context: MentionContext) -> Iterator[Candidate]:
    """Yield the combined code of several names, or of several epithets of one genus."""
    kb, keys = context.kb, context.note.keys
    members = [part for part in _parts(context) if part.specific]
    codes = {part.code for part in members}
    if members and kb.rank(members[0].code) == "species":
        genus = name_key(kb.describe(members[0].code)).partition(" ")[0]
        codes.update(filter(None, (with_epithet(kb, genus, keys[at]) for at in members[0].after)))
    written = keys[context.span.start : context.span.stop]
    if len(elided := set(list_members(kb, written, context.gold.codes))) > 1:
        yield reduce(or_, elided), {"list": 1.0, "list_is_joined": 1.0, "list_shares_words": 1.0}
    if len(codes) > 1:
        joined = any(
            joins(kb.grammar, key) for key in keys[members[0].span.stop : context.span.stop]
        )
        yield reduce(or_, codes), {"list": 1.0, "list_is_joined": joined}


def types(context: MentionContext) -> Iterator[Candidate]:
    """Yield codes for a name with types or an epithet: 'herpes 6 y 7', 'S. equi zooepidemicus'."""
    kb, note = context.kb, context.note
    denies = note.cues["before_other_types"].fills
    for part in (part for part in _parts(context) if part.specific and part.code.taxids):
        own = list(takewhile(lambda at: not denies(note.keys[at]), part.after))
        texts = (note.tokens.texts[at] for at in own)
        if marks := list(dict.fromkeys(type_mark(text) for text in texts if is_type(kb, text))):
            words = note.key(part.span).split()
            # "VHB y C" has two types. In "VHC genotipo 1", the second does not replace the first.
            narrows = any(note.keys[at].removesuffix("s") in kb.grammar.type_words for at in own)
            is_spelt_out = words[1:] and all(len(word) == 1 for word in words)  # "V.I.H."
            listed = not (narrows or is_spelt_out) and has_type(kb, part.code, words)
            typed = with_other_type if listed else with_type
            found = list(filter(None, (typed(kb, part.code, words, mark) for mark in marks)))
            if found and len(part.after) <= 2 * len(marks) + 3:
                features = {"typed": 1.0, "every_type": len(found) == len(marks)}
                yield reduce(or_, [part.code] * listed + found), features
        latin = name_key(kb.describe(part.code))
        for at in own[:3] if part.code.taxid else ():
            trait = note.cues["trait"].fills(note.keys[at])  # "coagulasa" is not "coagulans"
            if not trait and (code := with_epithet(kb, latin, note.keys[at])):
                yield code, {"descendant": 1.0}


def has_parts(context: MentionContext) -> bool:
    return bool(_parts(context))


def is_covered(context: MentionContext) -> bool:
    """Return whether shorter known names account for every word that could be misspelt."""
    parts, texts = _parts(context), context.note.tokens.texts
    free = (i for i in context.positions if not any(p.span.start <= i < p.span.stop for p in parts))
    return bool(parts) and all(context.grammar.frequency(texts[i]) > zipf.COMMON for i in free)


@lru_cache(1)
def _parts(context: MentionContext) -> list[_Part]:
    kb = context.kb
    found = [(span, span.code) for span in longest(_known_inside(context)) if span.code]
    # A generic word like "trofozoítos" counts as broad, even if annotated with a narrow code.
    rivals = [c for s, c in found if not _is_broad(kb, s.name.code if s.name else c)]
    rivals = rivals or [code for _, code in found if code != NO_CODE] or [NO_CODE]
    free = [i for i in context.positions if not any(s.start <= i < s.stop for s, _ in found)]

    def holds(outer: Code, inner: Code) -> bool:
        return outer.taxids != inner.taxids and kb.is_under(inner, Code(outer.taxids))

    return [
        _Part(
            span,
            code,
            [i for i in free if i >= span.stop],
            code in rivals and not any(holds(code, other) for other in rivals),
        )
        for span, code in found
    ]


def _known_inside(context: MentionContext) -> Iterator[Span]:
    positions = context.positions
    inside = context.in_note.votes_within(context.span)
    voted = {
        (vote.span.start, vote.span.stop): vote.code
        for vote in inside
        # "colonias de Mycobacterium" would hide a longer name that begins at the genus.
        if not any(
            v.code == vote.code and v.start > vote.start and v.end == vote.end for v in inside
        )
    }
    for first, start in enumerate(positions):
        for last in range(first, min(first + _LONGEST_PART, len(positions) - (first == 0))):
            stop = positions[last] + 1
            key = " ".join(context.note.keys[i] for i in positions[first : last + 1])
            usable = [
                name
                for name in organisms(context.kb, key)
                if name.in_lexicon or (not name.kind.language and _is_latin(context, key))
                if name.names_organism
            ]
            annotated = [code for code, _ in context.gold.codes(key).most_common(1)]
            if codes := [
                *annotated,
                *filter(None, [voted.get((start, stop))]),
                *(n.code for n in usable),
            ]:
                if len(key) > 1 and not key.isdigit():
                    yield Span(start, stop, codes[0], usable[0] if usable else None)
            elif last - first < 2 and not context.grammar.is_jargon(key):
                for meant in _corrections(context, key, first=last == 0)[:1]:
                    yield Span(start, stop, context.kb.named(meant)[0].code)


def _corrections(context: MentionContext, key: str, *, first: bool) -> list[str]:
    """Return the lexicon names that a word or two of the mention may inflect or misspell."""
    names = lexicon_index(context.kb)
    if context.grammar.frequency(key.partition(" ")[0]) >= zipf.REAL_WORD:
        return names.by_stem(key) if first and len(key) > 5 else []  # "colonia amarilla"
    if (alike := names.by_sound(key)) or len(key) < 8 or " " in key:
        return alike
    return [other for other, similarity in names.by_edits(key) if similarity >= CLOSE]


def _is_latin(context: MentionContext, key: str) -> bool:
    return len(key) > 4 and any(
        context.grammar.frequency(word) < zipf.ORDINARY for word in key.split()
    )


def _is_broad(kb: Store, code: Code) -> bool:
    """Return whether all of a code's taxa are domains or kingdoms, as for 'hongo' or 'cepa'."""
    return all(map(kb.is_broad, code.taxids))
