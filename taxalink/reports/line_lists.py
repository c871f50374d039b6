"""Writing rows to a file, and never over one that a person has edited."""

import hashlib
import logging
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path
from typing import Any

from taxalink.formats.jsonl import as_json
from taxalink.formats.lists import Records, Rows
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import replacing
from taxalink.support.spreadsheet import write_csv, write_xlsx

log = logging.getLogger(__name__)

_ROW_SUFFIXES = (".xlsx", ".csv", ".tsv", ".jsonl", ".parquet")


def protect_edits(path: Path) -> None:
    """Refuse to replace any file but an unedited line list that `find` wrote."""
    if not (path.is_file() and path.stat().st_size):
        return
    seal = _seal(path)
    if not seal.is_file():
        cause = "this exists, and is not known to be an unedited line list"
    elif seal.read_bytes() != _checksum(path):
        cause = "this line list was edited after it was written"
    else:
        return
    raise TaxalinkError(f"{path}: {cause}. Choose another name, or delete it.")


def write_line_list(rows: Rows, path: Path, mode: int) -> None:
    protect_edits(path)  # again, since the search may have taken long
    with replacing(_seal(path)) as seal:
        _write_rows(rows, path, mode)
        seal.write_bytes(_checksum(path))


def _seal(path: Path) -> Path:
    """Return the hidden file that holds the checksum of a line list as it was written."""
    target = path.resolve()
    return target.with_name(f".{target.name}.sha256")


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()


def _write_rows(rows: Rows, path: Path, mode: int) -> None:
    """Write rows in the format of the path's extension, with no permission beyond `mode`."""
    if (suffix := path.suffix.lower()) not in _ROW_SUFFIXES:
        raise TaxalinkError(f"{path}: unknown extension. Use one of {', '.join(_ROW_SUFFIXES)}.")
    numbers = count()
    lines: Iterator[Any] = chain(
        [rows.columns], (list(row) for row, _ in zip(rows.cells, numbers, strict=False))
    )
    with replacing(path, permissions=mode) as draft:
        if suffix == ".xlsx":
            write_xlsx(list(lines), draft)
        elif suffix == ".parquet":
            Records(next(lines), lines).to_pandas().to_parquet(draft, index=False)
        else:
            with draft.open("w", encoding="utf-8", newline="\n") as file:
                if suffix == ".jsonl":
                    file.writelines(f"{as_json(row)}\n" for row in Records(next(lines), lines))
                else:
                    write_csv(lines, file, "," if suffix == ".csv" else "\t")
    log.info(f"Wrote {path}. Rows: {next(numbers)}.")
