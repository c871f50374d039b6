"""Find organisms and people in clinical text, and link them to NCBI Taxonomy."""

from taxalink.api import audit, correct, evaluate, export, find, label, link, suggest, train
from taxalink.core import (
    Assertion,
    Code,
    Document,
    Label,
    Language,
    Mention,
    Resistance,
    Specimen,
    Status,
    Susceptibility,
)
from taxalink.core.phrase import Phrase
from taxalink.formats.lists import Saving
from taxalink.labeling.attributes import attribute
from taxalink.labeling.context_functions import context_function, cue
from taxalink.labeling.function import LabelingFunction, labeling_function
from taxalink.labeling.shortcuts import (
    against,
    from_skweak,
    in_context,
    names_under,
    pattern,
    veto,
    word_list,
)
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.pipeline.annotating import Pipeline, load
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.pipeline.model_function import from_model
from taxalink.reports.api import report, save
from taxalink.support.errors import TaxalinkError

Saving.writer = save

__all__ = [
    "Assertion",
    "Code",
    "Document",
    "KnowledgeBase",
    "Label",
    "LabelingFunction",
    "Language",
    "Mention",
    "Note",
    "Phrase",
    "Pipeline",
    "Resistance",
    "Span",
    "Specimen",
    "Status",
    "Susceptibility",
    "TaxalinkError",
    "against",
    "attribute",
    "audit",
    "context_function",
    "correct",
    "cue",
    "evaluate",
    "export",
    "find",
    "from_model",
    "from_skweak",
    "in_context",
    "label",
    "labeling_function",
    "link",
    "load",
    "names_under",
    "pattern",
    "report",
    "suggest",
    "train",
    "veto",
    "word_list",
]
