"""Reading a KB file."""

import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, Self

from sqlalchemy import (
    Executable,
    Row,
    StaticPool,
    Text,
    bindparam,
    cast,
    create_engine,
    func,
    select,
)
from sqlalchemy import text as sql
from sqlalchemy.exc import DatabaseError

from taxalink.corpus import Code
from taxalink.corpus.tokens import name_key
from taxalink.errors import TaxalinkError
from taxalink.files import require
from taxalink.kb import schema
from taxalink.kb.location import default_kb
from taxalink.kb.records import NCBI, NOT_NAMES, ROOT, SCIENTIFIC_NAME, Kind, Lexicon, Name, Taxon
from taxalink.kb.schema import divisions, first_words, keys, kinds, names, retired, taxa

_NAME = (names.c.text, names.c.code, names.c.kind, names.c.ordinary)
_KEYED = select(*_NAME).join_from(keys, names, keys.c.name == names.c.id)
_NAMED = _KEYED.where(keys.c.key == bindparam("key"))
_NAMES_OF = select(*_NAME).where(names.c.code == bindparam("code")).order_by(names.c.id)
# "!" follows the space in code point order, so this range holds the keys with more words.
_LONGER = select(keys.c.key).where(
    keys.c.key > bindparam("key", type_=Text) + " ", keys.c.key < bindparam("key", type_=Text) + "!"
)
_ANY_LONGER = _LONGER.limit(1)
_LONGER_UP_TO = _LONGER.where(func.length(keys.c.key) <= bindparam("longest")).distinct()
_ONE_LONGER = _LONGER.where(keys.c.key.not_like(bindparam("key", type_=Text) + " % %")).distinct()
_FIRST_WORDS = select(first_words.c.word).where(first_words.c.length == bindparam("length"))
_RETIRED = select(retired.c.merged_into).where(retired.c.taxid == bindparam("taxid"))
_TAXON = (
    select(taxa.c.taxid, taxa.c.rank, taxa.c.parent)
    .add_columns(names.c.text.label("name"), divisions.c.name.label("division"))
    .join_from(taxa, names, names.c.code == cast(taxa.c.taxid, Text))
    .join(kinds, kinds.c.id == names.c.kind)
    .outerjoin(divisions, divisions.c.id == taxa.c.division)
    .where(taxa.c.taxid == bindparam("taxid"), kinds.c.name == SCIENTIFIC_NAME)
)
_CACHE_SIZE = 100_000


class NotInKbError(TaxalinkError):
    """An id or a name that this KB cannot answer for."""


