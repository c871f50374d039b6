"""Keeping the clinical meaning of a group stable across versions of NCBI Taxonomy.

NCBI keeps splitting and emptying groups: in 2024 Herpesviridae lost its herpesviruses, and
Mycoplasma its pneumoniae. The lexicon was written against the core's tree, so that tree decides
which taxa a group contains.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from taxalink.core import Code
from taxalink.core.tokens import name_key
from taxalink.kb.records import NOT_NAMES, Taxon
from taxalink.kb.taxonomy import Taxonomy

if TYPE_CHECKING:
    from taxalink.kb.store import Store

_SPLIT_RANKS = ("genus", "family", "order")


class Drift:
    """Aligns a KB's tree with the core's. Taxids are the KB's, or the core's if it lacks them."""

    def __init__(self, kb: "Store", core: "Store") -> None:
        self._kb, self.core = kb, core
        self._in_core: Callable[[int], Taxon | None] = lru_cache(100_000)(self._find_in_core)
        self._in_kb: Callable[[int], Taxon] = lru_cache(100_000)(self._find_in_kb)
        self._ancestors = lru_cache(100_000)(self._find_ancestors)
        self._group = lru_cache(1000)(self._find_group)

    def holds(self, ancestor: Code, code: Code) -> bool:
        """Return whether `code` is under `ancestor`: in the core if it has both, else in either."""
        if ancestor.narrower or not code.taxids or code.unlisted:
            return Taxonomy.is_under(self._kb, code, ancestor)
        return all(any(self._holds(outer, t) for outer in ancestor.taxids) for t in code.taxids)

    def _holds(self, outer: int, inner: int) -> bool:
        if (above := self._in_core(outer)) and (below := self._in_core(inner)):
            return above in self.core.lineage(below.taxid)
        return not self._group(outer).isdisjoint(self._ancestors(inner))

    def lineage(self, taxid: int) -> list[Taxon]:
        """Return the core's lineage, then the KB's taxa below it. An unknown id gives []."""
        below: list[Taxon] = []
        for taxon in reversed(self._own_lineage(taxid)):
            if known := self._in_core(taxon.taxid):
                return [*map(self._ranked_as_in_core, self.core.lineage(known.taxid)), *below]
            below.insert(0, taxon)
        return below

    def in_core(self, code: Code) -> Code | None:
        """Return the same code in the core's ids, or None if the core lacks any of them."""
        found = [taxon.taxid for taxid in code.taxids if (taxon := self._in_core(taxid))]
        whole = len(found) == len(code.taxids)
        return Code(frozenset(found), code.narrower, code.unlisted) if whole else None

    def _own_lineage(self, taxid: int) -> list[Taxon]:
        if not self._kb.find(taxid) and (known := self.core.find(taxid)):
            taxid = self._in_kb(known.taxid).taxid
            if not self._kb.find(taxid):
                return [known]
        return self._kb.lineage(taxid) if self._kb.find(taxid) else []

    def _ranked_as_in_core(self, taxon: Taxon) -> Taxon:
        return self._in_kb(taxon.taxid)._replace(rank=taxon.rank)

    def _find_ancestors(self, taxid: int) -> frozenset[int]:
        own, stable = self._own_lineage(taxid), self.lineage(taxid)
        # NCBI may nest a core species in another. Two or more levels down, the nesting is ignored:
        # NCBI files the human respiratory syncytial virus under the bovine.
        ranks = [taxon.rank for taxon in own[:-2]]
        if "species" in ranks and stable[-1].rank == "species":
            own = own[: ranks.index("species")]
        return frozenset(taxon.taxid for taxon in (*own, *stable))

    def _find_group(self, taxid: int) -> frozenset[int]:
        """Return the ids of a taxon and of new taxa of its rank to which NCBI moved its members."""
        group = {taxon.taxid for taxon in self._own_lineage(taxid)[-1:]}
        known = self._in_core(taxid)
        if known and known.rank in _SPLIT_RANKS and self._kb is not self.core:
            members = [known]
            while members := self.core.child_taxa(member.taxid for member in members):
                self._kb.prefetch(member.taxid for member in members)
                group.update(
                    taxon.taxid
                    for member in members
                    for taxon in self._own_lineage(member.taxid)
                    if taxon.rank == known.rank and not self._in_core(taxon.taxid)
                )
        return frozenset(group)

    def _find_in_core(self, taxid: int) -> Taxon | None:
        if taxon := self.core.find(taxid):
            return taxon
        if not self._kb.find(taxid):
            return None
        merged = filter(None, map(self.core.find, self._kb.aliases(Code.of(taxid))))
        return next(merged, None) or _renumbered(self._kb, taxid, self.core)

    def _find_in_kb(self, taxid: int) -> Taxon:
        found = self._kb.find(taxid) or _renumbered(self.core, taxid, self._kb)
        return found or self.core.taxon(taxid)


def _renumbered(source: "Store", taxid: int, target: "Store") -> Taxon | None:
    """Return the same taxon under its new id in `target`, matched by a former scientific name."""
    for name in source.names_of(Code.of(taxid)):
        for other in target.named(name_key(name.text)):
            usable = not any(n.in_lexicon or n.kind.name in NOT_NAMES for n in (name, other))
            former = name.text == other.text and name.is_scientific != other.is_scientific
            if usable and former and (found := other.code.taxid) and not source.find(found):
                return target.find(found)
    return None
