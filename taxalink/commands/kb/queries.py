"""The `kb` commands that only read."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Any

import typer

from taxalink.commands.kb.answers import (
    ABOUT,
    Queries,
    Record,
    about,
    answer,
    read_queries,
    warn_if_core,
)
from taxalink.commands.options import KbOption
from taxalink.commands.terminal import JsonFlag, print_json, print_rows, print_table, say
from taxalink.core import Code
from taxalink.errors import TaxalinkError
from taxalink.kb.records import ROOT, NotInKbError
from taxalink.knowledge_base import KnowledgeBase

_BATCH = 100_000
_SHOWN_CHILDREN = 15


def search(
    queries: Queries = None,
    under: Annotated[str | None, typer.Option(help="Only hits within this taxon.")] = None,
    rank: Annotated[str | None, typer.Option(help="Only hits of this rank.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most guesses for a query.")] = 10,
    kb: KbOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Find names: exact, then without case and accents, then by pattern, then fuzzy.

    Example: taxalink kb search garrapatas "Coxiella burnetti"
    """
    store = KnowledgeBase(kb)
    ancestor = None if under is None else store.resolve(under)
    if rank is not None and rank.lower() not in (ranks := store.ranks()):
        raise TaxalinkError(f"no taxon has the rank {rank!r}. Use one of: {', '.join(ranks)}.")

    def hits(query: str) -> Iterator[Record]:
        if Code.is_valid(query):
            code = store.resolve(query)
            found = [about(store, code) | {"match": "id"}] * store.fits(code, ancestor, rank)
        else:
            found = [
                about(store, hit.code)
                | {"name": hit.name.text, "match": hit.match, "source": hit.name.kind.source}
                for hit in store.search(query, under=ancestor, rank=rank, limit=limit)
            ]
        if not found and (under or rank):
            raise NotInKbError(f"{query!r} has no hit within --under and --rank. Widen them.")
        if not found:
            raise store.no_such_name(query)
        yield from found

    answer(read_queries(queries), hits, (*ABOUT, "name", "match", "source"), as_json)


def show(queries: Queries = None, kb: KbOption = None, as_json: JsonFlag = False) -> None:
    """List a code's names, its parent or members, and what hangs under it.

    Example: taxalink kb show 1280 "1280|H"
    """
    store = KnowledgeBase(kb)
    columns = (*ABOUT, "name", "kind", "source", "relation", "language")
    ours = (None, store.language.code)

    def names(code: Code, relation: str) -> list[Record]:
        found = sorted(
            store.everywhere.names_of(code),
            key=lambda n: (not n.is_scientific, not n.in_lexicon, n.kind.language not in ours),
        )
        row = about(store, code) | {"relation": relation}
        return [
            row
            | {"name": name.text, "kind": name.kind.name}
            | {"language": name.kind.language}
            | {"source": name.kind.source, "ordinary": name.ordinary}
            for name in found
        ] or [row]

    def rows(query: str) -> Iterator[Record]:
        code = store.resolve(query)
        yield from names(code, "name")
        if parent := store.parent(code):
            yield about(store, parent) | {"relation": "parent"}
        for child in store.children(code):
            if child.narrower:
                yield from names(child, "narrower")
            else:
                yield about(store, child) | {"relation": "child" if code.taxid else "member"}

    def draw(records: list[Record]) -> None:
        for query in dict.fromkeys(record["query"] for record in records):
            own = [record for record in records if record["query"] == query]
            hidden = max(0, sum(r["relation"] == "child" for r in own) - _SHOWN_CHILDREN)
            print(f"{own[0]['code']}  {own[0]['taxon']}  {own[0]['rank'] or ''}")
            shown = ("relation", "code", "name", "language", "kind", "source")
            filled = ({"name": r["taxon"], "kind": r["rank"]} | r for r in own[: len(own) - hidden])
            print_table(shown, (map(record.get, shown) for record in filled))
            if hidden:
                print(f"and {hidden} more: kb children {own[0]['code']}")

    answer(read_queries(queries), rows, columns, as_json, draw)


