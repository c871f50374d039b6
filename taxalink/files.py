"""Reading text as users save it, and writing without leaving half a result."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import charset_normalizer

from taxalink.errors import TaxalinkError

LARGEST_ARCHIVE = 10 * 10**9  # bytes unpacked
_LONGEST_LINE, _SAMPLE = 10**8, 2**20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # almost any bytes are valid in the last
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")


def decode(data: bytes, source: str | Path) -> str:
    """Decode UTF-8, UTF-16 or Windows-1252, keeping a UTF-8 BOM and every carriage return."""
    return data.decode(_encoding(data, source))


def _encoding(data: bytes, source: str | Path) -> str:
    # The library's own ranking goes by how tidy the text looks, which misjudges a terse "38 °".
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False
    )
    encoding = min((match.encoding for match in matches), key=_ENCODINGS.index, default=None)
    # Notes copied from a PDF do have a few control characters, even NULs.
    if not encoding or len(_CONTROL.findall(text := data.decode(encoding))) > 2 + len(text) / 50:
        raise TaxalinkError(f"{source}: this is not a text file. Save it as plain text in UTF-8.")
    return encoding


def require(path: Path) -> Path:
    """Return the path, which must exist."""
    if not path.exists():
        raise TaxalinkError(f"{path}: no such file or folder. Check the path.")
    return path


def read_text(path: Path) -> str:
    return decode(_file(path).read_bytes(), path)


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a file of any size, with their ends and without a BOM."""
    with _file(path).open("rb") as file:
        sample = b""  # the first stretch that is not ASCII, which all three could be
        while sample.isascii() and (more := file.read(_SAMPLE)):
            sample = more + file.readline(_LONGEST_LINE)
        sample += b"\0" * (len(sample) % 2)  # the other half of a line end in UTF-16
    try:
        with path.open(encoding=_encoding(sample, path), newline="") as lines:
            line = lines.readline(_LONGEST_LINE).removeprefix("\ufeff")
            while line:
                if len(line) >= _LONGEST_LINE - 1:
                    raise TaxalinkError(f"{path}: a line is past the limit of 100 MB. Cut it.")
                yield line
                line = lines.readline(_LONGEST_LINE)
    except UnicodeDecodeError:
        raise TaxalinkError(f"{path}: this mixes encodings. Save all of it as UTF-8.") from None


def _file(path: Path) -> Path:
    if require(path).is_dir():
        raise TaxalinkError(f"{path}: this is a folder. Give a file.")
    return path


def check_unpacked(archive: Path | str, size: int, limit: int = LARGEST_ARCHIVE) -> None:
    if size > limit:
        raise TaxalinkError(
            f"{archive}: this unpacks to more than the limit of {limit // 10**9} GB. "
            "Check that it is the right file."
        )


def check_target(path: Path, *, folder: bool = False, empty: bool = False) -> None:
    """Refuse a path that cannot be written; with `empty`, also a folder that has files."""
    target = path.resolve()
    if not target.parent.is_dir():
        raise TaxalinkError(f"{path}: its folder does not exist. Create it, or check the path.")
    if target.exists() and not (target.is_dir() if folder else target.is_file()):
        kind = "folder" if folder else "regular file"
        raise TaxalinkError(f"{path}: this exists and is not a {kind}. Choose another name.")
    if empty and target.is_dir() and any(target.iterdir()):
        raise TaxalinkError(f"{path}: this folder has files. Choose another name, or delete it.")
    if not os.access(target.parent, os.W_OK):
        raise TaxalinkError(f"{path}: cannot write here. Choose another folder.")


@contextmanager
def replacing(
    path: Path, *, folder: bool = False, empty: bool = False, drafts: Path | None = None
) -> Iterator[Path]:
    """Yield a draft path that takes the place of `path` if the block ends well.

    Enter it before long work: a target that cannot be written fails here. The draft lies beside
    the target, or in `drafts`.
    """
    check_target(path, folder=folder, empty=empty)
    target = path.resolve()
    try:
        scratch = TemporaryDirectory(dir=drafts or target.parent, prefix=".taxalink-")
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
