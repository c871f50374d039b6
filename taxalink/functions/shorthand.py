"""Laboratory and ward shorthand, which names an organism only where its context says so."""

from collections.abc import Iterator

from taxalink.core import HOMO_SAPIENS, Code
from taxalink.core.overlaps import longest
from taxalink.functions import context, latin, words
from taxalink.kb import Store
from taxalink.kb.records import BACTERIA, SHORTHAND
from taxalink.labeling.function import labeling_function
from taxalink.labeling.latin import scientific_name
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span

_REACH = 25  # tokens


@labeling_function("SPECIES", trusted=True)
def ward_shorthand(doc: Note, kb: Store) -> Iterator[Span]:
    """Shorthand where the talk is of microbiology: 'Kpn KPC', 'BK (+++)', 'sepsis por gram -'."""
    found = [hit for hit in hits(doc, SHORTHAND) if hit.code != HOMO_SAPIENS]
    if found:
        sure = [*context.sure_organisms(doc), *doc.found(latin.unlisted_species)]
        taken = {token for span in sure for token in span.tokens}
        found = [hit for hit in found if hit.start not in taken]
        supported = [hit for hit in found if _has_supporting_context(doc, hit)]
        listable = [hit for hit in found if hit.name and not hit.name.ordinary]
        supported += context.in_lists(doc, listable, [*sure, *supported])
        # A note keeps to one sense, unless the word is an everyday one too.
        meant = {hit.name for hit in supported}
        supported += [hit for hit in listable if hit.name in meant]
        yield from (hit.coded(_meaning(doc, kb, hit)) for hit in dict.fromkeys(supported))
    if "gram" in doc.keys or "g" in doc.keys:
        for stain in doc.find(doc.cues["gram"]):
            spelt = doc.keys[stain.start] != "g" and doc.before(stain, doc.cues["before_a_gram"])
            cued = spelt or doc.before(stain, doc.cues["before_a_pathogen"])
            if cued and stain.stop <= doc.cell_at(stain.start).stop:
                yield stain.coded(BACTERIA.narrowed())


def hits(doc: Note, topic: str) -> list[Span]:
    """Return the longest matches whose likeliest meaning is a name of this topic."""
    first = doc.found(words.first_meanings)
    return longest(hit for hit in first if hit.name and hit.name.kind.name == topic)


def _has_supporting_context(doc: Note, hit: Span) -> bool:
    if latin.is_cued(doc, hit):
        return True
    if not hit.name or hit.name.ordinary:
        return False
    if doc.fills_a_cell(hit) and doc.once(_speaks_of_microbes):
        return True
    sentence = doc.sentence_at(hit.start)
    if len(sentence) <= len(hit) + 2 and not doc.key(Span(sentence.start, hit.start)):
        above = doc.sentence_at(max(0, sentence.start - 1))  # it is alone on its line
        if len(doc.sentences) == 1 or any(doc.find(doc.cues["microbiology"], above)):
            return doc.key(Span(hit.stop, sentence.stop)) == "" or bool(
                doc.after(hit, doc.cues["signed"])
            )
    return bool(
        doc.after(hit, doc.cues["signed"])
        or doc.near(hit, doc.cues["microbiology"], back=_REACH, ahead=_REACH)
        or _is_bk_virus(doc, hit)
    )


def _speaks_of_microbes(
    doc: Note,
) -> bool:
    """Return whether the note has a Latin name or a word of microbiology anywhere."""
    return bool(doc.found(scientific_name)) or any(doc.find(doc.cues["microbiology"]))


def _is_bk_virus(doc: Note, hit: Span) -> bool:
    return doc.keys[hit.start] == "bk" and doc.near(hit, doc.cues["bk_virus"], back=8, ahead=8)


def _meaning(doc: Note, kb: Store, hit: Span) -> Code | None:
    """Return the hit's code, except that BK near transplant or viral cues is the polyomavirus."""
    virus = (kb.named("virus bk") or kb.named("bk virus")) if _is_bk_virus(doc, hit) else ()
    return virus[0].code if virus else hit.code
