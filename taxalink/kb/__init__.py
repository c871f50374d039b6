"""NCBI Taxonomy and the lexicons in SQLite: storage and exact look-up."""

from importlib import import_module
from typing import Any

from taxalink.kb.edits import Editor
from taxalink.kb.records import CORE, Name, NotInKbError, Taxon
from taxalink.kb.store import Store

__all__ = ["CORE", "Editor", "Name", "NotInKbError", "Store", "Taxon", "editing"]


def __getattr__(name: str) -> Any:
    """Import `editing` and `schema` on first use, since both load SQLAlchemy."""
    if name == "editing":
        return import_module("taxalink.pipeline.editing").editing
    if name == "schema":
        return import_module("taxalink.kb.schema")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
