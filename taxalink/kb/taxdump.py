"""NCBI's dump format: fields end in tab, bar, tab and rows in tab, bar, newline."""

import gzip
import io
import lzma
import re
import tarfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path, PurePosixPath
from typing import IO, Any

from taxalink.support.errors import TaxalinkError
from taxalink.support.files import check_unpacked, require

NCBI_URL = "https://ftp.ncbi.nlm.nih.gov/pub/taxonomy/taxdump.tar.gz"
Record = tuple[Any, ...]
# For each file, what is read from a row's fields. `new_taxdump` has more fields after them.
_FIELDS: dict[str, Callable[[list[str]], Record]] = {
    "nodes.dmp": lambda f: (int(f[0]), int(f[1]), f[2], int(f[4])),  # taxid, parent, rank, division
    "names.dmp": lambda f: (int(f[0]), f[1], f[3]),  # taxid, name, name class
    "division.dmp": lambda f: (int(f[0]), f[2]),  # id, name
    "merged.dmp": lambda f: (int(f[0]), int(f[1])),  # taxid, successor
    "delnodes.dmp": lambda f: (int(f[0]), None),  # taxid, and no successor
}
_MOST_FIELDS = 5
_REQUIRED = ("nodes.dmp", "names.dmp")
_BROKEN_ARCHIVE = (tarfile.TarError, EOFError, lzma.LZMAError, zlib.error, gzip.BadGzipFile)


class DamagedDumpError(TaxalinkError):
    def __init__(self, source: Path, cause: str) -> None:
        super().__init__(f"{source}: {cause}. The dump is truncated or damaged: download it again.")


@dataclass
class DumpFile:
    """One file of a dump. Read its records to the end before asking for the next file."""

    source: Path
    name: str
    modified: date
    stream: IO[bytes]
    checksum: int = 0
    """The CRC-32 of the text that has been read."""

    def records(self) -> Iterator[Record]:
        source, name, convert = self.source, self.name, _FIELDS[self.name]
        text, number = io.TextIOWrapper(self.stream, encoding="utf-8-sig"), 0
        try:
            while block := text.read(2**16) + text.readline():
                self.checksum = zlib.crc32(block.encode(), self.checksum)
                for line in block.removesuffix("\n").split("\n"):
                    number += 1
                    if line.endswith("\t|"):
                        yield convert(line[:-2].split("\t|\t", _MOST_FIELDS))
                    elif line.strip():
                        raise ValueError
        except UnicodeDecodeError:
            raise DamagedDumpError(source, f"{name} is not UTF-8 text") from None
        except (ValueError, IndexError):
            raise DamagedDumpError(source, f"line {number} of {name} is not a whole row") from None
        except _BROKEN_ARCHIVE:
            raise DamagedDumpError(source, f"the archive breaks off inside {name}") from None


def download(url: str, folder: Path) -> Path:
    """Fetch a dump, and check it against the md5 file that NCBI keeps beside it."""
    from taxalink.support.downloads import fetch

    listed = fetch(f"{url}.md5", folder / "md5", None).read_bytes()
    if not (md5 := re.match(rb"[0-9a-fA-F]{32}\b", listed)):
        raise TaxalinkError(f"{url}.md5: this holds no md5 sum. Check the address and any proxy.")
    return fetch(url, folder / "taxdump.tar.gz", f"md5:{md5[0].decode()}")


def read_dump(source: Path) -> Iterator[DumpFile]:
    """Yield the files of a dump folder or tar archive in the order stored, unpacking nothing."""
    streams = _folder(source) if require(source).is_dir() else _archive(source)
    seen = set()
    for name, timestamp, stream in streams:
        if name in seen:
            raise TaxalinkError(f"{source}: it holds {name} twice. Give one dump.")
        seen.add(name)
        yield DumpFile(source, name, datetime.fromtimestamp(timestamp, UTC).date(), stream)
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
