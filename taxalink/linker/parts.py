"""Codes that no row holds, composed from the known names inside a mention."""

from collections.abc import Iterator
from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler

from taxalink.corpus import NO_CODE, Code
from taxalink.corpus.tokens import name_key
from taxalink.kb import KnowledgeBase
from taxalink.kb.grammar import SPANISH
from taxalink.kb.patterns import viruses_of
from taxalink.kb.records import NOT_NAMES
from taxalink.labeling.es.cues import TRAIT
from taxalink.labeling.span import Span, longest
from taxalink.linker.question import Clue, Question, lexicon_lookalikes, organisms

_LONGEST_PART = 6  # in words
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_BROAD_RANKS = ("superkingdom", "domain", "acellular root", "kingdom")
_NCBI_TYPE_WORDS = ("type", "genotype", "serotype", "serogroup", "group", "subtype", "serovar")


class _Part(NamedTuple):
    """A known name inside the mention."""

    span: Span
    code: Code
    after: list[int]
    """The mention's words after it that belong to no part."""
    specific: bool
    """It does more than say what kind another part is, as 'larvas' does in 'larvas de mosca'."""


def heads(question: Question) -> Iterator[Clue]:
    """A known name among other words: that name, or something narrower."""
    context, parts = question.context, _parts(question)
    keys, texts = context.note.keys, context.note.tokens.texts
    specific = [part for part in parts if part.specific]
    for part in parts:
        brackets = keys[question.span.start : part.span.start]
        shared = {
            "head_share": len(part.span) / len(question.span),
            "head_is_minor": not part.specific,
            "head_has_rivals": part.specific and len({p.code for p in specific}) > 1,
            "head_leads": len(specific) > 1 and part == specific[0],
            "head_in_brackets": brackets.count("(") > brackets.count(")"),
            # What follows a genus and is no Spanish word is an epithet.
            "head_lacks_epithet": context.kb.rank(part.code) == "genus"
            and part.span.stop in part.after
            and SPANISH.is_unusual(texts[part.span.stop]),
        }
        yield part.code, shared | {"head": 1.0, "head_is_narrow": part.code.narrower}
        if part.code.taxids and not part.code.narrower:
            hints = [context.memory.narrows(keys[i]) for i in part.after if len(keys[i]) > 3]
            own = {
                "narrowed_head": 1.0,
                "words_after_head": bool(part.after),
                "words_narrow": max(hints, key=abs, default=0.0),
                "type_after_head": any(
                    _is_type(texts[i]) or texts[i].isupper() for i in part.after
                ),
                "trait_after_head": bool(part.after)
                and context.note.near(
                    part.span, TRAIT, back=0, ahead=question.span.stop - part.span.stop
                ),
                "broad_head": _is_broad(context.kb, part.code),
            }
            yield part.code.narrowed(), shared | own


def lists(question: Question) -> Iterator[Clue]:
    """Several names, or epithets of one genus, give the set of their codes."""
    keys = question.context.note.keys
    members = [part for part in _parts(question) if part.specific]
    codes = {part.code for part in members}
    if members and question.context.kb.rank(members[0].code) == "species":
        genus = name_key(question.context.kb.describe(members[0].code)).partition(" ")[0]
        siblings = (_species(question, genus, position) for position in members[0].after)
        codes.update(filter(None, siblings))
    if len(elided := set(_elided(question))) > 1:
        yield reduce(or_, elided), {"list": 1.0, "list_is_joined": 1.0, "list_shares_words": 1.0}
    if len(codes) > 1:
        between = keys[members[0].span.stop : question.span.stop]
        joined = any(key in SPANISH.conjunctions or key in ",/" for key in between)
        yield reduce(or_, codes), {"list": 1.0, "list_is_joined": joined}


def types(question: Question) -> Iterator[Clue]:
    """A name with types or an epithet after it: 'herpes 6, 7 y 8', 'S. equi zooepidemicus'."""
    kb, texts = question.context.kb, question.context.note.tokens.texts
    for part in (part for part in _parts(question) if part.specific and part.code.taxids):
        marks = [texts[i].lower() for i in part.after if _is_type(texts[i])]
        if marks := list(dict.fromkeys(_ROMAN.get(mark, mark) for mark in marks)):
            stems, own = _stems(question, part)
            typed = (_typed(kb, stems, mark) or _member(kb, part.code, mark) for mark in marks)
            found = list(filter(None, typed))
            if found and len(part.after) <= 2 * len(marks) + 3:
                clue = {"typed": 1.0, "every_type": len(found) == len(marks)}
                yield reduce(or_, own + found), clue
        latin = name_key(kb.describe(part.code))
        for position in part.after[:3] if part.code.taxid else ():
            if code := _species(question, latin, position):
                yield code, {"descendant": 1.0}


def has_parts(question: Question) -> bool:
    return bool(_parts(question))


def is_covered(question: Question) -> bool:
    """Whether shorter known names account for every word that could be misspelt."""
    parts, texts = _parts(question), question.context.note.tokens.texts
    free = (
        i for i in question.positions if not any(p.span.start <= i < p.span.stop for p in parts)
    )
    return bool(parts) and all(SPANISH.frequency(texts[i]) > 3 for i in free)


@lru_cache(1)
def _parts(question: Question) -> list[_Part]:
    kb = question.context.kb
    found = [(span, span.code) for span in longest(_known_inside(question)) if span.code]
    # An annotation may give a word like "trofozoítos" a narrow code, but it still names a kind.
    rivals = [c for s, c in found if not _is_broad(kb, s.name.code if s.name else c)]
    rivals = rivals or [code for _, code in found if code != NO_CODE] or [NO_CODE]
    free = [i for i in question.positions if not any(s.start <= i < s.stop for s, _ in found)]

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


