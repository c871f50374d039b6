"""Searching the KB for a name: exact, then folded, then by pattern, then fuzzy.

The first guess is the code that the linker would give, so a search and a link cannot disagree.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from taxalink.core import Code, Document, Label, Mention
from taxalink.kb import Name, Store
from taxalink.kb.records import NCBI, SCIENTIFIC_NAME, Kind
from taxalink.kb.store import per_kb
from taxalink.kb.taxonomy import Query
from taxalink.labeling.function_set import FunctionSet
from taxalink.lexicon.patterns import by_pattern
from taxalink.lexicon.search import Hit, query_key, similar
from taxalink.linker.ranker import Ranker

_FUZZY_KEYS = 200  # at least so many are read, since `under` and `rank` may leave few
_BETTER_GUESS = 0.08  # the margin by which another language's guess must be more similar
_NCBI_NAME = Kind(SCIENTIFIC_NAME, None, NCBI)


def search(
    kb: Store, name: str, *, under: Query | None = None, rank: str | None = None, limit: int = 10
) -> list[Hit]:
    """Return the hits of the language that fits best. `KnowledgeBase.search` has the details."""
    best: list[Hit] = []
    for each in kb.in_each_language():
        hits = _in_one_language(each, name, under, rank, limit)
        if hits and (not best or hits[0].similarity > best[0].similarity + _BETTER_GUESS):
            best = hits
        if best and best[0].similarity + _BETTER_GUESS >= 1:
            break
    return best


def _in_one_language(
    kb: Store, name: str, under: Query | None, rank: str | None, limit: int
) -> list[Hit]:
    key, typed = query_key(name), " ".join(name.split())
    ancestor = None if under is None else kb[under]

    def kept(hits: Iterable[Hit]) -> list[Hit]:
        best: dict[Code, Hit] = {}
        for hit in hits:
            if kb.fits(code := kb.current(hit.code), ancestor, rank):
                best.setdefault(code, replace(hit, name=replace(hit.name, code=code)))
        return list(best.values())

    named = kb.stored_names(name)
    exact = kept(Hit(found, "exact" if found.text == typed else "folded") for found in named)
    if exact or not key or (kb.is_removed(key) and not named):
        return exact
    guesses = kept(Hit(found, "pattern") for found in by_pattern(kb, key))
    guesses = guesses or kept(similar(kb, key, max(limit, _FUZZY_KEYS)))
    linked = kept(_linked(kb, name))
    if not linked:
        return guesses[:limit]
    first = next((hit for hit in guesses if hit.code == linked[0].code), linked[0])
    return kept([first, *guesses])[:limit]


def _linked(kb: Store, text: str) -> Iterator[Hit]:
    """Yield the code that the linker gives to the text as a mention, if it gives one."""
    note, votes = _functions(kb).vote(Document("", text), kb)
    for mention in Ranker().link(note, votes, [Mention(0, len(text), Label.SPECIES, text)]):
        if mention.code and mention.code.taxids:
            name = Name(kb.describe(mention.code), mention.code, _NCBI_NAME)
            yield Hit(name, "linked", mention.confidence or 0.0)


@per_kb
def _functions(kb: Store) -> FunctionSet:
    return FunctionSet(kb.language)
