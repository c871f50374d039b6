"""Data augmentation for weak labels: organisms swapped for other names of their clade."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from taxalink.core import Document
from taxalink.core.tokens import name_key
from taxalink.kb import Name, Store
from taxalink.kb.records import BUNDLED

_Clade = tuple[str, bool, int]


def swapped(
    documents: Sequence[Document], kb: Store, share: float, rng: random.Random
) -> Iterator[Document]:
    """Yield the notes with names swapped. Codes are not updated, so they suit only the tagger."""
    clades: dict[_Clade, list[str]] = {}
    for name in kb.lexicon(BUNDLED):
        if name.names_organism and not name.ordinary:
            clades.setdefault(_clade(kb, name), []).append(name.text)
    for note in documents:
        text, mentions, shift = note.text, [], 0
        for mention in note.mentions:
            alone = sum(m.start < mention.end and mention.start < m.end for m in note.mentions) == 1
            known = kb.named(name_key(mention.text)) if mention.label.is_organism else ()
            others = clades.get(_clade(kb, known[0])) if known and alone else None
            new = rng.choice(others) if others and rng.random() < share else mention.text
            start = mention.start + shift
            text = text[:start] + new + text[start + len(mention.text) :]
            mentions.append(replace(mention, start=start, end=start + len(new), text=new))
            shift += len(new) - len(mention.text)
        yield Document(note.name, text, tuple(mentions))


def _clade(kb: Store, name: Name) -> _Clade:
    """Return the group to swap a name within: its topic, whether it is an acronym, its kingdom."""
    taxid = min(name.code.taxids, default=0)
    lineage = kb.lineage(taxid) if kb.find(taxid) else []
    high = [t.taxid for t in lineage if kb.is_broad(t.taxid)]
    return name.kind.name, name.text.isupper(), high[-1] if high else 0
