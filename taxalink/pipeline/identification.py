"""Identifying the taxon that one table cell names, as in a laboratory's list of isolates."""

import operator
import re
from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import reduce
from typing import NamedTuple

from taxalink.core import Assertion, Code, Label, Mention, zipf
from taxalink.core.overlaps import outermost
from taxalink.core.tokens import name_key
from taxalink.formats.table import whole_number
from taxalink.functions.groups import laboratory_group
from taxalink.kb import Name, Store
from taxalink.kb.records import LATIN_TOPICS
from taxalink.lexicon.fuzzy import CLOSE
from taxalink.lexicon.note import Note
from taxalink.lexicon.patterns import by_pattern
from taxalink.lexicon.search import LONGEST_QUERY, similar

Reader = Callable[[str], tuple[Note, list[Mention]]]
"""A function that reads a text as a note, as `Pipeline.read_cell` does."""

_GUESSES = 3
_METAGENOMES = Code.of(408169)  # the lexicon's code for "flora"
# The names of NCBI's nodes for members of a genus that nobody has identified.
_PLACEHOLDER = re.compile(r"(unclassified|unidentified) .+|\S+ sp\.( \(in: .+\)| (?P<group>'.+'))?")


class Match(StrEnum):
    ID = "id"
    MERGED = "merged"
    EXACT = "exact"
    PATTERN = "pattern"
    PARTIAL = "partial"
    CORRECTED = "corrected"
    AMBIGUOUS = "ambiguous"
    SEVERAL = "several"
    UNCERTAIN = "uncertain"
    NEGATED = "negated"
    UNSPECIFIC = "unspecific"
    UNKNOWN = "unknown"
    EMPTY = "empty"


class Identification(NamedTuple):
    code: Code | None
    """The code, with merged taxids replaced by current ones."""
    match: Match


_UNKNOWN = Identification(None, Match.UNKNOWN)


def identify(kb: Store, read: Reader, text: str) -> Identification:
    if not (text := " ".join(text.split())):
        return Identification(None, Match.EMPTY)
    if len(text) > LONGEST_QUERY:
        return _UNKNOWN
    if Code.is_valid(text) or (text := str(whole_number(text) or text)).isdecimal():
        code = Code.parse(text) if Code.is_valid(text) else None
        found = Identification(
            code, Match.MERGED if code and kb.current(code) != code else Match.ID
        )
    else:
        found = _stored(kb, text) or _as_a_note(kb, read, text) or _guessed(kb, text)
        found = _as_reported(kb, found, text)
    if not found.code:
        return found
    known = found.code.taxids and all(map(kb.find, found.code.taxids))
    return found._replace(code=kb.current(found.code)) if known else _UNKNOWN


def _as_reported(kb: Store, found: Identification, text: str) -> Identification:
    """Return what a laboratory means by a name whose code is only a convention of NCBI's.

    "Salmonella species" means the genus rather than a species, and "mixed flora" is not a taxon.
    """
    if not found.code:
        return found
    if _is_unspecific(kb, found.code) and name_key(kb.describe(found.code)) != name_key(text):
        return Identification(None, Match.UNSPECIFIC)
    return found._replace(code=_without_placeholders(kb, found.code))


def _is_unspecific(kb: Store, code: Code) -> bool:
    """Return whether a code stands for a flora, or for any microbe, as that of "cepa" does."""
    domains = len(code.taxids) > 1 and all(map(kb.is_broad, code.taxids))
    return domains or kb.is_under(Code(code.taxids), _METAGENOMES)


def _without_placeholders(kb: Store, code: Code) -> Code:
    """Replace each node such as "Salmonella sp." by the nearest real taxon above it."""
    taxids, narrower = set(), code.narrower
    for taxid in code.taxids:
        for taxon in reversed(kb.lineage(taxid) if kb.find(taxid) else []):
            if not (placeholder := _PLACEHOLDER.fullmatch(taxon.name)):
                taxids.add(taxon.taxid)
                break
            narrower |= bool(placeholder["group"])
        else:
            taxids.add(taxid)
    return Code(frozenset(taxids), narrower, code.unlisted)


def _stored(kb: Store, text: str) -> Identification | None:
    if not (names := kb.stored_names(text)):
        return None
    first, *others = names
    latin = not first.in_lexicon or first.kind.name in LATIN_TOPICS
    rivals = [name for name in others if name.in_lexicon or (latin and name.is_scientific)]
    # NCBI has genera such as Anemia, which in a note are ordinary words.
    everyday = not any(name.in_lexicon for name in names) and (
        kb.grammar.frequency(text) >= zipf.NCBI_HOMONYM
    )
    doubtful = everyday or _differ(kb, first, rivals)
    return Identification(first.code, Match.AMBIGUOUS if doubtful else Match.EXACT)


