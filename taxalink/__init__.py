"""Find organisms and people in Spanish clinical text, and link them to NCBI Taxonomy."""

from taxalink.corpus import Code, Document, Label, Mention
from taxalink.errors import TaxalinkError
from taxalink.kb import KnowledgeBase
from taxalink.pipeline import Pipeline, load

__all__ = [
    "Code",
    "Document",
    "KnowledgeBase",
    "Label",
    "Mention",
    "Pipeline",
    "TaxalinkError",
    "load",
]
