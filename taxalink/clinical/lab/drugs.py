"""Finding the antimicrobials of `drugs.tsv` in a note, in any language that uses their INN.

The table is also a terminology, for `kb load`. docs/lab.md explains its columns.
"""

import csv
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from taxalink.core.tokens import Tokens, among, name_key
from taxalink.kb.terms import stems
from taxalink.support.memo import memoized

TABLE = Path(__file__).with_name("drugs.tsv")
# These rewritings give "cefalotina", "céfalotine" and "cephalothin" one spelling.
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        ("ph", "f"),
        ("(?<=[tc])h", ""),
        ("y", "i"),
        ("k|qu", "c"),
        (r"([a-z])\1", r"\1"),
        ("^es(?=[tp])", "s"),
        ("clavulan.*", "clavulan"),
        ("(?<=.{5})[aeo]$", ""),
    )
]
# These may stand between the parts of a name: "amoxicilina + ác. clavulánico".
_BETWEEN_PARTS = frozenset((*"-/+.(", "con", "amb", "with", "de", "d", "'", "acido", "acid", "ac"))
_SHORTEST_CLIPPED = 4  # letters, as in "mero" and "tazo"
_MOST_TOKENS = 9  # in a name


class Drug(NamedTuple):
    name: str
    classes: tuple[str, ...]
    """Its classes, the narrowest first. A class that a report names is its own first."""

    @property
    def is_antifungal(self) -> bool:
        return "antifungals" in self.classes


class _Index(NamedTuple):
    by_code: dict[str, Drug]
    by_first_word: dict[str, list[tuple[list[str], Drug]]]
    """Each name's remaining words, keyed by every clipping of its first. Longest names first."""


def drugs_in(tokens: Tokens, edges: Sequence[int]) -> Iterator[tuple[range, Drug]]:
    """Yield the tokens of each drug's name, clipped name or code that crosses none of `edges`."""
    codes, stop = _index().by_code, 0
    for at in among(tokens.texts, set(filter(_may_begin_a_drug, tokens.distinct))):
        if at < stop:
            continue
        found = _named(tokens.keys, at, edges[bisect_right(edges, at)])
        if not found and (coded := codes.get(tokens.texts[at])):
            found = at + 1, coded
        if found:
            stop, drug = found
            yield range(at, stop), drug


@memoized
def drug_called(text: str) -> Drug | None:
    """Return the drug or class that a cell or a heading begins with, by its name or its code."""
    tokens = Tokens(text.replace("_", " "))
    first = next(drugs_in(tokens, [len(tokens)]), None)
    return first[1] if first and not first[0].start else _index().by_code.get(text.upper())


def whonet_code(name: str) -> str:
    return next((code for code, drug in _index().by_code.items() if drug.name == name), name)


@cache
def table_stems() -> frozenset[str]:
    """Return the stems of the names by which the table, as a terminology, finds drugs."""
    rows = csv.DictReader(TABLE.read_text("utf-8").splitlines(), delimiter="\t")
    cells = (row[column] for row in rows for column in ("name", "synonyms", "synonyms es"))
    return frozenset(stems(name_key(name)) for cell in cells for name in cell.split("; "))


def _named(keys: Sequence[str], start: int, limit: int) -> tuple[int, Drug] | None:
    following = range(start + 1, min(limit, start + _MOST_TOKENS))
    words = [at for at in following if keys[at] not in _BETWEEN_PARTS]
    for rest, drug in _first_words(keys[start]):
        written = [_spelling(keys[at]) for at in words[: len(rest)]]
        if len(written) == len(rest) and all(map(_is_clipping, written, rest)):
            return (words[len(rest) - 1] if rest else start) + 1, drug
    return None


def _is_clipping(written: str, whole: str) -> bool:
    return written == whole or (len(written) >= _SHORTEST_CLIPPED and whole.startswith(written))


def _first_words(key: str) -> list[tuple[list[str], Drug]]:
    return _index().by_first_word.get(_spelling(key), [])


@memoized
def _spelling(word: str) -> str:
    for pattern, replacement in _SPELLINGS:
        word = pattern.sub(replacement, word)
    return word


@cache
def _index() -> _Index:
    lines = TABLE.read_text("utf-8").splitlines()
    rows = {row["code"]: row for row in csv.DictReader(lines, delimiter="\t")}
    parents = {row["parent"] for row in rows.values()}

    def classes(code: str) -> tuple[str, ...]:
        return (rows[code]["name"], *classes(rows[code]["parent"])) if code else ()

    index, names = _Index({}, {}), []
    for code, row in sorted(rows.items(), key=lambda pair: pair[0] in parents):
        drug = Drug(row["name"], classes(code if code in parents else row["parent"]))
        index.by_code.update(dict.fromkeys(row["laboratory codes"].split(), drug))
        own = [] if code in parents else [row["name"], *row["synonyms"].split("; ")]
        for name in filter(None, (*own, *row["in reports"].split("; "))):
            words = [word for word in name_key(name).split() if word not in _BETWEEN_PARTS]
            names.append(([_spelling(word) for word in words], drug))
    firsts = {words[0]: drug.name.split("-")[0] for words, drug in reversed(names)}
    for (first, *rest), drug in sorted(names, key=lambda name: -len(name[0])):
        # The first drug of a combination may be written in any form that it has alone.
        wholes = [w[0] for w, d in names if not w[1:] and d.name == firsts[first]] if rest else []
        for written in {form for whole in (first, *wholes) for form in _clippings(whole, firsts)}:
            index.by_first_word.setdefault(written, []).append((rest, drug))
    return index


def _clippings(word: str, drugs: Mapping[str, str]) -> Iterator[str]:
    """Yield the word, and each prefix of it that no other drug shares: "cipro", but not "ceft"."""
    yield word
    for length in range(len(word) - 1, _SHORTEST_CLIPPED - 1, -1):
        start = word[:length]
        if any(other.startswith(start) and drugs[other] != drugs[word] for other in drugs):
            return
        yield start


@memoized
def _may_begin_a_drug(word: str) -> bool:
    return word in _index().by_code or bool(_first_words(name_key(word)))