def lineage(queries: Queries = None, kb: KbOption = None, as_json: JsonFlag = False) -> None:
    """Give the path from the root to a taxon or an |H concept, or to each member of a code.

    Example: taxalink kb lineage 562 gato SARM
    """
    store, asked = KnowledgeBase(kb), read_queries(queries)

    def prefetched() -> Iterator[str]:
        for start in range(0, len(asked), _BATCH):
            batch = asked[start : start + _BATCH]
            store.prefetch(int(query) for query in batch if _is_taxid(query))
            yield from batch

    def listed(taxid: int) -> Any:
        taxa = store.lineage(taxid)
        return [taxon.name for taxon in taxa], [str(taxon.taxid) for taxon in taxa]

    @lru_cache(_BATCH)
    def joined(taxid: int) -> tuple[str, str]:
        names, codes = listed(taxid)
        return ";".join(names), ";".join(codes)

    def path(code: str, name: str, rank: str | None, parent: int | None) -> Record:
        if as_json:
            names, codes = listed(parent) if parent else ([], [])
            names, codes = [*names, name], [*codes, code]
        else:  # many taxa share a parent, so its text is made once
            names, codes = joined(parent) if parent else ("", "")
            names, codes = (f"{names};{name}", f"{codes};{code}") if parent else (name, code)
        return {"code": code, "taxon": name, "rank": rank, "lineage": names, "codes": codes}

    def paths(query: str) -> Iterator[Record]:
        taxon = store.find(int(query)) if _is_taxid(query) else None
        code = None if taxon and str(taxon.taxid) == query else store.resolve(query)
        for member in map(store.taxon, sorted(code.taxids) if code else [int(query)]):
            if code and code.narrower:
                concept = Code.of(member.taxid).narrowed()
                yield path(str(concept), store.describe(concept), None, member.taxid)
            else:
                parent = None if member.taxid == ROOT else member.parent
                yield path(str(member.taxid), member.name, member.rank, parent)

    def draw(records: list[Record]) -> None:
        from taxalink.kb.graph import draw_tree, joining_tree

        print(draw_tree(joining_tree(store, (store[r["code"]] for r in records), rooted=True)))

    answer(prefetched(), paths, (*ABOUT, "lineage", "codes"), as_json, draw)


def children(queries: Queries = None, kb: KbOption = None, as_json: JsonFlag = False) -> None:
    """List what is directly under a taxon, or a composite code's members.

    Example: taxalink kb children Plasmodium
    """
    store = KnowledgeBase(kb)
    warn_if_core(store)

    def rows(query: str) -> list[Record]:
        if not (found := store.children(store.resolve(query))):
            say(f"{query!r} has no children.")
        return [about(store, child) for child in found] or [{"code": None}]

    answer(read_queries(queries), rows, ABOUT, as_json)


def lca(queries: Queries = None, kb: KbOption = None, as_json: JsonFlag = False) -> None:
    """Give the lowest common ancestor of all the queries.

    Example: taxalink kb lca perro gato
    """
    store = KnowledgeBase(kb)
    if not (asked := read_queries(queries)):
        raise TaxalinkError("no query. Give names or ids as arguments, or a line each on stdin.")

    def rows(_: str) -> list[Record]:
        return [about(store, store.lca(*(store.resolve(query) for query in asked)))]

    answer([";".join(asked)], rows, ABOUT, as_json)


def is_under(
    ancestor: Annotated[str, typer.Option("--ancestor", "-a", help="A name, id or code.")],
    queries: Queries = None,
    kb: KbOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Say whether each query is within an ancestor.

    Example: taxalink kb is-under SARM germen --ancestor Bacteria
    """
    store = KnowledgeBase(kb)
    within = store.resolve(ancestor)

    def rows(query: str) -> list[Record]:
        code = store.resolve(query)
        return [about(store, code) | {"under": store.is_under(code, within)}]

    answer(read_queries(queries), rows, (*ABOUT, "under"), as_json)


def info(kb: KbOption = None, as_json: JsonFlag = False) -> None:
    """Say which KB is in use, where it comes from and how much it holds.

    Example: taxalink kb info
    """
    facts = KnowledgeBase(kb).info()
    if as_json:
        print_json(facts)
    else:
        print_rows(("fact", "value"), facts.items())


def _is_taxid(query: str) -> bool:
    return query.isascii() and query.isdecimal() and len(query) <= 18
