"""`taxalink serve`."""

from typing import Annotated

import typer

from taxalink.commands.options import JobsOption, ModelOption, Rules
from taxalink.support.extras import require_extra


def serve(
    rules: Rules,
    host: Annotated[
        str, typer.Option(help="Any but loopback needs a token in TAXALINK_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    model: ModelOption = None,
    jobs: JobsOption = 1,
    queue: Annotated[int, typer.Option(min=1, help="Requests to hold; more get a 503.")] = 64,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name that clients use. It needs the token."),
    ] = None,
) -> None:
    """Annotate notes and search the KB over HTTP, with a page on which to paste a note.

    Example: taxalink serve --port 8000 --jobs 4
    """
    require_extra("serve", "taxalink serve")
    from taxalink.integrations.service import server

    server.serve(rules.setup(model), host, port, jobs, queue, allow_host or ())
