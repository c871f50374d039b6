"""Lineages at fixed ranks, lineages in bulk, and whole clades."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from taxalink.kb.ranks import MAIN_RANKS, checked_ranks, stored_as
from taxalink.kb.records import NotInKbError, Taxon
from taxalink.kb.taxonomy import Query, Taxonomy
from taxalink.support.errors import TaxalinkError

log = logging.getLogger(__name__)

T = TypeVar("T")
Ranks = Iterable[str] | str

_BATCH = 100_000


class Lineages(Taxonomy):
    def lineages(self, queries: Iterable[Query]) -> list[list[Taxon]]:
        """Each query's lineage, in order. One that the KB lacks has an empty one."""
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
        """The taxon at each of the ranks, or None."""
        return at_ranks(self.lineage(query), checked_ranks(ranks, self.ranks()))

    def ranked_lineages(
        self, queries: Iterable[Query], ranks: Ranks = MAIN_RANKS
    ) -> list[dict[str, Taxon | None]]:
        asked = checked_ranks(ranks, self.ranks())
        return [at_ranks(lineage, asked) for lineage in self.lineages(queries)]

    def descendants(self, *queries: Query, rank: Ranks | None = None) -> Iterator[Taxon]:
        """A stream of these taxa and all under them, each once and after its parent."""
        asked = () if rank is None else checked_ranks(rank, self.ranks())
        ranks = [stored for each in asked for stored in stored_as(each)]
        codes = [code for code in map(self.current, queries) if not code.narrower]
        tops = dict.fromkeys(self.taxon(taxid) for code in codes for taxid in sorted(code.taxids))
        apart = [top for top in tops if tops.keys().isdisjoint(self.lineage(top.taxid)[:-1])]
        return (taxon for top in apart for taxon in self.clade(top.taxid, ranks))

    def prefetched(self, queries: Iterable[T]) -> Iterator[T]:
        """The queries, with the taxa of those that are ids read in batches."""
        if isinstance(queries, str):
            raise TaxalinkError("this takes many names or ids. Put one in a list.")
        stream = iter(queries)
        while batch := list(islice(stream, _BATCH)):
            self.prefetch(int(text) for text in map(str, batch) if is_taxid(text))
            yield from batch


def at_ranks(lineage: Sequence[Taxon], ranks: Iterable[str]) -> dict[str, Taxon | None]:
    """Of a rank that repeats, as "clade" does, the lowest taxon."""
    found = {taxon.rank: taxon for taxon in lineage}
    return {rank: next(filter(None, map(found.get, stored_as(rank))), None) for rank in ranks}


def cells_at_ranks(
    lineage: Sequence[Taxon], ranks: Iterable[str], *, taxids: bool
) -> dict[str, str | None]:
    found = at_ranks(lineage, ranks).items()
    return {rank: taxon and (str(taxon.taxid) if taxids else taxon.name) for rank, taxon in found}


def is_taxid(query: str) -> bool:
    return query.isascii() and query.isdecimal() and len(query) <= 18
