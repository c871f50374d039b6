"""The KB as its users query it."""

from pathlib import Path
from typing import Any, Self

from sqlalchemy import func, select

from taxalink.corpus import Code
from taxalink.corpus.tokens import name_key
from taxalink.kb import schema
from taxalink.kb.database import Database, open_kb
from taxalink.kb.name_index import NameIndex
from taxalink.kb.records import BUNDLED, IMPORTED, NCBI, USER, NotInKbError
from taxalink.kb.renewal import default_kb, is_current
from taxalink.kb.schema import concepts, kinds, names, retired
from taxalink.kb.search import Hit, search

Query = Code | int | str
"""A code, a taxid, or text that is either of those or a name."""


class KnowledgeBase(NameIndex):
    """A KB, to read. Without a path: the user's own if there is one, else the core."""

    def __init__(self, path: Path | str | Database | None = None) -> None:
        # One connection throughout, so that a build that replaces the file changes nothing here.
        super().__init__(
            path if isinstance(path, Database) else open_kb(Path(path) if path else default_kb())
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.database.close()

    def __getitem__(self, query: Query) -> Code:
        """The code that a query most likely stands for. A misspelt name is not guessed at."""
        return self.meanings(query)[0]

    def meanings(self, query: Query) -> list[Code]:
        """Every code that a query can stand for, likeliest first. There is at least one."""
        if not isinstance(query, str):
            return [query if isinstance(query, Code) else Code.of(query)]
        if Code.is_valid(query):
            return [Code.parse(query)]
        if hits := search(self, query, lambda code: True, limit=5, fuzzy=False):
            return [hit.code for hit in hits]
        raise self.no_such_name(query)

    def no_such_name(self, name: str) -> NotInKbError:
        removed = select(schema.removals.c.text)
        if name_key(name) in {name_key(text) for (text,) in self.database.run(removed)}:
            return NotInKbError(f"{name!r} was removed from this KB. 'kb add' brings it back.")
        near = "".join(f" Is it {hit.name.text!r}?" for hit in self.search(name, limit=1))
        if self.is_core:
            return NotInKbError(
                f"{name!r} is not in the core KB: run kb build for all of NCBI.{near}"
            )
        return NotInKbError(
            f"{name!r} is not a name in {self.path}.{near or ' Try its Latin name.'}"
        )

    def search(
        self, name: str, *, under: Query | None = None, rank: str | None = None, limit: int = 10
    ) -> list[Hit]:
        """One hit for each code, best first. `limit` caps the guesses; homonyms are all listed."""
        ancestor = None if under is None else self[under]
        return search(self, name, lambda code: self.fits(code, ancestor, rank), limit)

    def fits(self, code: Code, under: Code | None, rank: str | None) -> bool:
        within = under is None or self.is_under(code, under)
        return within and (rank is None or self.rank(code) == rank.lower())

    def ranks(self) -> list[str]:
        return self.facts["ranks"].split(";")

    def info(self) -> dict[str, Any]:
        """Where the KB comes from, and how much it holds."""

        def count(table: Any, *conditions: Any) -> int:
            return int(
                self.database.value(select(func.count()).select_from(table).where(*conditions))
            )

        last = int(self.facts["ncbi_names"])
        by_source = select(kinds.c.source, func.count()).join_from(
            names, kinds, kinds.c.id == names.c.kind
        )
        own = dict(self.database.run(by_source.where(names.c.id > last).group_by(kinds.c.source)))
        return {
            "path": str(self.path),
            "format": schema.FORMAT_VERSION,
            "scope": self.facts["scope"],
            "dump_date": self.facts["dump_date"],
            "fingerprint": self.facts["fingerprint"],
            "lexicon_is_current": is_current(self.facts),
            "taxa": count(schema.taxa),
            "merged_ids": count(retired, retired.c.merged_into.is_not(None)),
            "deleted_ids": count(retired, retired.c.merged_into.is_(None)),
            "narrower_concepts": count(concepts, concepts.c.parent.is_not(None)),
            "composite_codes": count(concepts, concepts.c.id.in_(select(schema.members.c.concept))),
            f"{NCBI}_names": last,
            **{f"{source}_names": own.get(source, 0) for source in (BUNDLED, IMPORTED, USER)},
            "removed_names": count(schema.removals),
        }
