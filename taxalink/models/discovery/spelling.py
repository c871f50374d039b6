"""Linking a surface form by its spelling alone, with no context."""

from dataclasses import dataclass, field, replace

from taxalink.core import Code, Document
from taxalink.kb import Store
from taxalink.lexicon.note import Note
from taxalink.linker.generators import Evidence
from taxalink.linker.mention_context import MentionContext
from taxalink.linker.ranker import Ranker

_DERIVED = ("shared_root", "inflected", "sounds_alike")
# The ranker allows that a real word may be no name. Given that it is one, a known root is strong
# evidence, so "no code" gets at most this weight.
_NO_CODE_IF_DERIVED = 0.15


@dataclass(frozen=True)
class Link:
    code: Code | None = None
    confidence: float = 0.0
    """The probability that the code is right, given that the surface form is a name."""
    evidence: Evidence = field(default_factory=dict)

    @property
    def derived(self) -> float:
        return max(self.evidence.get(feature, 0.0) for feature in _DERIVED)


def by_spelling(kb: Store, text: str, *, searches_ncbi: bool) -> Link:
    ranker = Ranker()
    context = MentionContext.alone(Note(Document("", text), kb), searches_ncbi=searches_ncbi)
    found = ranker.candidates(context)
    if not (ranked := ranker.probabilities(found)):
        return Link()
    link = Link(*ranked[0], found[ranked[0][0]])
    total = sum(share for _, share in ranked) + _NO_CODE_IF_DERIVED
    return replace(link, confidence=link.confidence / min(1, total)) if link.derived else link
