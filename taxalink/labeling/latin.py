"""The labeling function that every language shares."""

from collections.abc import Iterator

from taxalink.core import HOMO_SAPIENS
from taxalink.labeling.function import labeling_function
from taxalink.matching.note import Note
from taxalink.matching.span import Span
from taxalink.names import Resolver
from taxalink.names.binomials import is_latin


@labeling_function("SPECIES", trusted=True)
def scientific_name(doc: Note, kb: Resolver) -> Iterator[Span]:
    """A species by its Latin name: 'Klebsiella pneumoniae'."""
    for hit in doc.known:
        if hit.name and len(hit) > 1 and is_latin(hit.name) and hit.code != HOMO_SAPIENS:
            yield hit
