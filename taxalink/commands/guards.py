"""An output replaces no input, and is no more readable than the notes that it quotes."""

import os
import stat
import sys
from functools import cache
from itertools import chain
from pathlib import Path

from taxalink.corpus.folders import TEXT_FOLDER, is_result
from taxalink.corpus.texts import STDIN, Notes
from taxalink.errors import TaxalinkError
from taxalink.files import OPEN, PRIVATE
from taxalink.kb.database import is_kb_file

_GROUP, _OTHERS = stat.S_IRWXG, stat.S_IRWXO


def protect(output: Path, notes: Notes | None, *others: Path | None) -> None:
    """Refuse an output that is an input, a note in a folder, a corpus's gold or a KB."""
    target = output.resolve()
    inputs = [
        path for path in (*(notes.inputs if notes else ()), *others) if path and path.exists()
    ]
    inside = any(path.is_dir() and target.is_relative_to(path.resolve()) for path in inputs)
    cause = None
    if target.is_file():
        gold = (
            target.parent.name.startswith("subtask") and (target.parents[1] / TEXT_FOLDER).is_dir()
        )
        read = [*inputs, *(file for file in (notes.files() if notes else ()) if file.exists())]
        piped = _stdin() if notes and STDIN in notes.inputs else None
        if any(map(target.samefile, read)) or (piped and os.path.samestat(piped, target.stat())):
            cause = "this is one of the inputs"
        elif is_kb_file(target):
            cause = "this is a KB"
        elif gold or target.suffix == ".ann":
            cause = "this holds a corpus's annotations"
        elif inside and not is_result(target) and target.stat().st_size:
            cause = "this is in an input's folder, and is not a result of taxalink's"
    elif inside and target.suffix.lower() == ".txt":
        cause = "the next run would take this for a note"
    if cause:
        raise TaxalinkError(f"{output}: {cause}. Choose another name.")


def permissions(output: Path, *read: Notes, table: Path | None = None) -> int:
    """The most that the output may have: none for those who cannot read every note.

    `table` is one of mentions, which quotes the notes too.
    """
    beside, allowed = output.resolve().parent, OPEN
    status = beside.stat()
    group = status.st_gid if status.st_mode & stat.S_ISGID or os.name == "nt" else os.getegid()
    real = cache(Path.resolve)
    seen = {beside, *beside.parents}  # what guards both guards each alike
    named = (path for notes in read for path in notes.inputs if not path.is_dir())
    for file in chain(named, filter(None, [table]), *(notes.files() for notes in read)):
        if file == STDIN or file.exists():
            allowed &= _shared(_stdin() if file == STDIN else file.stat(), group, stat.S_IROTH)
            for folder in (
                file.resolve() if file.is_symlink() else real(file.parent) / "_"
            ).parents:
                if folder in seen:
                    break
                seen.add(folder)
                allowed &= _shared(folder.stat(), group, stat.S_IXOTH)
    return allowed


def _stdin() -> os.stat_result | None:
    try:
        return os.fstat(sys.stdin.fileno())
    except (OSError, ValueError):
        return None


def _shared(status: os.stat_result | None, group: int, access: int) -> int:
    if not status:
        return PRIVATE
    others, members = status.st_mode & access, status.st_mode & access << 3
    by_group = members and (others or status.st_gid == group)
    return PRIVATE | _GROUP * bool(by_group) | _OTHERS * bool(others and members)
