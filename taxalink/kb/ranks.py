"""NCBI's ranks, as users ask for them."""

from collections.abc import Collection, Iterable, Sequence

from taxalink.kb.records import Taxon
from taxalink.support.errors import TaxalinkError

Ranks = Iterable[str] | str

MAIN_RANKS = ("domain", "phylum", "class", "order", "family", "genus", "species")
# In 2025 NCBI renamed the superkingdoms to domains, and that of the viruses to "acellular root".
TOP_RANKS = ("superkingdom", "domain", "acellular root")
# The ranks of taxa as broad as "hongo" or "germen".
BROAD_RANKS = (*TOP_RANKS, "kingdom")
# Asking for one of these in a KB that lacks it gives an empty answer, and no error.
_USUAL = (*MAIN_RANKS, "superkingdom", "realm", "kingdom", "subspecies", "serotype", "strain")


def stored_as(rank: str) -> tuple[str, ...]:
    """Return the names that a rank has in the dumps of any year."""
    return TOP_RANKS if (rank := rank.lower()) in TOP_RANKS[:2] else (rank,)


def checked_ranks(asked: Ranks, stored: Collection[str]) -> list[str]:
    """Return the ranks in a list or in text such as "genus,species". Unknown ones are refused."""
    listed = asked.replace(";", ",").split(",") if isinstance(asked, str) else asked
    ranks = list(dict.fromkeys(filter(None, (" ".join(rank.lower().split()) for rank in listed))))
    known = sorted({*stored, *_USUAL})
    if unknown := [rank for rank in ranks or [""] if rank not in known]:
        raise TaxalinkError(
            f"no taxon has the rank {unknown[0]!r}. Use one of: {', '.join(known)}."
        )
    return ranks


def at_ranks(lineage: Sequence[Taxon], ranks: Iterable[str]) -> dict[str, Taxon | None]:
    """Return the lineage's taxon at each rank: the lowest, if a rank such as "clade" repeats."""
    found = {taxon.rank: taxon for taxon in lineage}
    return {rank: next(filter(None, map(found.get, stored_as(rank))), None) for rank in ranks}


def cells_at_ranks(
    lineage: Sequence[Taxon], ranks: Iterable[str], *, taxids: bool
) -> dict[str, str | None]:
    found = at_ranks(lineage, ranks).items()
    return {rank: taxon and (str(taxon.taxid) if taxids else taxon.name) for rank, taxon in found}