def _as_a_note(kb: Store, read: Reader, text: str) -> Identification | None:
    note, mentions = read(text)
    organisms = (m for m in mentions if m.label != Label.HUMAN)
    found = [m for _, m in outermost(note.tokens, organisms) if m.code and m.code.taxids]
    if not found:
        return None
    if not (found := [m for m in found if m.assertion != Assertion.NEGATED]):
        return Identification(None, Match.NEGATED)
    found = [m for m in found if not _only_describes(note, m, found)]
    codes = [_without_placeholders(kb, m.code) for m in found if m.code]
    code = reduce(operator.or_, codes)
    if len({each.taxids for each in codes}) > 1:
        return Identification(code, Match.SEVERAL)
    if all(m.assertion == Assertion.UNCERTAIN for m in found):
        return Identification(code, Match.UNCERTAIN)
    return Identification(code, _spelling(note.kb, found[0], code, text))


def _only_describes(note: Note, mention: Mention, found: Sequence[Mention]) -> bool:
    """Return whether a mention adds no organism to the rest: "E. coli (cepa 1)", "Yeast: Candida".

    A broader name counts as an organism of its own where a list joins it to the narrower.
    """
    kb, ours = note.kb, mention.code
    others = [(m, m.code) for m in found if m.code and not _is_unspecific(kb, m.code)]
    if not ours or _is_unspecific(kb, ours):
        return bool(others)
    for other, theirs in others:
        first, second = sorted((mention, other), key=lambda m: m.start)
        between = {note.keys[at] for at in note.span(first.end, second.start).tokens}
        joined = between & {*note.grammar.conjunctions, "+", "/", "&"}
        inside = kb.is_under(Code(theirs.taxids), Code(ours.taxids))
        if inside and theirs.taxids != ours.taxids and not joined:
            return True
    return False


def _spelling(kb: Store, mention: Mention, code: Code, text: str) -> Match:
    """Return how the cell matches the taxon's name: whole, in part, ambiguously or misspelt."""
    if laboratory_group.name in mention.voters:
        return Match.PATTERN if name_key(mention.text) == name_key(text) else Match.PARTIAL
    words, taxids = name_key(mention.text).split(), kb.current(code).taxids
    for length in range(len(words), 0, -1):
        for start in range(len(words) - length + 1):
            names = kb.written_as(key := " ".join(words[start : start + length]))
            same = (n for n in names if _without_placeholders(kb, n.code).taxids == taxids)
            if own := next(same, None):
                if _abbreviates_several(kb, own, names):
                    return Match.AMBIGUOUS
                return Match.PATTERN if key == name_key(text) else Match.PARTIAL
    return Match.CORRECTED


def _guessed(kb: Store, text: str) -> Identification:
    """Identify a name that reading it as a note missed: a rare one, abbreviated or misspelt."""
    if names := list(by_pattern(kb, key := name_key(text))):
        several = _abbreviates_several(kb, names[0], names)
        return Identification(names[0].code, Match.AMBIGUOUS if several else Match.PATTERN)
    everyday = all(kb.grammar.frequency(word) >= zipf.MISSPELLING for word in text.split())
    if everyday or kb.is_removed(key):
        return _UNKNOWN
    if not (hits := [hit for hit in similar(kb, key, _GUESSES) if hit.similarity >= CLOSE]):
        return _UNKNOWN
    tied = [hit.name for hit in hits if hit.similarity == hits[0].similarity]
    several = _differ(kb, hits[0].name, tied)
    return Identification(hits[0].code, Match.AMBIGUOUS if several else Match.CORRECTED)


def _abbreviates_several(kb: Store, chosen: Name, names: Sequence[Name]) -> bool:
    """Return whether an abbreviation fits unrelated taxa.

    A species in the lexicon has no rivals outside it, though "S. aureus" is also a Streptomyces.
    """
    listed = any(name.in_lexicon and name.code == chosen.code for name in names)
    return _differ(kb, chosen, [n for n in names if n.in_lexicon or (n.is_scientific > listed)])


def _differ(kb: Store, chosen: Name, rivals: Sequence[Name]) -> bool:
    """Return whether some rival is neither above nor under the chosen taxon."""
    ours = Code(chosen.code.taxids)
    theirs = (Code(rival.code.taxids) for rival in rivals if rival.code.taxids)
    return not all(kb.is_under(ours, other) or kb.is_under(other, ours) for other in theirs)
