"""LivingNER's TSV of clinical impact (subtask 3)."""

from dataclasses import dataclass

from taxalink.corpus.code import Code, InvalidCodeError
from taxalink.corpus.table import Row, Table
from taxalink.corpus.texts import note_name

AXES = ("Pet", "AnimalInjury", "Food", "Nosocomial")


@dataclass(frozen=True)
class Finding:
    """A Yes on one axis of one note."""

    axis: str
    codes: frozenset[Code] | None
    """None if they do not parse."""


def is_impact(table: Table) -> bool:
    """False for the corpus's enriched file too, which has a row for each mention."""
    return any(table.has(f"is{axis}") for axis in AXES) and not table.has("off0")


def read_findings(table: Table) -> dict[str, list[Finding]]:
    """The findings of each note. Of rows with one filename, the first counts."""
    table.require(column for axis in AXES for column in (f"is{axis}", f"{axis}IDs"))
    notes: dict[str, list[Finding]] = {}
    for row in table.rows:
        findings = [Finding(axis, _codes(row[f"{axis}IDs"])) for axis in AXES if _yes(row, axis)]
        notes.setdefault(note_name(row["filename"]), findings)
    return notes


def _yes(row: Row, axis: str) -> bool:
    answer = row[f"is{axis}"].lower()
    if answer not in ("yes", "no"):
        raise row.error(f"is{axis} is neither Yes nor No. Mend that row.")
    return answer == "yes"


def _codes(cell: str) -> frozenset[Code] | None:
    parts = {part.strip() for part in cell.split("+")} - {"", "NA"}
    try:
        return frozenset(map(Code.parse, parts))
    except InvalidCodeError:
        return None
