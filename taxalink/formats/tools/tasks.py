"""A note as an annotation tool holds it, whichever tool that is."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from taxalink.formats.columns import id_heading
from taxalink.formats.record import Record
from taxalink.formats.workbook import cell_text

NOT_ANNOTATED = "Tasks left out because nobody has annotated them"


@dataclass(frozen=True)
class Task:
    name: str | None
    text: str = field(repr=False)
    spans: Sequence[Record] = field(default=(), repr=False)
    """Mentions as in JSONL, whose offsets count characters."""
    left_out: str = ""
    """The message that counts it, if it is no gold."""
    checked: Sequence[range] | None = None
    rank: tuple[Any, ...] = ()
    """Of several annotations of one note, the last with the highest rank is used."""


def name_in(*records: Mapping[str, Any]) -> str | None:
    """Return the note's name from the first record that has one, chosen as in a table."""
    for record in records:
        keys = [
            key
            for key, value in record.items()
            if type(value) in (str, int) and str(key)[:1].isalpha()
        ]
        if key := "filename" if "filename" in keys else id_heading(keys):
            return cell_text(record[key])
    return None


def span_record(text: str, start: int, end: int, label: str) -> Record:
    """Return a mention's record, without the spaces that a mouse often selects around it."""
    if not 0 <= start < end <= len(text) or not (words := text[start:end].strip()):
        raise IndexError
    start += text[start:end].index(words)
    label = re.sub(r"\s+", "_", label.strip())
    return {"start": start, "end": start + len(words), "text": words, "label": label}


def to_utf16(text: str, offset: int) -> int:
    """Return an offset as JavaScript counts it, where an emoji is two units."""
    return len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2


def from_utf16(text: str, offset: int) -> int:
    units = text.encode("utf-16-le", "surrogatepass")
    if not 0 <= 2 * offset <= len(units):
        raise IndexError
    return len(units[: 2 * offset].decode("utf-16-le", "surrogatepass"))
