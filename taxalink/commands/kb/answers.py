"""What the `kb` commands share: reading queries, and printing a row for every one."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, Any

import typer

from taxalink.commands.terminal import print_json_list, print_rows, say
from taxalink.kb import Store
from taxalink.kb.records import NotInKbError
from taxalink.kb.store import per_kb
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import decode

Queries = Annotated[
    list[str] | None,
    typer.Argument(metavar="QUERY", help="Names, ids or codes. Default: a line each on stdin."),
]
Record = dict[str, Any]
LabelOption = Annotated[
    str | None, typer.Option(help="Use this label's terminology, and not NCBI Taxonomy.")
]
ABOUT = ("code", "taxon", "rank")


def read_queries(arguments: list[str] | None) -> list[str]:
    if arguments and arguments != ["-"]:
        return arguments
    if sys.stdin.isatty():
        raise TaxalinkError("no query. Give names or ids as arguments, or a line each on stdin.")
    lines = decode(sys.stdin.buffer.read(), "stdin").removeprefix("\ufeff").splitlines()
    return [query for line in lines if (query := line.strip())]


def answer(
    queries: Iterable[str],
    answers: Callable[[str], Iterable[Record]],
    columns: Sequence[str],
    as_json: bool,
    draw: Callable[[list[Record]], None] | None = None,
) -> None:
    """Print each query's records. A query with no answer keeps its row, and fails the command."""
    failed = False

    def records() -> Iterator[Record]:
        nonlocal failed
        for query in queries:
            try:
                for record in answers(query):
                    yield {"query": query, **record}
            except NotInKbError as error:
                say(f"taxalink: {error}")
                failed = True
                yield {"query": query, "code": None, "error": str(error)}

    columns = ("query", *columns)
    if as_json:
        print_json_list(records())
    elif draw and sys.stdout.isatty():
        if answered := [record for record in records() if record["code"]]:
            draw(answered)
    else:
        print_rows(columns, (map(record.get, columns) for record in records()))
    if failed:
        raise typer.Exit(1)


@per_kb
def warn_if_core(kb: Store) -> None:
    if kb.is_core:
        say("The core KB has only the taxa of medicine: run kb build for all of NCBI.")
