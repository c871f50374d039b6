"""The serotypes, genotypes and subspecies below a species, and the complex above it."""

from collections.abc import Sequence
from itertools import takewhile

from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler

from taxalink.core import Code, zipf
from taxalink.core.tokens import name_key
from taxalink.kb import Store
from taxalink.kb.records import NOT_NAMES
from taxalink.lexicon.fuzzy import SAME_EPITHET, SAME_RARE_EPITHET
from taxalink.lexicon.misspellings import organisms

_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_NCBI_TYPE_WORDS = ("type", "genotype", "serotype", "serogroup", "group", "subtype", "serovar")
_LONGEST_TYPED_WORD = 4  # "VHB" ends in its type, and "Shigella" does not


def is_type(kb: Store, text: str) -> bool:
    """Return whether a token may be the B of "hepatitis B" or the 16 of "VPH 16"."""
    if text in kb.grammar.one_letter_words:
        return False
    return len(text) == 1 or (text.isdigit() and len(text) < 4) or text.lower() in _ROMAN


def type_mark(text: str) -> str:
    return _ROMAN.get(text.lower(), text.lower())


def with_type(kb: Store, code: Code, words: Sequence[str], mark: str) -> Code | None:
    """Return the code of type `mark` of the taxon that `words` name: "meningococo", "b"."""
    return _typed(kb, [" ".join(words), *_keys(kb, code)], mark) or _member(kb, code, mark)


def has_type(kb: Store, code: Code, words: Sequence[str]) -> bool:
    """Return whether the name ends in a type, as "hepatitis B" and "VHB" do."""
    return bool(_untyped(kb, code, words))


def with_other_type(kb: Store, code: Code, words: Sequence[str], mark: str) -> Code | None:
    """Return the code of the name with its type replaced by `mark`: the C of "VHB y C"."""
    return _typed(kb, _untyped(kb, code, words), mark) or _member(kb, code, mark)


def with_epithet(kb: Store, parent: str, word: str) -> Code | None:
    """Return the taxon under this Latin name whose name ends in the word, or in a similar one."""
    rare = kb.grammar.frequency(word) <= zipf.MISSPELLING
    if len(word) < 4 or not word.isalpha() or (" " in parent and not rare):
        return None
    keys = kb.index.keys_between(parent, word)
    if not keys and len(word) > 4:
        longer = kb.index.keys_after(f"{parent} subsp", 80)
        longer = longer or [f"{parent} {epithet}" for epithet in kb.index.epithets(parent)]
        endings = [key.rpartition(" ")[2] for key in longer]
        least = SAME_RARE_EPITHET if rare else SAME_EPITHET
        near = process.extractOne(word, endings, scorer=JaroWinkler.similarity, score_cutoff=least)
        keys = [longer[near[2]]] if near else []
    return next((name.code for key in keys for name in organisms(kb, key)), None)


def complex_of(kb: Store, species: Code) -> Code | None:
    """Return the complex or group that is named after a species, if NCBI has a node for one."""
    if kb.rank(species) != "species":
        return None
    words = set(name_key(kb.describe(species)).split())
    above = reversed(kb.lineage(species)[:-1])
    for taxon in takewhile(lambda taxon: taxon.rank not in ("genus", "family"), above):
        if any(words <= set(key.split()) for key in _keys(kb, Code.of(taxon.taxid))):
            return Code.of(taxon.taxid)
    return None


def _keys(kb: Store, code: Code) -> list[str]:
    """Return a taxon's keys, the lexicon's first: NCBI's "Hepacivirus B" is not hepatitis B."""
    names = sorted(kb.names_of(code), key=lambda name: not name.in_lexicon)
    return [name_key(name.text) for name in names if name.kind.name not in NOT_NAMES]


def _untyped(kb: Store, code: Code, words: Sequence[str]) -> list[str]:
    """Return the taxon's names without the type that these words end in."""
    if len(last := words[-1]) > _LONGEST_TYPED_WORD:
        return []
    own = [" ".join(words[:-1])] if words[1:] and is_type(kb, last.upper()) else []
    return own + [key[:-2] for key in _keys(kb, code) if key[-2:] == f" {last[-1]}"]


def _typed(kb: Store, stems: list[str], mark: str) -> Code | None:
    for stem in filter(kb.continues, stems):
        for word in ("", *(f"{word} " for word in (*kb.grammar.type_words, *_NCBI_TYPE_WORDS))):
            for name in organisms(kb, f"{stem} {word}{mark}"):
                return name.code
    return None


def _member(kb: Store, code: Code, mark: str) -> Code | None:
    """Return the member of a composite that has this type: the B of "virus hepatotropos"."""
    for member in map(Code.of, sorted(code.taxids)) if len(code.taxids) > 1 else ():
        if any(mark in name_key(name.text).split()[-2:] for name in kb.names_of(member)[:1]):
            return member
    return None
