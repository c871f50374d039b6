"""Where one cell of a table ends and the next begins. No mention crosses such a border."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import accumulate

from taxalink.core.tokens import Tokens

BAR = "[|\u00a6\u2502\u2503\u2551]"
"""A pattern for a vertical bar of any kind."""
_RULE = re.compile(f"\t|{BAR}")
_GAP = re.compile(r"(?<=\S)(?: {4,}+(?=\S)| {2,3}+(?=[^\sa-z]))")
_LOOSE_WORD = re.compile(r"\S {2,3}[a-z]")
_LEAST_LOOSE_WORDS = 3  # in a line of prose that is justified or double-spaced
_WIDE = 3  # spaces; two may be a typing slip


def cell_borders(text: str, tokens: Tokens, is_epithet: Callable[[str], bool]) -> list[int]:
    """Return the positions of the tokens that begin a cell or a row, in order.

    Tabs and bars always part cells. Spaces do not part an epithet from its genus, since justified
    prose has wide gaps too.
    """
    ruled, spaced = set[int](), set[int]()
    if _RULE.search(text) or "  " in text:
        for offset, by_rule in _border_offsets(text):
            (ruled if by_rule else spaced).add(bisect_left(tokens.starts, offset))
    words = (at for at in spaced if at < len(tokens) and not is_epithet(tokens.keys[at]))
    return sorted(ruled.union(words))


def _border_offsets(text: str) -> Iterator[tuple[int, bool]]:
    """Yield the offset of each border, and whether a tab or a bar makes it."""
    lines = text.splitlines(keepends=True)
    gaps = list(map(_gaps, lines))
    starts = list(accumulate(map(len, lines), initial=0))
    for number, line in enumerate(lines):
        start = starts[number]
        indent = len(line) - len(line.lstrip())
        rules = list(_RULE.finditer(line, indent, len(line.rstrip())))
        around = gaps[max(0, number - 1) : number + 2]
        # A narrow gap counts where it ends in a column, or in a line that has wide ones.
        has_wide = any(width >= _WIDE for width in gaps[number].values())
        columns = [end for end in gaps[number] if has_wide or sum(end in g for g in around) > 1]
        yield from ((start + edge, True) for rule in rules for edge in rule.span())
        yield from ((start + column, False) for column in columns)
        if rules or has_wide:
            yield start, bool(rules)


def _gaps(line: str) -> dict[int, int]:
    """Return the width of each run of spaces that may part two cells, by the column after it."""
    if "  " not in line or len(_LOOSE_WORD.findall(line)) >= _LEAST_LOOSE_WORDS:
        return {}
    return {gap.end(): len(gap[0]) for gap in _GAP.finditer(line)}
