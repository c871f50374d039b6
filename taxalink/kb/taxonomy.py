"""The tree: taxa, their lineages, and the composite and `|H` codes built from them."""

import json
import logging
import operator
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import SupportsIndex, TypeVar

from more_itertools import chunked

from taxalink.core import Code
from taxalink.kb.database import Database, each_of
from taxalink.kb.ranks import (
    BROAD_RANKS,
    MAIN_RANKS,
    TOP_RANKS,
    Ranks,
    at_ranks,
    checked_ranks,
    stored_as,
)
from taxalink.kb.records import ROOT, SCIENTIFIC_NAME, NotInKbError, Taxon
from taxalink.support.errors import TaxalinkError

log = logging.getLogger(__name__)

T = TypeVar("T")
Query = Code | SupportsIndex | str
"""A code, a taxid as any kind of integer, or text that is either of those or a name."""

_ASKED = each_of("taxids")
SCIENTIFIC_KIND = f"(SELECT id FROM kinds WHERE name = '{SCIENTIFIC_NAME}')"
# CROSS JOIN fixes the order of the loops, so that a clade's rows come as the tree is walked.
_TAXA = f"""
    SELECT taxid, text, rank, parent, divisions.name
    FROM {{}} CROSS JOIN names ON concept = taxid AND kind = {SCIENTIFIC_KIND}
    LEFT JOIN divisions ON divisions.id = division
"""
_BY_ID = f"{_TAXA.format('taxa')} WHERE taxid IN {_ASKED}"
_BY_PARENT = f"{_TAXA.format('taxa')} WHERE parent IN {_ASKED} AND taxid != {ROOT} LIMIT :limit"
_RETIRED = "SELECT merged_into FROM retired WHERE taxid = :taxid"
# A concept keeps the ids that its source gave, which NCBI may have merged since.
_ALIASES = f"SELECT taxid FROM retired WHERE merged_into IN {_ASKED}"
_COMPOSITES = f"(SELECT concept FROM members WHERE taxid IN {_ASKED})"
_CONCEPTS = f"""
    SELECT id, code FROM concepts
    WHERE id IN {_COMPOSITES} OR parent IN {_ASKED} OR parent IN {_COMPOSITES}
"""
_SIZE = """
    WITH RECURSIVE under(taxid) AS (
        SELECT :taxid UNION SELECT taxa.taxid FROM taxa JOIN under ON parent = under.taxid
        LIMIT 1000
    ) SELECT count(*) FROM under
"""
_CLADE = f"""
    WITH RECURSIVE under AS (
        SELECT * FROM taxa WHERE taxid = :taxid
        UNION ALL
        SELECT taxa.* FROM under JOIN taxa ON taxa.parent = under.taxid AND taxa.taxid != {ROOT}
    )
    {_TAXA.format("under")} WHERE :ranks = '[]' OR rank IN {each_of("ranks")}
"""
_DEEPEST = 500
_BATCH = 100_000
_MOST_CACHED = 400_000


