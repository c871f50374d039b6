"""Reading text in any supported encoding, and writing files atomically."""

import io
import os
import shutil
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, BinaryIO, Literal, TypeVar

import charset_normalizer

from taxalink.support.errors import TaxalinkError

LARGEST_ARCHIVE = 10 * 10**9  # bytes unpacked
LONGEST_LINE, _SAMPLE = 10**8, 2**20
OPEN, PRIVATE = 0o777, 0o700
_SCRATCH, _IN_USE = ".taxalink-", "in-use"
# Almost any bytes are valid Windows-1252. The rest come of mixed encodings, where Latin-1 keeps the
# bytes of UTF-8's Á and Í for later repair.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_CONTROL = bytes([*range(0x09), *range(0x0E, 0x20)])


@dataclass(frozen=True)
class Piped:
    """Data from a pipe, held in memory so that it can be opened repeatedly like a file."""

    stem: str
    data: bytes = field(repr=False)
    suffix: str = ""

    def __str__(self) -> str:
        return self.stem

    def open(self, mode: Literal["rb"]) -> BinaryIO:
        return io.BytesIO(self.data)


File = Path | Piped
AnyFile = TypeVar("AnyFile", bound=File)


def decode(data: bytes, source: str | File) -> str:
    """Decode UTF-8, UTF-16 or Windows-1252, keeping a UTF-8 BOM and every carriage return."""
    text = data.decode(encoding_of(data))
    controls = len(utf8 := text.encode()) - len(utf8.translate(None, _CONTROL))
    if controls > 2 + len(text) / 50:  # notes copied from a PDF do have a few, even NULs
        raise TaxalinkError(f"{source}: this is not a text file. Save it as plain text in UTF-8.")
    return text


def encoding_of(data: bytes) -> str:
    """Return the first supported encoding in which the bytes are valid."""
    # These settings switch off the ranking by how tidy the text looks, which misjudges "38 °".
    return charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=10,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    )[0].encoding


def sample_of(file: BinaryIO) -> bytes:
    """Return a file's first block that is not ASCII, since ASCII fits every encoding."""
    sample = b""
    while sample.isascii() and (more := file.read(_SAMPLE)):
        sample = more + file.readline(LONGEST_LINE)
    return sample + b"\0" * (len(sample) % 2)  # the other half of a line end in UTF-16


def require(path: AnyFile) -> AnyFile:
    """Return the path, or raise an error if it does not exist."""
    if isinstance(path, Path) and not path.exists():
        raise TaxalinkError(f"{path}: no such file or folder. Check the path.")
    return path


def read_text(path: Path) -> str:
    return decode(_file(path).read_bytes(), path)


def read_settings(path: Path, defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Return the defaults, updated from a TOML file if that exists."""
    try:
        own = tomllib.loads(read_text(path).removeprefix("\ufeff")) if path.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise TaxalinkError(f"{path}: not valid TOML: {error}. Correct that line.") from None
    return overlaid(defaults, own, path)


def overlaid(
    defaults: Mapping[str, Any], own: Mapping[str, Any], path: Path | str
) -> dict[str, Any]:
    """Return the defaults updated with `own`. A key that the defaults lack is an error."""
    if unknown := own.keys() - defaults.keys():
        raise TaxalinkError(
            f"{path}: '{min(unknown)}' is not a setting. Use: {', '.join(defaults)}."
        )
    return {**defaults, **own}


def read_lines(path: File) -> Iterator[str]:
    """Yield the lines of a file of any size, with their line ends and without a BOM."""
    with _file(path).open("rb") as file:
        decode(sample := sample_of(file), path)  # to refuse a binary file
    try:
        with io.TextIOWrapper(path.open("rb"), encoding_of(sample), newline="") as lines:
            line = lines.readline(LONGEST_LINE).removeprefix("\ufeff")
            while line:
                if len(line) >= LONGEST_LINE - 1:
                    raise TaxalinkError(f"{path}: a line is past the limit of 100 MB. Cut it.")
                yield line
                line = lines.readline(LONGEST_LINE)
    except UnicodeDecodeError:
        raise TaxalinkError(f"{path}: this mixes encodings. Save all of it as UTF-8.") from None


def _file(path: AnyFile) -> AnyFile:
    if isinstance(path, Path) and require(path).is_dir():
        raise TaxalinkError(f"{path}: this is a folder. Give a file.")
    return path


def check_unpacked(archive: File | str, size: int, limit: int = LARGEST_ARCHIVE) -> None:
    """Refuse an archive whose unpacked size is over the limit."""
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
    path: Path,
    *,
    folder: bool = False,
    empty: bool = False,
    drafts: Path | None = None,
    permissions: int = OPEN,
) -> Iterator[Path]:
    """Yield a draft path that takes the place of `path` if the block succeeds.

    Enter it before long work: a target that cannot be written fails here. The draft lies beside
    the target, or in `drafts`. The result has no permission beyond those given.
    """
    check_target(path, folder=folder, empty=empty)
    target = path.resolve()
    with _scratch(drafts or target.parent, path) as scratch:
        draft, previous = scratch / "draft", scratch / "previous"
        yield draft
        if target.exists():
            shutil.copymode(target, draft)  # results that were private stay private
        for part in (draft, *draft.rglob("*")) if permissions != OPEN else ():
            if not part.is_symlink():
                part.chmod(part.stat().st_mode & permissions)
        try:
            if target.is_dir():
                target.rename(previous)  # no rename replaces a folder that has files
            draft.replace(target)
        finally:
            if previous.exists() and not target.exists():
                previous.rename(target)


@contextmanager
def _scratch(folder: Path, target: Path) -> Iterator[Path]:
    """Yield a private temporary folder. It is locked, so later runs can tell if it is abandoned."""
    from filelock import FileLock, Timeout

    for marker in folder.glob(f"{_SCRATCH}*/{_IN_USE}"):
        with suppress(Timeout, OSError), FileLock(marker.with_name("lock"), blocking=False):
            if not marker.with_name("previous").exists():  # which may be the only copy
                shutil.rmtree(marker.parent)
    try:
        scratch = Path(mkdtemp(dir=folder, prefix=_SCRATCH))
    except OSError as error:
        raise TaxalinkError(
            f"{target}: cannot write here ({error.strerror}). Choose another folder."
        ) from None
    try:
        with FileLock(scratch / "lock"):
            (scratch / _IN_USE).touch()
            yield scratch
            (scratch / _IN_USE).unlink()
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
