"""CSV and TSV for a spreadsheet to open. No cell can become a formula."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

# After a separator too, since a spreadsheet that expects another one begins a cell there.
_START = r"(?:^|(?<=[;,]))"
_FORMULA = r"""(?=['"\s]*[-+=@\uff0b\uff0d\uff1d\uff20])"""
_UNGUARDED, _GUARDED = re.compile(_START + _FORMULA), re.compile(f"{_START}'{_FORMULA}")
_BLANK = re.compile(r"[^\S\u00a0]")
_NUMBER = re.compile(r"[-+]\d+(\.\d+)?%?")
_TSV_UNGUARDED, _TSV_GUARDED = re.compile(f"^{_FORMULA}"), re.compile(f"^'{_FORMULA}")


def write_csv(rows: Iterable[Iterable[object]], file: TextIO, separator: str = ",") -> None:
    file.write("\ufeff")  # so that Excel reads the accents right
    csv.writer(file, delimiter=separator).writerows(map(_guarded, row) for row in rows)


def tsv_cell(text: str) -> str:
    text = _BLANK.sub(" ", text)  # one row a line, and a span keeps its length
    if not _NUMBER.fullmatch(text):
        text = _TSV_UNGUARDED.sub("'", text)
    # LivingNER leaves inner quotes bare; only a leading one would mislead a reader.
    return '"' + text.replace('"', '""') + '"' if text.startswith('"') else text


def unguarded(cell: str, path: Path) -> str:
    """Without the apostrophes that were put in when such a file was written."""
    if "'" not in cell:
        return cell
    return (_GUARDED if path.suffix.lower() == ".csv" else _TSV_GUARDED).sub("", cell)


def _guarded(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    return _UNGUARDED.sub("'", _BLANK.sub(" ", cell))
