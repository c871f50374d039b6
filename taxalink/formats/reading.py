"""Reading mentions from any file that `annotate` writes, or from a result in Python."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from taxalink.core import Document
from taxalink.formats.dataframes import as_frame
from taxalink.formats.folders import TEXT_FOLDER, is_brat
from taxalink.formats.jsonl import jsonl_records, read_jsonl
from taxalink.formats.lists import Documents
from taxalink.formats.livingner import mention_table
from taxalink.formats.record import RecordLayout, own_attributes
from taxalink.formats.results import Results
from taxalink.formats.source import (
    AUDIT_ANSWERS,
    AUDIT_CHOSEN,
    AUDIT_RANDOM,
    DATABASE_SUFFIXES,
    JSON_LINES,
    PARQUET,
)
from taxalink.formats.submission import table_results
from taxalink.formats.table import Table, read_table
from taxalink.formats.tools.exports import gold_of, tasks_in, tool_of
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import require

MentionSource = Any
"""A path, a DataFrame in the columns of Parquet output, or documents with their mentions."""

_NOT_READ = (".html", ".htm", ".conll")


def read_mentions(
    source: MentionSource, *, strict_codes: bool = False, attributes: bool = False
) -> Results:
    """Read mentions from a path or a Python object. `table_results` explains the keywords."""
    found = source if isinstance(source, Table | Results) else open_results(source)
    if isinstance(found, Results):
        return found
    return table_results(found, strict_codes=strict_codes, attributes=attributes)


def open_results(source: MentionSource) -> Table | Results:
    """Open results. A table is returned unparsed, since it may hold clinical impact."""
    if isinstance(source, str | PathLike):
        return _open_path(require(Path(audit_part(source, AUDIT_RANDOM))))
    if frame := as_frame(source):
        return frame.table()
    documents = list(source) if isinstance(source, Iterable) else [source]
    if not all(isinstance(note, Document) for note in documents):
        raise TaxalinkError("mentions must be a path, a DataFrame or a list of Documents.")
    if isinstance(source, Documents):
        return Results.of("the documents", documents, source.layout)
    own = own_attributes(m.attributes for note in documents for m in note.mentions)
    kept = dict.fromkeys(name for note in documents for name in note.metadata)
    return Results.of("the documents", documents, RecordLayout(own, kept))


def has_texts_and_mentions(path: Path) -> bool:
    """Return whether a file is gold by itself: a tool's export, a DocBin or an audit's."""
    if path.suffix.lower() in JSON_LINES and path.is_file():
        with suppress(TaxalinkError, TypeError):
            for _, first in islice(jsonl_records(path), 1):
                if "checked" in first:
                    return True
    return path.suffix.lower() == ".spacy" or bool(tool_of(path))


def audit_part(source: MentionSource, part: str) -> MentionSource:
    """Return one file of gold if the source is an audit's folder, and otherwise the source."""
    if not (isinstance(source, str | PathLike) and Path(source, AUDIT_ANSWERS).is_file()):
        return source
    if not (path := Path(source, part)).is_file():
        how = "with" if part == AUDIT_CHOSEN else "without"
        raise TaxalinkError(f"{source}: this audit has no {part} yet. Run 'audit' {how} --teach.")
    return path


def _open_path(path: Path) -> Table | Results:
    suffix, folder = path.suffix.lower(), path.is_dir()
    if folder and (
        is_brat(path) or (path / TEXT_FOLDER).is_dir() or not any(path.rglob(f"*{PARQUET}"))
    ):
        return mention_table(path)
    if folder or suffix == PARQUET:
        from taxalink.formats.parquet import read_parquet

        return read_parquet(path)
    if suffix in DATABASE_SUFFIXES:
        from taxalink.formats.results_database import read_database

        return read_database(path)
    if suffix == ".spacy":
        from taxalink.formats.docbin import read_docbin

        return read_docbin(path)
    if tool := tool_of(path):
        return Results.of(path, gold_of(path, tasks_in(path, tool)), RecordLayout())
    if suffix in _NOT_READ:
        raise TaxalinkError(f"{path}: {suffix} is not read back. Give JSONL, Parquet, CSV or TSV.")
    return read_jsonl(path) if suffix in (*JSON_LINES, ".json") else read_table(path)
