"""Building the full KB from NCBI's dump."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import exists, select

from taxalink.errors import TaxalinkError
from taxalink.files import replacing
from taxalink.kb import schema
from taxalink.kb.database import Database, is_kb_file, locked, open_kb
from taxalink.kb.records import CORE, NCBI, ROOT, SCIENTIFIC_NAME, Kind
from taxalink.kb.renewal import bundled
from taxalink.kb.schema import kinds, names, taxa
from taxalink.kb.taxdump import NCBI_URL, DamagedDumpError, DumpFile, Record, download, read_dump
from taxalink.kb.writer import CarriedEdits, Edits, Writer, drafting

log = logging.getLogger(__name__)

_TABLES = {"nodes.dmp": taxa, "division.dmp": schema.divisions, "merged.dmp": schema.retired}
_ENGLISH = ("common name", "genbank common name", "blast name")


def build(
    taxdump: Path | str | None,
    path: Path | str,
    *,
    url: str = NCBI_URL,
    lexicon: bool = True,
) -> None:
    """Write the whole dump and the bundled lexicon to `path`, keeping the edits made there.

    With no `taxdump`, it is downloaded from `url`.
    """
    path = Path(path)
    if path.resolve() == CORE.resolve():
        raise TaxalinkError(f"{path}: this is the package's own core. Choose another name.")
    if _has_content(path):
        if not is_kb_file(path):
            raise TaxalinkError(
                f"{path}: this exists and is not a taxalink KB. Choose another name."
            )
        with closing(open_kb(path)) as old:
            Edits.of(old)  # so that a KB whose edits cannot be read is refused before the long work
    with ExitStack() as held, replacing(path) as draft, drafting(draft) as writer:
        with TemporaryDirectory(dir=draft.parent) as scratch:
            if taxdump is None:
                log.info("Downloading %s", url)
            source = download(url, Path(scratch)) if taxdump is None else Path(taxdump)
            _load_dump(writer, source)
        new, core = bundled() if lexicon else ([], "")
        writer.add_names(new)
        writer.note({"scope": "full", "core": core})
        edits = CarriedEdits()
        if _has_content(path):
            # Read the edits last, and hold the lock until the file is replaced, so none is lost.
            held.enter_context(locked(path))
            with closing(Database(path)) as old:
                edits = CarriedEdits.of(old)
        writer.apply(edits)
        if os.name == "nt":  # Windows cannot replace an open file, so release the lock first
            held.close()


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _load_dump(writer: Writer, source: Path) -> None:
    try:
        for file in read_dump(source):
            log.info("Reading %s", file.name)
            _load(writer, file)
    except sqlite3.IntegrityError:
        raise DamagedDumpError(source, "an id is listed twice") from None
    log.info("Indexing names")
    writer.index_ncbi()
    if missing := _missing_rows(writer.database):
        raise DamagedDumpError(source, missing)


def _load(writer: Writer, file: DumpFile) -> None:
    add = writer.database.add
    if file.name == "names.dmp":
        add(names, _name_rows(writer, file.records))
    elif file.name == "delnodes.dmp":
        add(schema.retired, ((taxid, None) for (taxid,) in file.records))
    else:
        add(_TABLES[file.name], file.records)
    if file.name == "nodes.dmp":
        writer.note({"dump_date": str(file.modified)})


def _name_rows(writer: Writer, records: Iterator[Record]) -> Iterator[tuple[object, ...]]:
    @cache
    def kind(name_class: str) -> int:
        return writer.kind_id(Kind(name_class, "en" if name_class in _ENGLISH else None, NCBI))

    for taxid, text, name_class in records:
        yield None, text, taxid, kind(name_class), False


def _missing_rows(database: Database) -> str | None:
    """A message that says what the dump lacks, if one of its files was cut between two rows."""
    scientific = select(kinds.c.id).where(kinds.c.name == SCIENTIFIC_NAME).scalar_subquery()
    is_scientific = names.c.kind == scientific
    parent = taxa.alias()
    faults = {
        "nodes.dmp has no root": ~exists().where(taxa.c.taxid == ROOT),
        "nodes.dmp lacks taxa that it gives as parents": exists(
            select(taxa.c.parent).where(taxa.c.parent.not_in(select(parent.c.taxid)))
        ),
        "nodes.dmp lacks taxa that names.dmp has": exists().where(
            is_scientific, names.c.concept.not_in(select(taxa.c.taxid))
        ),
        "names.dmp lacks taxa that nodes.dmp has": exists(
            select(taxa).where(~exists().where(names.c.concept == taxa.c.taxid, is_scientific))
        ),
    }
    return next((cause for cause, test in faults.items() if database.value(select(test))), None)
