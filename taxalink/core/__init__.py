"""What every part shares: documents, mentions, codes, labels, tokens and the type of a language."""

from taxalink.core.attributes import Attribute
from taxalink.core.code import HOMO_SAPIENS, NO_CODE, Code
from taxalink.core.document import (
    AXES,
    Assertion,
    Document,
    Mention,
    Resistance,
    Specimen,
    Status,
    Susceptibility,
)
from taxalink.core.labels import BUILT_IN_LABELS, Label, Labels
from taxalink.core.language import Language

__all__ = [
    "AXES",
    "BUILT_IN_LABELS",
    "HOMO_SAPIENS",
    "NO_CODE",
    "Assertion",
    "Attribute",
    "Code",
    "Document",
    "Label",
    "Labels",
    "Language",
    "Mention",
    "Resistance",
    "Specimen",
    "Status",
    "Susceptibility",
]
