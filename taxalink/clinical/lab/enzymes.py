"""Telling whether a note's context must be read even if only its codes are wanted.

An enzyme takes the code of the isolate that has it, if that is outside the enzyme's usual taxa: a
"carbapenemasa" may be an Acinetobacter's. Nothing else in the context changes a code.
"""

from collections.abc import Sequence

from taxalink.clinical.context.reader import is_among
from taxalink.clinical.lab.subjects import FUNGI
from taxalink.core import Code, Mention
from taxalink.kb.records import BACTERIA, RESISTANCE
from taxalink.lexicon.note import Note

_LONGEST_MARKER = 20  # tokens


def may_change_a_code(note: Note, mentions: Sequence[Mention]) -> bool:
    """Return whether the note may have an enzyme, and an organism outside that enzyme's taxa."""
    kb, codes = note.kb, {Code(m.code.taxids) for m in mentions if m.code and m.code.taxids}
    enzymes = {
        Code(m.code.taxids)
        for m in mentions
        if m.code and m.code.narrower and _may_be_an_enzyme(note.reading_at(m.start), m)
    }
    return any(
        is_among(kb, BACTERIA | FUNGI, code) and not is_among(kb, usual, code)
        for usual in enzymes
        for code in codes
        if not all(map(kb.is_broad, code.taxids))
    )


def _may_be_an_enzyme(note: Note, mention: Mention) -> bool:
    span, rules = note.span(mention.start, mention.end), note.language.context
    if any(name.kind.name == RESISTANCE for name in note.kb.named(note.key(span))):
        return True
    text = " ".join(rules.glosses.words(note.keys[span.start : span.start + _LONGEST_MARKER]))
    return any(rule.cues.begins(text) for rule in (*rules["enzyme"], *rules["mechanism"]))
