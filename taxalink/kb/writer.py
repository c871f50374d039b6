"""Writing tables and names to a KB file, inside a transaction."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

from taxalink.core import Code
from taxalink.core.tokens import name_key
from taxalink.kb import schema
from taxalink.kb.database import Database, each_of, fingerprint
from taxalink.kb.name_index import NameIndex
from taxalink.kb.records import IMPORTED, USER, Inflected, Kind, Name, Removal
from taxalink.kb.rejections import REJECTED

_CONCEPT = "SELECT id FROM concepts WHERE code = :code"
_LOWEST_CONCEPT = "SELECT min(id) FROM concepts"
_LAST_NAME = "SELECT max(id) FROM names"
_ASKED = each_of("asked")
_REJECTIONS = f"FROM removals WHERE source = '{REJECTED}' AND text IN {_ASKED}"
_INDEX_KEYS = "INSERT INTO keys SELECT name_key(text) AS key, id FROM names ORDER BY key, id"
_WORD = "substr(key, 1, instr(key || ' ', ' ') - 1)"
_INDEX_WORDS = f"INSERT INTO first_words SELECT DISTINCT length({_WORD}), {_WORD} FROM keys"
_UNNAMED = "FROM concepts WHERE id NOT IN (SELECT concept FROM names WHERE concept < 0)"
_DROP_UNNAMED = (
    f"DELETE {_UNNAMED} AND parent IS NOT NULL",
    f"DELETE {_UNNAMED} AND id NOT IN (SELECT parent FROM concepts WHERE parent IS NOT NULL)",
    "DELETE FROM members WHERE concept NOT IN (SELECT id FROM concepts)",
)
# Kinds are numbered without gaps, so only the last can go.
_DROP_UNUSED_KIND = f"""
    DELETE FROM kinds WHERE id = (SELECT max(id) FROM kinds) AND source = '{USER}'
    AND id NOT IN (SELECT kind FROM names WHERE id > :last)
"""


@dataclass(frozen=True)
class Edits:
    """All that a user did to a KB."""

    names: list[Name]
    removals: list[Removal]

    @classmethod
    def of(cls, database: Database) -> Self:
        removed = [
            Removal(text, Code.parse(code) if code else None, source)
            for text, code, source in sorted(database.run("SELECT * FROM removals"))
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
        for name, columns in schema.TABLES.items():
            self.database.run(f"CREATE TABLE {name} {columns}")

    def create_indexes(self) -> None:
        for index in schema.INDEXES:
            self.database.run(f"CREATE INDEX {index}")

    def index_ncbi(self) -> None:
        """Make the rows added so far, which are NCBI's, searchable."""
        run = self.database.run
        self.database.connection.create_function("name_key", 1, name_key, deterministic=True)
        run(_INDEX_KEYS)
        run(_INDEX_WORDS)
        self.create_indexes()
        ranks = sorted(rank for (rank,) in run("SELECT DISTINCT rank FROM taxa"))
        last = self.database.value(_LAST_NAME) or 0
        self.note({"ncbi_names": str(last), "ranks": ";".join(ranks)})

    # Any file

    def note(self, facts: Mapping[str, str]) -> None:
        for name, value in sorted(facts.items()):
            self.database.run("REPLACE INTO facts VALUES (:name, :value)", name=name, value=value)

    def seal(self) -> None:
        """Record a fingerprint of the contents, which identifies the KB to a model."""
        facts = self.database.facts()
        origin = [facts[name] for name in ("scope", "dump_date", "ncbi_names", "core")]
        self.note({"fingerprint": fingerprint(origin, Edits.of(self.database))})

    def kind_id(self, kind: Kind) -> int:
        if kind not in self._kinds:
            stored = self.database.run("SELECT * FROM kinds")
            self._kinds = {Kind(*row): number for number, *row in stored}
        if kind not in self._kinds:
            self._kinds[kind] = len(self._kinds)
            self.database.add("kinds", [(self._kinds[kind], *kind)])
        return self._kinds[kind]

    def add_names(self, new: Iterable[Inflected]) -> None:
        """Add lexicon names, each with its keys."""
        for row, (name, forms) in enumerate(new, (self.database.value(_LAST_NAME) or 0) + 1):
            self._add_name(row, name, forms)

    def _add_name(self, row: int, name: Name, forms: Sequence[str]) -> None:
        add = self.database.add
        concept, kind = self._concept(name.code), self.kind_id(name.kind)
        add("names", [(row, name.text, concept, kind, name.ordinary)])
        add("keys", [(form, row) for form in forms])
        words = [form.partition(" ")[0] for form in forms]
        add("first_words", [(len(word), word) for word in words], new=False)

    def drop_names(self, old: Iterable[Name]) -> None:
        """Delete names. An NCBI name keeps its row and loses its keys, so look-ups miss it."""
        if not (old := list(old)):
            return
        run = self.database.run
        run(f"DELETE FROM keys WHERE name IN {_ASKED}", asked=json.dumps([n.id for n in old]))
        own = json.dumps([name.id for name in old if name.in_lexicon])
        run(f"DELETE FROM names WHERE id IN {_ASKED}", asked=own)
        for statement in _DROP_UNNAMED:
            run(statement)

    def remove(self, removed: Iterable[Removal]) -> None:
        """Remove NCBI's or bundled names, and record the removals for later builds."""
        kb, old = NameIndex(self.database), []
        for text, code, source in removed:
            self.database.add("removals", [(text, str(code or ""), source)], new=False)
            key = name_key(text)
            old += [
                name
                for name in kb.look_up(key)
                if (name.kind.source, name_key(name.text)) == (source, key)
                and (code is None or kb.current(name.code) == kb.current(code))
            ]
        self.drop_names(old)

    def rejections_among(self, digests: Iterable[str]) -> list[str]:
        found = self.database.run(f"SELECT text {_REJECTIONS}", asked=json.dumps(list(digests)))
        return [text for (text,) in found]

    def drop_rejections(self, digests: Iterable[str]) -> None:
        self.database.run(f"DELETE {_REJECTIONS}", asked=json.dumps(list(digests)))

    def restore_names(self, old: Sequence[Inflected], new: Sequence[Inflected]) -> None:
        """Put `old` names back in their rows, and leave no trace of the `new` ones."""
        run, index = self.database.run, NameIndex(self.database)
        last = int(index.facts["ncbi_names"])
        self.drop_names(name for name, _ in new)
        for name, forms in sorted(old, key=lambda inflected: inflected[0].id):
            if name.id <= last or run("SELECT 1 FROM names WHERE id = :id", id=name.id):
                self.add_names([(name, forms)])  # another edit or a build took its row
            else:
                self._add_name(name.id, name, forms)
        for word in {form.partition(" ")[0] for _, forms in new for form in forms}:
            if not (index.look_up(word) or index.keys_after(word, 10_000)):
                run("DELETE FROM first_words WHERE (length, word) = (:n, :w)", n=len(word), w=word)
        run(_DROP_UNUSED_KIND, last=last)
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
        self.database.add("concepts", [(row, str(code), parent)])
        if not code.narrower:
            self.database.add("members", [(taxid, row) for taxid in sorted(code.taxids)])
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
