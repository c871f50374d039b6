"""Names that need their context: ordinary words, and diseases."""

from collections.abc import Iterator

from taxalink.kb import KnowledgeBase
from taxalink.kb.records import BUNDLED, VIRUSES
from taxalink.labeling.es import acronyms, cues, latin, words
from taxalink.labeling.function import labeling_function
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span

_SURE = (latin.scientific_name, latin.genus_name, latin.abbreviated_genus, words.common_name)
_LONGEST_LINK = 3  # tokens between two members of a list


@labeling_function("SPECIES")
def homonym_in_context(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """An ordinary word where the talk is of food or living things: 'alergia a la naranja'."""
    if not (hits := [h for h in doc.found(words.organism_names) if h.name and h.name.ordinary]):
        return
    cued = [
        hit
        for hit in hits
        if doc.before(hit, cues.OF_A_LIVING_THING)
        # An imported list has too many everyday words for a loose cue.
        or (
            hit.name
            and hit.name.kind.source == BUNDLED
            and doc.near(hit, cues.LIVING_THING, back=12, ahead=6)
        )
    ]
    cued += _in_lists(doc, hits, [*cued, *_sure(doc)])
    # Within a note, a word keeps its meaning.
    meant = {hit.name for hit in cued}
    yield from (hit for hit in hits if hit.name in meant)


@labeling_function("SPECIES")
def disease_as_agent(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A disease that a test looks for: 'serología de sífilis'."""
    if not (hits := doc.names(words.DISEASES)):
        return
    tested = [
        h
        for h in hits
        if doc.near(h, cues.TEST, back=60, ahead=6) or doc.near(h, cues.RESULT, back=6, ahead=25)
    ]
    cued = [
        hit
        for hit in tested
        if doc.near(hit, cues.TEST, back=5, ahead=1)
        or doc.after(hit, cues.RESULT)
        # Many viruses go by their disease's name, so a looser cue will do.
        or (
            hit.code
            and kb.is_under(hit.code, VIRUSES)
            and doc.near(hit, cues.TEST, back=40, ahead=6)
        )
    ]
    cued += _in_lists(doc, tested, [*cued, *_sure(doc)])
    starting = {hit.start: hit for hit in doc.known}
    for hit in cued:
        # Of "enfermedad de Lyme", the name alone.
        inner = starting.get(hit.start + 2)
        named = inner and inner.stop == hit.stop and doc.before(inner, cues.DISEASE_OF)
        yield inner if inner and named else hit


def _sure(doc: Note) -> list[Span]:
    sources = (*_SURE, acronyms.acronym, words.virus_name)
    return [span for function in sources for span in doc.found(function)]


def _in_lists(doc: Note, hits: list[Span], sure: list[Span]) -> list[Span]:
    """The hits that are listed beside a sure mention, or beside another such hit."""
    joined: list[Span] = []
    for direction in (1, -1):
        edges = {span.stop if direction == 1 else span.start for span in [*sure, *joined]}
        for hit in hits[::direction]:
            for gap in range(1, _LONGEST_LINK + 1):
                edge = hit.start - gap if direction == 1 else hit.stop + gap
                link = (
                    doc.keys[max(edge, 0) : hit.start]
                    if direction == 1
                    else doc.keys[hit.stop : edge]
                )
                if (
                    edge in edges
                    and cues.LIST_WORDS.issuperset(link)
                    and cues.LIST_MARKS.intersection(link)
                ):
                    joined.append(hit)
                    edges.add(hit.stop if direction == 1 else hit.start)
                    break
    return joined
