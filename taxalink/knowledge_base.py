"""The KB as its users query it."""

from collections.abc import Iterator

from taxalink.corpus import Document, Label, Mention
from taxalink.kb import Name
from taxalink.kb.records import NCBI, SCIENTIFIC_NAME, Kind
from taxalink.labeling.function_set import FunctionSet
from taxalink.linker.ranker import Ranker
from taxalink.names import Hit, Resolver

_NCBI_NAME = Kind(SCIENTIFIC_NAME, None, NCBI)


class KnowledgeBase(Resolver):
    """A KB, to read. Without a path: the user's own if there is one, else the core.

    Its `search` gives first what `link` would, so the two cannot disagree.
    """

    def linked(self, text: str) -> Iterator[Hit]:
        note, votes = FunctionSet().vote(Document("", text), self)
        whole = Mention(0, len(text), Label.SPECIES, text)
        for mention in Ranker().link(note, votes, [whole]):
            if mention.code and mention.code.taxids:
                name = Name(self.describe(mention.code), mention.code, _NCBI_NAME)
                yield Hit(name, "linked", mention.confidence or 0.0)
