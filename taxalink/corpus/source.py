"""A note that has been listed, and is yet to be read."""

import hashlib
import re
import stat
from dataclasses import dataclass, field
from pathlib import Path

from taxalink.corpus.document import LONGEST_NOTE, TOO_LONG, Document
from taxalink.errors import TaxalinkError
from taxalink.files import decode

_UNWRITABLE = re.compile(r"[\x00-\x1f\ud800-\udfff]")


class UnreadableNoteError(TaxalinkError):
    """A fault of one note, which leaves the others sound."""


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    place: str
    """For messages: the file, and the row if it is a table."""
    text: str | None = field(default=None, repr=False)
    """None if `place` is a text file."""
    problem: str = ""

    def read(self) -> Document:
        if self.problem:
            raise self._error(self.problem)
        if not self.name or _UNWRITABLE.search(self.name):
            raise self._error("the note's name is empty, or has a control character. Rename it.")
        if self.text is not None:
            if len(self.text) > LONGEST_NOTE:
                raise self._error(TOO_LONG)
            return Document(self.name, self.text)
        data = self._bytes()
        try:
            return Document(self.name, decode(data, self.place))
        except TaxalinkError as error:
            raise UnreadableNoteError(str(error)) from None

    def digest(self) -> bytes:
        """It changes if the note does."""
        try:
            content = self._bytes() if self.text is None else self.text.encode()
        except UnreadableNoteError:
            content = b"\0"
        return hashlib.sha256(ascii((self.name, self.problem)).encode() + content).digest()

    def _bytes(self) -> bytes:
        try:
            status = Path(self.place).stat()
            if not stat.S_ISREG(status.st_mode):
                raise self._error("this is not a regular file. Move it away.")
            if status.st_size > LONGEST_NOTE:
                raise self._error(TOO_LONG)
            return Path(self.place).read_bytes()
        except OSError as error:
            raise self._error(f"{error.strerror}.") from None

    def _error(self, problem: str) -> UnreadableNoteError:
        place = repr(self.place) if _UNWRITABLE.search(self.place) else self.place
        return UnreadableNoteError(f"{place}: {problem}")
