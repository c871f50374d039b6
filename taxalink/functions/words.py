"""Organisms by their common names in the lexicon."""

import re
from collections.abc import Iterable, Iterator

from taxalink.core import HOMO_SAPIENS, Code, zipf
from taxalink.core.overlaps import longest
from taxalink.functions import genre
from taxalink.kb import Store
from taxalink.kb.records import DERIVED, DISEASES, GENERA, USER, VIRUSES
from taxalink.kb.store import per_kb
from taxalink.labeling.function import labeling_function
from taxalink.lexicon.binomials import is_latin
from taxalink.lexicon.fuzzy import SAME_VIRUS
from taxalink.lexicon.note import Note
from taxalink.lexicon.search import similar
from taxalink.lexicon.span import Span
from taxalink.lexicon.word_index import Word, word_test

_VIRUS = re.compile(r"\w{3,}+(?<=\w{3}virus)", re.IGNORECASE)
ACRONYM_LETTERS = 3  # in capitals, a word as short as "AVE" may be an acronym
ACRONYM = re.compile(r"\w*[A-Z]\w*[A-Z]")


@labeling_function("SPECIES")
def common_name(doc: Note, kb: Store) -> Iterator[Span]:
    """A name that can only mean the organism: 'neumococo', 'garrapatas'."""
    for hit in doc.found(organism_names):
        if hit.name and not needs_context(doc, hit) and not ACRONYM.match(hit.name.text):
            yield hit


@labeling_function("SPECIES")
def derived_word(doc: Note, kb: Store) -> Iterator[Span]:
    """A word made from an organism's name: 'antiviral', 'bacteriemia'."""
    yield from doc.names(DERIVED)


@labeling_function("SPECIES")
def virus_name(doc: Note, kb: Store) -> Iterator[Span]:
    """A virus named after its disease, or by its ending: 'virus del Zika', 'bunyavirus'."""
    for hit in doc.matches:
        name = hit.name
        viral = name and name.in_lexicon and name.kind.name != DERIVED and _is_virus(kb, name.code)
        if viral and (virus := _word_for_virus(doc, hit)):
            yield hit.through(virus)
    for position in doc.flagged(_ends_in_virus):
        key = doc.keys[position]
        names = kb.named(key) or kb.named(key.removeprefix("anti"))
        if not any(name.in_lexicon for name in kb.named(key)) and (
            names or doc.grammar.frequency(key) < zipf.COMMON
        ):
            near = (
                h
                for h in similar(kb, key, 10)
                if h.similarity > SAME_VIRUS and _is_virus(kb, h.code)
            )
            code = names[0].code if names else next((hit.code for hit in near), None)
            yield Span(position, position + 1, code)


def needs_context(doc: Note, hit: Span) -> bool:
    """Return whether a name may be another word, either always or as this note is typed."""
    if not hit.name or hit.name.ordinary:
        return bool(hit.name)
    if len(hit) > 1 or hit.name.kind.source == USER or not hit.name.text.islower():
        return False
    short = len(doc.keys[hit.start]) <= ACRONYM_LETTERS
    return (short and doc.typography.in_capitals(hit.start)) or may_lack_an_accent(doc, hit)


def may_lack_an_accent(doc: Note, hit: Span) -> bool:
    """Return whether the hit is likelier another word that lost its accent: "tenia", "vacuno"."""
    if len(hit) > 1 or not hit.name or doc.typography.has_accents:
        return False
    word = doc.keys[hit.start]
    plain = word.removesuffix("s") == hit.name.text
    return plain and doc.grammar.bare_frequency(word) > max(
        zipf.COMMON, doc.grammar.frequency(word)
    )


def organism_names(doc: Note, kb: Store) -> list[Span]:
    """Return the common names of organisms, without Latin names, diseases and derived words."""
    # A long disease name must not hide an organism: "enfermedad por arañazo de gato".
    hits = [h for h in doc.known if h.name and (h.name.kind.name != DISEASES or len(h) < 3)]
    # Nor may a name take a species' genus: "vancomycin-resistant Enterococcus faecium".
    epithets = {h.start + 1 for h in hits if len(h) > 1 and h.name and is_latin(h.name)}
    hits = longest(h for h in hits if h.stop not in epithets)
    return [
        genre.as_meant(doc, _as_acronym(doc, hit))
        for hit in hits
        if hit.name and hit.code != HOMO_SAPIENS and not is_latin(hit.name)
        if hit.name.kind.name not in (GENERA, DISEASES, DERIVED)
    ]


def first_meanings(doc: Note, kb: Store) -> Iterable[Span]:
    """Return each run of words that is a name, with its likeliest meaning."""
    return {(hit.start, hit.stop): hit for hit in reversed(doc.matches)}.values()


def _as_acronym(doc: Note, hit: Span) -> Span:
    """Return the hit, as a dotted acronym ("C.R.A.B.") if it is in capitals amid lower case."""
    word = doc.tokens.texts[hit.start]
    if word.isupper() and len(hit) == 1 and hit.name and hit.name.text.islower():
        for name in doc.kb.named(" ".join(word.lower()))[:1]:
            if name.in_lexicon and not doc.typography.in_capitals(hit.start):
                return Span(hit.start, hit.stop, name.code, name)
    return hit


def _word_for_virus(doc: Note, name: Span) -> Span | None:
    before = doc.leading(name, doc.grammar.virus_of) or doc.leading(name, doc.cues["short_virus"])
    return before or doc.trailing(name, doc.grammar.virus_after)


@word_test
def _ends_in_virus(kb: Store, word: Word) -> bool:
    return word.key.endswith("virus") and bool(_VIRUS.fullmatch(word.text))


@per_kb
def _is_virus(kb: Store, code: Code) -> bool:
    return kb.is_under(code, VIRUSES)
