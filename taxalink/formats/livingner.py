"""A corpus folder in LivingNER's layout, `text-files/` beside `subtask*/`, or in brat's."""

from pathlib import Path

from taxalink.core.document import Document
from taxalink.formats.brat import read_brat
from taxalink.formats.folders import TEXT_FOLDER, is_brat, list_folder, unescaped
from taxalink.formats.impact import Finding, read_findings
from taxalink.formats.notes import Notes, note_name
from taxalink.formats.submission import table_results
from taxalink.formats.table import Table, read_table
from taxalink.formats.tally import Tally
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import require

URL = (
    "https://zenodo.org/records/7684093/files/"
    "livingner-bundle_training_valid_test_background_multilingual.zip"
)
SHA256 = "07661ea90ea4c407c60b2dfce8f01b2e773a0cec590680d205cd5cced1d75bd4"  # of version 6.3.1


def read_corpus(folder: Path, notes: Notes | None = None) -> list[Document]:
    """Return the notes with their annotations, each of which is checked against the text."""
    if not (require(folder) / TEXT_FOLDER).is_dir() and not is_brat(folder):
        raise TaxalinkError(
            f"{folder}: no {TEXT_FOLDER}/ and no .ann file inside. Give a brat folder, or one in "
            f"LivingNER's layout, with {TEXT_FOLDER}/ beside subtask1-NER/ or subtask2-Norm/."
        )
    annotations = table_results(mention_table(folder), strict_codes=True)
    return annotations.attach((notes or Notes([folder])).read())[0]


def note_names(corpus: Path) -> list[str]:
    """Return the names of a corpus's notes. A table, or annotations without texts, has none."""
    if (corpus / TEXT_FOLDER).is_dir():
        return list(map(note_name, list_folder(corpus / TEXT_FOLDER, Tally()).notes))
    names = list_folder(corpus, Tally()).notes if corpus.is_dir() and is_brat(corpus) else []
    return [unescaped(note_name(name)) for name in names]


def is_annotated(folder: Path) -> bool:
    return any(folder.glob("subtask[12]*/")) or is_brat(folder)


def read_impact(folder: Path) -> dict[str, list[Finding]]:
    """Return the findings of the notes that have impact labels, if there are any."""
    return read_findings(impact_table(folder)) if any(folder.glob("subtask3*/")) else {}


def mention_table(folder: Path) -> Table:
    """Return a corpus's mentions, from subtask 2 if it is there, since that adds the codes."""
    return read_brat(folder) if is_brat(folder) else _table(folder, "subtask2", "subtask1")


def impact_table(folder: Path) -> Table:
    return _table(folder, "subtask3")


def _table(folder: Path, *subtasks: str) -> Table:
    for subtask in subtasks:
        # The corpus repeats subtask 3 by mention, in an "enriched" file.
        paths = [p for p in folder.glob(f"{subtask}*/[!.]*.tsv") if "enriched" not in p.name]
        if len(paths) > 1:
            raise TaxalinkError(f"{folder}: several .tsv files under {subtask}*/. Keep one.")
        if paths:
            return read_table(paths[0])
    wanted = " or ".join(f"{subtask}*/" for subtask in subtasks)
    raise TaxalinkError(f"{folder}: no .tsv file under {wanted}. Give an annotated corpus.")
