"""A connection to a KB file.

Statements are SQLAlchemy's, but each is compiled once and run by the driver: an engine's work on
every call would be most of the time of a lookup or a build.
"""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from sqlalchemy import ClauseElement, Select, Table, bindparam, func, insert, select
from sqlalchemy.dialects import sqlite

from taxalink.errors import TaxalinkError
from taxalink.files import replacing, require
from taxalink.kb import schema
from taxalink.threads import fork_safe_lock

_NAMED, _POSITIONAL = sqlite.dialect(paramstyle="named"), sqlite.dialect(paramstyle="qmark")
IN_PLACE = os.name == "nt"  # whether edits are made so: Windows cannot replace an open file
_TIMEOUT = 60  # seconds to wait for another command's write
_UNWRITABLE = "it cannot be written. Check its permissions and its folder's."
_FAULTS = {
    "BUSY": "another command is changing this KB. Try again when it ends.",
    "READONLY": _UNWRITABLE,
    "CANTOPEN": _UNWRITABLE,
    "FULL": "the disk is full. A build needs 1 GB free here and in the temporary folder.",
    "IOERR": "the disk failed or is full. Check it, and try again.",
}


class StorageError(TaxalinkError):
    """The file cannot be read or written."""


class Database:
    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        self._lock = fork_safe_lock()
        # Readers also open it read-write, so that they can roll back an interrupted transaction.
        # SQLite opens a protected file read-only.
        uri = f"{path.resolve().as_uri()}?mode={'rwc' if create else 'rw'}"
        with self._explained():
            self.connection = sqlite3.connect(
                uri, _TIMEOUT, uri=True, isolation_level=None, check_same_thread=False
            )

    def close(self) -> None:
        self.connection.close()

    def run(self, statement: ClauseElement | str, **parameters: object) -> list[Any]:
        """Run a statement, and return its rows as tuples."""
        sql, bound = _compiled(statement)
        with self._lock:
            try:
                return self.connection.execute(sql, bound | parameters).fetchall()
            except sqlite3.DatabaseError as error:
                raise self._explanation(error) from None

    def value(self, statement: ClauseElement | str, **parameters: object) -> Any:
        """The first row's first cell, or None."""
        rows = self.run(statement, **parameters)
        return rows[0][0] if rows else None

    def stream(self, statement: ClauseElement | str, **parameters: object) -> Iterator[Any]:
        sql, bound = _compiled(statement)
        with self._explained():
            with self._lock:
                cursor = self.connection.execute(sql, bound | parameters)
            while True:
                with self._lock:
                    rows = cursor.fetchmany(1000)
                if not rows:
                    return
                yield from rows

    def add(self, table: Table, rows: Iterable[tuple[object, ...]], *, new: bool = True) -> None:
        """Insert rows that have a value for every column. Unless `new`, repeats are skipped."""
        with self._lock, self._explained():
            self.connection.executemany(_insertion(table, new), rows)

    def copy_to(self, other: "Database") -> None:
        with self._explained():
            self.connection.backup(other.connection)

    def facts(self) -> dict[str, str]:
        return dict(self.run(select(schema.facts)))

    def check_format(self) -> None:
        if (version := self.value("PRAGMA user_version")) != schema.FORMAT_VERSION:
            newer = version > schema.FORMAT_VERSION
            raise TaxalinkError(
                f"{self.path}: this KB has format {version}, and this taxalink reads format "
                f"{schema.FORMAT_VERSION}. {'Upgrade taxalink' if newer else 'Delete it'}."
            )

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A write transaction: it blocks other writers, and rolls back on failure."""
        self.run("BEGIN IMMEDIATE")
        with self._explained(), self.connection:
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise self._explanation(error) from None

    def _explanation(self, error: sqlite3.DatabaseError) -> Exception:
        if isinstance(error, sqlite3.IntegrityError | sqlite3.ProgrammingError):
            return error
        damaged = "this KB is damaged. Move it away, and run 'kb build' again."
        cause = _FAULTS.get(error.sqlite_errorname.split("_")[1], damaged)
        return StorageError(f"{self.path}: {cause}")


def each_of(parameter: str) -> Select[Any]:
    """The values of a parameter that holds a JSON list, of any length."""
    return select(func.json_each(bindparam(parameter, "[]")).table_valued("value").c.value)


def is_kb_file(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite") and header[68:] == schema.APPLICATION_ID.to_bytes(4)


def open_kb(path: Path) -> Database:
    if not require(path).is_file() or not is_kb_file(path):
        raise TaxalinkError(f"{path}: not a taxalink KB. Make one with 'kb build'.")
    database = Database(path)
    database.check_format()
    return database


def check_writable(path: Path) -> None:
    if not os.access(path, os.W_OK):
        raise StorageError(f"{path}: {_UNWRITABLE}")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold the KB's write lock. Readers are not blocked."""
    while True:
        opened = path.stat()
        with closing(Database(path)) as database:
            # A journal file left on disk would be applied to the KB that replaces this one.
            database.run("PRAGMA journal_mode = MEMORY")
            database.run("BEGIN IMMEDIATE")
            if os.path.samestat(opened, path.stat()):  # else it was replaced during the wait
                yield
                return


@contextmanager
def rewriting(path: Path) -> Iterator[Database]:
    """Yield a copy of the KB, which replaces the original if the block succeeds.

    Open connections keep reading the old file, so they never see a partial change.
    """
    if IN_PLACE:
        with closing(Database(path)) as database, database.transaction():
            yield database
        return
    check_writable(path)
    with (
        locked(path),
        replacing(path) as draft,
        closing(Database(path)) as old,
        closing(Database(draft, create=True)) as new,
    ):
        new.path = path  # for messages
        old.copy_to(new)
        with new.transaction():
            yield new


def fingerprint(*contents: object) -> str:
    return hashlib.sha256(repr(contents).encode()).hexdigest()[:16]


@lru_cache(256)
def _compiled(statement: ClauseElement | str) -> tuple[str, dict[str, Any]]:
    if isinstance(statement, str):
        return statement, {}
    compiled = statement.compile(dialect=_NAMED)
    return str(compiled), dict(compiled.params or {})


@lru_cache(64)
def _insertion(table: Table, new: bool) -> str:
    statement = insert(table) if new else insert(table).prefix_with("OR IGNORE")
    return str(statement.compile(dialect=_POSITIONAL))
