"""NCBI Taxonomy and the Spanish lexicon, in SQLite."""

from taxalink.kb.edits import Editor, editing
from taxalink.kb.records import Name, NotInKbError, Taxon
from taxalink.kb.renewal import CORE
from taxalink.kb.search import Hit
from taxalink.kb.store import KnowledgeBase

__all__ = ["CORE", "Editor", "Hit", "KnowledgeBase", "Name", "NotInKbError", "Taxon", "editing"]
