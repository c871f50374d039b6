"""Longer mentions built around an organism that another function found."""

from bisect import bisect_right
from collections.abc import Iterator

from taxalink.core import Code, zipf
from taxalink.core.overlaps import longest
from taxalink.core.tokens import name_key
from taxalink.functions import (
    acronyms,
    context,
    genre,
    groups,
    latin,
    shortened,
    shorthand,
    spelling,
    words,
)
from taxalink.kb import Store
from taxalink.kb.records import BACTERIA, RESISTANCE
from taxalink.labeling.function import labeling_function
from taxalink.labeling.latin import scientific_name
from taxalink.lexicon import subtypes
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span

_LATIN = (
    scientific_name,
    latin.unlisted_species,
    shortened.abbreviated_genus,
    spelling.genus_spp,
    latin.genus_name,
    spelling.misspelt_name,
)
_HEADS = (
    *_LATIN,
    groups.laboratory_group,
    words.virus_name,
    words.common_name,
    acronyms.acronym,
    acronyms.defined_abbreviation,
    context.disease_as_agent,
    context.homonym_in_context,
    shorthand.ward_shorthand,
)
_PROTEOBACTERIA = Code.of(1224)
_MOST_BEFORE = 10  # tokens before an enzyme that may name its sample
_MOST_ADDED = 6  # qualifiers on each side of a head


@labeling_function("SPECIES")
def qualified_organism(doc: Note, kb: Store) -> Iterator[Span]:
    """An organism with a trait, type or subspecies: 'Klebsiella pneumoniae BLEE'."""
    for head in doc.found(organisms):
        if (span := _qualified(doc, kb, head)) != head:
            yield span


@labeling_function("SPECIES", trusted=True)
def enzyme_or_carrier(doc: Note, kb: Store) -> Iterator[Span]:
    """A resistance enzyme, with its bacterium or in place of it: 'E. coli BLEE', 'KPC'."""
    heads = doc.found(organisms)
    named = longest([*heads, *doc.found(qualified_organism)])
    resistant = {
        _qualified(doc, kb, head).start
        for head in heads
        if _trailing_resistance(doc, kb, head) or _leading_resistance(doc, kb, head)
    }
    yield from (span for span in named if span.start in resistant)
    if not (enzymes := shorthand.hits(doc, RESISTANCE)):
        return
    taken = {token for span in named for token in span.tokens}
    carriers = [span.stop for span in named if span.code and _may_carry(kb, span.code)]
    for hit in enzymes:
        cued = doc.before(hit, doc.cues["before_a_pathogen"])
        if hit.start in taken or (hit.name and hit.name.ordinary and not cued):
            continue
        # In a lab report, an enzyme may belong to the bacterium on the line above.
        line_above = doc.sentence_at(max(0, doc.sentence_at(hit.start).start - 1))
        nearest = bisect_right(carriers, hit.start) - 1
        owned = nearest >= 0 and carriers[nearest] > line_above.start
        owned = owned and not _follows_a_sample(doc, hit, carriers[nearest])
        if not owned or (cued and not doc.before(hit, doc.cues["before_a_product"])):
            yield hit
        elif doc.after(hit, doc.cues["after_an_absence"]) or doc.before(
            hit, doc.cues["before_an_absence"]
        ):
            yield hit.veto()  # so that no tagger finds "E. coli BLEE" in "E. coli BLEE negativo"


@labeling_function("SPECIES")
def stage_or_rank(doc: Note, kb: Store) -> Iterator[Span]:
    """An organism with its life stage, rank or kind: 'larvas de Anisakis', 'género Candida'."""
    if genre.is_paper(doc):  # where "the nematode C. elegans" is two mentions
        return
    latin_names = {span.start for function in _LATIN for span in doc.found(function)}
    for head in longest([*doc.found(qualified_organism), *doc.found(organisms)]):
        whole = head
        if head.start in latin_names:
            whole = doc.extended(head, doc.cues["leading_class"], doc.cues["trailing_class"])
        if whole == head:
            whole = doc.extended(head, doc.cues["leading_stage"], doc.cues["trailing_stage"])
        if whole != head:
            yield whole


