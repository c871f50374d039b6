"""Latin names: in full, as a genus, or with an epithet that NCBI lacks."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from taxalink.core import HOMO_SAPIENS, zipf
from taxalink.core.tokens import name_key
from taxalink.functions import genre
from taxalink.kb import Store
from taxalink.kb.records import GENERA
from taxalink.labeling.function import labeling_function
from taxalink.lexicon.binomials import binomials
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span

_TAXON_ENDING = re.compile("(ae|ales|ptera|oidea|myces|cocc(us|i)|bacter|bacterium|bacillus)$")
_REACH = 20  # tokens
_EPITHET = re.compile(r"[a-z]{3,}(i|ae|us|um|ensis|[^st]is|ens|ans|[^aeiou]ii)")


@labeling_function("SPECIES")
def genus_name(doc: Note, kb: Store) -> Iterator[Span]:
    """A genus of medicine in any case, or another taxon that is plainly Latin: 'Phleum'."""
    for hit in doc.names(GENERA):
        if not (hit.name and hit.name.ordinary) or _has_its_capital(doc, hit):
            yield genre.as_meant(doc, hit)
    taken = {token for hit in doc.names() for token in hit.tokens}
    for hit in doc.matches:
        if hit.name and len(hit) == 1 and hit.name.is_scientific and hit.start not in taken:
            word = doc.tokens[hit.start]
            latin = len(word.key) > 5 and doc.grammar.latin_spelling.search(word.key)
            if latin and _has_its_capital(doc, hit):
                first = kb.named(word.key)[0]
                if (
                    not first.in_lexicon
                    and doc.grammar.frequency(word.text) < zipf.ORDINARY
                    and _has_biological_context(doc, hit)
                ):
                    yield genre.as_meant(doc, hit.coded(first.code))


@labeling_function("SPECIES")
def unlisted_species(doc: Note, kb: Store) -> Iterator[Span]:
    """A genus with an epithet that is misspelt, or that the KB lacks: 'Coxiella burnetti'."""
    for hit in [*doc.found(genus_name), *doc.names("bacteria", "fungi", "parasites")]:
        if len(hit) == 1 and (span := with_epithet(doc, kb, hit)):
            yield span


def is_cued(doc: Note, span: Span) -> bool:
    """Return whether the words next to a span suggest a microbe: "sepsis por", "BLEE"."""
    return doc.beside(span, doc.cues["before_a_pathogen"], doc.cues["after_a_pathogen"])


def with_epithet(doc: Note, kb: Store, genus: Span) -> Span | None:
    """Return the span of the genus and the word after it, if that word is an epithet."""
    following = doc.next_token(doc.trailing(genus, doc.cues["subgenus"]) or genus)
    if not (following and genus.code and genus.code.taxid):
        return None
    # "coagulasa" is no misspelling of "coagulans"
    if any(doc.after(genus, doc.cues[kind]) for kind in ("trailing_qualifier", "trait")):
        return None
    word, species = doc.tokens[following.start], binomials(kb)
    names = [name_key(genus.name.text)] if genus.name else []
    names.append(name_key(kb.describe(genus.code)).partition(" ")[0])  # "estafilococo hominis"
    frequency = frequency_at(doc, following.start)
    # "Salmonella enteritis" is a disease and its agent, and no misspelling of Enteritidis.
    disease = frequency >= zipf.JARGON_WORD and doc.grammar.is_disease(word.key)
    fuzzy = frequency < zipf.MISSPELT_EPITHET and not disease
    name = species.of_genera(names, word.key, fuzzy=fuzzy)
    if not name and frequency < zipf.EPITHET and word.key[2:]:
        name = species.with_clipped_epithet(names[-1], word.key)
    if name:
        return genus.through(following).coded(name.code)
    uncased = doc.typography.in_capitals(following.start)
    latin = (
        _EPITHET.fullmatch(word.text.lower() if uncased else word.text) and frequency < zipf.UNUSUAL
    )
    named = any(other.names_organism for other in kb.named(word.key))
    if latin and kb.rank(genus.code) == "genus" and not named:
        # "Streptococcus epidermidis" has the wrong genus, and is not a new species.
        meant = species.abbreviated(names[-1][:1], word.key)
        return genus.through(following).coded(meant.code if meant else genus.code.narrowed())
    return None


def _has_biological_context(doc: Note, word: Span) -> bool:
    """Return whether ending or context suggests a taxon. Roncus and Phyllodes have other senses."""
    if _TAXON_ENDING.search(doc.keys[word.start]) or is_cued(doc, word):
        return True
    first = bisect_left(doc.known, word.start - _REACH, key=lambda hit: hit.start)
    near = (hit for hit in doc.known[first : first + _REACH] if hit.start < word.stop + _REACH)
    return any(hit.code != HOMO_SAPIENS for hit in near) or any(
        doc.near(word, cue, back=_REACH, ahead=_REACH)
        for cue in (doc.cues["living_thing"], doc.cues["rank"])
    )


def _has_its_capital(doc: Note, genus: Span) -> bool:
    """Return whether a genus is capitalised as in the KB or, in uncased text, has a microbe cue."""
    if genus.name and doc.tokens.texts[genus.start] == genus.name.text:
        return True
    return doc.typography.is_uncased(genus.start) and is_cued(doc, genus)


def frequency_at(doc: Note, at: int) -> float:
    """Return a token's Zipf frequency, allowing for a missing accent in a note that has none."""
    word = doc.tokens.texts[at]
    return (
        doc.grammar.frequency(word)
        if doc.typography.has_accents
        else doc.grammar.bare_frequency(word)
    )
