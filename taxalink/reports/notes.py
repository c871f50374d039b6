"""The page of annotated notes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from taxalink.clinical.cohort import members
from taxalink.core import AXES, Code, Document, Mention
from taxalink.core.document import labels_of
from taxalink.core.highlight import pieces
from taxalink.formats.record import Record, RecordLayout
from taxalink.kb.records import BROAD_RANKS
from taxalink.knowledge_base import KnowledgeBase
from taxalink.reports.pages import render

_SHOWN_RANKS = (*BROAD_RANKS, "phylum", "order", "family", "genus", "species")


def notes_page(documents: Sequence[Document], layout: RecordLayout, kb: KnowledgeBase) -> str:
    """The notes go in as data, and the page draws a few at a time."""
    taxa: dict[str, dict[str, Any]] = {}
    codes: dict[str, dict[str, Any]] = {}
    for code in {m.code for note in documents for m in note.mentions if m.code}:
        paths = [_path(kb, member) for member in members(kb, code)]
        for path in paths:
            for parent, node in pairwise([None, *path]):
                taxa[str(node)] = (
                    {"name": kb.describe(node), "parent": parent and str(parent)} if node else {}
                )
        codes[str(code)] = {"name": kb.describe(code), "paths": [list(map(str, p)) for p in paths]}
    notes = [
        {
            "name": note.name,
            "mentions": [_record(mention, layout) for mention in note.mentions],
            "metadata": [
                f"{name}: {value}" for name, value in layout.metadata(note).items() if value
            ],
            # Cut here, because a browser counts an emoji as two characters.
            "pieces": [(note.text[a:b], over) for a, b, over in pieces(note.text, note.mentions)],
        }
        for note in documents
    ]
    data = {
        "notes": notes,
        "codes": codes,
        "taxa": taxa,
        "axes": AXES,
        "language": kb.language.code,
    }
    data["labels"] = [label for label in labels_of(documents) if not label.built_in]
    return render("notes.html", data=data | {"attributes": [each.name for each in layout.own]})


def _path(kb: KnowledgeBase, code: Code) -> list[Code]:
    """Its main ranks, then itself."""
    if len(code.taxids) != 1 or not (lineage := kb.drift.lineage(min(code.taxids))):
        return [code]
    above = [Code.of(taxon.taxid) for taxon in lineage if taxon.rank in _SHOWN_RANKS]
    return list(dict.fromkeys([*above, Code(code.taxids), code]))


def _record(mention: Mention, layout: RecordLayout) -> Record:
    """What the page shows of it."""
    record = layout.record(mention, digits=2)
    shown = ("text", "label", "code", "confidence", *(each.name for each in layout.attributes))
    return {name: record[name] for name in shown}
