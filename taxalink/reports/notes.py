"""The page of annotated notes."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from taxalink.clinical.cohort import members
from taxalink.corpus import Code, Document, Label, Mention
from taxalink.corpus.impact import AXES
from taxalink.kb.records import BROAD_RANKS
from taxalink.knowledge_base import KnowledgeBase
from taxalink.reports.pages import render

_SHOWN_RANKS = (*BROAD_RANKS, "phylum", "order", "family", "genus", "species")


def notes_page(documents: Sequence[Document], kb: KnowledgeBase) -> str:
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
            "mentions": list(map(_record, note.mentions)),
            "pieces": list(_pieces(note)),
        }
        for note in documents
    ]
    return render("notes.html", data={"notes": notes, "codes": codes, "taxa": taxa, "axes": AXES})


def _path(kb: KnowledgeBase, code: Code) -> list[Code]:
    """Its main ranks, then itself."""
    if len(code.taxids) != 1 or not (lineage := kb.drift.lineage(min(code.taxids))):
        return [code]
    above = [Code.of(taxon.taxid) for taxon in lineage if taxon.rank in _SHOWN_RANKS]
    return list(dict.fromkeys([*above, Code(code.taxids), code]))


def _record(mention: Mention) -> dict[str, Any]:
    return {
        "text": mention.text,
        "code": str(mention.code),
        "human": mention.label == Label.HUMAN,
        "confidence": mention.confidence and round(mention.confidence, 2),
        "assertion": mention.assertion,
        "cue": mention.cue,
        "impact": mention.impact,
    }


def _pieces(note: Document) -> Iterator[tuple[str, list[int]]]:
    """The text cut at every edge of a mention, each piece with those over it, innermost first.

    It is cut here because a browser counts an emoji as two characters.
    """
    over: dict[int, list[int]] = {0: [], len(note.text): []}
    for number, mention in enumerate(note.mentions):
        over.setdefault(mention.start, []).append(number)
        over.setdefault(mention.end, [])
    current: list[int] = []
    for start, end in pairwise(sorted(over)):
        current = [n for n in current + over[start] if note.mentions[n].end > start]
        yield note.text[start:end], sorted(current, key=lambda n: len(note.mentions[n].text))