def is_kb_file(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite") and header[68:] == schema.APPLICATION_ID.to_bytes(4)


class KnowledgeBase:
    """A KB, opened read-only. Without a path: the user's own if built, else the core."""

    def __init__(self, path: Path | str | None = None) -> None:
        self.path = require(Path(path) if path else default_kb())
        if not self.path.is_file() or not is_kb_file(self.path):
            raise TaxalinkError(f"{self.path}: not a taxalink KB. Make one with 'kb build'.")
        # One connection throughout, so that a build that replaces the file changes nothing here.
        uri = f"{self.path.resolve().as_uri()}?mode=ro"
        self._engine = create_engine(
            "sqlite://",
            creator=lambda: sqlite3.connect(uri, uri=True, check_same_thread=False),
            poolclass=StaticPool,
            hide_parameters=True,  # they are words from notes
        )
        self._connection = self._engine.connect()
        self._lock = Lock()
        if (version := self.query(sql("PRAGMA user_version"))[0][0]) != schema.FORMAT_VERSION:
            raise TaxalinkError(
                f"{self.path}: this KB has format {version}, and this taxalink reads format "
                f"{schema.FORMAT_VERSION}. Upgrade taxalink."
            )
        self.facts: dict[str, str] = {r.name: r.value for r in self.query(select(schema.facts))}
        self._kinds = {r.id: Kind(r.name, r.language, r.source) for r in self.query(select(kinds))}
        self.named = lru_cache(_CACHE_SIZE)(self._named)
        self.continues = lru_cache(_CACHE_SIZE)(self._continues)
        self.find = lru_cache(_CACHE_SIZE)(self._find)
        self.epithets = lru_cache(_CACHE_SIZE)(self._epithets)
        self.first_words = lru_cache(64)(self._first_words)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._connection.close()
        self._engine.dispose()

    def query(self, statement: Executable, **parameters: object) -> Sequence[Row[Any]]:
        try:
            with self._lock:
                return self._connection.execute(statement, parameters).all()
        except DatabaseError:
            raise TaxalinkError(f"{self.path}: this KB is damaged. Run 'kb build' again.") from None

    @property
    def is_core(self) -> bool:
        return self.facts["scope"] == "core"

    # Taxa

    def _find(self, taxid: int) -> Taxon | None:
        """The taxon that has this id or that it was merged into, if the KB holds it."""
        rows = self.query(_TAXON, taxid=taxid)
        if not rows and (merged := self.query(_RETIRED, taxid=taxid)):
            rows = self.query(_TAXON, taxid=merged[0].merged_into)
        return Taxon(**rows[0]._asdict()) if rows else None

    def taxon(self, taxid: int) -> Taxon:
        """As `find`, with an error that says why the id has no taxon."""
        if taxon := self.find(taxid):
            return taxon
        if self.is_core:
            raise NotInKbError(f"{taxid} is not in the core KB: run kb build for all of NCBI.")
        if retirement := self.query(_RETIRED, taxid=taxid):
            if successor := retirement[0].merged_into:
                raise NotInKbError(f"{taxid} was merged into {successor}, which this dump lacks.")
            raise NotInKbError(f"{taxid} was deleted from NCBI Taxonomy. Search for its name.")
        raise NotInKbError(
            f"{taxid} does not exist in the dump of {self.facts['dump_date']}. "
            "Check the id, or build from a newer dump."
        )

    def lineage(self, taxid: int) -> list[Taxon]:
        """From the root down to the taxon."""
        path = [self.taxon(taxid)]
        while path[-1].taxid != ROOT:
            path.append(self.taxon(path[-1].parent))
            if len(path) > 1000:
                raise TaxalinkError(f"{self.path}: the parents of {taxid} loop. Use another dump.")
        return path[::-1]

    def is_under(self, code: Code, ancestors: Code) -> bool:
        """Whether each taxon of the code is one of `ancestors` or descends from one."""
        wanted = set(filter(None, map(self.find, ancestors.taxids)))
        return bool(code.taxids) and all(
            self.find(taxid) and not wanted.isdisjoint(self.lineage(taxid)) for taxid in code.taxids
        )

    def current(self, code: Code) -> Code:
        """The code with each merged id replaced by its successor."""
        taxids = (taxon.taxid if (taxon := self.find(t)) else t for t in code.taxids)
        return replace(code, taxids=frozenset(taxids))

    def rank(self, code: Code) -> str | None:
        """The rank of a plain code's taxon."""
        taxon = self.find(code.taxid) if code.taxid else None
        return taxon.rank if taxon else None

    def describe(self, code: Code) -> str:
        """A code in words: 'Staphylococcus aureus (narrower)'."""
        found = [taxon.name if (taxon := self.find(t)) else str(t) for t in sorted(code.taxids)]
        return " | ".join(found) + " (narrower)" * code.narrower

    # Names

    def __getitem__(self, name: str) -> Code:
        """The code that a name most likely stands for."""
        if found := self.named(name_key(name)):
            return found[0].code
        raise NotInKbError(f"{self.path}: no such name. Try 'kb search'.")

    def _named(self, key: str) -> tuple[Name, ...]:
        """Every name with this key: the lexicon's, then NCBI's, with higher taxa first."""
        found = self._names(self.query(_NAMED, key=key))
        return tuple(sorted(found, key=self._precedence) if len(found) > 1 else found)

    def _continues(self, key: str) -> bool:
        """Whether some key begins with these words and has more."""
        return bool(self.query(_ANY_LONGER, key=key))

    def _first_words(self, length: int) -> list[str]:
        return [word for (word,) in self.query(_FIRST_WORDS, length=length)]

    def _epithets(self, genus: str) -> list[str]:
        """The words that make a two-word key with this one."""
        return [key.rpartition(" ")[2] for (key,) in self.query(_ONE_LONGER, key=genus)]

    def keys_after(self, key: str, longest: int) -> list[str]:
        """The keys that begin with these words and have more, up to `longest` characters."""
        return [longer for (longer,) in self.query(_LONGER_UP_TO, key=key, longest=longest)]

    def names_of(self, code: Code) -> list[Name]:
        """NCBI's names for a code, then the lexicon's, which may give it by older ids."""
        current = self.current(code)
        found = self._names(self.query(_NAMES_OF, code=str(current)))
        return [name for name in found if not name.in_lexicon] + self._by_code.get(current, [])

    @cached_property
    def _by_code(self) -> dict[Code, list[Name]]:
        by_code: dict[Code, list[Name]] = {}
        for name in self.lexicon:
            by_code.setdefault(self.current(name.code), []).append(name)
        return by_code

    @cached_property
    def lexicon(self) -> Lexicon:
        """Every name that is not NCBI's."""
        ours = [number for number, kind in self._kinds.items() if kind.source != NCBI]
        statement = _KEYED.add_columns(keys.c.key).where(names.c.kind.in_(ours))
        rows = self.query(statement.order_by(names.c.id, keys.c.key))
        lexicon: Lexicon = {}
        for name, row in zip(self._names(rows), rows, strict=True):
            lexicon[name] = (*lexicon.get(name, ()), row.key)
        return lexicon

    def _names(self, rows: Iterable[Row[Any]]) -> list[Name]:
        return [Name(r.text, Code.parse(r.code), self._kinds[r.kind], r.ordinary) for r in rows]

    def _precedence(self, name: Name) -> tuple[bool, bool, bool, int, str]:
        taxid = name.code.taxid
        depth = len(self.lineage(taxid)) if taxid and self.find(taxid) else 0
        citation = name.kind.name in NOT_NAMES
        return not name.in_lexicon, citation, not name.is_scientific, depth, str(name.code)
