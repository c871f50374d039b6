"""Telling the user where the gold gives a name another code than the KB does."""

import logging
from collections import Counter
from collections.abc import Sequence

from taxalink.core import Document
from taxalink.linker.annotations import coded_organisms, may_set
from taxalink.pipeline.knowledge_base import KnowledgeBase

log = logging.getLogger(__name__)


def tell_contradictions(gold: Sequence[Document], kb: KnowledgeBase) -> None:
    """Log each name as the KB writes it, so that no note is quoted."""
    counts = Counter(
        (known[0], code, may_set(kb, key, code))
        for note in gold
        for key, _, code in coded_organisms(note)
        if (known := kb.named(key)) and all(kb.current(n.code) != kb.current(code) for n in known)
    )
    if counts:
        log.info(f"The gold contradicts the KB on {len(counts)} names, and sets the convention:")
    for (name, code, followed), count in counts.most_common():
        theirs, ours = (f"{c} {kb.describe(c)}".strip() for c in (code, name.code))
        kept = "" if followed else " (not followed: only 'kb add' changes a name's kingdom)"
        log.info(f"  {name.text} ({count}): {theirs}, not {ours}{kept}")
