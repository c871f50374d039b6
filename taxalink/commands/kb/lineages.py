"""`kb lineage` and `kb descendants`."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Annotated

import typer

from taxalink.commands.kb.answers import (
    ABOUT,
    LabelOption,
    Queries,
    Record,
    answer,
    read_queries,
    warn_if_core,
)
from taxalink.commands.kb.tables import TableOfNames, append_lineages
from taxalink.commands.kb.terms import TermAnswers
from taxalink.commands.options import KbOption
from taxalink.commands.terminal import JsonFlag, say
from taxalink.core import Code
from taxalink.kb.ranks import MAIN_RANKS, cells_at_ranks, checked_ranks
from taxalink.kb.records import ROOT, Taxon
from taxalink.kb.taxonomy import is_taxid
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.support.errors import TaxalinkError

_CACHED_LINEAGES = 100_000


def lineage(
    source: TableOfNames,
    queries: Queries = None,
    ranks: Annotated[
        str | None, typer.Option(metavar="R,R", help="A column for each of these ranks.")
    ] = None,
    taxids: Annotated[
        bool, typer.Option("--taxids", help="Put ids in the ranks' columns, and not names.")
    ] = False,
    label: LabelOption = None,
    kb: KbOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Give the path from the root to a taxon, or its taxa at some ranks; or add those to a table.

    Example: taxalink kb lineage 562 gato SARM --ranks family,genus,species
    """
    store = KnowledgeBase(kb)
    asked = checked_ranks(MAIN_RANKS if ranks is None else ranks, store.ranks())
    if source.is_given():
        if queries:
            raise TaxalinkError("give queries or --table, and not both.")
        return append_lineages(store, source, asked, taxids, as_json)
    by_rank = ranks is not None or taxids

    @lru_cache(_CACHED_LINEAGES)
    def joined(taxid: int) -> tuple[str, str]:
        *above, taxon = store.lineage(taxid)
        if not above:
            return taxon.name, str(taxid)
        names, codes = joined(taxon.parent)
        return f"{names};{taxon.name}", f"{codes};{taxid}"

    def path(code: str, name: str, rank: str | None, parent: int | None) -> Record:
        if by_rank:
            cells = cells_at_ranks(store.lineage(int(code.partition("|")[0])), asked, taxids=taxids)
            return {"code": code, "taxon": name, "rank": rank, **cells}
        names: Sequence[str]
        codes: Sequence[str]
        if as_json:
            above = store.lineage(parent) if parent else []
            names, codes = [*(t.name for t in above), name], [*(str(t.taxid) for t in above), code]
        else:  # many taxa share a parent, so its text is made once
            names, codes = joined(parent) if parent else ("", "")
            names, codes = (f"{names};{name}", f"{codes};{code}") if parent else (name, code)
        return {"code": code, "taxon": name, "rank": rank, "lineage": names, "codes": codes}

    def of_taxon(taxon: Taxon) -> Record:
        taxid, name, rank, parent, _ = taxon
        return path(str(taxid), name, rank, None if taxid == ROOT else parent)

    def paths(query: str) -> list[Record]:
        if is_taxid(query) and (taxon := store.find(taxid := int(query))) and taxon.taxid == taxid:
            return [of_taxon(taxon)]
        code = store.resolve(query)
        members = list(map(store.taxon, sorted(code.taxids)))
        if not code.narrower:
            return list(map(of_taxon, members))
        concepts = {member.taxid: Code.of(member.taxid).narrowed() for member in members}
        return [path(str(c), store.describe(c), None, taxid) for taxid, c in concepts.items()]

    def draw(records: list[Record]) -> None:
        from taxalink.kb.graph import draw_tree, joining_tree

        if taxa := [store[r["code"]] for r in records if "label" not in r]:
            print(draw_tree(joining_tree(store, taxa, rooted=True)))
        for record in (r for r in records if "label" in r):
            print(f"{record['lineage'].replace(';', ' > ')} ({record['code']})")

    columns = (*ABOUT, *(asked if by_rank else ("lineage", "codes")))
    read = store.prefetched(read_queries(queries))
    terms = TermAnswers(store, label)
    lineages = terms.or_else(partial(terms.lineages, as_lists=as_json), paths)
    return answer(read, lineages, columns, as_json, None if by_rank else draw)


def descendants(
    queries: Queries = None,
    rank: Annotated[
        str | None, typer.Option(metavar="R,R", help="Only taxa of these ranks.")
    ] = None,
    label: LabelOption = None,
    kb: KbOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List a taxon and all that is under it, as a stream.

    Example: taxalink kb descendants Plasmodium --rank species
    """
    store = KnowledgeBase(kb)
    ranks = None if rank is None else checked_ranks(rank, store.ranks())
    terms = TermAnswers(store, label)

    def rows(query: str) -> Iterator[Record]:
        warn_if_core(store)
        taxon = None
        for taxon in store.descendants(store.resolve(query), rank=ranks):
            taxid, name, its_rank, parent, _ = taxon
            yield {"code": str(taxid), "taxon": name, "rank": its_rank, "parent": str(parent)}
        if not taxon:
            say(f"{query!r} has no taxon{' of that rank' * bool(ranks)} under it.")
            yield {"code": None}

    answer(
        read_queries(queries), terms.or_else(terms.descendants, rows), (*ABOUT, "parent"), as_json
    )
