"""CSV for a spreadsheet to open. No cell can become a formula."""

import csv
import re
from collections.abc import Iterable
from typing import TextIO

# After a separator too, since a spreadsheet that expects another one begins a cell there.
_START = r"(?:^|(?<=[;,]))"
_FORMULA = r"""(?=['"\s]*[-+=@\uff0b\uff0d\uff1d\uff20])"""
_UNGUARDED, _GUARDED = re.compile(_START + _FORMULA), re.compile(f"{_START}'{_FORMULA}")


def write_csv(rows: Iterable[Iterable[object]], file: TextIO, separator: str = ",") -> None:
    file.write("\ufeff")  # so that Excel reads the accents right
    csv.writer(file, delimiter=separator).writerows(map(_guarded, row) for row in rows)


def unguarded(cell: str) -> str:
    """Without the apostrophes that `write_csv` put in."""
    return _GUARDED.sub("", cell)


def _guarded(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    return _UNGUARDED.sub("'", re.sub(r"[^\S\u00a0]", " ", cell))
