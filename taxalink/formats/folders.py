"""Listing the notes and tables in a folder and its subfolders."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from taxalink.formats.columns import TableOptions
from taxalink.formats.header import find_table
from taxalink.formats.sheets import Dialect
from taxalink.formats.source import NOTE_SUFFIXES, PARQUET, TABLE_SUFFIXES, UNREAD_SUFFIXES
from taxalink.formats.tally import Tally
from taxalink.support.errors import TaxalinkError

TEXT_FOLDER = "text-files"
_README = re.compile(r"(readme|leeme|léeme|lee me|licen[cs]e|licencia)(\.\w+)?", re.IGNORECASE)
_RESULTS = re.compile(
    r'\ufeff?(filename[\t,](mark|isPet)[\t,]|\{"filename": ".*?", "(mentions|Pet)": |-DOCSTART- '
    r'|\{"filename": "[^"]*", "label": \[[][]'
    r'|\{"meta": \{"filename": |\[\n\{"data": \{"filename": |<View>\n  <Labels name="label" '
    r"|note_nlp_id[\t,]|name[\t,]code[\t,]|note +at +mention |filename +isPet "
    r"|<!doctype html>.*<title>(Annotated notes|Labeling functions)</title>)",
    re.DOTALL,
)
_BESIDE_NOTES = (".ann", ".conf")  # brat's
_ESCAPES = "2E|3C|3E|3A|22|2F|5C|7C|3F|2A|25"
# Characters that some system forbids in a file's name, and a % that would be read as an escape.
_UNSAFE = re.compile(rf'^\.|[<>:"/\\|?*]|%(?={_ESCAPES})')
_ESCAPED = re.compile(f"%({_ESCAPES})")


class Listing(NamedTuple):
    """Sorted paths relative to the folder. They are strings, since there may be a million."""

    notes: list[str]
    tables: list[str]


def note_folder(folder: Path, tally: Tally) -> Path:
    """Return the folder that has the notes: a corpus's text-files/, or else the folder itself."""
    if not (folder / TEXT_FOLDER).is_dir():
        return folder
    for entry in sorted(folder.iterdir()):
        if entry.name != TEXT_FOLDER and not entry.name.startswith(("subtask", ".")):
            tally.add(f"Files and folders left out because they are beside {TEXT_FOLDER}/", entry)
    return folder / TEXT_FOLDER


def list_folder(folder: Path, tally: Tally) -> Listing:
    """List a folder's notes and Parquet files or, if it has neither, its other tables."""
    notes, tables = [], []
    for name in _walk(folder, "", {folder.resolve()}, tally):
        suffix = os.path.splitext(name)[1].lower()  # noqa: PTH122
        if suffix in _BESIDE_NOTES:
            continue
        if suffix != ".txt" and is_result(folder / name):
            tally.add("Files left out because they are taxalink's results", folder / name)
        elif suffix in TABLE_SUFFIXES:
            tables.append(name)
        elif suffix in NOTE_SUFFIXES or suffix in UNREAD_SUFFIXES:
            notes.append(name)
        else:
            tally.add("Files left out because their kind holds no notes", folder / name)
    readmes = {name for name in notes if _README.fullmatch(name.rpartition("/")[2])}
    if tables and len(readmes) == len(notes):
        for name in notes:
            tally.add("Files left out because they describe the tables", folder / name)
        notes = []
    parquet = [name for name in tables if name.lower().endswith(PARQUET)]
    if parquet or any(name.lower().endswith(NOTE_SUFFIXES) for name in notes):
        for name in (name for name in tables if name not in parquet):
            if _may_hold_notes(folder / name):
                notes.append(name)  # reading it as a note fails, so it is not silently skipped
            else:
                tally.add("Tables left out, with no column of notes", folder / name)
        tables = parquet
    if not notes and not tables:
        raise TaxalinkError(
            f"{folder}: no .txt files in this folder, and no other notes or tables. Give the "
            "folder that holds the notes, or a table's file."
        )
    return Listing(sorted(notes), sorted(tables))


def is_brat(folder: Path) -> bool:
    return any(folder.glob("[!.]*.ann"))


def escaped(name: str) -> str:
    """Return a note's name as the stem of its files in a brat folder."""
    return _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", name)


def unescaped(stem: str) -> str:
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), stem)


def is_result(path: Path) -> bool:
    """Return whether taxalink wrote this file, judging by how it begins."""
    with suppress(OSError, ValueError):
        if path.suffix.lower() == PARQUET:
            from pyarrow import parquet

            columns = set(parquet.read_schema(path).names)
            return {"off0", "NCBITax"} <= columns or "note_nlp_id" in columns
        if path.is_file():
            with path.open(encoding="utf-8", errors="replace") as file:
                return path.suffix == ".spacy" or bool(_RESULTS.match(file.read(2000)))
    return False


def _may_hold_notes(table: Path) -> bool:
    if table.suffix.lower() in (".csv", ".tsv", ".tab"):
        with suppress(TaxalinkError):
            return bool(find_table(table, TableOptions().fit, Dialect(), Tally()))
    return True


def _walk(folder: Path, prefix: str, above: set[Path], tally: Tally) -> Iterator[str]:
    with os.scandir(folder) as found:
        entries = sorted(found, key=lambda entry: entry.name)
    # Spark keeps its own files, which begin with _, beside a table.
    spark = any(entry.name.lower().endswith(PARQUET) or "=" in entry.name for entry in entries)
    for entry in entries:
        # These include the "._name.txt" that macOS leaves, and the "~$name" of an open document.
        hidden = entry.name.startswith((".", "~$", "__MACOSX"))
        if hidden or (spark and _is_spark_metadata(entry.name)):
            tally.add("Hidden files and folders left out", entry.path)
        elif not entry.is_dir():
            yield prefix + entry.name
        elif _is_output(path := Path(entry.path)):
            tally.add("Folders left out because taxalink wrote them", path)
        elif (real := path.resolve()) not in above:  # else a link leads back up
            yield from _walk(path, f"{prefix}{entry.name}/", above | {real}, tally)


def _is_spark_metadata(name: str) -> bool:
    return name.startswith("_") and not name.lower().endswith(NOTE_SUFFIXES)


def _is_output(folder: Path) -> bool:
    """Return whether taxalink wrote the folder: a model, an unfinished run or a brat export."""
    if folder.suffix in (".partial", ".checkpoint") or (folder / "taxalink.json").exists():
        return True
    settings = folder / "tools.conf"
    return settings.is_file() and b"NCBITaxon\t<URL>:" in settings.read_bytes()
