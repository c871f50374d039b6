"""The default KB: the user's own if there is one, else the bundled core.

After an upgrade of the package, the user's KB is refreshed with the new bundled names.
"""

import os
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

import platformdirs

from taxalink.kb import schema
from taxalink.kb.database import Database, open_kb, rewriting
from taxalink.kb.name_index import NameIndex
from taxalink.kb.records import CORE, Inflected
from taxalink.kb.writer import CarriedEdits, Writer


def user_kb() -> Path:
    """Where `kb build` and the edits write by default."""
    return platformdirs.user_data_path("taxalink", appauthor=False) / "kb.sqlite"


def default_kb() -> Path:
    path = user_kb()
    if not path.exists() or not path.stat().st_size:  # a first edit that failed leaves it empty
        return CORE
    with closing(open_kb(path)) as database:
        outdated = not is_current(database.facts())
    if outdated and os.access(path, os.W_OK) and os.access(path.parent, os.W_OK):
        with rewriting(path) as database:
            renew(database)
    return path


def is_current(facts: Mapping[str, str]) -> bool:
    """Whether a KB's bundled names are those of the installed package."""
    with closing(open_kb(CORE)) as core:
        return core.facts()["core"] == facts["core"]


def bundled() -> tuple[list[Inflected], str]:
    """The package's lexicon, and its core's fingerprint.

    The core holds the names already resolved, so later renamings at NCBI cannot break them.
    """
    with closing(open_kb(CORE)) as core:
        index = NameIndex(core)
        return index.with_keys(index.lexicon()), core.facts()["core"]


def renew(database: Database) -> None:
    """Refresh the bundled names, keeping the user's edits. An empty file becomes the core."""
    writer = Writer(database)
    if not database.value("PRAGMA user_version"):
        writer.create_tables()
        writer.create_indexes()
        _copy_core(database)
        return
    edits, kb = CarriedEdits.of(database), NameIndex(database)
    if kb.is_core:
        _copy_core(database)
    else:
        lexicon, core = bundled()
        writer.drop_names(kb.lexicon())
        writer.add_names(lexicon)
        writer.note({"core": core})
    writer.apply(edits)


def _copy_core(database: Database) -> None:
    with closing(open_kb(CORE)) as core:
        for table in schema.TABLES:
            database.run(f"DELETE FROM {table}")
            database.add(table, core.stream(f"SELECT * FROM {table}"))
