"""Three labeling functions that are wrong most of the time, each in its own way."""

import zlib

from taxalink import KnowledgeBase, Note, Span, labeling_function, pattern

capitalised = pattern("SPECIES", r"(?-i:\b[A-Z][a-z]{4,}\b)")
latin_ending = pattern("SPECIES", r"\b\w{3,}(ia|is|us|um)\b")


@labeling_function("HUMAN")
def at_random(doc: Note, kb: KnowledgeBase) -> list[Span]:
    """One word in a hundred, alone or with the next."""
    draws = (zlib.crc32(f"{n} {key}".encode()) for n, key in enumerate(doc.keys[:-1]))
    return [Span(n, n + 1 + draw // 100 % 2) for n, draw in enumerate(draws) if draw % 100 == 0]
