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

from taxalink.kb.database import Database, fingerprint, is_kb_file, locked, open_kb
from taxalink.kb.name_index import NameIndex
from taxalink.kb.provenance import check_ids_are_ncbis
from taxalink.kb.records import CORE, NCBI, ROOT, Kind
from taxalink.kb.renewal import bundled
from taxalink.kb.schema import divisions, is_scientific, names, retired, taxa
from taxalink.kb.taxdump import NCBI_URL, DamagedDumpError, Record, download, read_dump
from taxalink.kb.taxonomy import Taxonomy
from taxalink.kb.user_edits import Edits, edits_to_carry
from taxalink.kb.writer import Writer, drafting
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import replacing

log = logging.getLogger(__name__)

_TABLES = {
    "nodes.dmp": taxa,
    "division.dmp": divisions,
    "merged.dmp": retired,
    "delnodes.dmp": retired,
}
_TAXIDS = select(taxa.c.taxid).correlate(None)
# What a dump lacks if one of its files was cut between two rows, and the test for it.
_FAULTS = {
    "nodes.dmp has no root": ~exists().where(taxa.c.taxid == ROOT),
    "nodes.dmp lacks taxa that it gives as parents": exists().where(taxa.c.parent.not_in(_TAXIDS)),
    "nodes.dmp lacks taxa that names.dmp has": exists().where(
        is_scientific, names.c.concept.not_in(_TAXIDS)
    ),
    "names.dmp lacks taxa that nodes.dmp has": _TAXIDS.where(
        ~exists().where(names.c.concept == taxa.c.taxid, is_scientific)
    ).exists(),
}
_ENGLISH = ("common name", "genbank common name", "blast name")


def build(
    taxdump: Path | str | None,
    path: Path | str,
    *,
    url: str = NCBI_URL,
    lexicon: bool = True,
) -> None:
    """Write the whole dump and the bundled lexicon to `path`, keeping the edits made there.

    With no `taxdump`, it is downloaded from `url`. A dump whose ids are not NCBI's is refused,
    unless the lexicon is left out.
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
        if lexicon:
            check_ids_are_ncbis(NameIndex(Taxonomy(writer.database)), taxdump or url)
        new, core = bundled() if lexicon else ([], "")
        writer.add_names(new)
        writer.set_facts(scope="full", core=core)
        if _has_content(path):
            # Read the edits last, and hold the lock until the file is replaced, so none is lost.
            held.enter_context(locked(path))
            with closing(Database(path)) as old:
                writer.repeat_edits(*edits_to_carry(old))
                writer.copy_terminologies(old)
        if os.name == "nt":  # Windows cannot replace an open file, so release the lock first
            held.close()


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _load_dump(writer: Writer, source: Path) -> None:
    checksums = {}
    try:
        for file in read_dump(source):
            log.info("Reading %s", file.name)
            if file.name == "names.dmp":
                writer.insert(names, _name_rows(writer, file.records()))
            else:
                writer.insert(_TABLES[file.name], file.records())
            if file.name == "nodes.dmp":
                writer.set_facts(dump_date=str(file.modified))
            checksums[file.name] = file.checksum
    except sqlite3.IntegrityError:
        raise DamagedDumpError(source, "an id is listed twice") from None
    writer.set_facts(dump_checksum=fingerprint(sorted(checksums.items())))
    log.info("Indexing names")
    writer.index_ncbi()
    for cause, test in _FAULTS.items():
        if writer.connection.scalar(select(test)):
            raise DamagedDumpError(source, cause)


def _name_rows(writer: Writer, records: Iterator[Record]) -> Iterator[Record]:
    @cache
    def kind(name_class: str) -> int:
        return writer.kind_id(Kind(name_class, "en" if name_class in _ENGLISH else None, NCBI))

    for taxid, text, name_class in records:
        yield None, text, taxid, kind(name_class), 0
