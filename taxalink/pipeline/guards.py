"""The check that an output would not replace an input or a person's work."""

import os
from pathlib import Path

from taxalink.formats.folders import TEXT_FOLDER, is_result
from taxalink.formats.notes import STDIN, Notes
from taxalink.formats.permissions import stdin_status
from taxalink.formats.results_database import is_results_database
from taxalink.formats.tools.exports import holds_answers
from taxalink.kb.database import is_kb_file
from taxalink.support.errors import TaxalinkError


def protect(output: Path, notes: Notes | None, *others: Path | None) -> None:
    """Refuse an output that is an input, a note in a folder, a corpus's gold or a KB."""
    target = output.resolve()
    inputs = [
        path for path in (*(notes.inputs if notes else ()), *others) if path and path.exists()
    ]
    inside = any(path.is_dir() and target.is_relative_to(path.resolve()) for path in inputs)
    cause = None
    if target.is_file():
        gold = (
            target.parent.name.startswith("subtask") and (target.parents[1] / TEXT_FOLDER).is_dir()
        )
        read = [*inputs, *(file for file in (notes.files() if notes else ()) if file.exists())]
        piped = stdin_status() if notes and STDIN in notes.inputs else None
        if any(map(target.samefile, read)) or (piped and os.path.samestat(piped, target.stat())):
            cause = "this is one of the inputs"
        elif is_kb_file(target):
            cause = "this is a KB"
        elif is_results_database(target):
            cause = "this is a results database"
        elif gold or target.suffix == ".ann" or holds_answers(target):
            cause = "this holds a corpus's annotations"
        elif inside and not is_result(target) and target.stat().st_size:
            cause = "this is in an input's folder, and is not a result of taxalink's"
    elif inside and target.suffix.lower() == ".txt":
        cause = "the next run would take this for a note"
    if cause:
        raise TaxalinkError(f"{output}: {cause}. Choose another name.")
