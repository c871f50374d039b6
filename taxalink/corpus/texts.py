"""Notes as text files, folders of them, or standard input."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

from taxalink.corpus.document import Document
from taxalink.errors import TaxalinkError
from taxalink.files import decode, read_text, require

STDIN = Path("-")
TEXT_FOLDER = "text-files"
# These would decode, and then pass for one long note.
_NOT_NOTES = {".csv", ".tsv", ".json", ".jsonl", ".ann", ".rtf", ".pdf"}
_UNWRITABLE = re.compile(r"[\x00-\x1f\ud800-\udfff]")


def read_notes(inputs: Iterable[Path]) -> list[Document]:
    """Read every note, in the order given and by file name within a folder."""
    paths: dict[str, Path] = {}
    for path in (path for source in inputs for path in _note_files(source)):
        name = note_name(path.name) if path != STDIN else "stdin"
        if _UNWRITABLE.search(name):
            raise TaxalinkError(
                f"{str(path)!r}: the name has a control character or is not UTF-8. Rename the file."
            )
        if name in paths:
            raise TaxalinkError(
                f"{paths[name]} and {path} would both be called '{name}' in the results. "
                "Rename one, or run them apart."
            )
        paths[name] = path
    return [Document(name, _read(path)) for name, path in paths.items()]


def note_name(filename: str) -> str:
    """What results call a note: its file name without `.txt`."""
    return filename[:-4] if filename.lower().endswith(".txt") else filename


def _read(path: Path) -> str:
    return decode(sys.stdin.buffer.read(), "stdin") if path == STDIN else read_text(path)


def _note_files(source: Path) -> list[Path]:
    if source == STDIN:
        return [source]
    if not require(source).is_dir():
        if source.suffix.lower() in _NOT_NOTES:
            raise TaxalinkError(
                f"{source}: a {source.suffix} file is not a plain-text note. "
                "Save each note as a .txt file."
            )
        return [source]
    folder = source / TEXT_FOLDER if (source / TEXT_FOLDER).is_dir() else source
    files = [
        path
        for path in folder.iterdir()
        # Hidden files include the "._name.txt" that macOS leaves on shared drives.
        if path.suffix.lower() == ".txt" and not path.name.startswith(".")
    ]
    if not files:
        raise TaxalinkError(
            f"{folder}: no .txt files in this folder. Give the folder that holds the notes."
        )
    return sorted(files, key=lambda path: path.name)
