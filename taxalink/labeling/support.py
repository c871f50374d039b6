"""What the KB and the language say of a span, whichever function voted for it."""

import re
from enum import StrEnum

from taxalink.core import HOMO_SAPIENS, Label, zipf
from taxalink.lexicon.note import Note
from taxalink.lexicon.search import resembles_a_name
from taxalink.lexicon.span import Span

_LOOSE_END = re.compile(r"[^\w)+-]")
_LONGEST_NAME = 12  # in tokens


class Support(StrEnum):
    """The kind of evidence for a span. The values are part of the model folder's format."""

    KNOWN = "known"
    """Its function coded it, the lexicon has it, or it has several words and resembles a name."""
    LINKED = "linked"
    """It is one word that resembles a name, as many other words do by chance."""
    AGREED = "agreed"
    """It is not known, but another function votes for it too."""
    LISTED = "listed"
    """It is in a word list, and is unusual or has a label that is not linked."""
    DISEASE = "disease"
    """The KB has it as a disease, which only sometimes stands for its agent."""
    UNUSUAL = "unusual"
    """It has a word that is neither everyday language nor medical jargon."""
    EVERYDAY = "everyday"
    MALFORMED = "malformed"
    """A word like "de" begins or ends it, or a comma does and its label is linked."""

    def among(self, functions: int) -> "Support":
        """Return the support that the span has when this many functions vote for it."""
        agreed = functions > 1 and self in (Support.UNUSUAL, Support.EVERYDAY)
        return Support.AGREED if agreed else self


def support_of(note: Note, label: Label, span: Span, listed: bool) -> Support:
    """Return the evidence for a span. For a label that is not linked, only its words count."""
    if label.linked and span.code and not span.name:
        return Support.KNOWN
    key, grammar = note.key(span), note.grammar
    name = span.name or next((name for name in note.kb.named(key) if name.in_lexicon), None)
    if name and label.linked:
        if (name.code == HOMO_SAPIENS) != (label == Label.HUMAN):
            return Support.EVERYDAY
        if name.is_disease and label.is_organism:
            return Support.DISEASE
        sure = name.in_lexicon or name.is_scientific or " " in key
        return Support.KNOWN if sure else Support.LINKED
    if listed and not label.linked:
        return Support.LISTED
    words = note.tokens.texts[span.start : span.stop]
    for word in (words[0], words[-1]):
        loose = label.linked and _LOOSE_END.match(word)
        if loose or (word[1:] and word.islower() and grammar.frequency(word) >= zipf.FUNCTION_WORD):
            return Support.MALFORMED
    if (
        label.is_organism
        and len(span) <= _LONGEST_NAME
        and resembles_a_name(note.kb, note.text(span))
    ):
        return Support.KNOWN if listed or len(span) > 1 else Support.LINKED
    if any(map(grammar.is_unusual, words)):
        return Support.LISTED if listed else Support.UNUSUAL
    return Support.EVERYDAY
