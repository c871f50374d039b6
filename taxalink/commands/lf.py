"""`taxalink lf`."""

import sys
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from taxalink import api
from taxalink.commands.aggregators import HMM, without_torch
from taxalink.commands.groups import with_groups_expanded
from taxalink.commands.options import Inputs, ModelOption, Rules, Tables, fail_if_skipped
from taxalink.commands.terminal import JsonFlag, print_json, print_rows, say
from taxalink.commands.watching import Watcher
from taxalink.core.labels import chosen_labels
from taxalink.formats.reading import audit_part
from taxalink.formats.source import AUDIT_RANDOM
from taxalink.kb.renewal import user_kb
from taxalink.labeling.function_set import FunctionSet, load_functions
from taxalink.labeling.kept_notes import KeptNotes
from taxalink.labeling.label_models import LabelModel, hmm
from taxalink.labeling.weak import Voter
from taxalink.reports.function_table import summary, table
from taxalink.reports.output import Format, Output
from taxalink.reports.votes import explain
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import decode, replacing, require
from taxalink.support.spreadsheet import write_csv

app = typer.Typer(help="Write, try and measure labeling functions.", no_args_is_help=True)


def new(
    file: Annotated[Path, typer.Argument(help="The Python file to write.")],
    kb: Annotated[Path | None, typer.Option(hidden=True)] = None,
) -> None:
    """Write a starter file of labeling functions.

    Example: taxalink lf new mine.py
    """
    if file.exists():
        raise TaxalinkError(f"{file}: this exists already. Choose another name.")
    with replacing(file) as draft:
        draft.write_bytes(files("taxalink.labeling").joinpath("starter.py.txt").read_bytes())
    say(f'Wrote {file}. Try: taxalink lf try "Vive con un michino." --lfs {file}')


def list_functions(rules: Rules, as_json: JsonFlag = False) -> None:
    """Name the labeling functions.

    Example: taxalink lf list --lfs mine.py
    """
    functions = load_functions(rules.open_kb(), rules.lfs)
    functions.check_labels(labels := chosen_labels(rules.labels))
    records = [
        {
            "name": f.name,
            "label": f.label,
            "source": "built-in" if f.built_in else f"{f.file}:{f.line}",
            "on": f not in functions.off,
            "summary": f.summary,
        }
        for f in functions.declared
        if f.may_vote_for(labels)
    ]
    records += [
        {
            "name": f.name,
            "label": ",".join(sorted(f.labels)) or None,
            "source": f"{f.file}:{f.line}",
            "on": True,
            "summary": f.summary,
        }
        for f in functions.context
    ]
    if as_json:
        print_json(records)
    else:
        print_rows(("name", "label", "source", "on", "summary"), map(dict.values, records))


def try_text(
    text: Annotated[str, typer.Argument(help="Some text, or - for stdin.")],
    rules: Rules,
    as_json: JsonFlag = False,
) -> None:
    """Show each vote on some text, and the outcome.

    Example: taxalink lf try "Serología de hepatitis B y C negativa."
    """
    text = decode(sys.stdin.buffer.read(), "stdin") if text == "-" else text
    rows = explain(rules.setup().load(), text)
    if as_json:
        print_json(rows)
    elif rows:
        print_rows(rows.columns, (row.values() for row in rows))
    else:
        say("No function voted.")


def report(
    corpus: Annotated[Path, typer.Argument(help="An annotated corpus, or notes alone.")],
    rules: Rules,
    tables: Tables,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Also write an .html page of examples.")
    ] = None,
    watching: Annotated[
        bool, typer.Option("--watch", help="Report again after each edit of --lfs or the KB.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Measure each function, and tell what changed since the last report on these notes.

    Example: taxalink lf report corpus/ --lfs mine.py -o report.html
    """
    from taxalink.reports.measuring import Measurer

    if watching and not rules.lfs:
        raise TaxalinkError("--watch needs a file to watch. Give --lfs.")
    store, kept = rules.open_kb(), KeptNotes()
    functions = None if watching else load_functions(store, rules.lfs)
    read = tables.notes([corpus := audit_part(corpus, AUDIT_RANDOM)])
    measurer = Measurer(corpus, read, output, chosen_labels(rules.labels))

    def measure(functions: FunctionSet, vote: Voter, model: LabelModel) -> None:
        figures = measurer.figures(store, functions, vote, model)
        if as_json:
            print_json(figures)
        else:
            headings, *rows = table(figures)
            print_rows(headings, rows, header=True)
            print("", *summary(figures), sep="\n")

    def again(functions: FunctionSet) -> None:
        nonlocal store, kept
        if (now := rules.open_kb()).facts["fingerprint"] != store.facts["fingerprint"]:
            store, kept = now, KeptNotes()
        measure(functions, kept.vote, hmm)

    if functions:
        measure(functions, FunctionSet.vote, without_torch(HMM))
    read.finish()
    if watching and rules.lfs:
        watcher = Watcher(require(rules.lfs), rules.kb or user_kb())
        watcher.run(lambda: load_functions(rules.open_kb(), rules.lfs), again)
    fail_if_skipped(read)


def suggest(
    inputs: Inputs,
    rules: Rules,
    tables: Tables,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .tsv or .csv file. Default: stdout.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="How many names.")] = 100,
    model: ModelOption = None,
) -> None:
    """Rank the names that the KB probably lacks. Check the codes, then 'kb import' the file.

    Example: taxalink lf suggest notes/ -o names.tsv
    """
    from taxalink.models.discovery import suggestions

    read = tables.notes(inputs)
    out = Output.choose(output, None, read, [rules.lfs, model], (Format.TSV, Format.CSV))
    store = rules.open_kb(model)
    found = api.suggest(read, model=model, limit=limit, **rules.keywords(store))
    headings, *rows = suggestions.rows(found, store)
    if out.path:
        with out.text() as file:
            write_csv([headings, *rows], file, "," if out.format == Format.CSV else "\t")
        say(f"Wrote {len(rows)} names. Check them and their codes, then run: kb import {output}")
    else:
        print_rows(list(map(str, headings)), rows, header=True)
    fail_if_skipped(read)


app.command()(new)
app.command("list")(with_groups_expanded(list_functions))
app.command("try")(with_groups_expanded(try_text))
app.command()(with_groups_expanded(report))
app.command()(with_groups_expanded(suggest))
