"""Find organisms and people in Spanish clinical text, and link them to NCBI Taxonomy."""

from taxalink.corpus import Assertion, Code, Document, Label, Mention
from taxalink.errors import TaxalinkError
from taxalink.knowledge_base import KnowledgeBase
from taxalink.labeling.function import LabelingFunction, labeling_function
from taxalink.labeling.note import Note
from taxalink.labeling.phrase import Phrase
from taxalink.labeling.shortcuts import (
    from_skweak,
    in_context,
    names_under,
    pattern,
    veto,
    word_list,
)
from taxalink.labeling.span import Span
from taxalink.pipeline import Pipeline, from_model, load

__all__ = [
    "Assertion",
    "Code",
    "Document",
    "KnowledgeBase",
    "Label",
    "LabelingFunction",
    "Mention",
    "Note",
    "Phrase",
    "Pipeline",
    "Span",
    "TaxalinkError",
    "from_model",
    "from_skweak",
    "in_context",
    "labeling_function",
    "load",
    "names_under",
    "pattern",
    "veto",
    "word_list",
]
