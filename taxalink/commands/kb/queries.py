"""The `kb` commands that only read."""

import re
from collections.abc import Iterator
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
from taxalink.commands.kb.terms import TermAnswers
from taxalink.commands.options import KbOption
from taxalink.commands.terminal import JsonFlag, print_json, print_rows, print_table, say
from taxalink.core import Code
from taxalink.kb.ranks import checked_ranks
from taxalink.kb.records import NotInKbError
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.reports.search import about, search_records
from taxalink.support.errors import TaxalinkError

_SHOWN_CHILDREN = 15


def search(
    queries: Queries = None,
    under: Annotated[str | None, typer.Option(help="Only hits within this taxon.")] = None,
    rank: Annotated[str | None, typer.Option(help="Only hits of this rank.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most guesses for a query.")] = 10,
    label: LabelOption = None,
    kb: KbOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Find names: exact, then without case and accents, then by pattern, then fuzzy.

    Example: taxalink kb search garrapatas "Coxiella burnetti"
    """
    store = KnowledgeBase(kb)
    terms = TermAnswers(store, label)
    concept = terms.concept(under) if under else None
    ancestor = None if under is None or concept else store.resolve(under)
    if rank is not None:
        checked_ranks([rank], store.ranks())

    def hits(query: str) -> Iterator[Record]:
        if label or concept:
            found = terms.search(query, concept, limit)
        elif under or rank:
            found = search_records(store, query, ancestor, rank, limit)
        else:
            found = terms.beside_taxa(query, limit)
        if not found and (under or rank):
            raise NotInKbError(f"{query!r} has no hit within --under and --rank. Widen them.")
        if not found:
            raise store.no_such_name(query)
        yield from found

    answer(read_queries(queries), hits, (*ABOUT, "name", "match", "source"), as_json)


def show(
    queries: Queries = None,
    label: LabelOption = None,
    kb: KbOption = None,
    as_json: JsonFlag = False,
) -> None:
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

    terms = TermAnswers(store, label)
    answer(read_queries(queries), terms.or_else(terms.show, rows), columns, as_json, draw)


def children(
    queries: Queries = None,
    label: LabelOption = None,
    kb: KbOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List what is directly under a taxon, or a composite code's members.

    Example: taxalink kb children Plasmodium
    """
    store = KnowledgeBase(kb)
    terms = TermAnswers(store, label)

    def rows(query: str) -> list[Record]:
        warn_if_core(store)
        if not (found := store.children(store.resolve(query))):
            say(f"{query!r} has no children.")
        return [about(store, child) for child in found] or [{"code": None}]

    answer(read_queries(queries), terms.or_else(terms.children, rows), ABOUT, as_json)


def lca(
    queries: Queries = None,
    each: Annotated[
        bool,
        typer.Option(
            "--each",
            help="Answer each query by itself. It lists names or ids with commas or semicolons "
            "between, or ids with spaces.",
        ),
    ] = False,
    label: LabelOption = None,
    kb: KbOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Give the lowest common ancestor of all the queries, or of the taxa that each one lists.

    Example: taxalink kb lca perro gato
    """
    store = KnowledgeBase(kb)
    if not (asked := read_queries(queries)):
        raise TaxalinkError("no query. Give names or ids as arguments, or a line each on stdin.")

    def rows(query: str) -> list[Record]:
        members = _listed_taxa(query) if each else asked
        if concept := TermAnswers(store, label).concept(members[0]):
            terminology = store.terminology(concept.label)
            lowest = terminology.lowest_common(*map(terminology.resolve, members))
            return [about(store, code) for code in lowest] or [{"code": None}]
        return [about(store, store.lca(*map(store.resolve, members)))]

    answer(asked if each else [";".join(asked)], rows, ABOUT, as_json)


def _listed_taxa(line: str) -> list[str]:
    """Split a line into names and codes. Spaces separate only codes, since names contain them."""
    taxa: list[str] = []
    for part in re.split(r"[,;\t]", line):
        words = part.split()
        taxa += words if all(map(Code.is_valid, words)) else [part.strip()]
    return taxa or [line]


def is_under(
    ancestor: Annotated[str, typer.Option("--ancestor", "-a", help="A name, id or code.")],
    queries: Queries = None,
    label: LabelOption = None,
    kb: KbOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Say whether each query is within an ancestor.

    Example: taxalink kb is-under SARM germen --ancestor Bacteria
    """
    store = KnowledgeBase(kb)
    within = TermAnswers(store, label).concept(ancestor) or store.resolve(ancestor)

    def rows(query: str) -> list[Record]:
        code = (store.terminology(within.label) if within.term else store).resolve(query)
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
