"""Fetching a file whose checksum is known."""

from pathlib import Path

import pooch
import requests
from tqdm import tqdm

from taxalink.errors import TaxalinkError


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
