"""File permissions that make an output no more readable than the notes that it quotes."""

import os
import stat
import sys
from functools import cache
from itertools import chain
from pathlib import Path

from taxalink.formats.notes import STDIN, Notes
from taxalink.support.files import OPEN, PRIVATE

_GROUP, _OTHERS = stat.S_IRWXG, stat.S_IRWXO


def permissions(output: Path, *read: Notes, table: Path | None = None) -> int:
    """Return the widest mode for the output that lets in only those who can read every note.

    Notes from memory count as private. `table` is a file of mentions, which also quotes notes.
    """
    if any(notes.in_memory for notes in read):
        return PRIVATE
    beside, allowed = output.resolve().parent, OPEN
    parent = beside.stat()
    group = parent.st_gid if parent.st_mode & stat.S_ISGID or os.name == "nt" else os.getegid()
    real = cache(Path.resolve)
    seen = {beside, *beside.parents}  # these folders restrict the output and the notes alike
    named = (path for notes in read for path in notes.inputs if not path.is_dir())
    for file in chain(named, filter(None, [table]), *(notes.files() for notes in read)):
        if file == STDIN or file.exists():
            status = stdin_status() if file == STDIN else file.stat()
            allowed &= _shared(status, group, stat.S_IROTH)
            location = file.resolve() if file.is_symlink() else real(file.parent) / file.name
            for folder in location.parents:
                if folder in seen:
                    break
                seen.add(folder)
                allowed &= _shared(folder.stat(), group, stat.S_IXOTH)
    return allowed


def stdin_status() -> os.stat_result | None:
    try:
        return os.fstat(sys.stdin.fileno())
    except (OSError, ValueError):
        return None


def _shared(status: os.stat_result | None, group: int, access: int) -> int:
    """Return a mode for the owner, and for the group and others if they have this `access`."""
    if not status:
        return PRIVATE
    others, members = status.st_mode & access, status.st_mode & access << 3
    by_group = members and (others or status.st_gid == group)
    return PRIVATE | _GROUP * bool(by_group) | _OTHERS * bool(others and members)
