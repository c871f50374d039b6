"""A note's tokens in spaCy's form, which Prodigy uses too."""

from itertools import pairwise
from typing import NamedTuple

from taxalink.core import Document
from taxalink.core.tokens import Tokens


class Word(NamedTuple):
    start: int
    end: int
    spaced: bool
    """Whether one space follows it. Any other white space is a word of its own."""


def spacy_words(note: Document, tokens: Tokens) -> list[Word]:
    """Return words that cover the whole text, and are cut at the ends of every mention too."""
    edges = {edge for mention in note.mentions for edge in (mention.start, mention.end)}
    words: list[Word] = []
    for start, end in pairwise(sorted({0, len(note.text), *tokens.starts, *tokens.ends, *edges})):
        if note.text[start:end] == " " and words and not words[-1].spaced:
            words[-1] = words[-1]._replace(spaced=True)
        else:
            words.append(Word(start, end, False))
    return words
