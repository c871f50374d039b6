"""Finding names: exact, then folded, then fuzzy."""

from dataclasses import dataclass
from typing import Literal

from rapidfuzz import process
from rapidfuzz.distance import OSA

from taxalink.corpus import Code
from taxalink.corpus.tokens import name_key
from taxalink.kb.records import Name
from taxalink.kb.store import KnowledgeBase

MIN_SIMILARITY = 0.8
_MIN_FIRST_WORD_SIMILARITY = 0.75


@dataclass(frozen=True)
class Hit:
    name: Name
    match: Literal["exact", "folded", "fuzzy"]
    similarity: float = 1.0


def search(kb: KnowledgeBase, query: str, limit: int = 10) -> list[Hit]:
    """One hit for each code, best first. Fuzzy hits come only when no name has the query's key.

    `limit` caps the fuzzy hits; homonyms are all listed.
    """
    key, typed = name_key(query), " ".join(query.split())
    hits = [Hit(name, "exact" if name.text == typed else "folded") for name in kb.named(key)]
    hits.sort(key=lambda hit: (not hit.name.in_lexicon, hit.match != "exact"))
    best: dict[Code, Hit] = {}
    for hit in hits or similar_names(kb, key, limit):
        best.setdefault(hit.name.code, hit)
    return list(best.values())[: None if hits else limit]


def similar_names(kb: KnowledgeBase, key: str, limit: int) -> list[Hit]:
    """The names of the `limit` keys nearest to this one by edit distance."""
    first, _, rest = key.partition(" ")
    words = [w for n in range(len(first) - 2, len(first) + 3) for w in kb.first_words(n)]
    candidates = [word for word, _ in _nearest(first, words, _MIN_FIRST_WORD_SIMILARITY, limit)]
    if rest:
        longest = int(len(key) / MIN_SIMILARITY)
        candidates = [longer for word in candidates for longer in kb.keys_after(word, longest)]
    hits = [
        Hit(name, "fuzzy", similarity)
        for found, similarity in _nearest(key, candidates, MIN_SIMILARITY, limit)
        for name in kb.named(found)
    ]
    return sorted(hits, key=lambda hit: (-hit.similarity, not hit.name.in_lexicon))


def unspecified_species(kb: KnowledgeBase, genus: Code) -> Code:
    """The code of "X spp": NCBI's "X sp.", else its "unclassified X", else the genus."""
    key = name_key(kb.describe(genus))
    homonyms = kb.keys_after(f"{key} sp in", longest=100)  # "Candida sp. (in: Saccharomycetales)"
    # NCBI files some of these beside their genus, so any place in its order will do.
    lineage = kb.lineage(genus.taxid) if genus.taxid and kb.find(genus.taxid) else []
    nearby = Code.of(*(taxon.taxid for taxon in lineage if taxon.rank in ("order", "genus")))
    for candidate in (f"{key} sp", *homonyms, f"unclassified {key}"):
        for name in kb.named(candidate):
            if name.is_scientific and kb.is_under(name.code, nearby):
                return name.code
    return genus


def _nearest(key: str, choices: list[str], cutoff: float, limit: int) -> list[tuple[str, float]]:
    # rapidfuzz rounds its cutoff, and would drop one slip in five letters at exactly 0.8.
    found = process.extract(
        key, choices, scorer=OSA.normalized_similarity, score_cutoff=cutoff - 1e-6, limit=limit
    )
    return [(choice, similarity) for choice, similarity, _ in found if choice]
