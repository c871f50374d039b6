"""The thin KB, which stands for a new hospital, label or language with few names."""

import shutil
from collections import Counter
from pathlib import Path

from benchmarks.harness import Data
from taxalink import KnowledgeBase, Note
from taxalink.formats.notes import read_notes
from taxalink.kb.database import rewriting
from taxalink.kb.records import BUNDLED
from taxalink.kb.writer import writing

_NAMES = 200


def thin_kb(data: Data) -> Path:
    """The full KB with only the bundled names that the most notes of background/ use."""
    if not (path := data.work / "thin.sqlite").exists():
        kb, notes = KnowledgeBase(data.kb, "es"), Counter[int]()
        for note in read_notes([data.corpus / "background"]):
            notes.update({hit.name.id for hit in Note(note, kb).names() if hit.name})
        ranked = sorted(kb.lexicon(BUNDLED), key=lambda name: (-notes[name.id], name.text))
        kept = {name.id for name in ranked[:_NAMES]}
        shutil.copy(data.kb, draft := path.with_suffix(".draft"))
        with rewriting(draft) as database, writing(database) as writer:
            writer.drop_names(n for n in kb.everywhere.lexicon(BUNDLED) if n.id not in kept)
        draft.rename(path)
    return path
