"""The command line. Commands live beside what they call; faults become messages here."""

import gc
import io
import signal
import sys

import typer

from taxalink.commands import clinical, lf, notes, train
from taxalink.errors import TaxalinkError
from taxalink.evaluation.commands import evaluate
from taxalink.kb.commands import app as kb_app
from taxalink.terminal import say

app = typer.Typer(
    help="Find organisms and people in Spanish clinical text, and link them to NCBI Taxonomy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they can print local variables, and so patient text
    rich_markup_mode=None,
)
for command in (
    notes.annotate,
    notes.link,
    notes.label,
    clinical.impact,
    clinical.find,
    train.train,
    train.tune,
    evaluate,
):
    app.command()(command)
app.add_typer(kb_app, name="kb")
app.add_typer(lf.app, name="lf")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    gc.set_threshold(100_000)  # by default, collecting takes a fifth of a run and frees little
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so drafts are removed
    try:
        app(prog_name="taxalink")
    except TaxalinkError as error:
        say(f"taxalink: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"taxalink: {error.filename or 'output'}: {error.strerror or error}.")
        sys.exit(1)
