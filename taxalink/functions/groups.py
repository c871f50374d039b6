"""Groups of bacteria, whose words laboratories print in any order and often clip."""

from collections.abc import Iterator

from taxalink.core import Code
from taxalink.core.overlaps import longest
from taxalink.core.tokens import name_key
from taxalink.functions import latin, shortened
from taxalink.kb import Store
from taxalink.labeling.function import labeling_function
from taxalink.labeling.latin import scientific_name
from taxalink.lexicon.binomials import binomials
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.lexicon.subtypes import complex_of

_STAPHYLOCOCCUS, _STREPTOCOCCUS = Code.of(1279), Code.of(1301)
# Groups A and B are one species each. NCBI has a node for C and for G, and D has the enterococci.
_LANCEFIELD = {
    "a": Code.of(1314),
    "b": Code.of(1311),
    "c": Code.of(33972),
    "d": Code.of(1301, 1350),
    "f": _STREPTOCOCCUS.narrowed(),
    "g": Code.of(1320),
}


@labeling_function("SPECIES", trusted=True)
def laboratory_group(doc: Note, kb: Store) -> Iterator[Span]:
    """A group as printouts write it: 'STREP, GROUP B', 'Staph. coag. neg', 'E. cloacae cplx'."""
    for hit in doc.matches:
        if hit.code == _STREPTOCOCCUS and len(hit) == 1:
            yield from _lancefield_group(doc, Span(hit.start, hit.stop))
        elif hit.code == _STAPHYLOCOCCUS and len(hit) == 1:
            yield from _coagulase_group(doc, Span(hit.start, hit.stop))
    yield from _complexes(doc, kb)


def _lancefield_group(doc: Note, genus: Span) -> Iterator[Span]:
    cues = doc.cues
    whole = doc.extended(genus, cues["leading_lancefield"], cues["trailing_lancefield"])
    if whole == genus:
        return
    if group := next(doc.find(cues["lancefield_group"], whole.tokens), None):
        whole = doc.extended(whole, cues["leading_haemolysis"], cues["trailing_haemolysis"])
        yield whole.coded(_LANCEFIELD.get(doc.keys[group.stop - 1]))


def _coagulase_group(doc: Note, genus: Span) -> Iterator[Span]:
    whole = doc.extended(genus, doc.cues["leading_coagulase"], doc.cues["trailing_coagulase"])
    if whole != genus:
        yield whole.coded(_STAPHYLOCOCCUS.narrowed())


def _complexes(doc: Note, kb: Store) -> Iterator[Span]:
    """Yield the complexes that are named after a species, by NCBI's node or else by the species."""
    cue = doc.cues["complex"]
    for species in longest([*doc.found(scientific_name), *doc.found(shortened.abbreviated_genus)]):
        word = doc.trailing(species, doc.cues["trailing_complex"])
        if word and species.code and (node := complex_of(kb, species.code)):
            yield species.through(word).coded(node)
    for genus in doc.found(latin.genus_name):  # "Enterobacter complejo cloacae"
        if (word := doc.trailing(genus, cue)) and (epithet := doc.next_token(word)):
            genera = [name_key(doc.text(genus))]
            name = binomials(kb).of_genera(genera, doc.keys[epithet.start], fuzzy=False)
            whole = genus.through(epithet)
            if name and not kb.named(doc.key(whole)):
                yield whole.coded(complex_of(kb, name.code) or name.code)
