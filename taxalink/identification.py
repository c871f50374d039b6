"""The taxon that one cell of a table names, as in a laboratory's list of isolates."""

import operator
from collections.abc import Sequence
from enum import StrEnum
from functools import reduce
from typing import NamedTuple

from taxalink.clinical.attributes import with_context
from taxalink.clinical.diagnoses import without_repeats
from taxalink.core import Assertion, Code, Document, Label, Mention, zipf
from taxalink.core.overlaps import outermost
from taxalink.core.tokens import name_key
from taxalink.formats.table import whole_number
from taxalink.kb import Name
from taxalink.kb.records import LATIN_TOPICS
from taxalink.labeling.aggregation import Weights
from taxalink.labeling.function_set import FunctionSet
from taxalink.linker.ranker import Ranker
from taxalink.names import Resolver
from taxalink.names.fuzzy import CLOSE
from taxalink.names.patterns import by_pattern
from taxalink.names.search import LONGEST_QUERY

_GUESSES = 3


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
    UNKNOWN = "unknown"
    EMPTY = "empty"


class Identification(NamedTuple):
    code: Code | None
    """In current ids."""
    match: Match


_UNKNOWN = Identification(None, Match.UNKNOWN)


def identify(kb: Resolver, functions: FunctionSet, text: str) -> Identification:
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
        found = _stored(kb, text) or _as_a_note(kb, functions, text) or _guessed(kb, text)
    if not found.code:
        return found
    known = found.code.taxids and all(map(kb.find, found.code.taxids))
    return found._replace(code=kb.current(found.code)) if known else _UNKNOWN


def _stored(kb: Resolver, text: str) -> Identification | None:
    if not (names := kb.stored_names(text)):
        return None
    first, *others = names
    latin = not first.in_lexicon or first.kind.name in LATIN_TOPICS
    rivals = [name for name in others if name.in_lexicon or (latin and name.is_scientific)]
    # NCBI has genera such as Anemia, which a note does not take for one.
    everyday = not any(name.in_lexicon for name in names) and (
        kb.grammar.frequency(text) >= zipf.NCBI_HOMONYM
    )
    doubtful = everyday or _differ(kb, first, rivals)
    return Identification(first.code, Match.AMBIGUOUS if doubtful else Match.EXACT)


def _as_a_note(kb: Resolver, functions: FunctionSet, text: str) -> Identification | None:
    note, votes = functions.vote(Document("", text), kb)
    linked = Ranker().link(note, votes, Weights(kb.language.weights).mentions(text, votes))
    organisms = (m for m in with_context(note, without_repeats(linked)) if m.label != Label.HUMAN)
    found = [m for _, m in outermost(note.tokens, organisms) if m.code and m.code.taxids]
    if not found:
        return None
    if not (found := [m for m in found if m.assertion != Assertion.NEGATED]):
        return Identification(None, Match.NEGATED)
    code = reduce(operator.or_, (m.code for m in found if m.code))
    if len({m.code.taxids for m in found if m.code}) > 1:
        return Identification(code, Match.SEVERAL)
    if all(m.assertion == Assertion.UNCERTAIN for m in found):
        return Identification(code, Match.UNCERTAIN)
    return Identification(code, _spelling(note.kb, found[0], code, text))


def _spelling(kb: Resolver, mention: Mention, code: Code, text: str) -> Match:
    """Whether the cell has the taxon's name as it is spelt, and no more than that."""
    words, taxids = name_key(mention.text).split(), kb.current(code).taxids
    for length in range(len(words), 0, -1):
        for start in range(len(words) - length + 1):
            names = kb.written_as(key := " ".join(words[start : start + length]))
            if own := next((n for n in names if kb.current(n.code).taxids == taxids), None):
                if _abbreviates_several(kb, own, names):
                    return Match.AMBIGUOUS
                return Match.PATTERN if key == name_key(text) else Match.PARTIAL
    return Match.CORRECTED


def _guessed(kb: Resolver, text: str) -> Identification:
    """A name that is too rare to be looked for in a note, abbreviated or misspelt."""
    if names := list(by_pattern(kb, key := name_key(text))):
        several = _abbreviates_several(kb, names[0], names)
        return Identification(names[0].code, Match.AMBIGUOUS if several else Match.PATTERN)
    everyday = all(kb.grammar.frequency(word) >= zipf.MISSPELLING for word in text.split())
    if everyday or kb.is_removed(key):
        return _UNKNOWN
    if not (hits := [hit for hit in kb.similar(key, _GUESSES) if hit.similarity >= CLOSE]):
        return _UNKNOWN
    tied = [hit.name for hit in hits if hit.similarity == hits[0].similarity]
    several = _differ(kb, hits[0].name, tied)
    return Identification(hits[0].code, Match.AMBIGUOUS if several else Match.CORRECTED)


def _abbreviates_several(kb: Resolver, chosen: Name, names: Sequence[Name]) -> bool:
    """The lexicon's species has no rival outside it: "S. aureus" is also a Streptomyces."""
    listed = any(name.in_lexicon and name.code == chosen.code for name in names)
    return _differ(kb, chosen, [n for n in names if n.in_lexicon or (n.is_scientific > listed)])


def _differ(kb: Resolver, chosen: Name, rivals: Sequence[Name]) -> bool:
    """Whether some rival is neither above nor under the chosen taxon."""
    ours = Code(chosen.code.taxids)
    theirs = (Code(rival.code.taxids) for rival in rivals if rival.code.taxids)
    return not all(kb.is_under(ours, other) or kb.is_under(other, ours) for other in theirs)
