"""Storing, listing and undoing the corrections of a results database."""

import logging
from collections.abc import Sequence
from pathlib import Path

from taxalink.clinical.cohorts.corrections import Correction, Corrections
from taxalink.clinical.cohorts.edited_list import EditedList
from taxalink.core.attributes import JOIN
from taxalink.formats.lists import Records
from taxalink.formats.results_database import WRONG, ResultsDatabase
from taxalink.formats.roles import PATIENT, column_for, role_of
from taxalink.formats.table import heading_key
from taxalink.kb import Store
from taxalink.support.errors import TaxalinkError

log = logging.getLogger(__name__)

_COLUMNS = ("id", "made", "filename", "patient", "text", "change", "applies", "sentence")


def correcting(
    results: Path, edited: Path | None, patient: str | None, undo: Sequence[int], kb: Store
) -> Records:
    """Undo some corrections and store those of a list, as one change. Return all that remain."""
    with (
        ResultsDatabase.opened(results) as database,
        database.transaction(writes=bool(edited or undo)),
    ):
        corrections = Corrections(database, kb)
        if undo:
            corrections.undo(undo)
            log.info("Corrections undone: %d.", len(set(undo)))
        if edited:
            column = _patient_column(list(database.layout().kept), patient)
            edits = EditedList(edited, database).edits()
            new = list(filter(None, (corrections.add(*edit, column) for edit in edits)))
            corrections.apply(new)
            log.info(f"Corrections: {len(new)} new, {len(edits) - len(new)} stored already.")
        stranded = {each.id for each in corrections.stranded()}
        rows = [_row(each, applies=each.id not in stranded) for each in corrections.all()]
    return Records(_COLUMNS, rows)


def _patient_column(kept: Sequence[str], typed: str | None) -> str | None:
    if not typed:
        if not (usual := column_for(PATIENT, kept)):
            log.warning("No kept column has the patient, so each correction is of one note alone.")
        return usual
    named = next((name for name in kept if heading_key(name) == heading_key(typed)), None)
    if column := named or (role_of(typed) == PATIENT and column_for(PATIENT, kept)):
        return column
    raise TaxalinkError(f"--patient takes a kept column: {', '.join(kept) or 'there is none'}.")


def _row(each: Correction, *, applies: bool) -> Sequence[object]:
    changes = (
        name if name == WRONG else f"{name}={JOIN.join(v) if isinstance(v, list) else v or ''}"
        for name, v in each.changes.items()
    )
    sentence = " ".join(f"{each.before}{each.text}{each.after}".split())
    return (
        each.id,
        each.made,
        each.note,
        each.patient,
        each.text,
        " ".join(changes),
        applies,
        sentence,
    )
