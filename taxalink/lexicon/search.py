"""Finding the names that a text resembles, by its spelling alone."""

from dataclasses import dataclass
from typing import Literal

from taxalink.core import Code, zipf
from taxalink.core.tokens import name_key
from taxalink.kb import Name, NotInKbError, Store
from taxalink.kb.records import IMPORTED, NCBI
from taxalink.kb.store import per_kb
from taxalink.lexicon.binomials import binomials, is_binomial
from taxalink.lexicon.fuzzy import CLOSE, similar_keys
from taxalink.lexicon.misspellings import lexicon_index, misspelt
from taxalink.lexicon.patterns import by_pattern

LONGEST_QUERY = 1000  # in characters


@dataclass(frozen=True)
class Hit:
    name: Name
    match: Literal["exact", "folded", "pattern", "linked", "fuzzy"]
    similarity: float = 1.0

    @property
    def code(self) -> Code:
        return self.name.code


def query_key(query: str) -> str:
    if len(query) > LONGEST_QUERY:
        raise NotInKbError(f"a query has over {LONGEST_QUERY} characters. Give one name.")
    return name_key(query)


def similar(kb: Store, key: str, limit: int) -> list[Hit]:
    """Return the names of the `limit` keys nearest to this one by edit distance."""
    hits = [
        Hit(name, "fuzzy", similarity)
        for found, similarity in similar_keys(kb, key, limit)
        for name in kb.named(found)
    ]
    return sorted(hits, key=lambda h: (-h.similarity, h.name.kind.source in (NCBI, IMPORTED)))


@per_kb
def resembles_a_name(kb: Store, text: str) -> bool:
    """Return whether a text is a Latin name or an epithet, or a name shortened or misspelt."""
    key = name_key(text)
    if any(map(is_binomial, kb.named(key))) or any(by_pattern(kb, key)):
        return True
    if " " not in key:
        is_latin = binomials(kb).is_epithet(key) or any(n.is_scientific for n in kb.named(key))
        is_rare = kb.grammar.frequency(key) < zipf.MISSPELLING
        return is_rare and (is_latin or bool(misspelt(kb, text)))
    index = lexicon_index(kb)
    if index.by_sound(key) or any(share >= CLOSE for _, share in index.by_edits(key)):
        return True
    # NCBI's millions of names are slow to search, and only Latin can be near one.
    may_be_latin = all(kb.grammar.frequency(word) < zipf.EPITHET for word in key.split())
    return may_be_latin and any(hit.similarity >= CLOSE for hit in similar(kb, key, 1))
