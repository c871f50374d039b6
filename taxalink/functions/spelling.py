"""Misspelt names, and "spp"."""

import re
from collections.abc import Iterator
from typing import Any

from taxalink.core import zipf
from taxalink.functions import genre, latin
from taxalink.kb import Store
from taxalink.kb.records import DERIVED, GENERA
from taxalink.kb.store import per_kb
from taxalink.labeling.function import labeling_function
from taxalink.lexicon.misspellings import misspelt
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.lexicon.word_index import Word, word_test


@labeling_function("SPECIES")
def misspelt_name(doc: Note, kb: Store) -> Iterator[Span]:
    """A word that is nearly a name, alone or before an epithet: 'Borrellia', 'micobaterias'."""
    for position in doc.flagged(_is_misspelt):
        token = doc.tokens[position]
        name, edits = _intended(kb, token.text)
        span = Span(position, position + 1, name.code, name)
        following = doc.next_token(span)
        if following and kb.named(f"{token.key} {doc.keys[following.start]}"):
            continue
        if species := latin.with_epithet(doc, kb, span):
            yield species
            continue
        # With no epithet, more evidence is needed: "Citoplasma" is two edits from "Histoplasma".
        proper = token.text.istitle() and not doc.starts_sentence(span)
        proper |= doc.typography.is_uncased(position) and latin.is_cued(doc, span)
        if any(other.is_scientific for other in kb.named(token.key)):
            continue
        if name.kind.name == GENERA and (proper or doc.after(span, doc.grammar.unspecified)):
            if len(token.key) > 6 and (edits == 1 or doc.grammar.latin_spelling.search(token.key)):
                yield span
        elif (
            edits == 1
            and len(token.key) > 8
            and name.kind.name != DERIVED
            and not _is_word(doc, token.text)
        ):
            yield span


@labeling_function("SPECIES")
def genus_spp(doc: Note, kb: Store) -> Iterator[Span]:
    """A genus with its species left open: 'Aspergillus spp'."""
    done, unspecified = set(), rf"(\. )?(?:{doc.grammar.unspecified})"  # as in "Kleb. spp"
    for hit in [*doc.matches, *doc.found(misspelt_name)]:
        spp = doc.trailing(hit, unspecified)
        if spp and spp not in done and hit.code and kb.rank(hit.code) == "genus":
            done.add(spp)
            # In a paper "Candida species" means several; in a lab report, one unnamed species.
            several = genre.is_paper(doc) and doc.keys[spp.stop - 1] != "sp"
            yield hit.through(spp).coded(
                hit.code if several else kb.index.unspecified_species(hit.code)
            )


def _is_word(doc: Note, text: str) -> bool:
    prefix = re.match(doc.cues["compound_prefix"].pattern, text, re.IGNORECASE)  # "microfocos"
    compound = prefix and doc.grammar.frequency(text[prefix.end() :]) > zipf.COMMON
    forms = (text, text.removesuffix("s"), f"{text}s")
    return bool(
        doc.grammar.is_jargon(text) or compound or any(map(doc.grammar.bare_frequency, forms))
    )


@word_test
def _is_misspelt(kb: Store, word: Word) -> bool:
    return word.frequency < zipf.MISSPELLING and bool(misspelt(kb, word.text))


@per_kb
def _intended(kb: Store, word: str) -> Any:
    return misspelt(kb, word)
