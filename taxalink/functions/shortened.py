"""Species whose names are abbreviated, clipped or run together."""

import re
from collections.abc import Iterable, Iterator, Reversible

from taxalink.core import zipf
from taxalink.core.overlaps import longest
from taxalink.core.tokens import name_key
from taxalink.functions import genre, latin
from taxalink.kb import Name, Store
from taxalink.labeling.function import labeling_function
from taxalink.labeling.latin import scientific_name
from taxalink.lexicon.binomials import binomials, shortens
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.lexicon.word_index import Word, tests_passed, word_test

_INITIAL = re.compile("[A-Z][a-z]?")
_EPITHET_AFTER = (1, 2, 4, 5, 6)  # tokens, from "E coli" to "L. (V.) braziliensis"
_LONGEST_CLIPPING = 16  # letters


@labeling_function("SPECIES", trusted=True)
def abbreviated_genus(doc: Note, kb: Store) -> Iterator[Span]:
    """A species with its name shortened: 'E. coli', 'kleb pneumoniae', 'C. diff', 'Ecoli'."""
    texts, frequency = doc.tokens.texts, doc.grammar.frequency
    after_initials = {at + gap for at in doc.flagged(_is_an_initial) for gap in _EPITHET_AFTER}
    after_initials.update(at + 1 for at in doc.tokens.stops if len(doc.keys[at - 1]) == 1)
    words = (at for at in after_initials if at < len(texts) and texts[at][2:].isalpha())
    rare = (at for at in words if frequency(texts[at]) < zipf.EPITHET)
    run_together = set(doc.flagged(_is_run_together))
    in_full = longest([*doc.found(scientific_name), *doc.found(latin.genus_name)])
    taken = {token for span in in_full for token in span.tokens}
    in_full.reverse()
    earlier: dict[str, None] = {}  # the genera so far, the latest last
    for at in sorted({*rare, *doc.flagged(_may_be_an_epithet), *run_together}):
        while in_full and in_full[-1].start < at:
            earlier.pop(genus := doc.keys[in_full.pop().start], None)
            earlier[genus] = None
        short = _genus_before(doc, at) if _may_follow_a_genus(doc, at, earlier) else None
        if short and short.start not in taken and (name := _species(doc, short, at, earlier)):
            yield genre.as_meant(doc, Span(short.start, at + 1, name.code))
        elif at in run_together and at not in taken and (name := _run_together(kb, doc.keys[at])):
            yield Span(at, at + 1, name.code)


def _may_follow_a_genus(doc: Note, at: int, earlier: Iterable[str]) -> bool:
    """Return whether the token before may be a short genus: a quick test, which most fail."""
    short, grammar, species = doc.keys[at - 1], doc.grammar, binomials(doc.kb)
    if not short.isalpha():
        return short != "," and not short.isdigit()
    if not short[1:]:
        is_word = short in grammar.one_letter_words and doc.tokens.texts[at - 1].islower()
        return not is_word or species.is_epithet(doc.keys[at])
    if grammar.frequency(short) > zipf.CLIPPED_GENUS:
        return False
    return bool(species.genera_for(short)) or any(shortens(grammar, short, g) for g in earlier)


@word_test
def _is_an_initial(kb: Store, word: Word) -> bool:
    return len(word.text) <= 2 and bool(_INITIAL.fullmatch(word.text))


@word_test
def _may_be_an_epithet(kb: Store, word: Word) -> bool:
    """Return whether a word is the epithet of a lexicon species: whole, clipped or misspelt."""
    if len(key := word.key) < 3 or not key.isalpha():
        return False
    species = binomials(kb)
    if species.is_epithet(key) or species.may_be_clipped(key):
        return True
    unusual = word.frequency < zipf.EPITHET or kb.named(key)
    return bool(unusual) and species.is_misspelt_epithet(key)


@word_test
def _is_run_together(kb: Store, word: Word) -> bool:
    return word.frequency < zipf.MISSPELLING and bool(_run_together(kb, word.key))


def _run_together(kb: Store, key: str) -> Name | None:
    name = binomials(kb).run_together(key)
    return (
        name
        if name and kb.grammar.bare_frequency(key) < zipf.MISSPELLING and not kb.named(key)
        else None
    )


def _genus_before(doc: Note, epithet: int) -> Span | None:
    """Return the word before an epithet, with the full stop, hyphen or subgenus between them."""
    word = Span(epithet, epithet + 1)
    if not doc.keys[epithet][2:].isalpha() or doc.starts_sentence(word):
        return None
    link = (
        None
        if doc.keys[epithet - 1].isalpha()
        else doc.leading(word, doc.cues["after_a_short_genus"])
    )
    start = (link or word).start - 1
    if start < doc.cell_at(epithet).start or len(doc.keys[start]) > _LONGEST_CLIPPING:
        return None
    return Span(start, epithet) if doc.keys[start].isalpha() else None


