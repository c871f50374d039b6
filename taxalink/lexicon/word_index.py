"""Deciding once for each distinct word whether it may matter to a labeling function.

Most words of a note cannot be part of a mention. A function that looks for a kind of word declares
a test for it with `word_test`, and gets the positions of those that pass from `Note.flagged`.
"""

from collections.abc import Callable, Sequence
from itertools import compress, count
from typing import NamedTuple

from taxalink.core.tokens import Flags, token_key
from taxalink.kb import Store
from taxalink.kb.store import per_kb
from taxalink.support.memo import memoized


class Word(NamedTuple):
    text: str
    key: str
    """The text in lower case, without accents."""
    frequency: float
    """On the Zipf scale."""


WordTest = Callable[[Store, Word], object]

_TESTS: list[WordTest] = []


def word_test(test: WordTest) -> WordTest:
    """Register a test of single words. Its answer may depend only on the word and the KB."""
    _TESTS.append(test)
    return test


def flags(kb: Store, texts: Sequence[str]) -> Flags:
    """Return the positions of the tokens that pass each test."""
    passed = list(map(tests_passed(kb), texts))
    positions: dict[object, list[int]] = {test: [] for test in _TESTS}
    for at in compress(count(), passed):
        for test in passed[at]:
            positions[test].append(at)
    return positions


def tests_passed(kb: Store) -> Callable[[str], Sequence[WordTest]]:
    """Return a function from a token's text to the tests that it passes."""
    return _index(kb, len(_TESTS))


@per_kb
def _index(kb: Store, count: int) -> Callable[[str], Sequence[WordTest]]:
    tests, frequency = _TESTS[:count], kb.grammar.frequency

    def run(text: str) -> Sequence[WordTest]:
        if not text[0].isalnum():
            return ()
        word = Word(text, token_key(text), frequency(text))
        return tuple([test for test in tests if test(kb, word)])

    return memoized(run)
