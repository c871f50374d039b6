"""`taxalink kb`."""

import typer

from taxalink.commands.groups import with_groups_expanded
from taxalink.commands.kb import changes, lineages, queries

__all__ = ["app"]

app = typer.Typer(help="Build, query and edit the knowledge base.", no_args_is_help=True)
for command in (
    *(queries.search, queries.show, with_groups_expanded(lineages.lineage)),
    *(queries.children, lineages.descendants, queries.lca, queries.is_under, queries.info),
    *(changes.build, changes.load, changes.unload, changes.add, changes.remove),
):
    app.command()(command)
app.command("import")(changes.import_list)
app.command()(changes.export)
