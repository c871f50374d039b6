"""Codes that no row holds, composed from the known names inside a mention."""

from collections.abc import Iterator
from functools import lru_cache, reduce
from operator import or_

from taxalink.corpus import NO_CODE, Code
from taxalink.corpus.tokens import name_key
from taxalink.kb import KnowledgeBase
from taxalink.kb.grammar import SPANISH
from taxalink.labeling.span import Span, longest
from taxalink.linker.question import Question, lexicon_lookalikes, organisms

Clue = tuple[Code, dict[str, float]]
"""A candidate, and the features that a generator gives it."""

_LONGEST_PART = 6  # in words
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_BROAD_RANKS = ("superkingdom", "domain", "acellular root", "kingdom")


def heads(question: Question) -> Iterator[Clue]:
    """A known name among other words: that name, or something narrower."""
    parts, memory = _parts(question), question.context.memory
    specific = _specific(question.context.kb, parts)
    keys = question.context.note.keys
    for part in parts:
        assert part.code
        after = [i for i in question.positions if i >= part.stop]
        unknown = [i for i in after if not any(p.start <= i < p.stop for p in parts)]
        before = [i for i in question.positions if i < part.start]
        shared = {
            "head_share": 1 - len(before + after) / len(question.positions),
            "head_is_specific": part in specific,
            "head_is_first": not before,
            "head_has_rivals": part in specific and len({p.code for p in specific}) > 1,
            "head_is_mended": part.nested,
        }
        hints = [memory.narrows(keys[i]) for i in after if len(keys[i]) > 3]
        hint = sum(hints) / len(hints) if hints else 0.0
        yield part.code, shared | {"head": 1.0, "head_is_narrow": part.code.narrower}
        if part.code.taxids and not part.code.narrower:
            yield (
                part.code.narrowed(),
                shared
                | {"narrowed_head": 1.0, "words_after_head": bool(unknown), "words_narrow": hint}
                | {"broad_head": _is_broad(question.context.kb, part.code)},
            )


def lists(question: Question) -> Iterator[Clue]:
    """Several names give the set of their codes."""
    specific = _specific(question.context.kb, _parts(question))
    if len({part.code for part in specific}) > 1:
        between = question.context.note.keys[specific[0].stop : specific[-1].start]
        joined = any(key in SPANISH.conjunctions or key in ",/" for key in between)
        yield (
            reduce(or_, (p.code for p in specific if p.code)),
            {"list": 1.0, "list_is_joined": joined},
        )


def types(question: Question) -> Iterator[Clue]:
    """A name with types or an epithet after it: 'herpes 6, 7 y 8', 'S. equi zooepidemicus'."""
    kb, note = question.context.kb, question.context.note
    for part in _specific(kb, _parts(question)):
        assert part.code
        words = [note.keys[i] for i in question.positions if part.start <= i < part.stop]
        after = [i for i in question.positions if i >= part.stop]
        marks = [note.keys[i] for i in after if _is_type(note.tokens.texts[i])]
        own = [part.code] if len(words) > 1 and _is_type(note.tokens.texts[part.stop - 1]) else []
        stems = [" ".join(words[: -1 if own else None])]
        for name in kb.names_of(part.code) if marks else ():
            if name.in_lexicon or name.is_scientific:
                stem, _, last = name_key(name.text).rpartition(" ")
                if (
                    len(last) == 1 and len(words[-1]) < 5 and words[-1].endswith(last)
                ):  # "VHB" is "hepatitis B"
                    own = [part.code]
                    stems.append(stem)
                elif not own:
                    stems.append(name_key(name.text))
        marks = list(dict.fromkeys(_ROMAN.get(mark, mark) for mark in marks))
        found = [code for mark in marks if (code := _typed(kb, stems, mark))]
        if found and len(after) <= 2 * len(marks) + 3:
            yield reduce(or_, own + found), {"typed": 1.0, "every_type": len(found) == len(marks)}
        last = note.tokens.texts[after[-1]] if after else ""
        if part.code.taxid and (SPANISH.is_unusual(last) or len(marks) == 1):
            ending = marks[0] if marks and not SPANISH.is_unusual(last) else name_key(last)
            for key in kb.keys_between(name_key(kb.describe(part.code)), ending)[:1]:
                yield kb[key], {"descendant": 1.0, "descendant_by_word": len(ending) > 3}


@lru_cache(1)
def _parts(question: Question) -> list[Span]:
    """The longest known names inside the mention. `nested` marks one that had to be mended."""
    return longest(_known_inside(question))


def _known_inside(question: Question) -> Iterator[Span]:
    context, positions = question.context, question.positions
    inside = context.votes_within(question.span)
    voted = {
        (vote.span.start, vote.span.stop): vote.code
        for vote in inside
        # "colonias de Mycobacterium" would hide a longer name that begins at the genus.
        if not any(
            v.code == vote.code and vote.span.start < v.span.start < vote.span.stop for v in inside
        )
    }
    for first, start in enumerate(positions):
        for last in range(first, min(first + _LONGEST_PART, len(positions))):
            if last - first + 1 == len(positions):
                continue
            stop = positions[last] + 1
            key = " ".join(context.note.keys[i] for i in positions[first : last + 1])
            usable = [
                name.code
                for name in organisms(context.kb, key)
                if name.in_lexicon or (not name.kind.language and _is_latin(key))
            ]
            annotated = [code for code, _ in context.memory.codes(key).most_common(1)]
            if codes := [*annotated, *filter(None, [voted.get((start, stop))]), *usable]:
                if len(key) > 1 and not key.isdigit():
                    yield Span(start, stop, codes[0])
            elif last - first < 2 and SPANISH.is_unusual(context.note.tokens.texts[start]):
                for meant in lexicon_lookalikes(context.kb).by_sound(key)[:1]:
                    yield Span(start, stop, context.kb[meant], nested=True)


def _is_latin(key: str) -> bool:
    return len(key) > 4 and any(SPANISH.frequency(word) < 2.7 for word in key.split())


def _specific(kb: KnowledgeBase, parts: list[Span]) -> list[Span]:
    """Without those that only say what kind another is: the 'larvas' of 'larvas de mosca'."""
    broad = [part for part in parts if part.code and _is_broad(kb, part.code)]
    parts = [p for p in parts if p not in broad] or [p for p in parts if p.code != NO_CODE] or parts
    taxa = [Code(part.code.taxids) for part in parts if part.code]
    return [
        part
        for part, outer in zip(parts, taxa, strict=True)
        if not any(inner != outer and kb.is_under(inner, outer) for inner in taxa)
    ]


def _is_broad(kb: KnowledgeBase, code: Code) -> bool:
    return all(kb.rank(Code.of(taxid)) in _BROAD_RANKS for taxid in code.taxids)


def _is_type(text: str) -> bool:
    return (
        (text.isdigit() and len(text) < 4)
        or text.lower() in _ROMAN
        or (len(text) == 1 and text not in "aeouy")
    )


def _typed(kb: KnowledgeBase, stems: list[str], mark: str) -> Code | None:
    for stem in filter(None, stems):
        for word in ("", "type ", *(f"{word} " for word in SPANISH.type_words)):
            for name in organisms(kb, f"{stem} {word}{mark}"):
                return name.code
    return None
