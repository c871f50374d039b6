"""Finding the KB's names among a note's tokens."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import compress

from taxalink.corpus.tokens import Tokens
from taxalink.kb import KnowledgeBase, Name
from taxalink.kb.records import NOT_NAMES
from taxalink.labeling.span import Span

_LONGEST_NAME = 12  # in words
_LONGEST_ABBREVIATION = 5  # the "subsp" of "subsp."
_MARKS = frozenset("/:,()[]+'")  # inside a name only if the name has them: "O157:H7"
_VOWELS = set("aeiou")  # alone and in lower case, they are words
_STRESSED_END = re.compile(r"[áéíóú]$|ía[ns]?$")
_BINOMIAL = re.compile(r"\[?[A-Z][a-z]{2,}\]? (?!spp?\b)[a-z]{3,}( [A-Za-z.]{3,})*")


def matches(tokens: Tokens, sentence_at: Callable[[int], range], kb: KnowledgeBase) -> list[Span]:
    found, keys = [], tokens.keys
    for start in compress(range(len(keys)), map(_begins_a_name(kb), keys)):
        end = sentence_at(start).stop
        for key, stop in runs(keys, start, end, kb.continues):
            for name in kb.named(key):
                span = written_as(keys, start, stop, name.text)
                if span and _fits(tokens, start, stop - 1, end, name):
                    found.append(Span(start, span.stop, name.code, name))
    return found


def runs(
    keys: Sequence[str], start: int, end: int, continues: Callable[[str], bool]
) -> Iterator[tuple[str, int]]:
    """The key and the stop of each run of words from `start` that may be a name."""
    key, last = keys[start], start
    for _ in range(_LONGEST_NAME):
        yield key, last + 1
        if not continues(key) or not (last := _next_word(keys, last, end)):
            return
        key = f"{key} {keys[last]}"


def written_as(keys: Sequence[str], start: int, stop: int, name: str) -> Span | None:
    """The run, if it has no punctuation that the name lacks; with a bracket that it left open."""
    marks = [key for key in keys[start:stop] if key in _MARKS]
    if not all(mark in name for mark in marks):
        return None
    unclosed = marks.count("(") > marks.count(")") and keys[stop : stop + 1] == [")"]
    return Span(start, stop + unclosed)


def is_binomial(name: Name) -> bool:
    """Whether it is a species' Latin name, which no ordinary words spell by chance."""
    citation = name.kind.name in NOT_NAMES
    latin = name.in_lexicon or not name.kind.language
    return latin and not citation and bool(_BINOMIAL.fullmatch(name.text))


def _next_word(keys: Sequence[str], position: int, end: int) -> int:
    """The next word, if only what can stand inside a name comes before it; else 0."""
    for following in range(position + 1, min(end, position + 4)):
        key = keys[following]
        if key[0].isalnum():
            return following
        abbreviation = key == "." and len(keys[position]) <= _LONGEST_ABBREVIATION
        if not (key == "-" or key in _MARKS or abbreviation):
            break
    return 0


def _fits(tokens: Tokens, start: int, last: int, end: int, name: Name) -> bool:
    """Whether the capitals and accents that tell a name from other words are there."""
    if start == last:
        return not name.in_lexicon or _spelt_alike(tokens.texts[start], name.text, name.ordinary)
    # "hepatitis a los 20 años" has no hepatitis A.
    return not (tokens[last].text in _VOWELS and last + 1 < end and tokens[last + 1].is_word)


@lru_cache(65536)
def _spelt_alike(word: str, name: str, ordinary: bool) -> bool:
    name = max(Tokens(name).texts, key=len)
    if ordinary:  # "tenia" is not "tenía", nor "TAR" "tar"
        return word.startswith(name) if not name[1:].islower() else _same_stem(word, name)
    word, name = word.lower(), name.lower()
    if "ñ" in word and "ñ" not in name:
        return False
    return not _STRESSED_END.search(word) or word.startswith(name)  # "vacunó" is a verb


def _same_stem(word: str, name: str) -> bool:
    word, name = word.lower(), name.lower()
    # A plural can lose the accent of its last syllable, or turn its z into c.
    return word.startswith(name) or (len(word) == len(name) + 2 and word.startswith(name[:-2]))


@lru_cache(4)
def _begins_a_name(kb: KnowledgeBase) -> Callable[[str], bool]:
    return lru_cache(200_000)(lambda word: bool(kb.continues(word) or kb.named(word)))
