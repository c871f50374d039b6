"""Telling the name of a person or a place from the organism that is spelt like it."""

from taxalink.kb.records import INVISIBLE_TOPICS
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span


def follows_title(doc: Note, span: Span) -> bool:
    """Return whether a span is capitalised after 'Dr.' or the like, perhaps after a given name."""
    uncased = doc.typography.is_uncased(span.start) and not doc.tokens.texts[span.start].istitle()
    # Without case, any word may pass for a given name, so microbes are never taken for surnames.
    visible = span.name and span.name.kind.name not in INVISIBLE_TOPICS
    for given in (0, 1, 2) if not uncased else (0, 1) if visible else ():
        first = span.start - given
        if first < 1 or not (uncased or doc.tokens.texts[first][0].isupper()):
            return False
        # The title's full stop ends a sentence, so `before` would not look past it.
        title = first - 1 - (first > 1 and doc.keys[first - 1] in ".:")
        if doc.keys[title] in doc.grammar.titles:
            return uncased or not doc.tokens.texts[title].isupper()  # "HLA DR"
    return False


def is_given_name(doc: Note, hit: Span) -> bool:
    """Return whether a word that is also a given name is used as one: "su hija, Cándida"."""
    cues = doc.cues
    if not (cues["also_a_given_name"].fills(doc.key(hit)) and _may_be_proper(doc, hit)):
        return False
    if doc.trailing(hit, cues["after_a_given_name"]):
        return True
    # In "Paciente: Candida en orina", the words that follow show that it is no person's name.
    following = doc.next_token(hit)
    ends = not following or doc.trailing(hit, cues["after_a_whole_name"])
    if doc.before(hit, cues["before_a_given_name"]):
        return bool(ends)
    last = doc.text(hit if ends or not following else following)
    return last.istitle() and bool(doc.before(hit, cues["before_a_full_name"]))


def is_place_name(doc: Note, hit: Span) -> bool:
    """Return whether a plant's or animal's name is that of a street or building: "calle Salmón"."""
    if not hit.name or hit.name.kind.name in INVISIBLE_TOPICS or not _may_be_proper(doc, hit):
        return False
    before = doc.leading(hit, doc.cues["before_a_place"])
    after = doc.trailing(hit, doc.cues["after_a_place"])
    if doc.tokens.texts[hit.start].istitle():
        return bool(before or (after and doc.text(after).istitle()))
    # In text of one case, only a house number tells "calle salmon 4" from "en la calle perro".
    number = doc.cues["house_number"]
    return bool((before and doc.after(hit, number)) or (after and doc.before(hit, number)))


def _may_be_proper(doc: Note, hit: Span) -> bool:
    return doc.tokens.texts[hit.start][0].isupper() or doc.typography.in_lower_case
