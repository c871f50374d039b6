"""Acronyms: those of the lexicon, and those that a note defines."""

import re
from collections.abc import Iterator

from taxalink.core import Code, zipf
from taxalink.core.abbreviations import abbreviates
from taxalink.core.overlaps import longest
from taxalink.core.tokens import name_key
from taxalink.functions import shortened, words
from taxalink.kb import Store
from taxalink.kb.store import per_kb
from taxalink.labeling.function import labeling_function
from taxalink.labeling.latin import scientific_name
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.lexicon.word_index import Word, word_test


@labeling_function("SPECIES")
def acronym(doc: Note, kb: Store) -> Iterator[Span]:
    """'VIH', 'SARM', and their antibodies or antigens written as one word: 'AcVHC'."""
    for hit in doc.found(words.organism_names):
        if hit.name and not hit.name.ordinary and words.ACRONYM.match(hit.name.text):
            yield hit
    for position in doc.flagged(_has_antibody_prefix):
        for name in kb.named(_antibody_prefix(kb).sub("", doc.tokens.texts[position]).lower())[:1]:
            if name.in_lexicon and not name.ordinary and words.ACRONYM.match(name.text):
                yield Span(position, position + 1, name.code)


@labeling_function("SPECIES")
def defined_abbreviation(doc: Note, kb: Store) -> Iterator[Span]:
    """An abbreviation that the note defines, in either order: 'Mycobacterium kansasii (MK)'."""
    sources = (
        scientific_name,
        shortened.abbreviated_genus,
        words.common_name,
        words.virus_name,
    )
    meanings: dict[str, Code] = {}
    for name in longest(span for function in sources for span in doc.found(function)):
        short = _short_form(doc, name)
        if short and name.code:
            known = [n.code for n in kb.named(doc.keys[short.start]) if n.in_lexicon]
            # The lexicon's meaning wins where it is the narrower, as in "virus (VIH)".
            if name.code in known or not (known and kb.is_under(known[0], name.code)):
                meanings.setdefault(doc.text(short), name.code)
    for position in doc.positions(meanings.__contains__) if meanings else ():
        yield Span(position, position + 1, meanings[doc.tokens.texts[position]])


def _short_form(doc: Note, name: Span) -> Span | None:
    """Return the abbreviation that is in brackets after the name, or that the name explains."""
    for form in filter(None, (bracketed(doc, name), _explained(doc, name))):
        long = doc.keys[name.start : name.stop]
        if len(long[0]) == 1 and name.code and name.code.taxid:
            # "KLOX" has more of the genus than "K. oxytoca" does.
            long = [name_key(doc.kb.describe(name.code)).partition(" ")[0], *long[1:]]
        if abbreviates(doc.text(form), long):
            return form
    return None


def _explained(doc: Note, name: Span) -> Span | None:
    """Return the "ABAU" of "ABAU (Acinetobacter baumannii)" or "ABAU = Acinetobacter baumannii".

    A test or a specimen stands there too, as in "PCR (Pneumocystis carinii)".
    """
    if len(name) < 2 or not (opening := doc.before(name, r"[a-z]{2,7} [(\[=]")):
        return None
    word, key = doc.tokens.texts[opening.start], doc.keys[opening.start]
    listed = any(other.in_lexicon and other.code == name.code for other in doc.kb.named(key))
    if words.ACRONYM.match(word):
        coined = len(key) == 2 or doc.grammar.frequency(word) < zipf.COMMON
    else:
        coined = word.istitle() and doc.grammar.frequency(word) < zipf.UNUSUAL
    coined = coined and not doc.cues["test_or_specimen"].fills(key)
    return Span(opening.start, opening.start + 1) if coined or listed else None


def bracketed(doc: Note, span: Span) -> Span | None:
    """Return a short word with capitals, alone or first in brackets after the span."""
    keys = doc.keys[span.stop : span.stop + 3]
    if len(keys) == 3 and keys[0] in "([" and keys[2] in ")],;" and 1 < len(keys[1]) < 8:
        word = doc.tokens[span.stop + 1].text
        if word.isalpha() and word[0].isupper() and (len(word) == 2 or words.ACRONYM.match(word)):
            return Span(span.stop + 1, span.stop + 2)
    return None


@word_test
def _has_antibody_prefix(kb: Store, word: Word) -> bool:
    return not word.text[1:].islower() and bool(_antibody_prefix(kb).match(word.text))


@per_kb
def _antibody_prefix(kb: Store) -> re.Pattern[str]:
    return re.compile(f"^(?i:{kb.language.cues['antibody_prefix'].pattern})(?=[A-Z]{{2}})")
