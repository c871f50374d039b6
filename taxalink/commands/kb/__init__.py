"""`taxalink kb`."""

import typer

from taxalink.commands.kb import changes, queries

__all__ = ["app"]

app = typer.Typer(help="Build, query and edit the knowledge base.", no_args_is_help=True)
for command in (
    *(queries.search, queries.show, queries.lineage, queries.children, queries.lca),
    *(queries.is_under, queries.info, changes.build, changes.add, changes.remove),
):
    app.command()(command)
app.command("import")(changes.import_list)
app.command()(changes.export)
