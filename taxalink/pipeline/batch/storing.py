"""A run that adds its notes to a results database."""

import hashlib
import json
import logging
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from rapidfuzz.fuzz import token_sort_ratio

from taxalink.clinical.cohorts.corrections import Corrections
from taxalink.clinical.lab.exports import is_isolate, unnumbered
from taxalink.core import Document
from taxalink.formats.notes import Notes
from taxalink.formats.record import RecordLayout
from taxalink.formats.results_database import ResultsDatabase
from taxalink.formats.roles import PATIENT, cell_key, column_for, role_of
from taxalink.formats.source import Source
from taxalink.formats.table import heading_key
from taxalink.kb import Store
from taxalink.pipeline.batch.results import outcome_of, restored
from taxalink.pipeline.batch.workers import Setup, in_parallel
from taxalink.support.errors import TaxalinkError
from taxalink.support.progress import progress

log = logging.getLogger(__name__)

_SECONDS_A_COMMIT = 1.0
_LEAST_LIKENESS = 70  # per cent, of two versions of one note


class Updater:
    """Adds annotated notes to an open database, in a transaction every second or so."""

    def __init__(
        self,
        database: ResultsDatabase,
        layout: RecordLayout,
        kb: Store,
        fingerprints: Mapping[str, str],
    ) -> None:
        self._database, self._kb = database, kb
        self._waiting: list[tuple[Document, bytes]] = []
        self._last_commit = time.monotonic()
        with database.transaction():
            stored = list(database.layout().kept)
            self._names = _stored_names(list(layout.kept), stored)
            self._others = {*stored} - {*self._names.values()}
            self._layout = layout.keeping(self._names.values())
            database.declare(self._layout)
            self.setup = database.setup(fingerprints)

    def has(self, note: Document) -> bool:
        """Return whether the note is stored as it is now, and was annotated in the same way."""
        note = self._renamed(note)
        return self._database.has(note.name, _digest(note), self.setup) or self._is_a_twin(note)

    def add(self, note: Document) -> None:
        if self._is_a_twin(note := self._renamed(note)):
            return
        self._check_patient(note)
        self._waiting.append((note, _digest(note)))
        if time.monotonic() > self._last_commit + _SECONDS_A_COMMIT:
            self.commit()

    def commit(self) -> None:
        waiting, self._waiting = self._waiting, []
        if waiting:
            with self._database.transaction():
                ids = self._database.put(waiting, self.setup, self._layout)
                Corrections(self._database, self._kb).apply_to_new(ids)
        self._last_commit = time.monotonic()

    def _is_a_twin(self, note: Document) -> bool:
        """Return whether an isolate would replace one of its sample's, though it is another."""
        if not (is_isolate(note.text) and any(self._database.ids("name = ?", note.name))):
            return False
        names = self._database.names_of(_digest(note), unnumbered(note.name))
        return bool(names) and note.name not in names

    def _check_patient(self, note: Document) -> None:
        """Refuse a note that would replace another patient's, unless it is that one refiled."""
        column, database = column_for(PATIENT, note.metadata), self._database
        theirs = column and database.metadata(note.name).get(column)
        if not (column and theirs) or cell_key(theirs) == cell_key(note.metadata[column] or ""):
            return
        (stored,) = database.documents(database.ids("name = ?", note.name))
        if token_sort_ratio(stored.text, note.text) < _LEAST_LIKENESS:
            raise TaxalinkError(
                f"the note {note.name} would replace a different note of another patient. Give "
                "--id-column a column whose values are never used again."
            )

    def _renamed(self, note: Document) -> Document:
        """Return the note with its cells as they are stored. Those that this run lacks stay."""
        stored = self._database.metadata(note.name) if self._others else {}
        cells: dict[str, str | None] = {k: v for k, v in stored.items() if k in self._others}
        own = {self._names[k]: v for k, v in note.metadata.items() if v}
        return replace(note, metadata=cells | own)


def store_notes(notes: Notes, setup: Setup, jobs: int, path: Path, permissions: int) -> None:
    """Annotate the notes that the database lacks, or has in another version, and store them."""
    pipeline, counts = setup.load(), Counter[str]()
    layout, languages = pipeline.layout.keeping(notes.kept), Counter[str | None]()
    for _ in progress(notes.distinct(), "Checking the input"):
        pass
    with ResultsDatabase.opened(path, create=True, mode=permissions) as database:
        store, before = (
            Updater(database, layout, pipeline.kb, setup.fingerprints(pipeline)),
            len(database),
        )

        def changed() -> Iterator[Source]:
            for source in progress(notes, "Annotating", notes.count):
                if (note := source.readable()) and store.has(note):
                    counts["unchanged"] += 1
                else:
                    yield source

        if jobs == 1:
            outcomes = (outcome_of(source, pipeline) for source in changed())
        else:
            results = in_parallel(changed(), setup, pipeline.kb.facts["fingerprint"], jobs)
            outcomes = (restored(source, result, layout) for source, result in results)
        try:
            for outcome in outcomes:
                if isinstance(outcome, str):
                    notes.skip(outcome)
                else:
                    store.add(notes.done(outcome))
                    languages[outcome.language] += 1
        finally:
            store.commit()
        new = len(database) - before
        log.info(
            f"Notes: {new} new, {languages.total() - new} replaced, {counts['unchanged']} "
            f"unchanged. {path} has {len(database)}."
        )
        _tell_outdated(database, store.setup)
        Corrections(database, pipeline.kb).tell_stranded()
    pipeline.kb.tell_languages(languages)
    notes.finish()


def store_documents(
    notes: Iterable[Document], layout: RecordLayout, kb: Store, path: Path, permissions: int
) -> None:
    """Store notes that are annotated already. A later run of `annotate` reads them again."""
    with ResultsDatabase.opened(path, create=True, mode=permissions) as database:
        store = Updater(database, layout, kb, {"origin": "Python"})
        for note in notes:
            store.add(note)
        store.commit()


def _digest(note: Document) -> bytes:
    content = json.dumps([note.text, sorted(note.metadata.items())])
    return hashlib.sha256(content.encode()).digest()[:16]


def _stored_names(given: list[str], stored: list[str]) -> dict[str, str]:
    """Return the name under which each kept column is stored.

    The laboratory's "nhc" joins the notes' "patient", so that one question is asked of both.
    """
    names, free = {}, [name for name in stored if name not in given]
    for name in given:
        alike = [each for each in free if heading_key(each) == heading_key(name)]
        if (role := role_of(name)) and column_for(role, given) == name:
            alike += filter(None, [column_for(role, free)])
        names[name] = name if name in stored or not alike else alike[0]
        if names[name] != name:
            free.remove(names[name])
            log.info("The column %s is stored as %s.", name, names[name])
    return names


def _tell_outdated(database: ResultsDatabase, setup: int) -> None:
    """Warn of the stored notes that were annotated in another way, and say what differs."""
    stored = dict(database.run("SELECT id, fingerprints FROM setups").fetchall())
    now, count, differ = json.loads(stored.pop(setup)), 0, set[str]()
    for other, fingerprints in stored.items():
        ((notes,),) = database.run("SELECT count(*) FROM notes WHERE setup = ?", [other])
        if notes:
            count += notes
            differ |= {k for k, value in json.loads(fingerprints).items() if now.get(k) != value}
    if count:
        log.warning(
            f"Stored notes that were annotated before a change of {', '.join(sorted(differ))}: "
            f"{count}. To read them again, run: annotate {database.path} -o {database.path}"
        )
