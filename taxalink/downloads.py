"""Fetching a file whose checksum is known."""

import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import pooch
import requests
from tqdm import tqdm

from taxalink.errors import TaxalinkError
from taxalink.files import check_unpacked, replacing


def fetch(url: str, path: Path, checksum: str | None) -> Path:
    """Download to `path`, with progress if there is a `checksum` such as 'md5:…' to check."""
    pooch.get_logger().setLevel("WARNING")
    try:
        # pooch's own bar would leave its line open after a failure.
        with tqdm(total=1, unit="B", unit_scale=True, disable=checksum is None) as bar:
            downloader = pooch.HTTPDownloader(progressbar=bar, chunk_size=1 << 16)
            pooch.retrieve(url, checksum, path.name, path.parent, downloader=downloader)
    except requests.HTTPError as error:
        status = error.response.status_code
        raise TaxalinkError(f"{url}: the server answered {status}. Check the address.") from None
    except requests.RequestException as error:
        raise TaxalinkError(
            f"{url}: the download failed ({type(error).__name__}). Check the address and the "
            "connection, or fetch the file some other way."
        ) from None
    except ValueError:
        raise TaxalinkError(
            f"{url}: what arrived does not match its checksum. Try again."
        ) from None
    return path


def fetch_zip(url: str, folder: Path, checksum: str) -> None:
    """Unpack a zip archive as a new folder. If all of it is in one folder, that is the new one."""
    with replacing(folder, folder=True, empty=True) as draft:
        unpacked = draft.with_name("unpacked")
        try:
            with ZipFile(fetch(url, draft.with_name("archive.zip"), checksum)) as archive:
                members = [m for m in archive.infolist() if not m.filename.startswith("__MACOSX")]
                check_unpacked(url, sum(member.file_size for member in members))
                archive.extractall(unpacked, members)  # it writes no link, and nothing outside
        except (BadZipFile, zlib.error):
            raise TaxalinkError(f"{url}: this is not a zip archive. Check the address.") from None
        inside = list(unpacked.iterdir())
        (inside[0] if len(inside) == 1 and inside[0].is_dir() else unpacked).rename(draft)
