"""Finding the user's names for resistant strains inside a mention."""

from taxalink.kb.strains import StrainTraits
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span


def named_strain(note: Note, mention: Span) -> StrainTraits | None:
    """Return the traits that `kb add` stored for a name in the mention: "Kp48", "cepa de Kp48"."""
    topics = (hit.name.kind.name for hit in note.known_within(mention) if hit.name)
    return next(filter(None, map(StrainTraits.of_topic, topics)), None)
