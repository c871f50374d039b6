"""Finding names: exact, then folded, then by pattern, then fuzzy."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from taxalink.core import Code
from taxalink.core.tokens import name_key
from taxalink.kb import Name, NotInKbError, Store
from taxalink.kb.records import IMPORTED, NCBI
from taxalink.kb.taxonomy import Query
from taxalink.lexicon.fuzzy import similar_keys
from taxalink.lexicon.patterns import by_pattern

LONGEST_QUERY = 1000  # in characters
_FUZZY_KEYS = 200  # at least so many are read, since `under` and `rank` may leave few


@dataclass(frozen=True)
class Hit:
    name: Name
    match: Literal["exact", "folded", "pattern", "linked", "fuzzy"]
    similarity: float = 1.0

    @property
    def code(self) -> Code:
        return self.name.code


class Resolver(Store, ABC):
    """The KB as the stages see it, which also finds names by regular forms and misspellings.

    `KnowledgeBase` is the one implementation. It adds language detection and the linker.
    """

    @abstractmethod
    def readers(self, text: str) -> tuple[Self, Sequence[tuple[int, Self]]]:
        """Return this KB in a text's main language, and in that of each stretch of a mixed one."""

    def written_as(self, query: str) -> list[Name]:
        return super().written_as(query) or list(by_pattern(self, _key(query)))

    def no_such_name(self, name: str) -> NotInKbError:
        error = super().no_such_name(name)
        if self.is_removed(name_key(name)):
            return error
        near = "".join(f" Is it {hit.name.text!r}?" for hit in self.search(name, limit=1))
        return NotInKbError(f"{error}{near or ' Try its Latin name.' * (not self.is_core)}")

    def search(
        self, name: str, *, under: Query | None = None, rank: str | None = None, limit: int = 10
    ) -> list[Hit]:
        """Return one hit for each code that a name may mean, best first, in current ids.

        `limit` caps the guesses; homonyms are all listed.
        """
        key, typed = _key(name), " ".join(name.split())
        ancestor = None if under is None else self[under]

        def kept(hits: Iterable[Hit]) -> list[Hit]:
            best: dict[Code, Hit] = {}
            for hit in hits:
                if self.fits(code := self.current(hit.code), ancestor, rank):
                    best.setdefault(code, replace(hit, name=replace(hit.name, code=code)))
            return list(best.values())

        named = self.stored_names(name)
        exact = kept(Hit(found, "exact" if found.text == typed else "folded") for found in named)
        if exact or not key or (self.is_removed(key) and not named):
            return exact
        guesses = kept(Hit(found, "pattern") for found in by_pattern(self, key))
        guesses = guesses or kept(self.similar(key, max(limit, _FUZZY_KEYS)))
        linked = kept(self.linked(name))
        if not linked:
            return guesses[:limit]
        first = next((hit for hit in guesses if hit.code == linked[0].code), linked[0])
        return kept([first, *guesses])[:limit]

    def similar(self, key: str, limit: int) -> list[Hit]:
        """Return the names of the `limit` keys nearest to this one by edit distance."""
        hits = [
            Hit(name, "fuzzy", similarity)
            for found, similarity in similar_keys(self, key, limit)
            for name in self.named(found)
        ]
        return sorted(hits, key=lambda h: (-h.similarity, h.name.kind.source in (NCBI, IMPORTED)))

    @abstractmethod
    def linked(self, text: str) -> Iterator[Hit]:
        """Yield the code that the linker gives to the text as a mention, if it gives one."""


def _key(query: str) -> str:
    if len(query) > LONGEST_QUERY:
        raise NotInKbError(f"a query has over {LONGEST_QUERY} characters. Give one name.")
    return name_key(query)
