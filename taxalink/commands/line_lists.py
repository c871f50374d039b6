"""Writing a line list, which replaces only one that nobody has changed.

A hidden file beside each list holds the checksum that the list had when it was written.
"""

import hashlib
from pathlib import Path

from taxalink.commands.output import write_rows
from taxalink.formats.lists import Rows
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import replacing


def protect_edits(path: Path) -> None:
    """Refuse a path that holds anything but a line list as `find` wrote it."""
    if not (path.is_file() and path.stat().st_size):
        return
    seal = _seal(path)
    if not seal.is_file():
        cause = "this exists, and is no line list that is known to be unedited"
    elif seal.read_bytes() != _checksum(path):
        cause = "this line list was edited after it was written"
    else:
        return
    raise TaxalinkError(f"{path}: {cause}. Choose another name, or delete it.")


def write_line_list(rows: Rows, path: Path, source: Path) -> None:
    protect_edits(path)  # again, since the search may have taken long
    with replacing(_seal(path)) as seal:
        write_rows(rows, path, source)
        seal.write_bytes(_checksum(path))


def _seal(path: Path) -> Path:
    target = path.resolve()
    return target.with_name(f".{target.name}.sha256")


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()
