"""Documents, mentions and codes, and the files that hold them."""

from taxalink.corpus.code import HOMO_SAPIENS, NO_CODE, Code
from taxalink.corpus.document import Assertion, Document, Label, Mention

__all__ = ["HOMO_SAPIENS", "NO_CODE", "Assertion", "Code", "Document", "Label", "Mention"]
