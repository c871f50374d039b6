"""Every write to a KB file, through SQLAlchemy. Code that only reads does not import this."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from sqlalchemy import (
    Connection,
    StaticPool,
    Table,
    bindparam,
    create_engine,
    event,
    func,
    select,
)
from sqlalchemy.dialects import sqlite
from sqlalchemy.engine import ExceptionContext

from taxalink.core import Code
from taxalink.core.tokens import name_key
from taxalink.kb.database import APPLICATION_ID, FORMAT_VERSION, Database, fingerprint
from taxalink.kb.name_index import NameIndex
from taxalink.kb.records import USER, Inflected, Kind, Name, Removal
from taxalink.kb.rejections import REJECTED
from taxalink.kb.schema import (
    TERM_TABLES,
    concepts,
    facts,
    first_words,
    keys,
    kinds,
    members,
    metadata,
    names,
    removals,
    taxa,
    taxon_names,
)
from taxalink.kb.taxonomy import Taxonomy
from taxalink.kb.terminology import terminologies_in
from taxalink.kb.user_edits import Edits

_TABLES = [table for table in metadata.sorted_tables if table not in (taxon_names, *TERM_TABLES)]
_INDEXES = [index for table in _TABLES for index in table.indexes]
# The facts that, with the user's edits, make the fingerprint. Older files lack the last two.
_IDENTIFYING = ("scope", "dump_date", "ncbi_names", "core", "dump_checksum", "key_checksum")

# A JSON list, since SQLite limits the number of a statement's parameters.
_ASKED = select(func.json_each(bindparam("asked")).table_valued("value"))
_LAST_NAME = select(func.coalesce(func.max(names.c.id), 0))
_CONCEPT = select(concepts.c.id).where(concepts.c.code == bindparam("code"))
_LOWEST_CONCEPT = select(func.min(concepts.c.id))
_REJECTIONS = (removals.c.source == REJECTED) & removals.c.text.in_(_ASKED)
_DROP_REJECTIONS = removals.delete().where(_REJECTIONS)
_DROP_KEY = keys.delete().where(keys.c.key == bindparam("key"), keys.c.name == bindparam("name"))


@contextmanager
def writing(database: Database) -> Iterator["Writer"]:
    """Migrate a KB, yield a writer, and renew the fingerprint, all in one transaction.

    The writer shares the database's connection, so a `Store` on it sees each change at once.
    """
    engine = create_engine(
        "sqlite://", creator=lambda: database.connection, poolclass=StaticPool, hide_parameters=True
    )

    @event.listens_for(engine, "handle_error")
    def explain(context: ExceptionContext) -> None:
        if isinstance(context.original_exception, sqlite3.DatabaseError):
            raise database.explanation(context.original_exception)

    with engine.begin() as connection:
        connection.exec_driver_sql("BEGIN IMMEDIATE")  # which blocks other writers
        _migrate(connection)
        yield (writer := Writer(database, connection))
        writer.renew_fingerprint()


@contextmanager
def drafting(path: Path) -> Iterator["Writer"]:
    """Create a KB at a temporary `path`. There is no journal, so a failure leaves it unusable."""
    with closing(Database(path, create=True)) as database:
        database.run("PRAGMA journal_mode = OFF")
        database.run("PRAGMA cache_size = -200000")
        with writing(database) as writer:
            for index in _INDEXES:  # `index_ncbi` makes them again, which is quicker after loading
                index.drop(writer.connection)
            yield writer


def _migrate(connection: Connection) -> None:
    """Create what the file lacks: every table if it is empty, or the view if it is older."""
    if not connection.exec_driver_sql("PRAGMA user_version").scalar():
        connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.exec_driver_sql(f"PRAGMA user_version = {FORMAT_VERSION}")
    metadata.create_all(connection)


class Writer:
    """The changes that can be made to a KB's tables. `writing` and `drafting` give one."""

    def __init__(self, database: Database, connection: Connection) -> None:
        self.database, self.connection = database, connection
        self._execute, self._scalar = connection.execute, connection.scalar
        self._kinds: dict[Kind, int] = {}
        # What this transaction adds to the fact `key_checksum`, a sum over the keys written less
        # those deleted. A running sum spares each edit a scan of millions of keys.
        self._key_change = 0

    def insert(self, table: Table, rows: Iterable[tuple[object, ...]], conflict: str = "") -> None:
        """Stream whole rows to the driver. `conflict` is "OR IGNORE" or "OR REPLACE", if any."""
        with self.database.explaining():
            self.database.connection.executemany(_insert_sql(table, conflict), rows)

    def set_facts(self, **values: str) -> None:
        self.insert(facts, sorted(values.items()), "OR REPLACE")

    def copy_from(self, other: Database) -> None:
        """Replace the rows of NCBI's and the lexicon's tables with another KB's."""
        for table in _TABLES:
            self._execute(table.delete())
            self.insert(table, other.stream(str(table.select())))
        self._kinds, self._key_change = {}, 0

    def copy_terminologies(self, other: Database) -> None:
        """Add another KB's terminologies, with the user's edits to them."""
        present = {name for (name,) in other.run("SELECT name FROM sqlite_master")}
        for table in (each for each in TERM_TABLES if each.name in present):
            self.insert(table, other.stream(str(table.select())))

    def index_ncbi(self) -> None:
        """Make the rows added so far, which are NCBI's, searchable."""
        self.database.connection.create_function("name_key", 1, name_key, deterministic=True)
        keyed = select(func.name_key(names.c.text).label("key"), names.c.id).order_by("key", "id")
        self._execute(keys.insert().from_select(keys.c.keys(), keyed))
        word = func.substr(keys.c.key, 1, func.instr(keys.c.key + " ", " ") - 1)
        words = select(func.length(word), word).distinct()
        self._execute(first_words.insert().from_select(first_words.c.keys(), words))
        for index in _INDEXES:
            index.create(self.connection)
        ranks = sorted(self.connection.scalars(select(taxa.c.rank).distinct()))
        self.set_facts(ncbi_names=str(self._scalar(_LAST_NAME)), ranks=";".join(ranks))

    def renew_fingerprint(self) -> None:
        """Record a digest of the contents, by which models and caches recognise the KB."""
        if checksum := int(self.database.facts().get("key_checksum", 0)) + self._key_change:
            self.set_facts(key_checksum=str(checksum))
        else:
            self._execute(facts.delete().where(facts.c.name == "key_checksum"))
        stored, self._key_change = self.database.facts(), 0
        origin = [stored[name] for name in _IDENTIFYING if name in stored]
        origin += [each.fingerprint() for each in terminologies_in(self.database).values()]
        self.set_facts(fingerprint=fingerprint(origin, Edits.of(self.database)))

    def kind_id(self, kind: Kind) -> int:
        """Return a kind's id, adding its row if it is new."""
        if kind not in self._kinds:
            self._kinds = {Kind(*row): number for number, *row in self._execute(kinds.select())}
        if kind not in self._kinds:
            self._kinds[kind] = len(self._kinds)
            self.insert(kinds, [(self._kinds[kind], *kind)])
        return self._kinds[kind]

    def add_names(self, new: Iterable[Inflected], first_id: int | None = None) -> None:
        """Add lexicon names with their keys. By default their ids follow the last name's."""
        rows, keyed = [], []
        for row, (name, forms) in enumerate(new, first_id or (self._scalar(_LAST_NAME) or 0) + 1):
            concept, kind = self._concept_id(name.code), self.kind_id(name.kind)
            rows.append((row, name.text, concept, kind, name.ordinary))
            keyed += [(form, row) for form in forms]
        self.insert(names, rows)
        self.insert(keys, keyed)
        words = (form.partition(" ")[0] for form, _ in keyed)
        self.insert(first_words, ((len(word), word) for word in words), "OR IGNORE")
        self._key_change += _checksum(keyed)

    def drop_names(self, old: Iterable[Name]) -> None:
        """Delete names. An NCBI name keeps its row and loses its keys, so look-ups miss it."""
        if not (old := list(old)):
            return
        of_old = keys.select().where(keys.c.name.in_(_ASKED))
        if keyed := self._execute(of_old, _asked(name.id for name in old)).all():
            self._execute(_DROP_KEY, [{"key": key, "name": row} for key, row in keyed])
            self._key_change -= _checksum(keyed)
        own = _asked(name.id for name in old if name.in_lexicon)
        self._execute(names.delete().where(names.c.id.in_(_ASKED)), own)
        self._drop_unnamed_concepts()

    def remove(self, removed: Iterable[Removal]) -> None:
        """Remove NCBI's or bundled names, and record the removals for later builds."""
        kb, old = NameIndex(Taxonomy(self.database)), []
        for text, code, source in removed:
            self.insert(removals, [(text, str(code or ""), source)], "OR IGNORE")
            key = name_key(text)
            old += [
                name
                for name in kb.look_up(key)
                if (name.kind.source, name_key(name.text)) == (source, key)
                and (code is None or kb.tree.current(name.code) == kb.tree.current(code))
            ]
        self.drop_names(old)

    def rejections_among(self, digests: Iterable[str]) -> list[str]:
        rejected = select(removals.c.text).where(_REJECTIONS)
        return list(self.connection.scalars(rejected, _asked(digests)))

    def drop_rejections(self, digests: Iterable[str]) -> None:
        self._execute(_DROP_REJECTIONS, _asked(digests))

    def restore_names(self, old: Sequence[Inflected], new: Sequence[Inflected]) -> None:
        """Put `old` names back in their rows, and leave no trace of the `new` ones."""
        last = int(self.database.facts()["ncbi_names"])
        self.drop_names(name for name, _ in new)
        for name, forms in sorted(old, key=lambda inflected: inflected[0].id):
            # Another edit or a build may have taken its row.
            taken = name.id <= last or self._scalar(names.select().where(names.c.id == name.id))
            self.add_names([(name, forms)], None if taken else name.id)
        for word in {form.partition(" ")[0] for _, forms in new for form in forms}:
            # "!" follows the space, so this range holds the keys whose first word this is.
            if not self._scalar(keys.select().where(keys.c.key >= word, keys.c.key < f"{word}!")):
                self._execute(first_words.delete().filter_by(length=len(word), word=word))
        # Kinds are numbered without gaps, so only the last can go.
        is_last = kinds.c.id == self._scalar(select(func.max(kinds.c.id)))
        unused = kinds.c.id.not_in(select(names.c.kind).where(names.c.id > last))
        self._execute(kinds.delete().where(is_last, unused, kinds.c.source == USER))
        self._kinds = {}

    def repeat_edits(self, added: Iterable[Inflected], removed: Iterable[Removal]) -> None:
        self.remove(removed)
        self.add_names(added)

    def _concept_id(self, code: Code) -> int:
        """Return a code's taxid, or else its id in `concepts`, adding its row if it is new."""
        if code.taxid is not None:
            return code.taxid
        if known := self._scalar(_CONCEPT, {"code": str(code)}):
            return int(known)
        parent = self._concept_id(replace(code, narrower=False)) if code.narrower else None
        row = int(self._scalar(_LOWEST_CONCEPT) or 0) - 1
        self.insert(concepts, [(row, str(code), parent)])
        if not code.narrower:
            self.insert(members, [(taxid, row) for taxid in sorted(code.taxids)])
        return row

    def _drop_unnamed_concepts(self) -> None:
        named = select(names.c.concept).where(names.c.concept < 0)
        drop_unnamed = concepts.delete().where(concepts.c.id.not_in(named))
        narrower = concepts.c.parent.is_not(None)
        parents = select(concepts.c.parent).where(narrower)
        self._execute(drop_unnamed.where(narrower))
        self._execute(drop_unnamed.where(concepts.c.id.not_in(parents)))
        self._execute(members.delete().where(members.c.concept.not_in(select(concepts.c.id))))


@cache
def _insert_sql(table: Table, conflict: str) -> str:
    return str(table.insert().prefix_with(conflict).compile(dialect=sqlite.dialect()))


def _asked(values: Iterable[object]) -> dict[str, str]:
    return {"asked": json.dumps(list(values))}


def _checksum(keyed: Iterable[Sequence[object]]) -> int:
    return sum(zlib.crc32(f"{key} {row}".encode()) for key, row in keyed)
