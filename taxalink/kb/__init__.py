"""NCBI Taxonomy and the lexicons in SQLite: storing them, and looking up exactly."""

from taxalink.kb.edits import Editor, editing
from taxalink.kb.records import CORE, Name, NotInKbError, Taxon
from taxalink.kb.store import Store

__all__ = ["CORE", "Editor", "Name", "NotInKbError", "Store", "Taxon", "editing"]
