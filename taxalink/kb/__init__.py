"""NCBI Taxonomy and the Spanish lexicon, in SQLite."""

from taxalink.kb.records import Name, Taxon
from taxalink.kb.store import KnowledgeBase, NotInKbError

__all__ = ["KnowledgeBase", "Name", "NotInKbError", "Taxon"]
