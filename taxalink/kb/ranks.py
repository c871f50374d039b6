"""NCBI's ranks, as users ask for them."""

from collections.abc import Collection, Iterable

from taxalink.support.errors import TaxalinkError

MAIN_RANKS = ("domain", "phylum", "class", "order", "family", "genus", "species")
# In 2025 NCBI renamed the superkingdoms to domains, and that of the viruses to the last.
TOP_RANKS = ("superkingdom", "domain", "acellular root")
# As broad as "hongo" or "germen".
BROAD_RANKS = (*TOP_RANKS, "kingdom")
# One who asks for these gets an empty answer, and no error, from a KB that lacks them.
_USUAL = (*MAIN_RANKS, "superkingdom", "realm", "kingdom", "subspecies", "serotype", "strain")


def stored_as(rank: str) -> tuple[str, ...]:
    """What a rank is called in the dumps of any year."""
    return TOP_RANKS if (rank := rank.lower()) in TOP_RANKS[:2] else (rank,)


def checked_ranks(asked: Iterable[str] | str, stored: Collection[str]) -> list[str]:
    """From a list, or text such as "genus,species"."""
    listed = asked.replace(";", ",").split(",") if isinstance(asked, str) else asked
    ranks = list(dict.fromkeys(filter(None, (" ".join(rank.lower().split()) for rank in listed))))
    known = sorted({*stored, *_USUAL})
    if unknown := [rank for rank in ranks or [""] if rank not in known]:
        raise TaxalinkError(
            f"no taxon has the rank {unknown[0]!r}. Use one of: {', '.join(known)}."
        )
    return ranks
