"""The KB as its users query it."""

from collections.abc import Iterator

from taxalink.corpus import Document, Label, Mention
from taxalink.kb import Name
from taxalink.kb.records import NCBI, SCIENTIFIC_NAME, Kind
from taxalink.kb.taxonomy import Query
from taxalink.labeling.function_set import FunctionSet
from taxalink.linker.ranker import Ranker
from taxalink.names import Hit, Resolver

_NCBI_NAME = Kind(SCIENTIFIC_NAME, None, NCBI)


class KnowledgeBase(Resolver):
    """A KB, to read. Without a path: the user's own if there is one, else the core.

    Its `search` gives first what `link` would, so the two cannot disagree.
    """

    def is_under(self, code: Query, ancestor: Query) -> bool:
        """In the dump's tree, or in the group as it was before NCBI split or emptied it."""
        if super().is_under(code, ancestor):
            return True
        core = self.drift.core
        if self.facts["dump_date"] == core.facts["dump_date"]:
            return False
        # NCBI leaves an emptied group its name. With another, the id is of some other taxonomy.
        same = self.describe(group := self[ancestor]) == core.describe(group)
        return same and self.drift.holds(group, self[code])

    def linked(self, text: str) -> Iterator[Hit]:
        note, votes = FunctionSet().vote(Document("", text), self)
        whole = Mention(0, len(text), Label.SPECIES, text)
        for mention in Ranker().link(note, votes, [whole]):
            if mention.code and mention.code.taxids:
                name = Name(self.describe(mention.code), mention.code, _NCBI_NAME)
                yield Hit(name, "linked", mention.confidence or 0.0)
