"""The results database: an SQLite file of annotated notes, which grows with each run.

docs/surveillance.md explains its tables.
"""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from more_itertools import chunked

from taxalink.core import Attribute, Document, Mention
from taxalink.core.attributes import EMPTY
from taxalink.formats.record import RecordLayout
from taxalink.formats.results import NOTES_A_PART, Results
from taxalink.formats.results_index import LISTED, index_notes
from taxalink.formats.roles import PATIENT, WARD, role_of
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import OPEN, require

APPLICATION_ID = 0x54415852  # "TAXR", in SQLite's header
FORMAT_VERSION = 1  # SQLite's user_version
WRONG = "wrong"
"""The key of a correction that takes its mention out."""

_SCHEMA = f"""
    CREATE TABLE setups (id INTEGER PRIMARY KEY, fingerprints TEXT NOT NULL UNIQUE);
    CREATE TABLE columns (name TEXT NOT NULL, type TEXT NOT NULL, UNIQUE (name, type));
    CREATE TABLE samples (
        name TEXT, beginning TEXT, cell TEXT NOT NULL, PRIMARY KEY (name, beginning)
    ) WITHOUT ROWID;
    CREATE TABLE notes (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, digest BLOB NOT NULL,
        setup INTEGER NOT NULL REFERENCES setups, language TEXT, metadata TEXT NOT NULL
    );
    CREATE INDEX notes_by_setup ON notes (setup);
    CREATE TABLE texts (note INTEGER PRIMARY KEY REFERENCES notes, text TEXT NOT NULL);
    CREATE TABLE kinds (id INTEGER PRIMARY KEY, record TEXT NOT NULL UNIQUE);
    CREATE TABLE mentions (
        note INTEGER NOT NULL REFERENCES notes, number INTEGER NOT NULL,
        kind INTEGER REFERENCES kinds, sampled_on TEXT, corrected TEXT, record TEXT NOT NULL,
        PRIMARY KEY (note, number)
    );
    CREATE INDEX mentions_by_kind ON mentions (kind, note, sampled_on);
    CREATE TABLE corrections (
        id INTEGER PRIMARY KEY AUTOINCREMENT, made TEXT NOT NULL, note TEXT NOT NULL,
        patient_column TEXT, patient TEXT, label TEXT NOT NULL, start INTEGER NOT NULL,
        before TEXT NOT NULL, text TEXT NOT NULL, after TEXT NOT NULL, changes TEXT NOT NULL,
        seen TEXT NOT NULL
    );
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION}
"""
_PUT_NOTE = """
    INSERT INTO notes (name, digest, setup, language, metadata) VALUES (?, ?, ?, ?, ?)
    ON CONFLICT (name) DO UPDATE SET (digest, setup, language, metadata) =
        (excluded.digest, excluded.setup, excluded.language, excluded.metadata)
"""
_SAMPLE_ALIKE = """
    INSERT INTO samples SELECT key, ?2, value FROM notes, json_each(metadata)
    WHERE instr(metadata, ?2) AND key = ?1 AND substr(value, 1, length(?2)) = ?2 LIMIT 1
"""
# What `find` selects by. Mentions that agree in these are of one kind.
_OF_A_KIND = (
    *("text", "label", "code", "assertion", "status", "resistance", "susceptible", "enzymes"),
    *("specimen", "other_specimens", "impact"),
)
_TAUGHT = (WRONG, "assertion", "status")
_UNCORRECTED = 2000  # notes
_KEPT = "kept"  # as the type of a column that is no attribute
_TYPES = {kind.__name__: kind for kind in (str, int, float, bool)}
_MOST_SAMPLES, _BEGINNING = 1000, 10
_TIMEOUT = 60  # seconds to wait for another command's write
_CACHE = 100_000  # KiB, at most; a question reads the same notes' pages several times
_FAULTS = {
    "BUSY": "another command is writing to it. Try again when it ends.",
    "READONLY": "it cannot be written. Check its permissions and its folder's.",
    "CANTOPEN": "it cannot be opened. Check its permissions and its folder's.",
    "FULL": "the disk is full. What was stored is safe.",
}

_as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def is_results_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite") and header[68:] == APPLICATION_ID.to_bytes(4)


