"""The lexicon's names of organisms, and their misspellings."""

from taxalink.core import HOMO_SAPIENS, zipf
from taxalink.core.tokens import name_key
from taxalink.kb import Name, Store
from taxalink.kb.records import BUNDLED, DISEASES, GENERA, NOT_NAMES, USER
from taxalink.kb.store import per_kb
from taxalink.lexicon.fuzzy import FuzzyIndex, edits_allowed

_SHORTEST = 5  # letters, of a word that may be misspelt


def organisms(kb: Store, key: str) -> list[Name]:
    """Return the names with this key, without citations and people."""
    return [n for n in kb.named(key) if n.kind.name not in NOT_NAMES and not _is_person(n)]


@per_kb
def lexicon_index(kb: Store) -> FuzzyIndex:
    return FuzzyIndex(sorted({name_key(name.text) for name in _names(kb)}), kb.grammar)


def misspelt(kb: Store, word: str) -> tuple[Name, int] | None:
    """Return the one-word name that an unusual word is nearest to, and their edit distance."""
    if (
        len(word) < _SHORTEST
        or not word.isalpha()
        or kb.grammar.frequency(word) >= zipf.MISSPELLING
    ):
        return None
    key = name_key(word)
    if any(name.in_lexicon for name in kb.named(key)):
        return None
    names, index = _one_word_names(kb)
    near = index.within(key, edits_allowed(key[2:]) or len(key) > _SHORTEST)
    if not near or kb.grammar.bare_frequency(word) >= zipf.MISSPELLING:
        return None
    return names[near[0][0]], near[0][1]


@per_kb
def _one_word_names(kb: Store) -> tuple[dict[str, Name], FuzzyIndex]:
    names = [
        name
        for name in _names(kb)
        if name.text.isalpha() and len(name.text) >= _SHORTEST and not name.text.isupper()
        if not name.ordinary and name.kind.name != DISEASES
    ]
    names.sort(key=lambda name: name.kind.name != GENERA)
    by_key = {key: name for name in names for key in kb.grammar.keys(name.text)}
    return by_key, FuzzyIndex(by_key, kb.grammar)


def _names(kb: Store) -> list[Name]:
    found = kb.lexicon(BUNDLED, USER)
    return [name for name in found if not _is_person(name) and name.names_organism]


def _is_person(name: Name) -> bool:
    return name.in_lexicon and name.code == HOMO_SAPIENS
