"""Separating a note's body from its personal names, letterheads and headings.

Those come from a register or a template, and so may be in a different language from the body.
"""

import re
from typing import NamedTuple

from taxalink.languages.markers import PARTICLES, PEOPLE, PLACES, packs_with
from taxalink.support.memo import memoized

_CAPITAL = f"[{''.join(filter(str.isupper, map(chr, range(0x500))))}]"
_REST = r"[^\s\d:;,|]*+"  # of a word
_WORD = rf"[^\W\d_]{_REST}"
_PARTICLE = f"(?:{'|'.join(PARTICLES)})"
_LONGEST_NAME = 8  # words, apart from particles; a longer run of capitals is prose

_TITLE = rf"{_CAPITAL}{_REST}(?<![.!?])(?: (?:{_WORD}(?<![.!?])|[-/|])){{0,7}}"
# The short lines at the top that no punctuation ends, if more text follows them.
_LETTERHEAD = re.compile(rf"(?:[\W_]*{_TITLE}[^\w\n.!?]*\n)++(?=\W*\w)")
# Each of the next two begins with a fixed character or a set, which `re` finds soonest.
_LINE_START = re.compile(
    rf"\n[^\w\n]*+(?:"
    rf"(?P<label>(?i:{'|'.join(PEOPLE)}) ?[:.])[ \t]*+(?:{_WORD},?(?: |(?!\w))){{1,6}}+(?![^\W\d])"
    rf"|(?i:{'|'.join(PLACES)})\b[^\n:.]{{0,120}}+(?=[\n:])"
    rf"|{_WORD}(?<![.!?])(?: {_WORD}(?<![.!?])){{0,3}} ?:)"
)
_NAME_PART = r"[^\W\d_]++(?:['’·][^\W\d_]++)?+(?![\w/+])"  # noqa: RUF001
_NEXT_NAME = rf"(?:-|,? (?:{_PARTICLE} )*+(?:{_CAPITAL}\. |d')?+){_CAPITAL}(?:{_NAME_PART}|(?= ))"
# Several capitalised words, or one that begins no sentence, as in a table's cell.
_CAPITALISED = re.compile(rf"{_CAPITAL}(?<!\w.){_NAME_PART}(?:(?:{_NEXT_NAME})++|(?! [^\W\d]))")
_ANY_WORD = re.compile(r"\S+")


class Parted(NamedTuple):
    body: str
    """The note with the removed text replaced by spaces, so that offsets are unchanged."""
    headings: list[str]
    """The removed text, except names that are labelled as a person's."""


def parted(text: str) -> Parted:
    """Separate a note's body from its names, letterheads and headings. Language markers stay."""
    headings = []

    def heading(match: re.Match[str]) -> str:
        headings.append(match[match.lastgroup or 0])  # of a person's name, only the label
        return _markers_alone(match[0])

    def name_or_prose(match: re.Match[str]) -> str:
        long = match[0].count(" ") >= _LONGEST_NAME
        return match[0] if long and _is_prose(match[0]) else heading(match)

    if top := _LETTERHEAD.match(text):
        text = heading(top) + text[top.end() :]
    text = _LINE_START.sub(heading, f"\n{text}")[1:]
    return Parted(_CAPITALISED.sub(name_or_prose, text), headings)


def _is_prose(run: str) -> bool:
    return sum(word not in PARTICLES for word in run.lower().split()) > _LONGEST_NAME


@memoized
def _markers_alone(words: str) -> str:
    return _ANY_WORD.sub(lambda word: word[0] if packs_with(word[0]) else " " * len(word[0]), words)
