"""Exporting the core KB that ships in the package.

The core is chosen by taxonomy alone. It holds:

1. every taxon with a rank from domain down to order;
2. every taxon that a language's lexicon names;
3. for each genus in the lexicon's `genera.tsv`: its "X sp." or "unclassified X" node, and its
   species with a formal two-word name, unless they are more than 200 bacteria or 40 others;
4. the ancestors of all these.

Of their other names in NCBI, it leaves out those that cite a paper or a strain.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from taxalink.core import Code, Language
from taxalink.core.tokens import name_key
from taxalink.kb import schema
from taxalink.kb.database import Database, each_of, fingerprint
from taxalink.kb.lexicon import compile_lexicon, sources
from taxalink.kb.ranks import BROAD_RANKS
from taxalink.kb.records import BACTERIA, GENERA, NOT_NAMES, Name
from taxalink.kb.store import Store
from taxalink.kb.writer import drafting
from taxalink.support.files import replacing

_HIGHER_RANKS = (
    *(*BROAD_RANKS, "realm", "subkingdom", "superphylum", "phylum", "subphylum"),
    *("superclass", "class", "subclass", "infraclass", "superorder", "order"),
)
_CITATION = re.compile(r'[0-9]{3}|["(]| sp\. \S')
_BINOMIAL = re.compile(r"\[?[A-Z][a-z]+\]? [a-z]+")  # NCBI brackets a genus that is in doubt


def export_core(full: Store, languages: Sequence[Language], path: Path) -> None:
    """Write the core KB to `path`. `full` must have been built with no lexicon."""
    lexicon = compile_lexicon(languages, full)
    kept = {
        taxon.taxid
        for taxid in _selected(full, [name for name, _ in lexicon])
        for taxon in full.lineage(taxid)
    }
    facts = {
        "scope": "core",
        "dump_date": full.facts["dump_date"],
        "dump_checksum": full.facts.get("dump_checksum", ""),
        "lexicon_sources": fingerprint(sources(languages)),
        "core": fingerprint(full.facts["dump_date"], sorted(kept), lexicon, sources(languages)),
    }
    names = [
        name
        for taxid in sorted(kept)
        for name in full.names_of(Code.of(taxid))
        if name.is_scientific or not (name.kind.name in NOT_NAMES or _CITATION.search(name.text))
    ]
    with replacing(path) as draft:
        with drafting(draft) as writer:
            add, kind = writer.insert, writer.kind_id
            add(schema.divisions, full.database.stream("SELECT * FROM divisions"))
            for table, column in ((schema.taxa, "taxid"), (schema.retired, "merged_into")):
                rows = f"SELECT * FROM {table} WHERE {column} IN {each_of('kept')}"
                add(table, sorted(full.database.run(rows, kept=json.dumps(sorted(kept)))))
            add(schema.names, [(None, n.text, n.code.taxid, kind(n.kind), False) for n in names])
            writer.index_ncbi()
            writer.add_names(lexicon)
            writer.set_facts(**facts)
        with closing(Database(draft)) as core:
            core.run("VACUUM")


def _selected(full: Store, lexicon: list[Name]) -> Iterator[int]:
    higher = f"SELECT taxid FROM taxa WHERE rank IN {each_of('ranks')}"
    for (taxid,) in full.database.run(higher, ranks=json.dumps(_HIGHER_RANKS)):
        yield taxid
    for name in lexicon:
        yield from name.code.taxids
        if name.kind.name == GENERA:
            yield from full.index.unspecified_species(name.code).taxids
            species = set(_species(full, name_key(name.text)))
            if len(species) <= (200 if full.is_under(name.code, BACTERIA) else 40):
                yield from species


def _species(full: Store, genus: str) -> Iterator[int]:
    """Yield a genus's species by name, so that reclassified ones count: Clostridium difficile."""
    for epithet in full.index.epithets(genus):
        for name in full.named(f"{genus} {epithet}"):
            if _BINOMIAL.fullmatch(name.text) and full.rank(name.code) == "species":
                yield from name.code.taxids
