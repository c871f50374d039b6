"""Telling a person's surname from the organism that is spelt like it."""

from taxalink.kb.records import INVISIBLE_TOPICS
from taxalink.matching.note import Note
from taxalink.matching.span import Span


def follows_title(doc: Note, span: Span) -> bool:
    """Whether a span is capitalised after 'Dr.' or the like, perhaps after a given name."""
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
