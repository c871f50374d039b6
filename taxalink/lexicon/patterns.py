"""Regular forms that the KB does not store: "E. coli", "Aspergillus spp", "virus de la rabia"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from taxalink.kb import Name, Store
from taxalink.kb.records import NOT_NAMES, VIRUSES
from taxalink.lexicon.binomials import binomials

_TWO_PARTS = re.compile(r"(?P<short>[a-z]+) (?P<rest>[a-z]{3,}.*)")


def by_pattern(kb: Store, key: str) -> Iterator[Name]:
    """Yield the names that a key is a regular form of, each with the code of that form."""
    yield from viruses_of(kb, key)
    if match := re.fullmatch(f"(?P<genus>.+) (?:{kb.grammar.unspecified})", key):
        for name in kb.named(match["genus"]):
            if name.code.taxid and name.kind.name not in NOT_NAMES:
                yield replace(name, code=kb.index.unspecified_species(name.code))
    if match := _TWO_PARTS.fullmatch(key):
        species, (short, rest) = binomials(kb), match.groups()
        if len(short) < 3:
            yield from species.all_abbreviated(short, rest)
        elif species.is_epithet(rest) and all(n.is_shorthand for n in kb.named(short)):
            clipped = species.abbreviated(short, rest)
            if clipped and len(short) < len(clipped.text.split()[0]) - 1:  # else it is misspelt
                yield clipped


def viruses_of(kb: Store, key: str) -> list[Name]:
    """Return the names that "virus de la X" or "X virus" can stand for."""
    match = re.fullmatch(f"(?:{kb.grammar.virus_of}) (?P<name>.+)", key)
    if not (match := match or re.fullmatch(f"(?P<name>.+) (?:{kb.grammar.virus_after})", key)):
        return []
    forms = match["name"], f"virus {match['name']}", f"{match['name']} virus"
    found = (name for form in forms for name in kb.named(form))
    return [name for name in found if kb.is_under(name.code, VIRUSES)]
