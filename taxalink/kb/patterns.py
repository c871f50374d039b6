"""Regular forms that no row holds: "E. coli", "Aspergillus spp", "virus de la rabia"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from math import inf

from taxalink.corpus import Code
from taxalink.corpus.tokens import name_key
from taxalink.kb.grammar import SPANISH
from taxalink.kb.name_index import NameIndex
from taxalink.kb.records import BUNDLED, NOT_NAMES, SPECIES, USER, VIRUSES, Name

_VIRUS_OF = re.compile(rf"(?:{SPANISH.virus_of}) (?P<name>.+)")
_UNSPECIFIED = re.compile(rf"(?P<genus>.+) (?:{SPANISH.unspecified})")
_ABBREVIATED = re.compile(r"(?P<initial>[a-z]{1,2}) (?P<rest>[a-z]{3,}.*)")


def by_pattern(kb: NameIndex, key: str) -> Iterator[Name]:
    """The names that a key is a regular form of, each with the code of that form."""
    yield from viruses_of(kb, key)
    if match := _UNSPECIFIED.fullmatch(key):
        for name in kb.named(match["genus"]):
            if name.code.taxid and name.kind.name not in NOT_NAMES:
                yield replace(name, code=unspecified_species(kb, name.code))
    if match := _ABBREVIATED.fullmatch(key):
        yield from expansions(kb, match["initial"], match["rest"])


def viruses_of(kb: NameIndex, key: str) -> list[Name]:
    """What "virus de la X" can stand for."""
    if not (match := _VIRUS_OF.fullmatch(key)):
        return []
    forms = match["name"], f"virus {match['name']}", f"{match['name']} virus"
    return [name for form in forms for name in kb.named(form) if kb.is_under(name.code, VIRUSES)]


def expansions(kb: NameIndex, initial: str, rest: str) -> list[Name]:
    """What "E. coli" can stand for, with the species of medicine first."""
    found = [
        name
        for key in kb.keys_abbreviated(initial, rest)
        for name in kb.named(key)
        if not name.text[0].islower() and name.kind.name not in NOT_NAMES
    ]
    return sorted(found, key=lambda name: medical_first(kb, name))


def medical_first(kb: NameIndex, name: Name) -> tuple[bool, bool, float, bool]:
    """A sort key for species: the lexicon's by its order, then those of a genus of medicine."""
    listed = name.id if name.in_lexicon else _listed_species(kb).get(name.code, inf)
    genus = kb.named(name_key(name.text).partition(" ")[0])
    medical = any(other.in_lexicon for other in genus)
    # An old name of a common species yields to the current name of another that is listed.
    return listed == inf, not (name.in_lexicon or name.is_scientific), listed, not medical


@lru_cache(4)
def _listed_species(kb: NameIndex) -> dict[Code, int]:
    return {n.code: n.id for n in reversed(kb.lexicon(BUNDLED, USER)) if n.kind.name == SPECIES}


def unspecified_species(kb: NameIndex, genus: Code) -> Code:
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
