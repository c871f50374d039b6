"""Exporting the core KB that ships in the package.

The rule, by taxonomy alone:

1. every taxon with a rank from domain down to order;
2. every taxon that the lexicon names;
3. for each genus in the lexicon's `genera.tsv`: its "X sp." or "unclassified X" node, and its
   species with a formal two-word name;
4. the ancestors of all these.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import select

from taxalink.corpus import Code
from taxalink.corpus.tokens import name_key
from taxalink.files import replacing
from taxalink.kb import schema
from taxalink.kb.build import fingerprint
from taxalink.kb.lexicon import compile_lexicon, sources
from taxalink.kb.records import GENERA, NOT_NAMES, Lexicon
from taxalink.kb.schema import retired, taxa
from taxalink.kb.search import unspecified_species
from taxalink.kb.store import KnowledgeBase
from taxalink.kb.writer import writing

_HIGHER_RANKS = (
    *("domain", "superkingdom", "realm", "kingdom", "subkingdom"),
    *("superphylum", "phylum", "subphylum"),
    *("superclass", "class", "subclass", "infraclass", "superorder", "order"),
)
_BINOMIAL = re.compile(r"\[?[A-Z][a-z]+\]? [a-z]+")  # NCBI brackets a genus that is in doubt


def export_core(full: KnowledgeBase, language: Path, path: Path) -> None:
    lexicon = compile_lexicon(language, full)
    kept = {taxon.taxid for taxid in _selected(full, lexicon) for taxon in full.lineage(taxid)}
    facts = full.facts | {"scope": "core", "lexicon_sources": fingerprint(sources(language))}
    facts["fingerprint"] = fingerprint(facts["dump_date"], sorted(kept), lexicon)
    with replacing(path) as draft, writing(draft) as writer:
        writer.add(schema.divisions, map(tuple, full.query(select(schema.divisions))))
        writer.add(taxa, (tuple(row) for row in full.query(select(taxa)) if row.taxid in kept))
        merged = full.query(select(retired))
        writer.add(retired, (tuple(row) for row in merged if row.merged_into in kept))
        names = [
            (None, name.text, str(taxid), writer.kind_id(name.kind), False)
            for taxid in sorted(kept)
            for name in full.names_of(Code.of(taxid))
            if not name.in_lexicon and name.kind.name not in NOT_NAMES
        ]
        writer.add(schema.names, names)
        writer.finish(lexicon, facts)


def _selected(full: KnowledgeBase, lexicon: Lexicon) -> Iterator[int]:
    for (taxid,) in full.query(select(taxa.c.taxid).where(taxa.c.rank.in_(_HIGHER_RANKS))):
        yield taxid
    for name in lexicon:
        yield from name.code.taxids
        if name.kind.name == GENERA:
            yield from unspecified_species(full, name.code).taxids
            yield from _species(full, name_key(name.text))


def _species(full: KnowledgeBase, genus: str) -> Iterator[int]:
    """By name and not by descent, which keeps those that moved: Clostridium difficile."""
    for epithet in full.epithets(genus):
        for name in full.named(f"{genus} {epithet}"):
            if _BINOMIAL.fullmatch(name.text) and full.rank(name.code) == "species":
                yield from name.code.taxids
