"""Fetching a file whose checksum is known."""

import gzip
import hashlib
import zlib
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import requests
import urllib3

from taxalink.support.errors import TaxalinkError
from taxalink.support.files import check_unpacked, replacing
from taxalink.support.progress import progress

_TIMEOUT = 30  # seconds
_CHUNK = 1 << 16


def fetch(url: str, path: Path, checksum: str | None) -> Path:
    """Download to `path`, and check it if there is a `checksum` such as 'md5:…'."""
    try:
        headers = {"Accept-Encoding": "identity"}
        with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT) as response:
            response.raise_for_status()
            count = int(response.headers.get("Content-Length", 0)) // _CHUNK or None
            chunks = response.raw.stream(_CHUNK, decode_content=checksum is None)
            with path.open("wb") as file:
                file.writelines(progress(chunks, "Downloading", count))
    except requests.HTTPError as error:
        status = error.response.status_code
        raise TaxalinkError(f"{url}: the server answered {status}. Check the address.") from None
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise TaxalinkError(
            f"{url}: the download failed ({type(error).__name__}). Check the address and the "
            "connection, or fetch the file some other way."
        ) from None
    # "Content-Encoding: gzip" may mean that a server compressed the file, or only that it is a .gz.
    if checksum and not _matches(path, checksum):
        if "gzip" in response.headers.get("Content-Encoding", ""):
            _decompress(path, url)
        if not _matches(path, checksum):
            raise TaxalinkError(f"{url}: what arrived does not match its checksum. Try again.")
    return path


def _matches(path: Path, checksum: str) -> bool:
    algorithm, _, digest = checksum.partition(":")
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest() == digest.lower()


def _decompress(path: Path, url: str) -> None:
    packed = path.rename(path.with_name("packed"))
    damaged = suppress(gzip.BadGzipFile, EOFError, zlib.error)  # the checksum will then fail
    with path.open("wb") as file, damaged, gzip.open(packed) as source:
        while file.write(source.read(_CHUNK)):
            check_unpacked(url, file.tell())


def fetch_zip(url: str, folder: Path, checksum: str) -> None:
    """Download a zip archive and unpack it as `folder`, dropping a single top-level folder."""
    with replacing(folder, folder=True, empty=True) as draft:
        unpacked = draft.with_name("unpacked")
        try:
            with ZipFile(fetch(url, draft.with_name("archive.zip"), checksum)) as archive:
                members = [m for m in archive.infolist() if not m.filename.startswith("__MACOSX")]
                check_unpacked(url, sum(member.file_size for member in members))
                archive.extractall(unpacked, members)  # this writes no links, and nothing outside
        except (BadZipFile, zlib.error):
            raise TaxalinkError(f"{url}: this is not a zip archive. Check the address.") from None
        inside = list(unpacked.iterdir())
        (inside[0] if len(inside) == 1 and inside[0].is_dir() else unpacked).rename(draft)
