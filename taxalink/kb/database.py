"""A connection to a KB file."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from taxalink.kb import schema
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import replacing, require
from taxalink.support.threads import fork_safe_lock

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

    def run(self, sql: str, **parameters: object) -> list[Any]:
        """Run a statement, and return its rows as tuples."""
        with self._lock:
            try:
                return self.connection.execute(sql, parameters).fetchall()
            except sqlite3.DatabaseError as error:
                raise self._explanation(error) from None

    def value(self, sql: str, **parameters: object) -> Any:
        """The first row's first cell, or None."""
        rows = self.run(sql, **parameters)
        return rows[0][0] if rows else None

    def stream(self, sql: str, **parameters: object) -> Iterator[Any]:
        with self._explained():
            with self._lock:
                cursor = self.connection.execute(sql, parameters)
            while True:
                with self._lock:
                    rows = cursor.fetchmany(1000)
                if not rows:
                    return
                yield from rows

    def add(self, table: str, rows: Iterable[tuple[object, ...]], *, new: bool = True) -> None:
        """Insert rows that have a value for every column. Unless `new`, repeats are skipped."""
        if first := next(stream := iter(rows), None):
            verb, marks = "INSERT" if new else "INSERT OR IGNORE", ", ".join("?" * len(first))
            sql = f"{verb} INTO {table} VALUES ({marks})"
            with self._lock, self._explained():
                self.connection.executemany(sql, chain([first], stream))

    def copy_to(self, other: "Database") -> None:
        with self._explained():
            self.connection.backup(other.connection)

    def facts(self) -> dict[str, str]:
        return dict(self.run("SELECT name, value FROM facts"))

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


def each_of(parameter: str) -> str:
    """The values of a parameter that holds a JSON list, of any length."""
    return f"(SELECT value FROM json_each(:{parameter}))"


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