def organisms(doc: Note, kb: Store) -> list[Span]:
    return longest(span for function in _HEADS for span in doc.found(function))


def _qualified(doc: Note, kb: Store, head: Span) -> Span:
    span, cues = _subspecies(doc, kb, head) or head, doc.cues
    span = _subspecies(doc, kb, span) or span  # a serovar may follow the subspecies
    for _ in range(_MOST_ADDED):
        if mark := _trailing_resistance(doc, kb, span) or doc.trailing(
            span, cues["trailing_qualifier"]
        ):
            span = span.through(mark).narrower()
        elif (kind := doc.trailing(span, cues["trailing_type"])) and _is_type(doc, kind):
            span = span.through(kind).coded(_type_code(doc, kb, span, kind))
        else:
            break
    for _ in range(_MOST_ADDED):
        mark = _leading_resistance(doc, kb, span) or doc.leading(span, cues["leading_qualifier"])
        if not mark:
            break
        span = span.through(mark).narrower()
    return span


def _follows_a_sample(doc: Note, enzyme: Span, carrier_end: int) -> bool:
    """Return whether an enzyme's sentence begins with another sample: "Frotis rectal: OXA-48"."""
    start = doc.sentence_at(enzyme.start).start
    words = " " + " ".join(doc.keys[start : enzyme.start][-_MOST_BEFORE:])
    lists = doc.language.context.specimens.values()
    return carrier_end <= start and any(cues.spans(words) for cues in lists)


def _may_carry(kb: Store, code: Code) -> bool:
    """Return whether the code is, or may be, a Gram-negative rod."""
    return code.taxids == BACTERIA.taxids or kb.is_under(code, _PROTEOBACTERIA)


def _subspecies(doc: Note, kb: Store, head: Span) -> Span | None:
    rank = doc.trailing(head, doc.cues["trailing_subspecies"])
    if not (rank and head.code and (word := doc.next_token(rank))):
        return None
    epithet = doc.keys[word.start]
    if len(epithet) < 4 or doc.grammar.frequency(doc.text(word)) >= zipf.COMMON:
        return None
    code = subtypes.with_epithet(kb, name_key(kb.describe(head.code)), epithet)
    return head.through(word).coded(code or head.code.narrowed())


def _is_type(doc: Note, kind: Span) -> bool:
    return (
        not doc.tokens[kind.stop - 1].text.islower()
        or doc.keys[kind.stop - 1] not in doc.grammar.one_letter_words
    )


def _type_code(doc: Note, kb: Store, head: Span, kind: Span) -> Code | None:
    """Return NCBI's node for a type such as "serogrupo B", or else the head's `|H` code."""
    if not head.code:
        return None
    value = doc.keys[kind.start + 1 + (doc.keys[kind.start] in doc.grammar.connectors) : kind.stop]
    mark = " ".join(subtypes.type_mark(key) for key in value if key.isalnum())
    return subtypes.with_type(kb, head.code, doc.key(head).split(), mark) or head.code.narrowed()


def _trailing_resistance(doc: Note, kb: Store, organism: Span) -> Span | None:
    """Return the span of the enzymes or genes that follow a bacterium's name."""
    mark = doc.trailing(organism, doc.cues["trailing_resistance"])
    if not (mark and organism.code and kb.is_under(organism.code, BACTERIA)):
        return None
    return None if doc.after(mark, doc.cues["after_an_absence"]) else mark


def _leading_resistance(doc: Note, kb: Store, organism: Span) -> Span | None:
    """Return the span of the enzymes or genes before a bacterium: "ESBL-producing E. coli"."""
    mark = doc.leading(organism, doc.cues["leading_resistance"])
    if not (mark and organism.code and kb.is_under(organism.code, BACTERIA)):
        return None
    return None if doc.before(mark, doc.cues["before_an_absence"]) else mark
