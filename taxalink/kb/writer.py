"""Writing tables and names to a KB file, inside a transaction."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

from sqlalchemy import bindparam, delete, func, insert, select
from sqlalchemy.schema import CreateIndex, CreateTable

from taxalink.core import Code
from taxalink.core.tokens import name_key
from taxalink.kb import schema
from taxalink.kb.database import Database, each_of, fingerprint
from taxalink.kb.name_index import NameIndex
from taxalink.kb.records import IMPORTED, USER, Inflected, Kind, Name, Removal
from taxalink.kb.rejections import REJECTED
from taxalink.kb.schema import concepts, first_words, keys, kinds, members, names, removals

_CONCEPT = select(concepts.c.id).where(concepts.c.code == bindparam("code"))
_LOWEST_CONCEPT = select(func.min(concepts.c.id))
_LAST_NAME = select(func.max(names.c.id))
_ASKED = each_of("asked")
_REJECTIONS = removals.c.source == REJECTED, removals.c.text.in_(_ASKED)
_FIND_REJECTIONS = select(removals.c.text).where(*_REJECTIONS)
_DROP_REJECTIONS = delete(removals).where(*_REJECTIONS)


@dataclass(frozen=True)
class Edits:
    """All that a user did to a KB."""

    names: list[Name]
    removals: list[Removal]

    @classmethod
    def of(cls, database: Database) -> Self:
        removed = [
            Removal(text, Code.parse(code) if code else None, source)
            for text, code, source in sorted(database.run(select(removals)))
        ]
        return cls(NameIndex(database).lexicon(USER, IMPORTED), removed)


class CarriedEdits(NamedTuple):
    """A user's edits, to be copied to a new KB. Names keep their stored plurals."""

    names: Sequence[Inflected] = ()
    removals: Sequence[Removal] = ()

    @classmethod
    def of(cls, database: Database) -> Self:
        edits = Edits.of(database)
        stored = NameIndex(database).with_keys(edits.names)
        # A name's own key is made anew, as another release may have folded its text differently.
        keyed = [(name, [*dict.fromkeys([*forms, name_key(name.text)])]) for name, forms in stored]
        return cls(keyed, edits.removals)


