"""Names with a slip or two."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from taxalink.corpus import HOMO_SAPIENS
from taxalink.corpus.tokens import name_key
from taxalink.kb import KnowledgeBase, Name
from taxalink.kb.grammar import SPANISH
from taxalink.kb.patterns import unspecified_species
from taxalink.kb.records import BUNDLED, GENERA, USER
from taxalink.labeling.es import cues, latin
from taxalink.labeling.es.words import DERIVED, DISEASES
from taxalink.labeling.function import labeling_function
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span

_SHORTEST = 5
_sound = lru_cache(maxsize=20_000)(SPANISH.sound)


@labeling_function("SPECIES")
def misspelt_name(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A word that is nearly a name, alone or before an epithet: 'Borrellia', 'micobaterias'."""
    intended = _speller(kb)
    for position in doc.positions(intended):
        token = doc.tokens[position]
        name, slips = intended(token.text)
        span = Span(position, position + 1, name.code, name)
        following = doc.next_token(span)
        if following and kb.named(f"{token.key} {doc.keys[following.start]}"):
            continue
        if species := latin.with_epithet(doc, kb, span):
            yield species
            continue
        # Alone, a word has to stand out: "Citoplasma" is two slips from "Histoplasma".
        proper = token.text.istitle() and not doc.starts_sentence(span)
        if any(other.is_scientific for other in kb.named(token.key)):
            continue
        if name.kind.name == GENERA and (proper or doc.after(span, cues.SPP)):
            if len(token.key) > 6 and (slips == 1 or latin.UNSPANISH.search(token.key)):
                yield span
        elif (
            slips == 1
            and len(token.key) > 8
            and name.kind.name != DERIVED
            and not _is_word(token.text)
        ):
            yield span


@labeling_function("SPECIES")
def genus_spp(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A genus with its species left open: 'Aspergillus spp'."""
    done = set()
    for hit in [*doc.matches, *doc.found(misspelt_name)]:
        spp = doc.after(hit, cues.SPP)
        if spp and spp not in done and hit.code and kb.rank(hit.code) == "genus":
            done.add(spp)
            yield hit.through(spp).coded(unspecified_species(kb, hit.code))


def _is_word(text: str) -> bool:
    return SPANISH.is_jargon(text) or any(
        map(latin.frequency, (text, text.removesuffix("s"), f"{text}s"))
    )


@lru_cache(maxsize=4)
def _speller(kb: KnowledgeBase) -> Callable[[str], Any]:
    return lru_cache(maxsize=200_000)(partial(_intended, kb))


def _intended(kb: KnowledgeBase, text: str) -> tuple[Name, int] | None:
    """The name that an unusual word is nearest to, and how many slips away."""
    if len(text) < _SHORTEST or not text.isalpha() or latin.frequency(text) >= 2.5:
        return None
    key = name_key(text)
    if any(name.in_lexicon for name in kb.named(key)):
        return None
    names = _one_word_names(kb)
    slips = latin.slips_allowed(key[2:]) or len(key) > _SHORTEST
    alike = _by_first_sound(kb).get(_first_sound(key), [])
    near = process.extractOne(key, alike, scorer=OSA.distance, score_cutoff=slips)
    return (names[near[0]], int(near[1])) if near else None


def _first_sound(key: str) -> str:
    """Slips seldom change it, and it spares comparing a word with every name."""
    return _sound(key[:3])[:1]


@lru_cache(maxsize=4)
def _by_first_sound(kb: KnowledgeBase) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for key in _one_word_names(kb):
        groups.setdefault(_first_sound(key), []).append(key)
    return groups


@lru_cache(maxsize=4)
def _one_word_names(kb: KnowledgeBase) -> dict[str, Name]:
    names = [
        name
        for name in kb.lexicon(BUNDLED, USER)
        if name.text.isalpha() and len(name.text) >= _SHORTEST and not name.text.isupper()
        if not name.ordinary and name.kind.name != DISEASES and name.code != HOMO_SAPIENS
    ]
    names.sort(key=lambda name: name.kind.name != GENERA)
    return {key: name for name in names for key in SPANISH.keys(name.text)}
