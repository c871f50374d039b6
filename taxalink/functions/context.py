"""Names that need their context: ordinary words, and diseases."""

from collections.abc import Iterator

from taxalink.core import zipf
from taxalink.core.tables import BAR
from taxalink.functions import acronyms, genre, latin, shortened, words
from taxalink.kb import Store
from taxalink.kb.records import DISEASES, IMPORTED, VIRUSES
from taxalink.labeling.function import labeling_function
from taxalink.labeling.latin import scientific_name
from taxalink.lexicon.lists import list_marks
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span

_SURE = (scientific_name, latin.genus_name, shortened.abbreviated_genus, words.common_name)
_MICROBE_TOPICS = ("bacteria", "fungi", "parasites", "viruses")
_GAPS = (1, 2, 3)  # tokens between two members of a list


@labeling_function("SPECIES")
def homonym_in_context(doc: Note, kb: Store) -> Iterator[Span]:
    """An ordinary word where the talk is of food or living things: 'alergia a la naranja'."""
    if not (hits := [hit for hit in doc.found(words.organism_names) if _needs_context(doc, hit)]):
        return
    cued = [hit for hit in hits if _has_organism_cue(doc, hit)]
    cued += in_lists(doc, hits, [*cued, *sure_organisms(doc)])
    # One sense per note, unless the word may be another one that lacks its accent.
    meant = {hit.name for hit in cued if not words.may_lack_an_accent(doc, hit)}
    yield from dict.fromkeys([*cued, *(hit for hit in hits if hit.name in meant)])


@labeling_function("SPECIES")
def disease_as_agent(doc: Note, kb: Store) -> Iterator[Span]:
    """A disease that a test looks for: 'serología de sífilis'."""
    if not (hits := doc.names(DISEASES)):
        return
    tested = [
        h
        for h in hits
        if doc.near(h, doc.cues["test"], back=60, ahead=6)
        or doc.near(h, doc.cues["result"], back=6, ahead=25)
    ]
    cued = [hit for hit in tested if _is_tested(doc, kb, hit)]
    cued += in_lists(doc, tested, [*cued, *sure_organisms(doc)])
    known = {(hit.start, hit.stop): hit for hit in doc.known}
    for hit in cued:
        yield _eponym(doc, hit, known) or hit


def _eponym(doc: Note, disease: Span, known: dict[tuple[int, int], Span]) -> Span | None:
    """Return the eponym alone: the "Lyme" of "enfermedad de Lyme" or "Lyme disease"."""
    for at in disease.tokens[1:]:
        head, tail = Span(disease.start, at), Span(at, disease.stop)
        if (name := known.get((at, disease.stop))) and (
            doc.before(tail, doc.cues["before_an_eponym"]) == head
        ):
            return name
        if (name := known.get((disease.start, at))) and (
            doc.after(head, doc.cues["after_an_eponym"]) == tail
        ):
            return name
    return None


def _needs_context(doc: Note, hit: Span) -> bool:
    if not (hit.name and words.needs_context(doc, hit)):
        return False
    # Imported lists have "sus" for pigs and "ante" for elks: too common to tag in any context.
    return (
        hit.name.kind.source != IMPORTED
        or doc.grammar.frequency(doc.text(hit)) < zipf.IMPORTED_NAME
    )


def _has_organism_cue(doc: Note, hit: Span) -> bool:
    if doc.beside(hit, doc.cues["before_a_living_thing"], doc.cues["after_a_living_thing"]):
        return True
    if _is_told_by_its_case(doc, hit):
        return True
    microbe = hit.name and hit.name.kind.name in _MICROBE_TOPICS
    cultured = (
        microbe
        and hit.name
        and hit.name.text.isupper()
        and doc.near(hit, doc.cues["culture"], back=8)
    )
    if cultured or (microbe and (latin.is_cued(doc, hit) or _is_an_analyte(doc, hit))):
        return True
    if words.may_lack_an_accent(doc, hit) or genre.is_paper(doc):  # papers have loose cues all over
        return False
    # An imported list has too many everyday words for a loose cue.
    imported = hit.name and hit.name.kind.source == IMPORTED
    return not imported and doc.near(hit, doc.cues["living_thing"], back=12, ahead=6)


def _is_an_analyte(doc: Note, hit: Span) -> bool:
    """Return whether a name is that of a test ("Toxo IgM"), or fills the cell before a result."""
    if doc.fills_a_cell(hit):
        return bool(doc.after(doc.after(hit, BAR) or hit, doc.cues["signed"]))
    return bool(doc.trailing(hit, doc.cues["after_an_analyte"]))


def _is_told_by_its_case(doc: Note, hit: Span) -> bool:
    return bool(
        doc.cues["told_by_its_case"].fills(doc.key(hit))
        and hit.name
        and doc.text(hit) == hit.name.text.replace(".", "")
        and not (doc.typography.in_capitals(hit.start) or genre.is_paper(doc))
    )


def _is_tested(doc: Note, kb: Store, hit: Span) -> bool:
    # Many viruses go by their disease's name, so a looser cue will do for them.
    back, ahead = (40, 6) if hit.code and kb.is_under(hit.code, VIRUSES) else (5, 1)
    return doc.near(hit, doc.cues["test"], back=back, ahead=ahead) or bool(
        doc.after(hit, doc.cues["result"])
    )


def sure_organisms(doc: Note) -> list[Span]:
    sources = (*_SURE, acronyms.acronym, words.virus_name)
    return [span for function in sources for span in doc.found(function)]


def in_lists(doc: Note, hits: list[Span], sure: list[Span]) -> list[Span]:
    """Return the hits that are listed beside a certain mention, or beside another such hit."""

    marks, filler = list_marks(doc.grammar), doc.cues["list_word"]

    def joins(start: int, stop: int) -> bool:
        link = doc.keys[start:stop]
        return not marks.isdisjoint(link) and all(key in marks or filler.fills(key) for key in link)

    joined, stops = [], {span.stop for span in sure}
    for hit in hits:
        if any(hit.start - gap in stops and joins(hit.start - gap, hit.start) for gap in _GAPS):
            joined.append(hit)
            stops.add(hit.stop)
    starts = {span.start for span in [*sure, *joined]}
    for hit in reversed(hits):
        if any(hit.stop + gap in starts and joins(hit.stop, hit.stop + gap) for gap in _GAPS):
            joined.append(hit)
            starts.add(hit.start)
    return joined
