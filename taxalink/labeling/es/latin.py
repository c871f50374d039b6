"""Latin names: in full, as a genus, with an epithet that NCBI lacks, or abbreviated."""

import re
from collections.abc import Iterator
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from taxalink.corpus import HOMO_SAPIENS, Code
from taxalink.corpus.tokens import name_key
from taxalink.kb import KnowledgeBase, Name
from taxalink.kb.grammar import SPANISH
from taxalink.kb.patterns import medical_first
from taxalink.kb.records import BUNDLED, GENERA, SPECIES, USER
from taxalink.labeling.es import cues
from taxalink.labeling.function import labeling_function
from taxalink.labeling.matching import is_binomial
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span, longest

frequency = SPANISH.frequency

# Spellings that Spanish words lack. Without one, a genus is often a word: Mayo, Anemia, Dosis.
UNSPANISH = re.compile(
    r"ph|th|rh|ch[lrt]|y[^aeiou]|ae|oe[^s]|([fmpst])\1|cocc|(us|um|x|ptera|oidea|tales)$"
)
_EPITHET = re.compile(r"[a-z]{3,}(i|ae|us|um|ensis|[^st]is|ens|ans|[^aeiou]ii)")
_INITIAL = re.compile("[A-Z][a-z]?")
_RARE = 2.0  # on the Zipf scale


@labeling_function("SPECIES")
def scientific_name(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A species by its Latin name: 'Klebsiella pneumoniae'."""
    for hit in doc.known:
        if hit.name and len(hit) > 1 and is_latin(hit.name) and hit.code != HOMO_SAPIENS:
            yield hit


@labeling_function("SPECIES")
def genus_name(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A genus of medicine in any case, or another taxon that is plainly Latin: 'Phleum'."""
    for hit in doc.names(GENERA):
        if hit.name and (not hit.name.ordinary or doc.text(hit) == hit.name.text):
            yield hit
    taken = {token for hit in doc.names() for token in range(hit.start, hit.stop)}
    for hit in doc.matches:
        if hit.name and len(hit) == 1 and hit.name.is_scientific and hit.start not in taken:
            word = doc.tokens[hit.start]
            if word.text == hit.name.text and len(word.key) > 5 and UNSPANISH.search(word.key):
                first = kb.named(word.key)[0]
                if not first.in_lexicon and frequency(word.text) < 2.7:
                    yield hit.coded(first.code)


@labeling_function("SPECIES")
def unlisted_species(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A genus with an epithet that is misspelt, or that the KB lacks: 'Coxiella burnetti'."""
    for hit in [*doc.found(genus_name), *doc.names("bacteria", "fungi", "parasites")]:
        if len(hit) == 1 and (span := with_epithet(doc, kb, hit)):
            yield span


@labeling_function("SPECIES")
def abbreviated_genus(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """'E. coli': a genus written earlier that has such a species, else a species of medicine."""
    written = longest([*doc.found(scientific_name), *doc.found(genus_name)])
    written.reverse()
    earlier: dict[str, None] = {}  # the latest last
    for position in doc.positions(_INITIAL.fullmatch):
        while written and written[-1].start < position:
            earlier.pop(genus := doc.keys[written.pop().start], None)
            earlier[genus] = None
        initial = Span(position, position + 1)
        dot = doc.after(initial, cues.SUBGENUS) or doc.after(initial, cues.DOT)
        letters = doc.keys[position]
        if (epithet := doc.next_token(dot or initial)) and (dot or len(letters) == 1):
            word = doc.tokens[epithet.start]
            rare = frequency(word.text) < 3.2  # "vitamina C. Indica que" has no Cannabis
            if (
                len(word.key) < 3
                or not word.key.isalpha()
                or not (rare or (dot and word.text.islower()))
            ):
                continue
            own = [genus for genus in reversed(earlier) if genus.startswith(letters)]
            mend = bool(dot) and frequency(word.text) < 3
            if code := (
                species_of(kb, own, word.key, mend=False)
                or _usual_species(kb, letters, word.key, mend=False)
                or (species_of(kb, own, word.key, mend=True) if mend else None)
                or (_usual_species(kb, letters, word.key, mend=True) if mend else None)
            ):
                yield initial.through(epithet).coded(code)


def is_latin(name: Name) -> bool:
    return name.kind.name == SPECIES or (not name.in_lexicon and is_binomial(name))


def with_epithet(doc: Note, kb: KnowledgeBase, genus: Span) -> Span | None:
    """The genus and the word after it, if that is an epithet."""
    following = doc.next_token(doc.after(genus, cues.SUBGENUS) or genus)
    # "coagulasa" is no slip for "coagulans"
    if not (following and genus.code and genus.code.taxid) or doc.after(genus, cues.QUALIFIER):
        return None
    word = doc.tokens[following.start]
    names = [name_key(genus.name.text)] if genus.name else []
    names.append(name_key(kb.describe(genus.code)).partition(" ")[0])  # "estafilococo hominis"
    unusual = frequency(word.text) < 3
    if code := species_of(kb, names, word.key, mend=unusual):
        return genus.through(following).coded(code)
    latin = _EPITHET.fullmatch(word.text) and frequency(word.text) < _RARE
    if latin and kb.rank(genus.code) == "genus" and not kb.named(word.key):
        # "Streptococcus epidermidis" is a slip of the genus, and not a new species.
        meant = _usual_species(kb, names[-1][:1], word.key, mend=False)
        return genus.through(following).coded(meant or genus.code.narrowed())
    return None


def species_of(kb: KnowledgeBase, genera: list[str], epithet: str, *, mend: bool) -> Code | None:
    """The first of these genera to have the epithet; with `mend`, else to have one much like it."""
    if len(epithet) < 3 or not epithet.isalpha() or epithet in ("spp", "ssp"):
        return None
    for slips in range(1 + mend * slips_allowed(epithet)):
        for genus in genera:
            near = process.extract(
                epithet, kb.epithets(genus), scorer=OSA.distance, score_cutoff=slips
            )
            names = [n for word, _, _ in near for n in kb.named(f"{genus} {word}")]
            if names := [name for name in names if is_binomial(name)]:
                return min(names, key=lambda name: medical_first(kb, name)).code
    return None


def slips_allowed(word: str) -> int:
    return 0 if len(word) < 5 else 1 if len(word) < 7 else 2


@lru_cache(maxsize=100_000)
def _usual_species(kb: KnowledgeBase, initial: str, epithet: str, *, mend: bool) -> Code | None:
    """The likeliest species with this epithet whose genus is one of medicine and begins so."""
    genera = _genera_by_epithet(kb, initial)
    slips = slips_allowed(epithet) if mend else 0
    near = process.extract(epithet, list(genera), scorer=OSA.distance, score_cutoff=slips)
    found = [
        (distance, medical_first(kb, name), name.code)
        for word, distance, _ in near
        for genus in genera[word]
        for name in [name for name in kb.named(f"{genus} {word}") if is_binomial(name)][:1]
    ]
    return min(found, key=lambda option: option[:2])[2] if found else None


@lru_cache(maxsize=1000)
def _genera_by_epithet(kb: KnowledgeBase, initial: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for genus in _genera(kb):
        for epithet in kb.epithets(genus) if genus.startswith(initial) else ():
            found.setdefault(epithet, []).append(genus)
    return found


@lru_cache(maxsize=4)
def _genera(kb: KnowledgeBase) -> list[str]:
    latin = (name for name in kb.lexicon(BUNDLED, USER) if name.kind.name in (GENERA, SPECIES))
    return sorted({name_key(name.text).partition(" ")[0] for name in latin})