class Writer:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._kinds: dict[Kind, int] = {}

    # A new file

    def create_tables(self) -> None:
        """Create the tables without their indexes, which are quicker to build after loading."""
        self.database.run(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        self.database.run(f"PRAGMA user_version = {schema.FORMAT_VERSION}")
        for table in schema.metadata.sorted_tables:
            self.database.run(CreateTable(table))

    def create_indexes(self) -> None:
        for table in schema.metadata.sorted_tables:
            for index in table.indexes:
                self.database.run(CreateIndex(index))

    def index_ncbi(self) -> None:
        """Make the rows added so far, which are NCBI's, searchable."""
        run = self.database.run
        self.database.connection.create_function("name_key", 1, name_key, deterministic=True)
        key = func.name_key(names.c.text).label("key")
        run(insert(keys).from_select(["key", "name"], select(key, names.c.id).order_by(key, "id")))
        word = func.substr(keys.c.key, 1, func.instr(keys.c.key + " ", " ") - 1)
        words = select(func.length(word), word).distinct()
        run(insert(first_words).from_select(["length", "word"], words))
        self.create_indexes()
        ranks = sorted(rank for (rank,) in run(select(schema.taxa.c.rank).distinct()))
        last = self.database.value(_LAST_NAME) or 0
        self.note({"ncbi_names": str(last), "ranks": ";".join(ranks)})

    # Any file

    def note(self, facts: Mapping[str, str]) -> None:
        for name, value in sorted(facts.items()):
            row = insert(schema.facts).values(name=name, value=value)
            self.database.run(row.prefix_with("OR REPLACE"))

    def seal(self) -> None:
        """Record a fingerprint of the contents, which identifies the KB to a model."""
        facts = self.database.facts()
        origin = [facts[name] for name in ("scope", "dump_date", "ncbi_names", "core")]
        self.note({"fingerprint": fingerprint(origin, Edits.of(self.database))})

    def kind_id(self, kind: Kind) -> int:
        if kind not in self._kinds:
            self._kinds = {Kind(*row): number for number, *row in self.database.run(select(kinds))}
        if kind not in self._kinds:
            self._kinds[kind] = len(self._kinds)
            self.database.add(kinds, [(self._kinds[kind], *kind)])
        return self._kinds[kind]

    def add_names(self, new: Iterable[Inflected]) -> None:
        """Add lexicon names, each with its keys."""
        for row, (name, forms) in enumerate(new, (self.database.value(_LAST_NAME) or 0) + 1):
            self._add_name(row, name, forms)

    def _add_name(self, row: int, name: Name, forms: Sequence[str]) -> None:
        add = self.database.add
        concept, kind = self._concept(name.code), self.kind_id(name.kind)
        add(names, [(row, name.text, concept, kind, name.ordinary)])
        add(keys, [(form, row) for form in forms])
        words = [form.partition(" ")[0] for form in forms]
        add(first_words, [(len(word), word) for word in words], new=False)

    def drop_names(self, old: Iterable[Name]) -> None:
        """Delete names. An NCBI name keeps its row and loses its keys, so look-ups miss it."""
        if not (old := list(old)):
            return
        run = self.database.run
        run(delete(keys).where(keys.c.name.in_(_ASKED)), asked=json.dumps([n.id for n in old]))
        own = json.dumps([name.id for name in old if name.in_lexicon])
        run(delete(names).where(names.c.id.in_(_ASKED)), asked=own)
        unnamed = concepts.c.id.not_in(select(names.c.concept).where(names.c.concept < 0))
        parents = select(concepts.alias().c.parent).subquery()
        run(delete(concepts).where(unnamed, concepts.c.parent.is_not(None)))
        childless = concepts.c.id.not_in(select(parents).where(parents.c.parent.is_not(None)))
        run(delete(concepts).where(unnamed, childless))
        run(delete(members).where(members.c.concept.not_in(select(concepts.c.id))))

    def remove(self, removed: Iterable[Removal]) -> None:
        """Remove NCBI's or bundled names, and record the removals for later builds."""
        kb, old = NameIndex(self.database), []
        for text, code, source in removed:
            self.database.add(removals, [(text, str(code or ""), source)], new=False)
            key = name_key(text)
            old += [
                name
                for name in kb.look_up(key)
                if (name.kind.source, name_key(name.text)) == (source, key)
                and (code is None or kb.current(name.code) == kb.current(code))
            ]
        self.drop_names(old)

    def rejections_among(self, digests: Iterable[str]) -> list[str]:
        found = self.database.run(_FIND_REJECTIONS, asked=json.dumps(list(digests)))
        return [text for (text,) in found]

    def drop_rejections(self, digests: Iterable[str]) -> None:
        self.database.run(_DROP_REJECTIONS, asked=json.dumps(list(digests)))

    def restore_names(self, old: Sequence[Inflected], new: Sequence[Inflected]) -> None:
        """Put `old` names back in their rows, and leave no trace of the `new` ones."""
        run, index = self.database.run, NameIndex(self.database)
        last = int(index.facts["ncbi_names"])
        self.drop_names(name for name, _ in new)
        for name, forms in sorted(old, key=lambda inflected: inflected[0].id):
            if name.id <= last or run(select(names.c.id).where(names.c.id == name.id)):
                self.add_names([(name, forms)])  # another edit or a build took its row
            else:
                self._add_name(name.id, name, forms)
        for word in {form.partition(" ")[0] for _, forms in new for form in forms}:
            if not (index.look_up(word) or index.continues(word)):
                run(delete(first_words).filter_by(length=len(word), word=word))
        # Kinds are numbered without gaps, so only the last can go.
        unused = kinds.c.id.not_in(select(names.c.kind).where(names.c.id > last))
        newest = kinds.c.id == self.database.value(select(func.max(kinds.c.id)))
        run(delete(kinds).where(newest, unused, kinds.c.source == USER))
        self._kinds = {}

    def apply(self, edits: CarriedEdits) -> None:
        self.remove(edits.removals)
        self.add_names(edits.names)
        self.seal()

    def _concept(self, code: Code) -> int:
        if code.taxid is not None:
            return code.taxid
        if known := self.database.value(_CONCEPT, code=str(code)):
            return int(known)
        parent = self._concept(replace(code, narrower=False)) if code.narrower else None
        row = int(self.database.value(_LOWEST_CONCEPT) or 0) - 1
        self.database.add(concepts, [(row, str(code), parent)])
        if not code.narrower:
            self.database.add(members, [(taxid, row) for taxid in sorted(code.taxids)])
        return row


@contextmanager
def drafting(path: Path) -> Iterator[Writer]:
    """Create a KB at a temporary `path`. There is no journal, so a failure leaves it unusable."""
    with closing(Database(path, create=True)) as database:
        database.run("PRAGMA journal_mode = OFF")
        database.run("PRAGMA cache_size = -200000")
        with database.transaction():
            writer = Writer(database)
            writer.create_tables()
            yield writer