class Taxonomy:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.path = database.path
        self.facts = database.facts()
        self._taxa: dict[Query, Taxon | None] = {}
        self._ancestries: dict[int, tuple[Taxon, ...]] = {}

    def __getitem__(self, query: Query) -> Code:
        """Return the code that a query stands for."""
        if isinstance(query, str):
            return Code.parse(query)
        if isinstance(query, Code):
            return query
        if isinstance(query, float) and query.is_integer():  # pandas makes ids floats if one is NaN
            return Code.of(int(query))
        if not isinstance(query, SupportsIndex):
            raise NotInKbError(f"a {type(query).__name__} is no taxid, code or name.")
        return Code.of(operator.index(query))

    @property
    def is_core(self) -> bool:
        return self.facts["scope"] == "core"

    def prefetch(self, taxids: Iterable[int]) -> None:
        """Read many taxa and their ancestors at once, which is quicker than one by one."""
        if len(self._taxa) > _MOST_CACHED:
            self._taxa, self._ancestries = {}, {}
        known, wanted = self._taxa, set(map(int, taxids))
        while wanted := {taxid for taxid in wanted if taxid not in known}:
            rows = self.database.run(_BY_ID, taxids=json.dumps(sorted(wanted)))
            known.update({row[0]: Taxon._make(row) for row in rows})
            wanted = {row[3] for row in rows}

    def find(self, taxid: Query) -> Taxon | None:
        """Return the taxon that has this id or that it was merged into, or else None."""
        try:
            return self._taxa[taxid]
        except KeyError:
            taxid = self._taxid(taxid)
            current = self.database.value(_RETIRED, taxid=taxid) or taxid
            self.prefetch([current])
            self._taxa[taxid] = taxon = self._taxa.get(current)
            return taxon

    def taxon(self, taxid: Query) -> Taxon:
        """Return the taxon for a taxid, code or name. Unlike `find`, raise if there is none."""
        if taxon := self.find(taxid):
            return taxon
        taxid = self._taxid(taxid)
        if self.is_core:
            raise NotInKbError(f"{taxid} is not in the core KB: run kb build for all of NCBI.")
        if retirement := self.database.run(_RETIRED, taxid=taxid):
            if successor := retirement[0][0]:
                raise NotInKbError(f"{taxid} was merged into {successor}, which this dump lacks.")
            raise NotInKbError(f"{taxid} was deleted from NCBI Taxonomy. Search for its name.")
        raise NotInKbError(
            f"{taxid} does not exist in the dump of {self.facts['dump_date']}. "
            "Check the id, or build from a newer dump."
        )

    def _taxid(self, query: Query) -> int:
        if (taxid := (code := self[query]).taxid) is None:
            raise NotInKbError(f"{code} is not one taxon. Use 'lineage' or 'describe'.")
        return taxid

    def lineage(self, code: Query) -> list[Taxon]:
        """Return the taxa from the root down to the lowest one that holds all of the code.

        The last is the parent of an `|H` concept, or the common ancestor of a composite's members.
        """
        if isinstance(code, int):
            taxon = self.taxon(code)
            return [*self._ancestry(taxon.parent), taxon] if taxon.taxid != ROOT else [taxon]
        if not (code := self[code]).taxids:
            raise NotInKbError(f"{code} has no place in NCBI Taxonomy.")
        levels = zip(*map(self.lineage, sorted(code.taxids)), strict=False)
        return [level[0] for level in levels if len(set(level)) == 1]

    def lineages(self, queries: Iterable[Query]) -> list[list[Taxon]]:
        """Return each query's lineage, in order. A query that the KB lacks gets an empty list."""
        found: list[list[Taxon]] = []
        for query in self.prefetched(queries):
            try:
                found.append(self.lineage(query))
            except NotInKbError:
                found.append([])
        if unknown := found.count([]):
            log.warning("Queries that are not in the KB, and have no lineage: %d.", unknown)
        return found

    def ranked_lineage(self, query: Query, ranks: Ranks = MAIN_RANKS) -> dict[str, Taxon | None]:
        """Return the taxon at each rank of a lineage, or None for a rank that it lacks.

        Args:
            query: A code, a taxid or a name.
            ranks: A list, or text such as "genus,species". Default: domain down to species.
        """
        return at_ranks(self.lineage(query), checked_ranks(ranks, self.ranks()))

    def ranked_lineages(
        self, queries: Iterable[Query], ranks: Ranks = MAIN_RANKS
    ) -> list[dict[str, Taxon | None]]:
        asked = checked_ranks(ranks, self.ranks())
        return [at_ranks(lineage, asked) for lineage in self.lineages(queries)]

    def descendants(self, *queries: Query, rank: Ranks | None = None) -> Iterator[Taxon]:
        """Yield these taxa and all under them, each once and after its parent.

        Args:
            *queries: Codes, taxids or names. An `|H` concept yields nothing.
            rank: Yield only the taxa of this rank, or of these ranks.
        """
        asked = () if rank is None else checked_ranks(rank, self.ranks())
        ranks = [stored for each in asked for stored in stored_as(each)]
        codes = [code for code in map(self.current, queries) if not code.narrower]
        tops = dict.fromkeys(self.taxon(taxid) for code in codes for taxid in sorted(code.taxids))
        apart = [top for top in tops if tops.keys().isdisjoint(self.lineage(top.taxid)[:-1])]
        return (taxon for top in apart for taxon in self.clade(top.taxid, ranks))

    def prefetched(self, queries: Iterable[T]) -> Iterator[T]:
        """Yield the queries, prefetching in batches the taxa of those that are ids."""
        if isinstance(queries, str):
            raise TaxalinkError("this takes many names or ids. Put one in a list.")
        for batch in chunked(queries, _BATCH):
            self.prefetch(int(text) for text in map(str, batch) if is_taxid(text))
            yield from batch

    def _ancestry(self, taxid: int, depth: int = 0) -> tuple[Taxon, ...]:
        if not (path := self._ancestries.get(taxid)):
            if depth > _DEEPEST:
                raise TaxalinkError(f"{self.path}: the parents of {taxid} loop. Use another dump.")
            taxon = self.taxon(taxid)
            above = self._ancestry(taxon.parent, depth + 1) if taxid != ROOT else ()
            self._ancestries[taxid] = path = (*above, taxon)
        return path

    def lca(self, *codes: Query) -> Code:
        """Return the lowest common ancestor of these codes, taxids or names."""
        distinct = set(map(self.current, codes))
        lowest = [self.lineage(code)[-1].taxid for code in sorted(distinct, key=str)]
        if len(distinct) == 1 and len((code := distinct.pop()).taxids) == 1:
            return code  # an `|H` concept is lower than its parent
        return Code.of(self.lineage(Code.of(*lowest))[-1].taxid)

    def is_under(self, code: Query, ancestor: Query) -> bool:
        """Return whether all of `code` is within `ancestor`. A code is within itself.

        A composite ancestor holds what any of its members holds. An `|H` concept has no
        descendants.
        """
        code, ancestor = self[code], self[ancestor]
        if ancestor.narrower:
            return self.current(code) == self.current(ancestor)
        wanted = set(filter(None, map(self.find, ancestor.taxids)))
        return (bool(code.taxids) and not code.unlisted) and all(
            self.find(taxid) and not wanted.isdisjoint(self.lineage(taxid)) for taxid in code.taxids
        )

    def are_kin(self, one: Query, other: Query) -> bool:
        """Return whether the two codes are in the same order or family."""
        one, other = self[one], self[other]
        both = one | other
        if not (one.taxids and other.taxids and all(map(self.find, both.taxids))):
            return False
        return any(taxon.rank in ("order", "family") for taxon in self.lineage(both))

    def parent(self, code: Query) -> Code | None:
        """Return the taxon above a taxon, or the code that an `|H` concept narrows."""
        if (code := self[code]).narrower:
            return replace(code, narrower=False)
        return Code.of(self.taxon(t).parent) if (t := code.taxid) and t != ROOT else None

    def children(self, code: Query) -> list[Code]:
        """Return a code's `|H` concept, then its child taxa by name or a composite's members."""
        code = self.current(code)
        if code.narrower:
            return []
        found = [self.taxon(taxid) for taxid in sorted(code.taxids)]
        if code.taxid:
            found = sorted(self.child_taxa(code.taxids), key=lambda taxon: taxon.name.casefold())
            self._taxa.update({taxon.taxid: taxon for taxon in found})
        narrower = [code.narrowed()] if code.narrowed() in self.concepts_on(code).values() else []
        return narrower + [Code.of(taxon.taxid) for taxon in found]

    def child_taxa(self, parents: Iterable[int], limit: int = -1) -> list[Taxon]:
        rows = self.database.run(_BY_PARENT, taxids=json.dumps(sorted(parents)), limit=limit)
        return sorted(map(Taxon._make, rows))

    def clade(self, taxid: Query, ranks: Collection[str] = ()) -> Iterator[Taxon]:
        """Yield a taxon and all under it, level by level. `ranks` keeps only those ranks."""
        top = self.lineage(taxid)[-1].taxid  # which refuses parents that loop
        rows = self.database.stream(_CLADE, taxid=top, ranks=json.dumps(list(ranks)))
        return map(Taxon._make, rows)

    def size(self, taxid: Query) -> int:
        """Return how many taxa are under this one, counted up to a thousand."""
        return int(self.database.value(_SIZE, taxid=self._taxid(taxid)))

    def narrowed_taxa(self) -> set[int]:
        """Return the taxids that have an `|H` concept."""
        parents = self.database.run("SELECT parent FROM concepts WHERE parent > 0")
        return {taxon.taxid for (parent,) in parents if (taxon := self.find(parent))}

    def concepts_on(self, code: Code) -> dict[int, Code]:
        """Return the `|H` and composite codes with any of these taxids, in current ids, by row."""
        rows = self.database.run(_CONCEPTS, taxids=json.dumps(self.aliases(code)))
        return {row: self.current(Code.parse(text)) for row, text in sorted(rows, reverse=True)}

    def aliases(self, code: Code) -> list[int]:
        """Return the code's current taxids, and those merged into them."""
        taxids = sorted(self.current(code).taxids)
        return taxids + [old for (old,) in self.database.run(_ALIASES, taxids=json.dumps(taxids))]

    def current(self, code: Query) -> Code:
        """Return the code with each merged id replaced by its successor."""
        code = self[code]
        taxids = frozenset([taxon.taxid if (taxon := self.find(t)) else t for t in code.taxids])
        return code if taxids == code.taxids else replace(code, taxids=taxids)

    def ranks(self) -> list[str]:
        """Return the ranks of the KB's taxa, and both names of the top rank."""
        return sorted({*self.facts["ranks"].split(";"), *TOP_RANKS[:2]})

    def rank(self, code: Query) -> str | None:
        """Return the rank of a plain code's taxon."""
        taxon = self.find(taxid) if (taxid := self[code].taxid) else None
        return taxon.rank if taxon else None

    def is_broad(self, taxid: Query) -> bool:
        """Return whether a taxon is a domain or a kingdom, as for "hongo"."""
        return self.rank(taxid) in BROAD_RANKS

    def describe(self, code: Query) -> str:
        """Return a code in words: 'Staphylococcus aureus (narrower)'."""
        code = self[code]
        return " | ".join(map(self._name, sorted(code.taxids))) + " (narrower)" * code.narrower

    def _name(self, taxid: int) -> str:
        return taxon.name if (taxon := self.find(taxid)) else str(taxid)


def is_taxid(query: str) -> bool:
    return query.isascii() and query.isdecimal() and len(query) <= 18
