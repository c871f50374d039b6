"""The KB as its users query it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Self, cast

from taxalink.core import Document, Label, Language, Mention
from taxalink.kb import Name
from taxalink.kb.database import Database
from taxalink.kb.records import NCBI, SCIENTIFIC_NAME, Kind
from taxalink.kb.taxonomy import Query
from taxalink.labeling.function_set import FunctionSet
from taxalink.languages import get_language
from taxalink.linker.ranker import Ranker
from taxalink.names import Hit, Resolver
from taxalink.threads import cached_property

_NCBI_NAME = Kind(SCIENTIFIC_NAME, None, NCBI)


class KnowledgeBase(Resolver):
    """A KB, to read. Without a path: the user's own if there is one, else the core.

    Its `search` gives first what `link` would, so the two cannot disagree.
    """

    def __init__(
        self, path: Path | str | Database | None = None, language: Language | str | None = None
    ) -> None:
        super().__init__(path, get_language(language))

    @classmethod
    def of(
        cls, kb: "KnowledgeBase | Path | str | None", language: Language | str | None = None
    ) -> Self:
        """A KB that may be open already. It then keeps its language, unless one is given."""
        if not isinstance(kb, KnowledgeBase):
            return cls(kb, language)
        same = language is None or get_language(language) is kb.language
        return cast(Self, kb) if same else cls(kb.database, language)

    def is_under(self, code: Query, ancestor: Query) -> bool:
        """In the dump's tree, or in the group as it was before NCBI split or emptied it."""
        if super().is_under(code, ancestor):
            return True
        core = self.drift.core
        if self.facts["dump_date"] == core.facts["dump_date"]:
            return False
        # A group that NCBI emptied keeps its name. If the names differ, the id is not that group's.
        same = self.describe(group := self[ancestor]) == core.describe(group)
        return same and self.drift.holds(group, self[code])

    def linked(self, text: str) -> Iterator[Hit]:
        note, votes = self._functions.vote(Document("", text), self)
        whole = Mention(0, len(text), Label.SPECIES, text)
        for mention in Ranker().link(note, votes, [whole]):
            if mention.code and mention.code.taxids:
                name = Name(self.describe(mention.code), mention.code, _NCBI_NAME)
                yield Hit(name, "linked", mention.confidence or 0.0)

    @cached_property
    def _functions(self) -> FunctionSet:
        return FunctionSet(self.language)