def _species(doc: Note, genus: Span, at: int, earlier: Reversible[str]) -> Name | None:
    """Return the species of a shortened genus and an epithet. Weaker cues need a closer match."""
    species, short, word = binomials(doc.kb), doc.keys[genus.start], doc.tokens[at]
    dotted = len(genus) > 1 and doc.keys[genus.stop - 1] != "-"
    if word.text.istitle() and genre.is_paper(doc) and not doc.kb.named(word.key):
        return None  # an author: "M. Albini"
    frequency = latin.frequency_at(doc, at)
    rare = frequency < zipf.EPITHET  # "vitamina C. Indica que" is not Cannabis indica
    initial = _INITIAL.fullmatch(doc.tokens.texts[genus.start]) and (dotted or len(short) == 1)
    # The letter is a unit in "U/L. Lactato" and "24 h influenza", and not a genus's initial.
    measured = doc.cues["unit_letter"].fills(short) and doc.before(genus, doc.cues["before_a_unit"])
    if initial and not word.text.isupper() and (rare or (dotted and word.text.islower())):
        fuzzy = dotted and not measured and frequency < zipf.MISSPELT_EPITHET
        name = species.abbreviated(short, word.key, earlier=reversed(earlier), fuzzy=fuzzy)
        # Almost any word resembles the epithet of some obscure species: "S. salino".
        if name and (
            frequency < zipf.UNUSUAL or species.is_listed(name) or _genus(name) in earlier
        ):
            return name
    if initial and dotted and word.text.islower() and rare and genre.is_paper(doc):
        # A paper may be about any genus, and leave a well-known one unspelt: "S. pombe".
        names = species.all_abbreviated(short, word.key) if len(word.key) > 3 else []
        if names and frequency < zipf.MISSPELLING:
            return names[0]
    is_word = not dotted and doc.grammar.frequency(short) > zipf.CLIPPED_GENUS
    if short[1:] and (is_word or short in doc.grammar.units):
        return None
    possible = _may_be_an_epithet in tests_passed(doc.kb)(word.text)
    usual = species.is_epithet(word.key)
    if short[2:] and not possible:
        return None
    if usual and not rare:  # "tuberculosis" is a lexicon name; "f. hepatica" needs a cue
        named = any(name.in_lexicon for name in doc.kb.named(word.key))
        rare = (named and not measured) or latin.is_cued(doc, Span(genus.start, at + 1))
    if rare and (usual or (not is_word and (dotted or frequency < zipf.MISSPELLING))):
        name = species.abbreviated(short, word.key, earlier=reversed(earlier))
        if (
            name and not dotted and short in doc.grammar.one_letter_words
        ):  # "a otitis", "e insidiosa"
            return name if species.is_common(name) or frequency < zipf.UNUSUAL else None
        if name and (species.is_listed(name) or (dotted and frequency < zipf.UNUSUAL)):
            return name
    if not possible:
        return None
    # After a bare "a" or "y", or a unit, only an epithet that is spelt right will do.
    if measured or (not dotted and short in doc.grammar.one_letter_words):
        return None
    return _misspelt(doc, short, word.key, frequency) or _clipped(doc, genus, at, frequency)


def _genus(name: Name) -> str:
    return name_key(name.text).partition(" ")[0]


def _misspelt(doc: Note, short: str, word: str, frequency: float) -> Name | None:
    species = binomials(doc.kb)
    name = species.is_misspelt_epithet(word) and species.abbreviated(short, word, fuzzy=True)
    if not name or not species.is_listed(name):
        return None
    if doc.grammar.is_jargon(word) and frequency:
        return None
    near = frequency < zipf.MISSPELLING and len(word) > 5
    # "H influenza" is H. influenzae spelt by ear, and not an initial before the virus's name.
    by_ear = doc.grammar.sound(word) == doc.grammar.sound(name_key(name.text).split()[1])
    distinctive = (
        frequency < zipf.MISSPELLING
        or len(short) > 2
        or any(n.in_lexicon for n in doc.kb.named(word))
    )
    return name if near or (by_ear and distinctive) else None


def _clipped(doc: Note, genus: Span, at: int, frequency: float) -> Name | None:
    short, word = doc.keys[genus.start], doc.keys[at]
    if not (name := binomials(doc.kb).with_clipped_epithet(short, word)):
        return None
    # "M. int" is more likely internal medicine.
    distinctive = (
        len(word) > 3 and frequency < zipf.EPITHET and not doc.cues["clipped_word"].fills(word)
    )
    sure = distinctive or (len(short) > 3 and frequency < zipf.CLIPPED_EPITHET)
    cued = (frequency < zipf.CLIPPED_EPITHET or short[1:]) and latin.is_cued(
        doc, Span(genus.start, at + 1)
    )
    return name if sure or cued else None
