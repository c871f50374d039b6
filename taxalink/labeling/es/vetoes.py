"""Places where a name stands for something else."""

from collections.abc import Iterator

from taxalink.corpus import HOMO_SAPIENS
from taxalink.kb import KnowledgeBase
from taxalink.labeling.es import acronyms, cues, people, words
from taxalink.labeling.function import labeling_function
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span

# The topics that nothing is said to look like.
_UNSEEN = (
    "bacteria",
    "derived",
    "diseases",
    "generic",
    "genera",
    "parasites",
    "species",
    "viruses",
)


@labeling_function("SPECIES")
def figure_of_speech(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A veto on colours, shapes and eponyms: 'color naranja', 'cola de caballo'."""
    for hit in doc.names():
        if hit.name and hit.code != HOMO_SAPIENS:
            visible = hit.name.kind.name not in _UNSEEN
            shape = doc.before(hit, cues.BEFORE_A_FIGURE) or doc.after(hit, cues.AFTER_A_FIGURE)
            if (visible and shape) or doc.before(hit, cues.BEFORE_ANOTHER_SENSE):
                yield hit.veto()
    if "naranja" in doc.keys:
        yield from (span.veto() for span in doc.find(cues.ORANGE_PEEL))


@labeling_function("SPECIES")
def other_acronym(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A veto on short words with another meaning: 'VHS de 80 mm', 'AVE isquémico'."""
    hits = [hit for hit in doc.found(words.organism_names) if len(doc.keys[hit.start]) <= 4]
    if not hits:
        return
    ends = {hit.stop for hit in doc.matches}
    other = {doc.text(hit) for hit in hits if hit.start - 1 not in ends and _spelt_out(doc, hit)}
    for hit in hits:
        assert hit.name
        word = doc.tokens[hit.start].text
        shouted = len(hit) == 1 and word.isupper() and hit.name.text.islower()
        if (
            doc.text(hit) in other
            or (hit.name.ordinary and word.isupper() and doc.after(hit, cues.LAB_VALUE))
            or (len(hit) > 1 and doc.after(hit, cues.UNIT))
            or (shouted and not _in_capitals(doc, hit))
            or word in cues.HAEMOGLOBINS
        ):
            yield hit.veto()


@labeling_function("SPECIES")
def surname(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A veto on people's names: 'Dr. Lobo', 'doña Margarita Romero'."""
    return (
        hit.veto() for hit in doc.names() if hit.code != HOMO_SAPIENS and follows_title(doc, hit)
    )


@labeling_function("HUMAN")
def not_a_person(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A veto on cells, muscles and ranges: 'progenitores hematopoyéticos', 'gemelo interno'."""
    for hit in doc.found(people.person):
        if doc.keys[hit.start].startswith(cues.ALSO_NO_PERSON) and doc.after(
            hit, cues.AFTER_NO_PERSON
        ):
            yield hit.veto()


def follows_title(doc: Note, span: Span) -> bool:
    """Whether it is in capitals after 'Dr.' or the like, perhaps with a given name between."""
    for given in (0, 1, 2):
        first = span.start - given
        if first < 1 or not doc.tokens.texts[first][0].isupper():
            return False
        # The title's full stop ends a sentence, so `before` would not look past it.
        title = first - 1 - (first > 1 and doc.keys[first - 1] in ".:")
        if doc.keys[title] in cues.TITLES and not doc.tokens.texts[title].isupper():  # "HLA DR"
            return True
    return False


def _spelt_out(doc: Note, hit: Span) -> bool:
    """Whether it is in brackets after words with its initials."""
    if hit.start < 2 or not acronyms.bracketed(doc, Span(0, hit.start - 1)):
        return False
    before = [key for key in doc.keys[max(0, hit.start - 10) : hit.start - 1] if len(key) > 3]
    letters = doc.keys[hit.start]
    spelt = before[-len(letters) :]
    return "".join(key[0] for key in spelt) == letters and not any(map(doc.kb.named, spelt))


def _in_capitals(doc: Note, hit: Span) -> bool:
    """Whether the text around it is in capitals too, or it is all that there is."""
    around = filter(str.isalpha, doc.tokens.texts[max(0, hit.start - 1) : hit.stop + 1])
    return all(map(str.isupper, around))
