"""Latin names: in full, as a genus, abbreviated or misspelt."""

import re
from collections.abc import Iterator
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from taxalink.corpus import HOMO_SAPIENS, Code
from taxalink.corpus.tokens import name_key
from taxalink.kb import KnowledgeBase
from taxalink.kb.patterns import unspecified_species
from taxalink.kb.records import GENERA, NOT_NAMES
from taxalink.labeling.es import cues
from taxalink.labeling.function import labeling_function
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span, longest

_LATIN_NAME = re.compile(r"\[?[A-Z][a-z]{2,}\]? (?!spp?\b)[a-z]{3,}( [A-Za-z.]{3,})*")
# Spellings that Spanish words lack. Without one, a genus is often a word: Mayo, Anemia, Dosis.
_UNSPANISH = re.compile(r"ph|th|rh|ch[lrt]|y[^aeiou]|ae|oe[^s]|([fmpst])\1|cocc|(us|um|x)$")
_MICROBE_TOPICS = (GENERA, "bacteria", "viruses")


@labeling_function("SPECIES")
def scientific_name(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A species by its Latin name: 'Klebsiella pneumoniae'."""
    for hit, name in doc.matches:
        if len(hit) > 1 and name.kind.name not in NOT_NAMES and _LATIN_NAME.fullmatch(name.text):
            code = kb[name.text]
            if code != HOMO_SAPIENS and not name.kind.language:
                yield hit.coded(code)


@labeling_function("SPECIES")
def genus_name(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A genus of medicine in any case, or another taxon that is plainly Latin: 'Phleum'."""
    for hit, _ in doc.names(GENERA):
        yield hit
    for hit, name in doc.matches:
        if len(hit) == 1 and name.is_scientific and name.text.isalpha():
            word = doc.tokens[hit.start]
            proper = word.text == name.text and not doc.starts_sentence(hit)
            if proper and len(word.key) > 5 and _UNSPANISH.search(word.key):
                yield hit.coded(kb[name.text])


@labeling_function("SPECIES")
def genus_spp(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A genus with its species left open: 'Aspergillus spp'."""
    named = [hit for hit, _ in doc.matches if len(hit) == 1 and doc.after(hit, cues.SPP)]
    for hit in [*named, *doc.spans(misspelt_name.rule)]:
        if hit.code and (spp := doc.after(hit, cues.SPP)) and kb.rank(hit.code) == "genus":
            genus = kb[hit.name.text] if hit.name else hit.code
            yield hit.through(spp).coded(unspecified_species(kb, genus))


@labeling_function("SPECIES")
def abbreviated_genus(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """'E. coli': a genus written earlier that has such a species, else a genus of medicine."""
    written = {hit.start: doc.tokens[hit.start].key for hit in _full_names(doc)}
    earlier: dict[str, None] = {}
    for position, token in enumerate(doc.tokens):
        if genus := written.get(position):
            earlier.pop(genus, None)
            earlier[genus] = None
        if len(token.key) > 2 or not token.text.istitle():
            continue
        initial = Span(position, position + 1)
        dot = doc.after(initial, cues.DOT)
        if (epithet := doc.next_token(dot or initial)) and (dot or len(token.key) == 1):
            word = doc.tokens[epithet.start]
            mend = bool(dot) and word.text.islower()
            own = [genus for genus in reversed(earlier) if genus.startswith(token.key)]
            usual = [genus for genus in _genera(kb) if dot and genus.startswith(token.key)]
            if code := (
                _species(kb, own, word.key, mend=False)
                or _species(kb, usual, word.key, mend=False)
                or (_species(kb, own + usual, word.key, mend=True) if mend else None)
            ):
                yield initial.through(epithet).coded(code)


@labeling_function("SPECIES")
def misspelt_name(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A microbe's name with a slip or two in either word: 'Coxiella burnetti', 'Borrellia'."""
    for position, token in enumerate(doc.tokens):
        if len(token.key) < 5 or not (genus := _nearest_microbe(kb, token.key)):
            continue
        span = Span(position, position + 1)
        following = doc.next_token(span)
        epithet = doc.tokens[following.start].key if following else ""
        qualified = doc.after(span, cues.QUALIFIER)  # "coagulasa" is no slip for "coagulans"
        if following and not qualified and not kb.named(f"{token.key} {epithet}"):
            latin = name_key(kb.describe(kb[genus]))  # "estafilococo epidermidis"
            if code := _species(kb, [genus, latin], epithet, mend=True):
                yield span.through(following).coded(code)
                continue
        # Alone, a word has to stand out: "Citoplasma" is two slips from "Histoplasma".
        proper = token.text.istitle() and not doc.starts_sentence(span)
        close = OSA.distance(token.key, genus) == 1 or (proper and _UNSPANISH.search(token.key))
        known = any(name.in_lexicon or name.is_scientific for name in kb.named(token.key))
        if close and len(token.key) > (7 if proper else 9) and not known:
            yield span.coded(kb[genus])


def _full_names(doc: Note) -> list[Span]:
    return longest([*doc.spans(scientific_name.rule), *doc.spans(genus_name.rule)])


def _species(kb: KnowledgeBase, genera: list[str], epithet: str, *, mend: bool) -> Code | None:
    """The first of these genera to have the epithet; with `mend`, else to have one much like it."""
    if len(epithet) < 3 or not epithet.isalpha() or epithet in ("spp", "ssp"):
        return None
    for slips in range(1 + mend * _slips_allowed(epithet)):
        names = [
            name
            for genus in genera
            if (found := _nearest(epithet, kb.epithets(genus), slips))
            for name in kb.named(f"{genus} {found}")
            if _LATIN_NAME.fullmatch(name.text)
        ]
        if names:  # a current name before an old one: M. pneumoniae is no Micrococcus
            return min(names, key=lambda name: (not name.in_lexicon, not name.is_scientific)).code
    return None


def _slips_allowed(word: str) -> int:
    return 0 if len(word) < 6 else 1 if len(word) < 9 else 2


def _nearest(word: str, choices: list[str], slips: int) -> str | None:
    found = process.extractOne(word, choices, scorer=OSA.distance, score_cutoff=slips)
    return found[0] if found else None


@lru_cache(maxsize=100_000)
def _nearest_microbe(kb: KnowledgeBase, word: str) -> str | None:
    return _nearest(word, _microbes(kb), _slips_allowed(word[1:]))


@lru_cache(maxsize=4)
def _genera(kb: KnowledgeBase) -> list[str]:
    return [name_key(name.text) for name in kb.lexicon() if name.kind.name == GENERA]


@lru_cache(maxsize=4)
def _microbes(kb: KnowledgeBase) -> list[str]:
    microbes = (name for name in kb.lexicon() if name.kind.name in _MICROBE_TOPICS)
    return [key for name in microbes if (key := name_key(name.text)).isalpha() and len(key) > 4]
