"""The abbreviations that a note defines, as in "heart failure (HF)"."""

from collections.abc import Iterator
from typing import NamedTuple

from taxalink.core.tokens import Tokens, among, name_key

_LONGEST = 10  # characters


class Definition(NamedTuple):
    long: range
    short: range

    def uses(self, tokens: Tokens) -> Iterator[range]:
        """Yield the tokens of each use of the abbreviation."""
        texts = tokens.texts[self.short.start : self.short.stop]
        for at in among(tokens.texts, {texts[0]}):
            span = range(at, at + len(texts))
            if tokens.texts[at : span.stop] == texts and is_whole(tokens, span):
                yield span


def definitions(tokens: Tokens) -> dict[str, Definition]:
    """Return the first definition of each abbreviation."""
    found: dict[str, Definition] = {}
    for each in filter(None, (defined_at(tokens, at) for at in among(tokens.keys, {"("}))):
        found.setdefault("".join(tokens.texts[each.short.start : each.short.stop]), each)
    return found


def defined_at(tokens: Tokens, stop: int) -> Definition | None:
    """Return the definition whose bracket opens at `stop`, if there is one.

    The abbreviation's letters must come in order in the words before it, beginning with the first
    letter of one (Schwartz and Hearst, 2003).
    """
    keys = tokens.keys
    ends = (at for at in range(stop + 2, min(len(keys), stop + 8)) if keys[at] in "),;")
    if keys[stop : stop + 1] != ["("] or not (end := next(ends, 0)):
        return None
    short = "".join(tokens.texts[stop + 1 : end])
    is_one_word = tokens.ends[end - 1] - tokens.starts[stop + 1] == len(short)
    letters = name_key(short).replace(" ", "")
    if not (is_one_word and 1 < len(letters) <= _LONGEST) or short == short.lower():
        return None
    for start in range(stop - 1, max(-1, stop - 3 * (len(letters) + 1)), -1):
        if keys[start] in "(.;":
            break
        if abbreviates(letters, keys[start:stop]):
            return Definition(range(start, stop), range(stop + 1, end))
    return None


def abbreviates(short: str, long: list[str]) -> bool:
    """Return whether the letters come in order in the words, beginning with the first."""
    letters = iter("".join(long))
    return long[0][0] == short[0].lower() and all(letter in letters for letter in short.lower())


def is_whole(tokens: Tokens, span: range) -> bool:
    """Return whether a span cuts no run of letters and digits, as "BD" would cut "BD1063"."""
    return not (is_glued(tokens, span.start) or is_glued(tokens, span.stop))


def is_glued(tokens: Tokens, at: int) -> bool:
    """Return whether a token and the one before it are letters or digits with nothing between."""
    touch = 0 < at < len(tokens) and tokens.ends[at - 1] == tokens.starts[at]
    return touch and tokens.keys[at - 1][0].isalnum() and tokens.keys[at][0].isalnum()
