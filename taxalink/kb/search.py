"""Finding names: exact, then folded, then by pattern, then fuzzy."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rapidfuzz import process
from rapidfuzz.distance import OSA

from taxalink.corpus import Code
from taxalink.corpus.tokens import name_key
from taxalink.kb.name_index import NameIndex
from taxalink.kb.patterns import by_pattern
from taxalink.kb.records import IMPORTED, NCBI, Name, NotInKbError

MIN_SIMILARITY = 0.8
LONGEST_QUERY = 1000  # in characters
_FIRST_WORDS = 12  # how many mendings of the first word are followed up


@dataclass(frozen=True)
class Hit:
    name: Name
    match: Literal["exact", "folded", "pattern", "fuzzy"]
    similarity: float = 1.0

    @property
    def code(self) -> Code:
        return self.name.code


def search(
    kb: NameIndex, query: str, keep: Callable[[Code], bool], limit: int, *, fuzzy: bool = True
) -> list[Hit]:
    """One hit for each code that is kept, best first, from the first kind of match to have any."""
    if len(query) > LONGEST_QUERY:
        raise NotInKbError(f"a query has over {LONGEST_QUERY} characters. Give one name.")
    key = name_key(query)
    typed = " ".join(query.split())
    named = [Hit(name, "exact" if name.text == typed else "folded") for name in kb.named(key)]
    # Spelling decides among NCBI's and imported names, but does not lift them over the others.
    named.sort(key=lambda hit: (low := _is_low(hit.name), low and hit.match != "exact"))
    if hits := _distinct(kb, named, keep):
        return hits
    hits = _distinct(kb, (Hit(name, "pattern") for name in by_pattern(kb, key)), keep)
    if not hits and fuzzy:
        hits = _distinct(kb, similar_names(kb, key, max(limit, 200)), keep)
    return hits[:limit]


def similar_names(kb: NameIndex, key: str, limit: int) -> list[Hit]:
    """The names of the `limit` keys nearest to this one by edit distance."""
    hits = [
        Hit(name, "fuzzy", similarity)
        for found, similarity in nearest(key, sorted(set(_neighbours(kb, key))), limit)
        for name in kb.named(found)
    ]
    return sorted(hits, key=lambda hit: (-hit.similarity, _is_low(hit.name)))


def nearest(
    key: str, choices: Sequence[str], limit: int, cutoff: float = MIN_SIMILARITY
) -> list[tuple[str, float]]:
    """The choices most like the key, with their edit similarity."""
    # rapidfuzz rounds its cutoff, and would drop one slip in five letters at exactly 0.8.
    found = process.extract(
        key, choices, scorer=OSA.normalized_similarity, score_cutoff=cutoff - 1e-6, limit=limit
    )
    return [(choice, similarity) for choice, similarity, _ in found if choice]


def _neighbours(kb: NameIndex, key: str) -> Iterator[str]:
    """The keys worth comparing: those whose first word is much like the query's."""
    first, *rest = key.split() or [""]
    words = [w for n in range(len(first) - 2, len(first) + 3) for w in kb.first_words(n)]
    cutoff = 0.75 if len(first) > 3 else 0.6
    starts = [word for word, _ in nearest(first, words, _FIRST_WORDS, cutoff)]
    if not rest:
        yield from starts
        starts = []
    elif kb.named(first + rest[0]) or kb.continues(first + rest[0]):  # a space too many
        yield first + rest[0]
        starts.append(first + rest[0])
    if not kb.continues(first):  # a space too few, or a letter in its place
        starts += [first[:n] for n in range(3, min(len(first), 40)) if kb.continues(first[:n])]
    for word in starts:
        yield from kb.keys_after(word, len(key) + 4, len(key) - 4)


def _is_low(name: Name) -> bool:
    return name.kind.source in (NCBI, IMPORTED)


def _distinct(kb: NameIndex, hits: Iterable[Hit], keep: Callable[[Code], bool]) -> list[Hit]:
    best: dict[Code, Hit] = {}
    for hit in hits:
        if keep(hit.code):
            best.setdefault(kb.current(hit.code), hit)
    return list(best.values())
