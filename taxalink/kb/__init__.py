"""NCBI Taxonomy and the lexicons in SQLite: storage and exact look-up."""

from taxalink.kb.edits import Editor, editing
from taxalink.kb.records import CORE, Name, NotInKbError, Taxon
from taxalink.kb.store import Store

__all__ = ["CORE", "Editor", "Name", "NotInKbError", "Store", "Taxon", "editing"]
