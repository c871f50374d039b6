"""Reading text as users save it, and writing without leaving half a result."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import charset_normalizer

from taxalink.errors import TaxalinkError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # almost any bytes are valid in the last
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")


def decode(data: bytes, source: str | Path) -> str:
    """Decode UTF-8, UTF-16 or Windows-1252, keeping a UTF-8 BOM and every carriage return."""
    # The library's own ranking goes by how tidy the text looks, which misjudges a terse "38 °".
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False
    )
    encoding = min((match.encoding for match in matches), key=_ENCODINGS.index, default=None)
    text = data.decode(encoding) if encoding else None
    # Notes copied from a PDF do have a few control characters, even NULs.
    if text is None or len(_CONTROL.findall(text)) > 2 + len(text) / 50:
        raise TaxalinkError(f"{source}: this is not a text file. Save it as plain text in UTF-8.")
    return text


def require(path: Path) -> Path:
    """Return the path, which must exist."""
    if not path.exists():
        raise TaxalinkError(f"{path}: no such file or folder. Check the path.")
    return path


def read_text(path: Path) -> str:
    if require(path).is_dir():
        raise TaxalinkError(f"{path}: this is a folder. Give a file.")
    return decode(path.read_bytes(), path)


@contextmanager
def replacing(path: Path, *, folder: bool = False) -> Iterator[Path]:
    """Yield a draft path that takes the place of `path` if the block ends well.

    Enter it before long work: a target that cannot be written fails here.
    """
    target = path.resolve()
    if not target.parent.is_dir():
        raise TaxalinkError(f"{path}: its folder does not exist. Create it, or check the path.")
    if target.exists() and not (target.is_dir() if folder else target.is_file()):
        kind = "folder" if folder else "regular file"
        raise TaxalinkError(f"{path}: this exists and is not a {kind}. Choose another name.")
    try:
        scratch = TemporaryDirectory(dir=target.parent, prefix=".taxalink-")
    except OSError as error:
        raise TaxalinkError(
            f"{path}: cannot write here ({error.strerror}). Choose another folder."
        ) from None
    with scratch:
        draft, previous = Path(scratch.name, "draft"), Path(scratch.name, "previous")
        yield draft
        if target.exists():
            shutil.copymode(target, draft)  # results that were private stay private
        try:
            if target.is_dir():
                target.rename(previous)  # no rename replaces a folder that has files
            draft.replace(target)
        finally:
            if previous.exists() and not target.exists():
                previous.rename(target)