class ResultsDatabase:
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path, self.connection, self.run = path, connection, connection.execute

    @classmethod
    @contextmanager
    def opened(cls, path: Path, *, create: bool = False, mode: int = OPEN) -> Iterator[Self]:
        """Open the file, and narrow its permissions to `mode`. SQLite's errors are explained."""
        if create:
            os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o666 & mode))
        is_new = create and not path.stat().st_size
        if not (is_new or is_results_database(require(path))):
            raise TaxalinkError(
                f"{path}: this is not a results database. To read notes from it, give its URL, as "
                "sqlite:///FILE, and --query. To write results, choose another name."
            )
        if (now := path.stat().st_mode & OPEN) & ~mode:
            path.chmod(now & mode)
        # A reader who may not write beside the file cannot make SQLite's shared memory there.
        frozen = not (os.access(path.resolve().parent, os.W_OK) or Path(f"{path}-wal").exists())
        uri = f"{path.resolve().as_uri()}?{'immutable=1' if frozen else 'mode=rw'}"
        connection = sqlite3.connect(uri, _TIMEOUT, uri=True, isolation_level=None)
        try:
            (database := cls(path, connection))._prepare(create=create)
            yield database
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "_").split("_")[1]
            raise TaxalinkError(f"{path}: {_FAULTS.get(name, 'it is damaged.')}") from None
        finally:
            connection.close()

    def _prepare(self, *, create: bool) -> None:
        self.run("PRAGMA secure_delete = ON")  # so that an amended note's old text leaves the file
        self.run(f"PRAGMA cache_size = -{_CACHE}")
        if create:
            with self.transaction():
                for statement in () if self._value("PRAGMA user_version") else _SCHEMA.split(";"):
                    self.run(statement)
            self.run("PRAGMA journal_mode = WAL")  # in which readers and a writer do not wait
        if (version := self._value("PRAGMA user_version")) != FORMAT_VERSION:
            raise TaxalinkError(
                f"{self.path}: this has format {version}, and this taxalink reads format "
                f"{FORMAT_VERSION}. Upgrade taxalink."
            )

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[None]:
        """Make the block's writes one change, or let its reads see one state."""
        with self.connection:
            self.run("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield

    # Reading

    def __len__(self) -> int:
        return int(self._value("SELECT coalesce(max(id), 0) FROM notes"))  # none is ever deleted

    def layout(self) -> RecordLayout:
        """Return the layout that has the attributes and the kept columns of every run."""
        rows = self.run("SELECT name, type FROM columns ORDER BY rowid").fetchall()
        types = {name: kind for name, kind in rows if kind != _KEPT}
        own = (
            Attribute[Any](_TYPES[kind.removesuffix("[]")], several=kind.endswith("]"), name=name)
            for name, kind in types.items()
        )
        return RecordLayout(own, (name for name, kind in rows if kind == _KEPT))

    def samples(self) -> dict[str, set[str]]:
        """Return some cells of each kept column, enough to tell how it writes dates."""
        found: dict[str, set[str]] = {name: set() for name in self.layout().kept}
        for name, cell in self.run("SELECT name, cell FROM samples"):
            found[name].add(cell)
        return found

    def ids(self, where: str = "1", *parameters: object) -> Iterator[int]:
        rows = self.run(f"SELECT id FROM notes WHERE {where} ORDER BY id", parameters)
        return (number for (number,) in rows)

    def documents(
        self,
        ids: Iterable[int],
        *,
        kinds: Mapping[int, Collection[int]] | None = None,
        corrected: bool = True,
        texts: bool = True,
    ) -> Iterator[Document]:
        """Yield these notes, with their mentions, or with those of the `kinds` given for each.

        Without `corrected`, the mentions are as the pipeline gave them.
        """
        layout = self.layout()
        text = "(SELECT text FROM texts WHERE note = id)" if texts else "''"
        notes = f"SELECT id, name, {text}, metadata, language FROM notes WHERE id IN {LISTED}"
        mentions = f"""
            SELECT note, kind, corrected, record FROM mentions WHERE note IN {LISTED}
            ORDER BY note, number
        """
        for part in chunked(ids, NOTES_A_PART):
            found: dict[int, list[Mention]] = {number: [] for number in part}
            for number, kind, changes, stored in self.run(mentions, [_as_json(part)]):
                if kinds is None or kind in kinds.get(number, ()):
                    record = json.loads(stored)
                    record |= json.loads(changes) if corrected and changes else {}
                    if WRONG not in record:
                        found[number].append(layout.mention(record))
            rows = {number: row for number, *row in self.run(notes, [_as_json(part)])}
            for number in part:
                name, body, cells, language = rows[number]
                yield Document(name, body, tuple(found[number]), None, json.loads(cells), language)

    def kinds(self, *, resistant: bool) -> Iterator[tuple[int, Mention]]:
        """Yield a mention for each kind, or for each that has a resistance."""
        layout, where = RecordLayout(), """WHERE instr(record, '"resistance":')""" * resistant
        for number, record in self.run(f"SELECT id, record FROM kinds {where}"):
            yield number, layout.mention({"start": 0, "end": 0} | json.loads(record))

    # Writing

    def setup(self, fingerprints: Mapping[str, str]) -> int:
        """Return the id of what notes are annotated with, which is recorded if it is new."""
        return self._id("setups", "fingerprints", json.dumps(fingerprints, sort_keys=True))

    def has(self, name: str, digest: bytes, setup: int) -> bool:
        query = "SELECT 1 FROM notes WHERE name = ? AND digest = ? AND setup = ?"
        return bool(self._value(query, name, digest, setup))

    def names_of(self, digest: bytes, beginning: str) -> set[str]:
        """Return the names that begin so, of the notes with this digest."""
        query = "SELECT name FROM notes WHERE name BETWEEN ?1 AND ?1 || '~' AND digest = ?2"
        return {name for (name,) in self.run(query, (beginning, digest))}

    def metadata(self, name: str) -> dict[str, str]:
        """Return a stored note's kept cells, or none for a new note."""
        return dict(
            json.loads(self._value("SELECT metadata FROM notes WHERE name = ?", name) or "{}")
        )

    def declare(self, layout: RecordLayout) -> None:
        own = [(a.name, _type_name(a)) for a in layout.own]
        rows = [*own, *((name, _KEPT) for name in layout.kept)]
        self.connection.executemany("INSERT OR IGNORE INTO columns VALUES (?, ?)", rows)
        index_notes(self.connection, layout.kept)

    def put(
        self, notes: Sequence[tuple[Document, bytes]], setup: int, layout: RecordLayout
    ) -> list[int]:
        """Store notes with their digests, in place of any with their names. Return their ids."""
        ids = []
        for note, digest in notes:
            metadata = {name: cell for name, cell in note.metadata.items() if cell}
            changed = self.metadata(note.name).items() - metadata.items()
            self.run(_PUT_NOTE, (note.name, digest, setup, note.language, _as_json(metadata)))
            for name, cell in changed:
                self._replace_sample(name, cell)
            ids.append(number := self._value("SELECT id FROM notes WHERE name = ?", note.name))
            self.run("REPLACE INTO texts VALUES (?, ?)", (number, note.text))
            self.run("DELETE FROM mentions WHERE note = ?", [number])
            for at, mention in enumerate(note.mentions):
                record = {k: v for k, v in layout.record(mention).items() if v not in (*EMPTY, [])}
                row = number, at, self._kind(record), mention.sampled_on, _as_json(record)
                self.run("INSERT INTO mentions VALUES (?, ?, ?, ?, NULL, ?)", row)
        for name in layout.kept:
            if self._value("SELECT count(*) FROM samples WHERE name = ?", name) < _MOST_SAMPLES:
                cells = filter(None, (note.metadata.get(name) for note, _ in notes))
                rows = ((name, cell[:_BEGINNING], cell) for cell in cells)
                self.connection.executemany("INSERT OR IGNORE INTO samples VALUES (?, ?, ?)", rows)
        return ids

    def _replace_sample(self, name: str, cell: str) -> None:
        """Drop a sample that a note no longer has, since it may be a typo. Take its like."""
        gone = self.run("DELETE FROM samples WHERE name = ? AND cell = ?", (name, cell)).rowcount
        if gone and role_of(name) not in (PATIENT, WARD):
            self.run(_SAMPLE_ALIKE, (name, cell[:_BEGINNING]))

    def mark(self, note: int, changes: Mapping[int, Mapping[str, Any]]) -> None:
        """Record what corrections change in a note's mentions, which are given by number."""
        rows = self.run("SELECT number, record FROM mentions WHERE note = ?", [note]).fetchall()
        for number, record in rows:
            own = changes.get(number, {})
            kind = None if WRONG in own else self._kind(json.loads(record) | own)
            self.run(
                "UPDATE mentions SET kind = ?, corrected = ? WHERE note = ? AND number = ?",
                (kind, _as_json(own) if own else None, note, number),
            )

    def _kind(self, record: Mapping[str, Any]) -> int:
        return self._id(
            "kinds", "record", _as_json({k: record[k] for k in _OF_A_KIND if record.get(k)})
        )

    def _id(self, table: str, column: str, value: str) -> int:
        known = self._value(f"SELECT id FROM {table} WHERE {column} = ?", value)
        return int(
            known or self.run(f"INSERT INTO {table} VALUES (NULL, ?)", [value]).lastrowid or 0
        )

    def _value(self, sql: str, *parameters: object) -> Any:
        return next((row[0] for row in self.run(sql, parameters).fetchall()), None)


def _type_name(attribute: Attribute[Any]) -> str:
    name = attribute.kind.__name__
    return (name if name in _TYPES else "str") + "[]" * attribute.several


def read_database(path: Path) -> Results:
    with ResultsDatabase.opened(path) as database, database.transaction(writes=False):
        return Results.of(path, list(database.documents(database.ids())), database.layout())


def corrected_notes(path: Path) -> list[Document]:
    """Return the notes that people corrected, as gold whose only attributes are their changes.

    Some other notes come too, from which a model sees what needed no correction.
    """
    with ResultsDatabase.opened(path) as database, database.transaction(writes=False):
        step, notes = 1 + len(database) // _UNCORRECTED, []
        ids = list(database.ids("name IN (SELECT note FROM corrections) OR id % ? = 0", step))
        for number, note in zip(ids, database.documents(ids, corrected=False), strict=True):
            rows = database.run("SELECT corrected FROM mentions WHERE note = ?", [number])
            mentions = (
                replace(m, attributes={k: v for k, v in changes.items() if k in _TAUGHT and v})
                for m, (stored,) in zip(note.mentions, rows, strict=True)
                for changes in [json.loads(stored or "{}")]
            )
            notes.append(replace(note.with_mentions(mentions), checked=()))
    if not any(m.attributes for note in notes for m in note.mentions):
        raise TaxalinkError(
            f"{path}: no correction here is of an assertion, a status or a wrong row, which is "
            "what a model can learn. See 'correct'."
        )
    return notes
