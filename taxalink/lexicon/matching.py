"""Finding the KB's names among a note's tokens."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise

from taxalink.core import zipf
from taxalink.core.grammar import Grammar
from taxalink.core.tokens import Tokens
from taxalink.kb import Name, Store
from taxalink.kb.store import per_kb
from taxalink.lexicon.span import Span
from taxalink.lexicon.typography import Typography
from taxalink.lexicon.word_index import Word, word_test
from taxalink.support.memo import memoized

MOST_WORDS = 12  # of a name
_LONGEST_ABBREVIATION = 5  # the "subsp" of "subsp."
_MARKS = frozenset("/:,()[]+'")  # inside a name only if the name has them: "O157:H7"
_MOST_LISTED = 1000  # names with one first word; "Influenza" has too many to list
_SPELT_OUT = re.compile(r"(?:[a-z] ){2,}[a-z]")


def matches(
    tokens: Tokens, cell_at: Callable[[int], range], style: Typography, kb: Store
) -> list[Span]:
    found, keys = [], tokens.keys
    for start in _starts(tokens, kb):
        end = cell_at(start).stop
        for key, stop in runs(keys, start, end, kb.continues):
            for name in kb.named(key):
                span = written_as(keys, start, stop, name.text)
                if stop - start == 1:
                    fits = not name.in_lexicon or _word_fits(tokens.texts[start], name, style)
                else:
                    fits = ends_a_name(tokens, stop - 1, end, style) and (
                        not _SPELT_OUT.fullmatch(key)
                        or _is_spelt_out(tokens, start, stop, kb.grammar)
                    )
                if span and fits:
                    found.append(Span(start, span.stop, name.code, name))
    return found


def _starts(tokens: Tokens, kb: Store) -> list[int]:
    """Return where a name may start. Most first words, such as "de", fail at the second."""
    keys, next_words = [*tokens.keys, ""], _next_words(kb)
    longer = [at for at in tokens.flags[_begins_a_name] if keys[at + 1] in next_words(keys[at])]
    return sorted({*tokens.flags[_is_a_name], *longer})


@word_test
def _is_a_name(kb: Store, word: Word) -> bool:
    """Return whether a word is a name. A lower-case "una" is not NCBI's genus Una."""
    names = kb.named(word.key) if kb.may_have(word.key) else ()
    is_small = word.frequency >= zipf.FUNCTION_WORD and word.text.islower()
    return any(name.in_lexicon or not is_small for name in names)


@word_test
def _begins_a_name(kb: Store, word: Word) -> bool:
    return kb.continues(word.key)


@per_kb
def _next_words(kb: Store) -> Callable[[str], Container[str]]:
    """Return a function from a name's first word to the tokens that may follow it."""

    def following(key: str) -> Container[str]:
        longer = list(islice(kb.keys_from(key), _MOST_LISTED))
        if len(longer) == _MOST_LISTED:
            return _Anything()
        return {*_MARKS, "-", ".", *(each.split()[1] for each in longer)}

    return memoized(following)


class _Anything:
    def __contains__(self, word: object) -> bool:
        return True


def runs(
    keys: Sequence[str], start: int, end: int, continues: Callable[[str], bool]
) -> Iterator[tuple[str, int]]:
    """Yield the key and the stop of each run of words from `start` that may be a name."""
    key, last = keys[start], start
    for _ in range(MOST_WORDS):
        yield key, last + 1
        if not continues(key) or not (last := _next_word(keys, last, end)):
            return
        key = f"{key} {keys[last]}"


def written_as(keys: Sequence[str], start: int, stop: int, name: str) -> Span | None:
    """Return the run's span with any closing bracket, or None if it has marks the name lacks."""
    marks = [key for key in keys[start:stop] if key in _MARKS]
    if not all(mark in name for mark in marks):
        return None
    unclosed = marks.count("(") > marks.count(")") and keys[stop : stop + 1] == [")"]
    return Span(start, stop + unclosed)


def _next_word(keys: Sequence[str], position: int, end: int) -> int:
    """Return the next word's position, or 0 if punctuation that no name has comes before it."""
    for following in range(position + 1, min(end, position + 4)):
        key = keys[following]
        if key[0].isalnum():
            return following
        abbreviation = key == "." and len(keys[position]) <= _LONGEST_ABBREVIATION
        if not (key == "-" or key in _MARKS or abbreviation):
            break
    return 0


def ends_a_name(tokens: Tokens, last: int, end: int, style: Typography) -> bool:
    """Return whether the last token belongs to the name: not in "hepatitis a los", "VIH 2 años"."""
    key, following = tokens.keys[last], tokens.keys[last + 1 : min(end, last + 4)]
    if not following:
        return True
    if len(key) == 1 and tokens.is_elided(last):
        return False
    if key.isdigit():
        return following[0] not in style.grammar.units and following[::2] != ["/", "/"]  # a date
    if key not in style.grammar.vowel_words or not following[0].isalnum():
        return True
    if style.is_uncased(last):
        return not style.grammar.vowel_words[key].fullmatch(following[0])
    return tokens.texts[last].isupper()


def _is_spelt_out(tokens: Tokens, start: int, stop: int, grammar: Grammar) -> bool:
    """Return whether single letters are one acronym, as "H.I.V." is and "24 h I.V." is not."""
    letters = [at for at in range(start, stop) if tokens.keys[at].isalpha()]
    links = {(b - a, tokens.starts[b] - tokens.ends[a]) for a, b in pairwise(letters)}
    number = start and tokens.keys[start - 1].isdigit() and len(tokens.keys[start - 1]) < 4
    one_case = len({tokens.texts[at].isupper() for at in letters}) == 1
    return len(links) == 1 and one_case and not (number and tokens.keys[start] in grammar.units)


def _word_fits(word: str, name: Name, style: Typography) -> bool:
    """Return whether a word has the capitals and accents that tell the name from other words."""
    if name.is_shorthand or _spelt_alike(word, name.text, name.ordinary, style.grammar):
        return True
    if not name.ordinary:
        return False
    if name.text[1:].islower():
        distinct = not style.grammar.distinct_letters.isdisjoint(name.text)
        return not style.has_accents and word.isascii() and not distinct
    return word.isupper() or style.in_lower_case


@lru_cache(65536)
def _spelt_alike(word: str, name: str, ordinary: bool, grammar: Grammar) -> bool:
    name = max(Tokens(name).texts, key=len)
    if ordinary:  # "tenia" is not "tenía", nor "TAR" "tar"
        return _same_stem(word, name, grammar) if name[1:].islower() else word.startswith(name)
    word, name = word.lower(), name.lower()
    if grammar.distinct_letters.intersection(word).difference(name):
        return False
    return not grammar.stressed_end.search(word) or word.startswith(name)


def _same_stem(word: str, name: str, grammar: Grammar) -> bool:
    word, name = word.lower(), name.lower()
    if word.startswith(name) or word in grammar.plurals(name):
        return True
    # A plural can lose the accent of its last syllable.
    return len(word) == len(name) + 2 and word.startswith(name[:-2])