def _known_inside(question: Question) -> Iterator[Span]:
    context, positions = question.context, question.positions
    inside = context.votes_within(question.span)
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
                if name.in_lexicon or (not name.kind.language and _is_latin(key))
            ]
            annotated = [code for code, _ in context.memory.codes(key).most_common(1)]
            if codes := [
                *annotated,
                *filter(None, [voted.get((start, stop))]),
                *(n.code for n in usable),
            ]:
                if len(key) > 1 and not key.isdigit():
                    yield Span(start, stop, codes[0], usable[0] if usable else None)
            elif last - first < 2 and not SPANISH.is_jargon(key):
                for meant in _mended(question, key, first=last == 0)[:1]:
                    yield Span(start, stop, context.kb[meant])


def _elided(question: Question) -> list[Code]:
    """The members of a list that share words, if all are names: 'virus B y C de la hepatitis'."""
    context, members = question.context, [list[str]()]
    for key in context.note.keys[question.span.start : question.span.stop]:
        if key in SPANISH.conjunctions or key in ",/":
            members.append([])
        elif key.isalnum():
            members[-1].append(key)
    members = [words for words in members if words]

    def code(words: list[str]) -> Code | None:
        first, last = members[0], members[-1]
        beginnings = [first[:n] for n in range(len(first))[::-1]] if words is not first else [[]]
        endings = [last[n:] for n in range(1, len(last) + 1)] if words is not last else [[]]
        for key in (" ".join(b + words + e) for b in beginnings for e in endings):
            names = organisms(context.kb, key) or viruses_of(context.kb, key)
            known = [name.code for name in names if name.in_lexicon or " " in key]
            for found in (*context.memory.codes(key), *known):
                return found
        return None

    codes = list(map(code, members)) if len(members) > 1 else []
    return [found for found in codes if found] if all(codes) else []


def _mended(question: Question, key: str, *, first: bool) -> list[str]:
    """The lexicon's names that a word or two of the mention may be a form or a slip of."""
    names = lexicon_lookalikes(question.context.kb)
    if SPANISH.frequency(key.partition(" ")[0]) >= 2.3:
        return names.by_stem(key) if first and len(key) > 5 else []  # "colonia amarilla"
    if (alike := names.by_sound(key)) or len(key) < 8 or " " in key:
        return alike
    return [other for other, similarity in names.by_edits(key) if similarity >= 0.85]


def _is_latin(key: str) -> bool:
    return len(key) > 4 and any(SPANISH.frequency(word) < 2.7 for word in key.split())


def _is_broad(kb: KnowledgeBase, code: Code) -> bool:
    """Whether it is as wide as 'hongo' or 'cepa'."""
    return all(kb.rank(Code.of(taxid)) in _BROAD_RANKS for taxid in code.taxids)


def _is_type(text: str) -> bool:
    short = len(text) == 1 and text not in "aeouy"
    return short or (text.isdigit() and len(text) < 4) or text.lower() in _ROMAN


def _species(question: Question, parent: str, position: int) -> Code | None:
    """The taxon under this Latin name whose last word is much like a word of the mention."""
    kb, word = question.context.kb, question.context.note.keys[position]
    if len(word) < 5 or not word.isalpha() or (SPANISH.frequency(word) > 2.5 and " " in parent):
        return None
    keys = kb.keys_between(parent, word)
    if not keys:
        longer = kb.keys_after(f"{parent} subsp", 80) or [
            f"{parent} {e}" for e in kb.epithets(parent)
        ]
        endings = [key.rpartition(" ")[2] for key in longer]
        least = 0.9 if SPANISH.frequency(word) < 2.5 else 0.92
        near = process.extractOne(word, endings, scorer=JaroWinkler.similarity, score_cutoff=least)
        keys = [longer[near[2]]] if near else []
    return next((name.code for key in keys for name in organisms(kb, key)), None)


def _stems(question: Question, part: _Part) -> tuple[list[str], list[Code]]:
    """The names to which a type may be added, and the part's code if it has a type itself."""
    note = question.context.note
    words = [note.keys[i] for i in question.positions if part.span.start <= i < part.span.stop]
    names = question.context.kb.names_of(part.code)
    others = [name_key(name.text) for name in names if name.kind.name not in NOT_NAMES]
    # "VHB" is "hepatitis B", and so has a type. "VHC genotipo 1" does not replace it.
    short = len(words[-1]) < 5 and not set(SPANISH.type_words) & set(
        note.keys[part.span.stop : question.span.stop]
    )
    lettered = [key[:-2] for key in others if short and key[-2:] == f" {words[-1][-1]}"]
    if len(words) > 1 and _is_type(note.tokens.texts[part.span.stop - 1]) and short:
        lettered.insert(0, " ".join(words[:-1]))
    return (lettered, [part.code]) if lettered else ([" ".join(words), *others], [])


def _member(kb: KnowledgeBase, code: Code, mark: str) -> Code | None:
    """The member of a composite that has this type: the B of 'virus hepatotropos'."""
    for member in map(Code.of, sorted(code.taxids)) if len(code.taxids) > 1 else ():
        if any(mark in name_key(name.text).split()[-2:] for name in kb.names_of(member)[:1]):
            return member
    return None


def _typed(kb: KnowledgeBase, stems: list[str], mark: str) -> Code | None:
    for stem in filter(kb.continues, stems):
        for word in ("", *(f"{word} " for word in (*SPANISH.type_words, *_NCBI_TYPE_WORDS))):
            for name in organisms(kb, f"{stem} {word}{mark}"):
                return name.code
    return None
