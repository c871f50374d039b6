"""Places where a name stands for something else."""

import re
from collections.abc import Iterator
from dataclasses import replace

from taxalink.core import BUILT_IN_LABELS, HOMO_SAPIENS, Label
from taxalink.functions import acronyms, people, words
from taxalink.kb import Store
from taxalink.kb.records import INVISIBLE_TOPICS, USER
from taxalink.labeling.function import labeling_function
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.lexicon.surnames import follows_title, is_given_name, is_place_name
from taxalink.lexicon.word_index import Word, word_test

_ADDRESS = re.compile(r"(?<![\w.-])[\w.-]{1,64}@[\w-]+\.[a-z]{2,}\b|https?://\S+")
_GRADED = re.compile(r"\w+ (i+|iv)")
_HAEMOGLOBINS = ("HbS", "HbC", "HbE")


@labeling_function("SPECIES")
def figure_of_speech(doc: Note, kb: Store) -> Iterator[Span]:
    """A veto on colours, shapes and eponyms: 'color naranja', 'cola de caballo'."""
    cues = doc.cues
    for hit in doc.names():
        if hit.name and hit.code != HOMO_SAPIENS:
            visible = hit.name.kind.name not in INVISIBLE_TOPICS
            shape = visible and doc.beside(hit, cues["before_a_figure"], cues["after_a_figure"])
            if shape or doc.beside(hit, cues["before_another_sense"], cues["after_another_sense"]):
                yield hit.veto()
    yield from (span.veto() for span in doc.find(cues["figure"]))


@labeling_function("SPECIES", trusted=True)
def other_acronym(doc: Note, kb: Store) -> Iterator[Span]:
    """A veto on short words with another meaning: 'VHS de 80 mm', 'AVE isquémico'."""
    hits = [hit for hit in doc.found(words.organism_names) if len(doc.keys[hit.start]) <= 4]
    if not hits:
        return
    other = defined_otherwise(doc, hits)
    for hit in hits:
        assert hit.name
        word = doc.tokens[hit.start].text
        upper_cased = len(hit) == 1 and word.isupper() and hit.name.text.islower()
        if (
            doc.text(hit) in other
            or (
                hit.name.ordinary
                and hit.name.text.isupper()
                and doc.after(hit, doc.cues["lab_value"])
            )
            or (upper_cased and not _among_capitals(doc, hit))
            or word in _HAEMOGLOBINS
        ):
            yield hit.veto()


@labeling_function("SPECIES", trusted=True)
def surname(doc: Note, kb: Store) -> Iterator[Span]:
    """A veto on names and addresses: 'Dr. Lobo', 'su hija, Cándida', 'calle Salmón'."""
    for hit in doc.names():
        person = hit.code == HOMO_SAPIENS
        if (not person or doc.cues["also_a_surname"].fills(doc.keys[hit.start])) and follows_title(
            doc, hit
        ):
            yield replace(hit, vetoes=True, label=Label.HUMAN if person else Label.SPECIES)
        elif not person and (is_given_name(doc, hit) or is_place_name(doc, hit)):
            yield hit.veto()
    text = doc.document.text
    for address in _ADDRESS.finditer(text) if "@" in text or "://" in text else ():
        span = doc.span(*address.span())
        yield from (replace(span, vetoes=True, label=label) for label in BUILT_IN_LABELS)


@labeling_function("SPECIES", trusted=True)
def culture_medium(doc: Note, kb: Store) -> Iterator[Span]:
    """A veto on the names of culture media: 'agar Brucella', 'sheep blood agar'."""
    cues = doc.cues
    for hit in doc.names() if doc.flagged(_names_a_medium) else ():
        medium = doc.extended(hit, cues["before_a_medium"], cues["after_a_medium"])
        # Keep the organism if a result follows ("agar SARM: positivo"), or "spp" does.
        found = doc.after(medium, cues["result"]) or doc.after(hit, doc.grammar.unspecified)
        if medium != hit and len(hit) == 1 and not found:
            yield hit.veto()


@labeling_function("HUMAN")
def not_a_person(doc: Note, kb: Store) -> Iterator[Span]:
    """A veto on cells, muscles and ranges: 'progenitores hematopoyéticos', 'gemelo interno'."""
    for hit in doc.found(people.person):
        if doc.cues["also_no_person"].fills(doc.keys[hit.start]) and doc.beside(
            hit, doc.cues["before_no_person"], doc.cues["after_no_person"]
        ):
            yield hit.veto()


@labeling_function("SPECIES", trusted=True)
def other_sense(doc: Note, kb: Store) -> Iterator[Span]:
    """A veto on words whose neighbours show another sense: 'células madre', 'paciente en BCG'."""
    senses = doc.language.other_senses
    names = [hit for hit in doc.matches if doc.keys[hit.start] in senses and len(hit) == 1]
    if not names:
        return
    # A roman numeral may be a grade as well as a type: "HIV II".
    phrases = (hit for hit in doc.names() if len(hit) > 1 and not _GRADED.fullmatch(doc.key(hit)))
    longer = {token for hit in phrases for token in hit.tokens}
    for hit in names:
        own = hit.name and hit.name.kind.source == USER
        if hit.start not in longer and not own and has_another_sense(doc, hit):
            yield from (
                Span(hit.start, hit.stop, vetoes=True, label=label) for label in BUILT_IN_LABELS
            )


def has_another_sense(doc: Note, word: Span, *, qualified: bool = False) -> bool:
    """Return whether a row of `other_senses.tsv` fits the word.

    Words that are merely near it do not outweigh its own qualifier or test: "TB pulmonar".
    """
    if not (senses := doc.language.other_senses.get(doc.keys[word.start])):
        return False
    tested = doc.text(word).isupper() and doc.near(word, doc.cues["agent"], back=3, ahead=3)
    hyphens = (doc.before(word, "-"), doc.after(word, "-"))  # "células-madre"
    forms = [word, *(word.through(hyphen) for hyphen in hyphens if hyphen)]
    return any(
        (before and any(doc.before(form, before) for form in forms))
        or (after and any(doc.after(form, after) for form in forms))
        or (near and not (qualified or tested) and doc.near(word, near, back=6, ahead=6))
        for before, after, near in senses
    )


def defined_otherwise(doc: Note, hits: list[Span]) -> set[str]:
    """Return the acronyms that the note spells out as something else: "trastorno bipolar (TB)"."""
    spelt = [hit for hit in hits if _spelt_out(doc, hit)]
    ends = {name.stop for name in doc.matches} if spelt else set()
    return {doc.text(hit) for hit in spelt if hit.start - 1 not in ends}


def _spelt_out(doc: Note, hit: Span) -> bool:
    """Return whether the hit is in brackets after words that have its letters as initials."""
    if hit.start < 2 or not acronyms.bracketed(doc, Span(0, hit.start - 1)):
        return False
    before = [key for key in doc.keys[max(0, hit.start - 10) : hit.start - 1] if len(key) > 3]
    letters = doc.keys[hit.start]
    spelt = before[-len(letters) :]
    return "".join(key[0] for key in spelt) == letters and not any(map(doc.kb.named, spelt))


@word_test
def _names_a_medium(kb: Store, word: Word) -> bool:
    """Return whether a word is one that a culture medium's name needs, such as "caldo"."""
    return kb.language.cues["medium"].fills(word.key)


def _among_capitals(doc: Note, hit: Span) -> bool:
    """Return whether the hit and any words next to it are all in capitals."""
    around = filter(str.isalpha, doc.tokens.texts[max(0, hit.start - 1) : hit.stop + 1])
    return all(map(str.isupper, around))
