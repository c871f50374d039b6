"""Opening, reading and locking a KB file, with sqlite3 alone so that a run starts quickly."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from taxalink.support.errors import TaxalinkError
from taxalink.support.files import replacing, require
from taxalink.support.threads import fork_safe_lock

APPLICATION_ID = 0x5441584C  # "TAXL", in SQLite's header
FORMAT_VERSION = 2  # SQLite's user_version
IN_PLACE = os.name == "nt"  # Windows cannot replace an open file, so edits change it in place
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
    """A connection to a KB file, which threads may share."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        self._lock = fork_safe_lock()
        # Readers also open it read-write, so that they can roll back an interrupted transaction.
        # SQLite opens a protected file read-only.
        uri = f"{path.resolve().as_uri()}?mode={'rwc' if create else 'rw'}"
        with self.explaining():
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
                raise self.explanation(error) from None

    def value(self, sql: str, **parameters: object) -> Any:
        """Return the first cell of the first row, or None if there is no row."""
        rows = self.run(sql, **parameters)
        return rows[0][0] if rows else None

    def stream(self, sql: str, **parameters: object) -> Iterator[Any]:
        with self.explaining():
            with self._lock:
                cursor = self.connection.execute(sql, parameters)
            while True:
                with self._lock:
                    rows = cursor.fetchmany(1000)
                if not rows:
                    return
                yield from rows

    def copy_to(self, other: "Database") -> None:
        with self.explaining():
            self.connection.backup(other.connection)

    def facts(self) -> dict[str, str]:
        return dict(self.run("SELECT name, value FROM facts"))

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Replace SQLite's errors in the block with ones that tell the user what to do."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise self.explanation(error) from None

    def explanation(self, error: sqlite3.DatabaseError) -> Exception:
        if isinstance(error, sqlite3.IntegrityError | sqlite3.ProgrammingError):
            return error
        damaged = "this KB is damaged. Move it away, and run 'kb build' again."
        cause = _FAULTS.get(error.sqlite_errorname.split("_")[1], damaged)
        return StorageError(f"{self.path}: {cause}")


def each_of(parameter: str) -> str:
    """Return SQL for the values of a parameter that holds a JSON list, of any length."""
    return f"(SELECT value FROM json_each(:{parameter}))"


def is_kb_file(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite") and header[68:] == APPLICATION_ID.to_bytes(4)


def open_kb(path: Path) -> Database:
    if not require(path).is_file() or not is_kb_file(path):
        raise TaxalinkError(f"{path}: not a taxalink KB. Make one with 'kb build'.")
    database = Database(path)
    if (version := database.value("PRAGMA user_version")) != FORMAT_VERSION:
        advice = "Upgrade taxalink" if version > FORMAT_VERSION else "Delete it"
        raise TaxalinkError(
            f"{path}: this KB has format {version}, and this taxalink reads format "
            f"{FORMAT_VERSION}. {advice}."
        )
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
        with closing(Database(path)) as database:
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
        yield new


def fingerprint(*contents: object) -> str:
    return hashlib.sha256(repr(contents).encode()).hexdigest()[:16]
