"""Filling a new KB file."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from sqlalchemy import Connection, NullPool, Table, create_engine, func, insert, select
from sqlalchemy.schema import CreateTable

from taxalink.corpus.tokens import name_key
from taxalink.kb import schema
from taxalink.kb.records import Kind, Lexicon
from taxalink.kb.schema import first_words, keys, names

_BATCH = 50_000


class Writer:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._kinds: dict[Kind, int] = {}

    def add(self, table: Table, rows: Iterable[tuple[object, ...]]) -> None:
        """Insert rows that have a value for every column."""
        # SQLAlchemy's handling of each row's parameters would take most of a build.
        statement = str(insert(table).compile(self.connection))
        remaining = iter(rows)
        while batch := list(islice(remaining, _BATCH)):
            self.connection.exec_driver_sql(statement, batch)

    def kind_id(self, kind: Kind) -> int:
        if kind not in self._kinds:
            self._kinds[kind] = len(self._kinds)
            self.add(schema.kinds, [(self._kinds[kind], *kind)])
        return self._kinds[kind]

    def finish(self, lexicon: Lexicon, facts: Mapping[str, str]) -> None:
        """Index the NCBI names added so far, then add the lexicon and the facts."""
        run = self.connection.execute
        key = func.name_key(names.c.text).label("key")
        run(insert(keys).from_select(["key", "name"], select(key, names.c.id).order_by(key, "id")))
        last = run(select(func.count()).select_from(names)).scalar_one()
        for number, (name, name_keys) in enumerate(lexicon.items(), last + 1):
            kind = self.kind_id(name.kind)
            self.add(names, [(number, name.text, str(name.code), kind, name.ordinary)])
            self.add(keys, [(name_key, number) for name_key in name_keys])
        word = func.substr(keys.c.key, 1, func.instr(keys.c.key + " ", " ") - 1)
        words = select(func.length(word), word).distinct()
        run(insert(first_words).from_select(["length", "word"], words))
        schema.names_by_code.create(self.connection)
        self.add(schema.facts, sorted(facts.items()))


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    """Create a KB at `path`, which is a draft: a failure leaves it unusable."""

    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(path)
        connection.create_function("name_key", 1, name_key, deterministic=True)
        connection.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA cache_size = -200000;"
            f"PRAGMA application_id = {schema.APPLICATION_ID};"
            f"PRAGMA user_version = {schema.FORMAT_VERSION};"
        )
        return connection

    with create_engine("sqlite://", creator=connect, poolclass=NullPool).begin() as connection:
        for table in schema.metadata.sorted_tables:
            connection.execute(CreateTable(table))  # without indexes, which are quicker made last
        yield Writer(connection)
