"""The genera and species that the notes spell out.

NCBI has too many names to resolve "M. avium" or a lone "Listeria" by itself. A short form in these
notes is taken to mean a name that they also write in full.
"""

from collections import Counter
from collections.abc import Iterable

from taxalink.core import Code, Document, Label, zipf
from taxalink.core.tokens import name_key
from taxalink.kb import Name, Store
from taxalink.kb.records import GENERA, SPECIES
from taxalink.labeling.aggregation import KNOWN_WEIGHT
from taxalink.lexicon.binomials import is_binomial
from taxalink.models.discovery.learned import Candidate


def latin_names(labelled: Iterable[Document], kb: Store, least_gap: float = 0) -> list[Candidate]:
    """Return the Latin names in the notes that the lexicon lacks, most frequent first.

    Return none if they number less than `least_gap` times the notes' names that the lexicon has.
    """
    counts = Counter[tuple[str, Code, str]]()
    for note in labelled:
        keys = {name_key(m.text) for m in note.mentions if m.label == Label.SPECIES}
        counts.update(sorted({each for key in keys for each in _in_mention(kb, key)}, key=str))
    found: dict[str, Candidate] = {}
    for (text, code, topic), notes in counts.most_common():
        if kb.is_open(key := name_key(text)):
            ordinary = topic == GENERA and kb.grammar.bare_frequency(text) >= zipf.ORDINARY
            sure = KNOWN_WEIGHT
            found.setdefault(
                key, Candidate(text, Label.SPECIES, sure, notes, code, sure, topic, ordinary)
            )
    return list(found.values()) if len(found) >= least_gap * (len(counts) - len(found)) else []


def _in_mention(kb: Store, key: str) -> list[tuple[str, Code, str]]:
    first, _, rest = key.partition(" ")
    second = rest.partition(" ")[0]
    genera = [n for n in kb.named(first) if n.text.istitle() and kb.rank(n.code) == "genus"]
    species = next(filter(is_binomial, kb.named(f"{first} {second}")), None)
    if not (species or second in ("sp", "spp")):
        return []
    found = [(species.text, species.code, SPECIES)] if species else []
    genera.sort(key=lambda genus: not _holds(kb, genus, species))
    return found + [(genus.text, genus.code, GENERA) for genus in genera[:1]]


def _holds(kb: Store, genus: Name, species: Name | None) -> bool:
    return bool(species and kb.is_under(species.code, genus.code))
