"""Building the full KB from NCBI's dump."""

import hashlib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from sqlalchemy import Connection, Text, cast, exists, func, select
from sqlalchemy.exc import IntegrityError, OperationalError

from taxalink.errors import TaxalinkError
from taxalink.files import replacing
from taxalink.kb import schema
from taxalink.kb.location import CORE
from taxalink.kb.records import NCBI, ROOT, SCIENTIFIC_NAME, Kind, Lexicon
from taxalink.kb.schema import kinds, names, taxa
from taxalink.kb.store import KnowledgeBase, is_kb_file
from taxalink.kb.taxdump import DamagedDumpError, DumpFile, Record, read_dump
from taxalink.kb.writer import Writer, writing

_TABLES = {"nodes.dmp": taxa, "division.dmp": schema.divisions, "merged.dmp": schema.retired}
_ENGLISH = ("common name", "genbank common name", "blast name")


def build(
    taxdump: Path,
    path: Path,
    *,
    lexicon: Lexicon | None = None,
    report: Callable[[str], None] = lambda message: None,
) -> None:
    """Write the whole dump and a lexicon, by default the bundled one, to `path`."""
    if path.is_file() and path.stat().st_size and not is_kb_file(path):
        raise TaxalinkError(f"{path}: this exists and is not a taxalink KB. Choose another name.")
    if lexicon is None:
        # The core holds the lexicon already resolved, so later renamings at NCBI cannot break it.
        with KnowledgeBase(CORE) as core:
            lexicon = core.lexicon
    try:
        with replacing(path) as draft, writing(draft) as writer:
            dates = {}
            for file in read_dump(taxdump):
                report(f"Reading {file.name}")
                _load(writer, file)
                dates[file.name] = file.modified
            report("Indexing names")
            count = writer.connection.scalar(select(func.count()).select_from(names))
            facts = {"scope": "full", "dump_date": str(dates["nodes.dmp"])}
            writer.finish(lexicon, facts | {"fingerprint": fingerprint(facts, count, lexicon)})
            if gap := _gap(writer.connection):
                raise DamagedDumpError(taxdump, gap)
    except IntegrityError:
        raise DamagedDumpError(taxdump, "an id is listed twice") from None
    except OperationalError as error:
        raise TaxalinkError(
            f"{path}: {error.orig}. A build needs 1 GB free here and in the temporary folder."
        ) from None


def fingerprint(*contents: object) -> str:
    return hashlib.sha256(repr(contents).encode()).hexdigest()[:16]


def _load(writer: Writer, file: DumpFile) -> None:
    if file.name == "names.dmp":
        writer.add(names, _name_rows(writer, file.records))
    elif file.name == "delnodes.dmp":
        writer.add(schema.retired, ((taxid, None) for (taxid,) in file.records))
    else:
        writer.add(_TABLES[file.name], file.records)


def _name_rows(writer: Writer, records: Iterator[Record]) -> Iterator[tuple[object, ...]]:
    @cache
    def kind(name_class: str) -> int:
        return writer.kind_id(Kind(name_class, "en" if name_class in _ENGLISH else None, NCBI))

    for taxid, text, name_class in records:
        yield None, text, str(taxid), kind(name_class), False


def _gap(connection: Connection) -> str | None:
    """What is missing if a file was cut between two rows."""
    scientific = select(kinds.c.id).where(kinds.c.name == SCIENTIFIC_NAME).scalar_subquery()
    is_scientific = names.c.kind == scientific
    parent = taxa.alias()
    faults = {
        "nodes.dmp has no root": ~exists().where(taxa.c.taxid == ROOT),
        "nodes.dmp lacks taxa that it gives as parents": exists(
            select(taxa).where(taxa.c.parent.not_in(select(parent.c.taxid)))
        ),
        "nodes.dmp lacks taxa that names.dmp has": exists().where(
            is_scientific, names.c.code.not_in(select(taxa.c.taxid))
        ),
        "names.dmp lacks taxa that nodes.dmp has": exists(
            select(taxa).where(
                ~exists().where(names.c.code == cast(taxa.c.taxid, Text), is_scientific)
            )
        ),
    }
    return next((cause for cause, test in faults.items() if connection.scalar(select(test))), None)
