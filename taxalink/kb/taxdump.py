"""NCBI's dump format: fields end in tab, bar, tab and rows in tab, bar, newline."""

import gzip
import io
import lzma
import re
import tarfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path, PurePosixPath
from typing import IO

from taxalink.support.errors import TaxalinkError
from taxalink.support.files import check_unpacked, require

NCBI_URL = "https://ftp.ncbi.nlm.nih.gov/pub/taxonomy/taxdump.tar.gz"
# The fields that are read, by position and type. `new_taxdump` has more after them.
_FIELDS: dict[str, dict[int, type[int] | type[str]]] = {
    "nodes.dmp": {0: int, 1: int, 2: str, 4: int},  # taxid, parent, rank, division
    "names.dmp": {0: int, 1: str, 3: str},  # taxid, name, name class
    "division.dmp": {0: int, 2: str},
    "merged.dmp": {0: int, 1: int},
    "delnodes.dmp": {0: int},
}
_REQUIRED = ("nodes.dmp", "names.dmp")
_BROKEN_ARCHIVE = (tarfile.TarError, EOFError, lzma.LZMAError, zlib.error, gzip.BadGzipFile)

Record = tuple[int | str, ...]


class DamagedDumpError(TaxalinkError):
    def __init__(self, source: Path, cause: str) -> None:
        super().__init__(f"{source}: {cause}. The dump is truncated or damaged: download it again.")


@dataclass(frozen=True)
class DumpFile:
    name: str
    modified: date
    records: Iterator[Record]
    """A stream: read it to the end before asking for the next file."""


def download(url: str, folder: Path) -> Path:
    """Fetch a dump, and check it against the md5 file that NCBI keeps beside it."""
    from taxalink.support.downloads import fetch

    listed = fetch(f"{url}.md5", folder / "md5", None).read_bytes()
    if not (md5 := re.match(rb"[0-9a-fA-F]{32}\b", listed)):
        raise TaxalinkError(f"{url}.md5: this holds no md5 sum. Check the address and any proxy.")
    return fetch(url, folder / "taxdump.tar.gz", f"md5:{md5[0].decode()}")


def read_dump(source: Path) -> Iterator[DumpFile]:
    """The files of a dump folder or tar archive, in the order stored, with nothing unpacked."""
    streams = _folder(source) if require(source).is_dir() else _archive(source)
    seen = set()
    for name, timestamp, stream in streams:
        if name in seen:
            raise TaxalinkError(f"{source}: it holds {name} twice. Give one dump.")
        seen.add(name)
        modified = datetime.fromtimestamp(timestamp, UTC).date()
        yield DumpFile(name, modified, _records(source, name, stream))
    if missing := [name for name in _REQUIRED if name not in seen]:
        raise TaxalinkError(
            f"{source}: no {' or '.join(missing)} inside. Give NCBI's whole taxdump.tar.gz, "
            "or the folder it unpacks to."
        )


def _folder(source: Path) -> Iterator[tuple[str, float, IO[bytes]]]:
    for name in _FIELDS:
        if (path := source / name).is_file():
            with path.open("rb") as stream:
                yield name, path.stat().st_mtime, stream


def _archive(source: Path) -> Iterator[tuple[str, float, IO[bytes]]]:
    try:
        if not tarfile.is_tarfile(source):
            raise TaxalinkError(
                f"{source}: not a tar archive, or a truncated one. Give NCBI's taxdump.tar.gz, "
                "or the folder it unpacks to."
            )
        with tarfile.open(source) as archive:
            for member in archive:
                check_unpacked(source, member.offset_data + member.size)
                name = PurePosixPath(member.name).name
                if name in _FIELDS and member.isfile() and (stream := archive.extractfile(member)):
                    yield name, member.mtime, stream
            # tarfile stops at the first header it cannot read, and short of the checksum.
            if not archive.fileobj.read(2**24):
                raise EOFError
    except _BROKEN_ARCHIVE:
        raise DamagedDumpError(source, "the archive cannot be read to its end") from None


def _records(source: Path, name: str, stream: IO[bytes]) -> Iterator[Record]:
    fields = list(_FIELDS[name].items())
    number = 0
    try:
        for line in io.TextIOWrapper(stream, encoding="utf-8-sig"):
            if line.endswith(("\t|\n", "\t|")):
                cells = line.rstrip("\n")[:-2].split("\t|\t")
                yield tuple([convert(cells[position]) for position, convert in fields])
            elif line.strip():
                raise ValueError
            number += 1
    except UnicodeDecodeError:
        raise DamagedDumpError(source, f"{name} is not UTF-8 text") from None
    except (ValueError, IndexError):
        raise DamagedDumpError(source, f"line {number + 1} of {name} is not a whole row") from None
    except _BROKEN_ARCHIVE:
        raise DamagedDumpError(source, f"the archive breaks off inside {name}") from None
