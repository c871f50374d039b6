"""A note that has been listed, and is yet to be read."""

import hashlib
import os
import re
import stat
from dataclasses import dataclass, field

from taxalink.core.document import LONGEST_NOTE, TOO_LONG, Document, Metadata
from taxalink.formats.columns import table_suffix
from taxalink.formats.extraction import plain_text
from taxalink.formats.workbook import WORKBOOKS
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import decode

NOTE_SUFFIXES = (".txt", ".docx", ".rtf", ".html", ".htm", ".pdf")
JSON_LINES, PARQUET = (".jsonl", ".ndjson"), ".parquet"
AUDIT_ANSWERS, AUDIT_RANDOM, AUDIT_CHOSEN = "answers.jsonl", "random.jsonl", "chosen.jsonl"
DATABASE_SUFFIXES = (".sqlite", ".sqlite3", ".db")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xls", ".ods", *WORKBOOKS, *JSON_LINES, PARQUET)
# Files that may well be notes, and are of a kind that is not read.
UNREAD_SUFFIXES = (
    *(".doc", ".odt", ".pages", ".wpd", ".xml", ".json", ".hl7", ".msg", ".eml"),
    *(".tif", ".tiff", ".zip", ".gz", ".7z", ".rar"),
)
NEEDS_IDS = (
    "a results database needs the notes' own ids. With a row's or a patient's number, the next "
    "batch would replace these notes."
)
_UNWRITABLE = re.compile(r"[\x00-\x1f\ud800-\udfff]")


class UnreadableNoteError(TaxalinkError):
    """An error in one note, which does not affect the others."""


class UnreadKindError(UnreadableNoteError):
    """The error for a file of an unsupported kind."""


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    place: str
    """For messages: the file, and the row if it is a table."""
    text: str | None = field(default=None, repr=False)
    """The note's text, or None if it must be read from the file `place`."""
    problem: str = ""
    metadata: Metadata = field(default_factory=dict, repr=False)
    has_own_id: bool = True
    """False if another batch may have a different note of this name, such as a row's number."""

    def read(self) -> Document:
        if self.problem:
            raise self._error(self.problem)
        if not self.name or _UNWRITABLE.search(self.name):
            raise self._error("the note's name is empty, or has a control character. Rename it.")
        try:
            stored, text = self._texts()
        except UnreadableNoteError:
            raise
        except TaxalinkError as error:
            raise self._error(str(error).removeprefix(f"{self.place}: ")) from None
        if len(text) > LONGEST_NOTE:
            raise self._error(TOO_LONG)
        return Document(
            self.name, text, stored=None if text == stored else stored, metadata=self.metadata
        )

    def readable(self) -> Document | None:
        try:
            return self.read()
        except UnreadableNoteError:
            return None

    def _texts(self) -> tuple[str, str]:
        """Return the note as stored, and as plain text."""
        if self.text is not None:
            return self.text, plain_text(self.text) if len(self.text) <= LONGEST_NOTE else self.text
        suffix = os.path.splitext(self.place)[1].lower()  # noqa: PTH122
        if suffix in (*UNREAD_SUFFIXES, ".ann"):
            raise self._error(
                f"a {suffix} file is not a plain-text note, and is not read. Save each note as "
                ".txt or .docx, or all as a table: CSV, TSV, xlsx, JSONL or Parquet.",
                UnreadKindError,
            )
        if suffix == ".docx":
            from taxalink.formats.markup.word import word_text

            return "", word_text(self._bytes())
        if suffix == ".pdf":
            from taxalink.formats.markup.pdf import pdf_text

            try:
                return "", pdf_text(self._bytes())
            except UnreadableNoteError:
                raise
            except TaxalinkError as error:
                raise self._error(str(error), UnreadKindError) from None
        if suffix in TABLE_SUFFIXES or table_suffix(stored := decode(self._bytes(), self.place)):
            raise self._error(
                "this is a table among other notes. Give it by name.", UnreadKindError
            )
        return stored, plain_text(stored)

    def digest(self) -> bytes:
        """Return a hash of the note's name and content."""
        try:
            content = self._bytes() if self.text is None else self.text.encode()
        except UnreadableNoteError:
            content = b"\0"
        return hashlib.sha256(ascii((self.name, self.problem)).encode() + content).digest()

    def _bytes(self) -> bytes:
        try:
            status = os.stat(self.place)  # noqa: PTH116 (a Path costs more than the read)
            if not stat.S_ISREG(status.st_mode):
                raise self._error("this is not a regular file. Move it away.")
            if status.st_size > LONGEST_NOTE:
                raise self._error(TOO_LONG)
            with open(self.place, "rb", buffering=0) as file:  # noqa: PTH123
                return file.read()
        except OSError as error:
            raise self._error(f"{error.strerror}.") from None

    def _error(
        self, problem: str, kind: type[UnreadableNoteError] = UnreadableNoteError
    ) -> UnreadableNoteError:
        place = repr(self.place) if _UNWRITABLE.search(self.place) else self.place
        return kind(f"{place}: {problem}")
