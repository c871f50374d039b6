"""The check in each row of a line list, which tells what the row said when it was written.

So `correct` sees what a person changed, even if the note was annotated again since then, or a
spreadsheet took the note's name for a number.
"""

import re
from typing import NamedTuple, Self
from zlib import crc32

from taxalink.core import Mention

VERDICT, CHECK = "verdict", "check"
CORRECTABLE = ("assertion", "status", "specimen", "resistance")

_FORM = re.compile(r"k([0-9a-f]{8})([0-9a-f]{8})((?:[0-9a-f]{4}){4})")


class Check(NamedTuple):
    note: str
    place: str
    values: dict[str, str]

    @classmethod
    def parse(cls, cell: str) -> Self | None:
        if not (found := _FORM.fullmatch(cell.lower())):
            return None
        values = dict(zip(CORRECTABLE, re.findall("....", found[3]), strict=True))
        return cls(found[1], found[2], values)


def row_check(name: str, mention: Mention) -> str:
    values = (value_digest(getattr(mention, each)) for each in CORRECTABLE)
    return "".join(["k", name_digest(name), place_digest(mention), *values])


def name_digest(name: str) -> str:
    return _digest(name, 8)


def place_digest(mention: Mention) -> str:
    return _digest(" ".join(f"{mention.text} {mention.sentence or ''}".split()), 8)


def value_digest(value: object) -> str:
    return _digest("+".join(sorted(value)) if isinstance(value, tuple) else str(value), 4)


def _digest(text: str, digits: int) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"[:digits]
