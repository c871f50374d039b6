"""The Python functions that may write a page: `report`, and the saving of results."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from taxalink.core import Language
from taxalink.core.labels import chosen_labels
from taxalink.formats.inputs import NoteSource, TableKeywords, opening_notes
from taxalink.formats.lists import Documents, Records, Rows
from taxalink.formats.notes import Notes
from taxalink.formats.reading import audit_part
from taxalink.formats.source import AUDIT_RANDOM, NEEDS_IDS
from taxalink.labeling.function_set import Functions, load_functions
from taxalink.pipeline.annotating import KbSource, LabelNames
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import PRIVATE

if TYPE_CHECKING:
    from taxalink.reports.function_table import Figures


def report(
    corpus: NoteSource,
    *,
    output: Path | str | None = None,
    lfs: Functions = None,
    disable: Iterable[str] | str = (),
    kb: KbSource = None,
    language: Language | str | None = None,
    labels: LabelNames = None,
    **table: Unpack[TableKeywords],
) -> Figures:
    """Measure each labeling function, and return the figures that `lf report --json` prints.

    Args:
        corpus: Gold that has its texts, in any form that `train` takes; or notes alone.
        output: An .html file for the page of examples. Default: none.
        lfs, disable, kb, language, labels: As for `label`.
        **table: How to read a table of notes, as for `label`.
    """
    from taxalink.reports.measuring import Measurer

    store = KnowledgeBase.of(kb, language)
    functions, page = load_functions(store, lfs, disable), Path(output) if output else None
    with opening_notes(corpus := audit_part(corpus, AUDIT_RANDOM), **table) as read:
        return Measurer(corpus, read, page, chosen_labels(labels)).figures(store, functions)


def save(results: Documents | Records, path: Path, chosen: str | None, kb: KbSource) -> None:
    """Write results to a file that only its owner can read, as their method `save` does."""
    from taxalink.formats.folders import is_result
    from taxalink.formats.results_database import is_results_database
    from taxalink.pipeline.guards import protect
    from taxalink.reports.line_lists import write_line_list
    from taxalink.reports.output import SAVED_FORMATS, Format, Output

    if isinstance(results, Records):
        protect(path, None)
        return write_line_list(
            Rows(results.columns, (row.values() for row in results)), path, PRIVATE
        )
    if chosen not in (None, *SAVED_FORMATS):
        raise TaxalinkError(f"format takes: {', '.join(SAVED_FORMATS)}.")
    if (
        path.is_file()
        and path.stat().st_size
        and not (is_result(path) or is_results_database(path))
    ):
        raise TaxalinkError(f"{path}: this exists, and is not a result. Choose another name.")
    out = Output.choose(path, Format(chosen) if chosen else None, Notes([]), (), SAVED_FORMATS)
    if out.format == Format.SQLITE and not results.have_own_ids:
        raise TaxalinkError(f"{NEEDS_IDS} Annotate them with id_column=, or as a dict by id.")
    out = Output(out.path, out.format, PRIVATE)
    out.write(results, results.layout, KnowledgeBase.of(kb), results.entries)
