"""Data augmentation for weak labels: mentions swapped for other names of their kind."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from taxalink.core import Document, Label, Mention
from taxalink.core.tokens import name_key
from taxalink.kb import Name, Store
from taxalink.kb.records import BUNDLED

_Clade = tuple[str, bool, int]


def swapped(
    documents: Sequence[Document], kb: Store, share: float, rng: random.Random
) -> Iterator[Document]:
    """Yield the notes with organisms swapped within their clades. Their codes are not updated."""
    clades: dict[_Clade, list[str]] = {}
    for name in kb.lexicon(BUNDLED):
        if name.names_organism and not name.ordinary:
            clades.setdefault(_clade(kb, name), []).append(name.text)

    def other_name(mention: Mention) -> str:
        known = kb.named(name_key(mention.text)) if mention.label.is_organism else ()
        others = clades.get(_clade(kb, known[0])) if known else None
        return rng.choice(others) if others and rng.random() < share else mention.text

    return (_renamed(note, other_name) for note in documents)


def shuffled(documents: Sequence[Document], share: float, rng: random.Random) -> Iterator[Document]:
    """Yield the notes with mentions swapped for any name that their label has in these notes."""
    names: dict[Label, list[str]] = {}
    for label, text in sorted({(m.label, m.text) for note in documents for m in note.mentions}):
        names.setdefault(label, []).append(text)

    def other_name(mention: Mention) -> str:
        return rng.choice(names[mention.label]) if rng.random() < share else mention.text

    return (_renamed(note, other_name) for note in documents)


def _renamed(note: Document, other_name: Callable[[Mention], str]) -> Document:
    """Return a note with a new name for each mention that overlaps no other."""
    text, mentions, shift = note.text, [], 0
    for mention in note.mentions:
        alone = sum(m.start < mention.end and mention.start < m.end for m in note.mentions) == 1
        new, start = other_name(mention) if alone else mention.text, mention.start + shift
        text = text[:start] + new + text[start + len(mention.text) :]
        mentions.append(replace(mention, start=start, end=start + len(new), text=new))
        shift += len(new) - len(mention.text)
    return Document(note.name, text, tuple(mentions))


def _clade(kb: Store, name: Name) -> _Clade:
    """Return the group to swap a name within: its topic, whether it is an acronym, its kingdom."""
    taxid = min(name.code.taxids, default=0)
    lineage = kb.lineage(taxid) if kb.find(taxid) else []
    high = [t.taxid for t in lineage if kb.is_broad(t.taxid)]
    return name.kind.name, name.text.isupper(), high[-1] if high else 0
