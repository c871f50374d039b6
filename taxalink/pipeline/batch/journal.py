"""A run's results so far, kept in a folder beside its output so that it can resume."""

import json
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from taxalink.support.errors import TaxalinkError

_LINES, _LOCK, _DRAFTS = "journal", "lock", "drafts"


class Journal:
    """An append-only file: a line of fingerprints, then a line per note, each with a checksum."""

    def __init__(self, folder: Path, file: BinaryIO, fingerprints: Mapping[str, str]) -> None:
        self.drafts = folder / _DRAFTS
        """The folder where the output is written until it is complete."""
        self._file = file
        lines = self._whole_lines()
        first, self.done = next(lines, "{}"), sum(1 for _ in lines)
        earlier = json.loads(first)
        changed = [part for part, value in fingerprints.items() if earlier.get(part) != value]
        if self.done and changed:
            raise TaxalinkError(
                f"{folder}: cannot resume this unfinished run, because the {' and '.join(changed)} "
                "changed. Undo the change, or delete that folder to start afresh."
            )
        file.truncate(file.tell() if self.done else 0)  # a kill or a full disk tears the last line
        if not self.done:
            self._write(json.dumps(fingerprints))
        shutil.rmtree(self.drafts, ignore_errors=True)
        self.drafts.mkdir()

    def earlier(self) -> Iterator[str]:
        """Return the results of earlier runs. Read them all before adding any."""
        lines = self._whole_lines()
        next(lines)
        return lines

    def add(self, result: str) -> None:
        self._write(result)
        self.done += 1

    def forget(self) -> None:
        """Mark the run as having nothing to resume, so that its folder is deleted on exit."""
        self.done = 0

    def _write(self, line: str) -> None:
        self._file.write(_with_checksum(line.encode()))
        self._file.flush()

    def _whole_lines(self) -> Iterator[str]:
        """Yield lines up to the first bad checksum, leaving the file after the last good one."""
        self._file.seek(0)
        for line in self._file:
            if line != _with_checksum(line[:-9]):
                self._file.seek(-len(line), 1)
                return
            yield line[:-9].decode()


def _with_checksum(line: bytes) -> bytes:
    return b"%b%08x\n" % (line, zlib.crc32(line))


@contextmanager
def journal_for(output: Path, fingerprints: Mapping[str, str]) -> Iterator[Journal]:
    """Open an output's journal. Its folder is kept only if the block fails after some results."""
    folder = Path(f"{output.resolve()}.partial")
    folder.mkdir(0o700, exist_ok=True)
    if {path.name for path in folder.iterdir()} - {_LINES, _LOCK, _DRAFTS}:
        raise TaxalinkError(f"{folder}: the run needs this folder, which has other files. Move it.")
    try:
        lock = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise TaxalinkError(f"{output}: another run is writing this. Wait for it.") from None
    journal = None
    try:
        with lock, (folder / _LINES).open("a+b") as file:
            yield (journal := Journal(folder, file, fingerprints))
            journal.forget()
    finally:
        if journal and not journal.done:
            with suppress(OSError):
                shutil.rmtree(folder)
