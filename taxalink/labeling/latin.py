"""The labeling function that every language shares."""

from collections.abc import Iterator

from taxalink.core import HOMO_SAPIENS
from taxalink.kb import Store
from taxalink.labeling.function import labeling_function
from taxalink.lexicon.binomials import is_latin
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span


@labeling_function("SPECIES", trusted=True)
def scientific_name(doc: Note, kb: Store) -> Iterator[Span]:
    """A species by its Latin name: 'Klebsiella pneumoniae'."""
    for hit in doc.known:
        if hit.name and len(hit) > 1 and is_latin(hit.name) and hit.code != HOMO_SAPIENS:
            yield hit
