"""The default KB: the user's own if there is one, else the bundled core.

After an upgrade of the package, the user's KB is refreshed with the new bundled names.
"""

import os
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from taxalink.kb.database import check_writable, open_kb, rewriting
from taxalink.kb.name_index import NameIndex
from taxalink.kb.records import CORE, Inflected
from taxalink.kb.taxonomy import Taxonomy
from taxalink.kb.user_edits import edits_to_carry
from taxalink.support.errors import TaxalinkError

if TYPE_CHECKING:
    from taxalink.kb.writer import Writer


def user_kb() -> Path:
    """Return the file to which `kb build` and the edits write by default."""
    return platformdirs.user_data_path("taxalink", appauthor=False) / "kb.sqlite"


def default_kb() -> Path:
    """Return the user's KB, with its bundled names brought up to date, or else the core."""
    path = user_kb()
    if not path.exists() or not path.stat().st_size:  # a first edit that failed leaves it empty
        return CORE
    with closing(open_kb(path)) as database:
        outdated = not is_current(database.facts())
    if outdated and os.access(path, os.W_OK) and os.access(path.parent, os.W_OK):
        from taxalink.kb.writer import writing  # and with it SQLAlchemy

        with rewriting(path) as database, writing(database) as writer:
            renew(writer)
    return path


def editable(path: Path | str | None) -> Path:
    """Return the file that edits go to. A KB that cannot be changed is refused."""
    if path is not None and Path(path).resolve() == CORE.resolve():
        raise TaxalinkError(f"{path}: this is the package's own core. Leave out --kb.")
    target = Path(path or user_kb())
    if path is None and default_kb() == CORE:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.touch()
    else:
        open_kb(target).close()
    check_writable(target)
    return target


def is_current(facts: Mapping[str, str]) -> bool:
    """Return whether a KB's bundled names are those of the installed package."""
    with closing(open_kb(CORE)) as core:
        return core.facts()["core"] == facts["core"]


def bundled() -> tuple[list[Inflected], str]:
    """Return the package's lexicon, and its core's fingerprint.

    The core holds the names already resolved, so later renamings at NCBI cannot break them.
    """
    with closing(open_kb(CORE)) as core:
        index = NameIndex(Taxonomy(core))
        return index.with_keys(index.lexicon()), core.facts()["core"]


def renew(writer: "Writer") -> None:
    """Refresh the bundled names, keeping the user's edits. An empty KB becomes the core."""
    database = writer.database
    facts = database.facts()
    added, removed = edits_to_carry(database) if facts else ([], [])
    if facts.get("scope", "core") == "core":
        with closing(open_kb(CORE)) as core:
            writer.copy_from(core)
    else:
        lexicon, version = bundled()
        writer.drop_names(NameIndex(Taxonomy(database)).lexicon())
        writer.add_names(lexicon)
        writer.set_facts(core=version)
    writer.repeat_edits(added, removed)
