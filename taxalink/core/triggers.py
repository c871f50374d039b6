"""The triggers of a pattern: literal pieces of tokens, of which every match has at least one.

A trigger has a space on each side where its token must end: " no " is a whole token, " descart"
begins one, and "itis " ends one. To find them, a pattern is spelt out as a few templates, which
are strings with a wildcard wherever the pattern allows too many texts to list.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

_WILDCARD = "\0"
_MOST_TEMPLATES = 24  # from joining two sets of templates
_ITEM = re.compile(
    r"[\w @,:;/]+(?![?*+{])|\\.|\[\^?\]?(?:\\.|[^]])*\]|\((?:\?(?:<?[=!]|[:>]|P<\w+>))?"
    r"|(?:[?*+]|\{(?=[\d,])\d*,?\d*\})[?+]?|.",
    re.DOTALL,
)
# Flags, comments, conditions, back-references and character codes.
_UNSUPPORTED = re.compile(r"(?<!\\)(?:\\\\)*\(\?(?!<?[=!]|[:>]|P<)|\\[\dxuUN]")
_PLAIN_CLASS = re.compile(r"\[(?!\^)-?[^-\\\s]{1,12}\]")
_PIECE = re.compile(rf"(?=( ?[^\s{_WILDCARD}]+ ?))(?: |(?<={_WILDCARD}))")
_LOOK_AROUNDS = ("(?=", "(?!", "(?<=", "(?<!")
_SPECIAL = {r"\s": " ", ".": _WILDCARD} | dict.fromkeys(("^", "$", r"\b", r"\A", r"\Z"), "")


def triggers_of(pattern: str) -> frozenset[str]:
    """Return the triggers of a valid pattern of whole tokens. "" stands for any token."""
    if _UNSUPPORTED.search(pattern):
        return frozenset({""})
    templates = _group(iter(_ITEM.findall(pattern)))
    return frozenset(_longest_piece(f" {template} ") for template in templates)


def _group(items: Iterator[str]) -> set[str]:
    """Return the templates of the alternatives up to the bracket that closes them."""
    templates, before, last = set[str](), {""}, {""}
    for item in items:
        if item == ")":
            break
        if item == "|":
            templates |= _joined(before, last)
            before, last = {""}, {""}
        elif item[0] in "?*+{" and item != "{":
            last = _repeated(last, item)
        else:
            before, last = _joined(before, last), _atom(item, items)
    return templates | _joined(before, last)


def _atom(item: str, following: Iterator[str]) -> set[str]:
    if item in _LOOK_AROUNDS:
        depth = 1
        while depth:
            skipped = next(following, ")")
            depth += (skipped[0] == "(") - (skipped == ")")
        return {""}
    if item[0] == "(":
        return _group(following)
    if item[0] == "[":
        return set(item[1:-1]) if _PLAIN_CLASS.fullmatch(item) else {_WILDCARD}
    if item in _SPECIAL:
        return {_SPECIAL[item]}
    if item[0] == "\\":
        return {_WILDCARD if item[1:].isalpha() else item[1:]}
    return {item}


def _repeated(templates: set[str], quantifier: str) -> set[str]:
    if quantifier[0] != "?":
        templates = {template + _WILDCARD for template in templates}
    return templates | {""} if quantifier.startswith(("?", "*", "{0", "{,")) else templates


def _joined(left: set[str], right: set[str]) -> set[str]:
    """Return each left template followed by each right one, or if too many, the rarer side."""
    if len(left) == 1 or len(right) == 1 or len(left) * len(right) <= _MOST_TEMPLATES:
        return {first + second for first in left for second in right}
    is_apart = all(t.endswith(" ") for t in left) or all(t.startswith(" ") for t in right)
    space = " " * is_apart
    sides = {t + space + _WILDCARD for t in left}, {_WILDCARD + space + t for t in right}
    return min(sides, key=_frequency)


def _frequency(templates: set[str]) -> float:
    """Return a rough measure of how often a text has a trigger of these: a longer one is rarer."""
    pieces = {_longest_piece(f" {template} ") for template in templates}
    return sum(sorted(0.3 ** len(piece) for piece in pieces))


@lru_cache(4096)
def _longest_piece(template: str) -> str:
    return max(_PIECE.findall(template), key=len, default="")
