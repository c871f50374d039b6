"""`taxalink kb`."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from taxalink.corpus import Code
from taxalink.corpus.code import InvalidCodeError
from taxalink.corpus.tokens import name_key
from taxalink.errors import TaxalinkError
from taxalink.files import decode
from taxalink.kb import build as building
from taxalink.kb import search as searching
from taxalink.kb.location import user_kb
from taxalink.kb.store import KnowledgeBase, NotInKbError
from taxalink.terminal import JsonFlag, print_json, print_rows, say

app = typer.Typer(help="Build and query the knowledge base.", no_args_is_help=True)

KbOption = Annotated[
    Path | None, typer.Option("--kb", help="A KB file. Default: yours if built, else the core.")
]
Queries = Annotated[
    list[str] | None, typer.Argument(metavar="QUERY", help="Default: a line each on stdin.")
]
_Record = dict[str, Any]


@app.command()
def build(
    taxdump: Annotated[Path, typer.Option(help="NCBI's dump: a tar archive or its folder.")],
    kb: Annotated[Path | None, typer.Option(help="Write here, and leave the default KB.")] = None,
) -> None:
    """Load all of NCBI Taxonomy and the Spanish lexicon.

    Example: taxalink kb build --taxdump taxdump.tar.gz
    """
    if kb is None:
        kb = user_kb()
        kb.parent.mkdir(parents=True, exist_ok=True)
    building.build(taxdump, kb, report=say)
    say(f"Wrote {kb}")


@app.command()
def search(queries: Queries = None, kb: KbOption = None, as_json: JsonFlag = False) -> None:
    """Find names: exact, then without case and accents, then fuzzy.

    Example: taxalink kb search garrapatas "Coxiella burnetti"
    """
    store = KnowledgeBase(kb)

    def hits(query: str) -> Iterator[_Record]:
        if not (found := searching.search(store, query)):
            raise _no_such_name(store, query)
        for hit in found:
            yield _about(store, hit.name.code) | {"name": hit.name.text, "match": hit.match}

    _answer(queries, hits, ("code", "taxon", "rank", "name", "match"), as_json)


@app.command()
def show(queries: Queries = None, kb: KbOption = None, as_json: JsonFlag = False) -> None:
    """List the names of a code.

    Example: taxalink kb show "1280|H"
    """
    store = KnowledgeBase(kb)

    def names(query: str) -> Iterator[_Record]:
        code = _code(store, query)
        about, found = _about(store, code), store.names_of(code)
        for name in sorted(found, key=lambda name: (not name.is_scientific, not name.in_lexicon)):
            kind, language, source = name.kind
            origin = {"kind": kind, "language": language, "source": source}
            yield about | {"name": name.text} | origin
        if not found:
            yield about

    _answer(queries, names, ("code", "taxon", "rank", "name", "kind", "source"), as_json)


@app.command()
def lineage(queries: Queries = None, kb: KbOption = None, as_json: JsonFlag = False) -> None:
    """Give the path from the root to a taxon, or to each member of a code.

    Example: taxalink kb lineage 562 9685
    """
    store = KnowledgeBase(kb)

    def paths(query: str) -> Iterator[_Record]:
        for taxid in sorted(_code(store, query).taxids):
            path = store.lineage(taxid)
            yield _about(store, Code.of(taxid)) | {
                "lineage": [taxon.name for taxon in path],
                "taxids": [taxon.taxid for taxon in path],
            }

    def draw(records: list[_Record]) -> None:
        from taxalink.kb.graph import draw_tree, joining_tree

        print(draw_tree(joining_tree(store, (r["taxids"][-1] for r in records if r["code"]))))

    _answer(queries, paths, ("code", "taxon", "rank", "lineage", "taxids"), as_json, draw)


def _answer(
    queries: list[str] | None,
    answers: Callable[[str], Iterable[_Record]],
    columns: Sequence[str],
    as_json: bool,
    draw: Callable[[list[_Record]], None] | None = None,
) -> None:
    """Print each query's records. One with no answer keeps its row, and fails the command."""
    records, failed = [], False
    for query in queries or _stdin_queries():
        try:
            records += [{"query": query} | record for record in answers(query)]
        except NotInKbError as error:
            say(f"taxalink: {error}")
            records.append({"query": query, "code": None, "error": str(error)})
            failed = True
    columns = ("query", *columns)
    if as_json:
        print_json(records)
    elif draw and sys.stdout.isatty():
        draw(records)
    else:
        print_rows(columns, ([record.get(column) for column in columns] for record in records))
    if failed:
        raise typer.Exit(1)


def _stdin_queries() -> list[str]:
    if sys.stdin.isatty():
        raise TaxalinkError("no query. Give names or ids as arguments, or a line each on stdin.")
    lines = decode(sys.stdin.buffer.read(), "stdin").removeprefix("\ufeff").splitlines()
    return [line.strip() for line in lines if line.strip()]


def _code(kb: KnowledgeBase, query: str) -> Code:
    """The code that a query gives or names, in current ids."""
    try:
        code = Code.parse(query)
    except InvalidCodeError:
        if not (names := kb.named(name_key(query))):
            raise _no_such_name(kb, query) from None
        code = names[0].code
        if others := sorted({str(name.code) for name in names} - {str(code)}):
            say(f"'{query}' is taken as {code}. It can also mean {', '.join(others)}.")
    if not code.taxids:
        raise NotInKbError(f"'{query}' has no place in NCBI Taxonomy.")
    for taxid in sorted(code.taxids):
        if (successor := kb.taxon(taxid).taxid) != taxid:
            say(f"{taxid} was merged into {successor}")
    return kb.current(code)


def _no_such_name(kb: KnowledgeBase, query: str) -> NotInKbError:
    if kb.is_core:
        return NotInKbError(f"'{query}' is not in the core KB: run kb build for all of NCBI.")
    return NotInKbError(f"'{query}' is not a name in {kb.path}. Try its scientific name.")


def _about(kb: KnowledgeBase, code: Code) -> _Record:
    return {"code": str(code), "taxon": kb.describe(code), "rank": kb.rank(code)}
