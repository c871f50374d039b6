"""`taxalink lf`."""

import sys
from contextlib import ExitStack
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from taxalink.commands.guards import permissions, protect
from taxalink.commands.kb import KbOption
from taxalink.commands.notes import finish
from taxalink.commands.options import (
    IdColumn,
    Inputs,
    LfsOption,
    QuotesOption,
    SheetOption,
    TextColumn,
)
from taxalink.commands.output import Format, Output
from taxalink.corpus import Document
from taxalink.corpus.columns import Layout
from taxalink.corpus.livingner import is_annotated, read_corpus
from taxalink.corpus.texts import Notes
from taxalink.errors import TaxalinkError
from taxalink.files import decode, replacing
from taxalink.knowledge_base import KnowledgeBase
from taxalink.labeling import es, history, suggestions
from taxalink.labeling.function_set import load_functions
from taxalink.labeling.votes import standing
from taxalink.labeling.weak import label_notes
from taxalink.pipeline import load
from taxalink.reports.functions import FunctionReport, summary, table
from taxalink.spreadsheet import write_csv
from taxalink.terminal import MENTION_ROW, JsonFlag, print_json, print_rows, say

app = typer.Typer(help="Write, try and measure labeling functions.", no_args_is_help=True)


@app.command()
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


@app.command("list")
def list_functions(
    lfs: LfsOption = None,
    kb: Annotated[Path | None, typer.Option(hidden=True)] = None,
    as_json: JsonFlag = False,
) -> None:
    """Name the labeling functions.

    Example: taxalink lf list --lfs mine.py
    """
    functions = load_functions(lfs)
    records = [
        {
            "name": f.name,
            "label": f.label,
            "source": "built-in" if f.built_in else f"{f.file}:{f.line}",
            "on": f.name not in functions.disabled,
            "summary": f.summary,
        }
        for f in (*es.FUNCTIONS, *functions.own)
    ]
    if as_json:
        print_json(records)
    else:
        print_rows(list(records[0]), (record.values() for record in records))


@app.command("try")
def try_text(
    text: Annotated[str, typer.Argument(help="Some text, or - for stdin.")],
    lfs: LfsOption = None,
    kb: KbOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show each vote on some text, and the outcome.

    Example: taxalink lf try "Serología de hepatitis B y C negativa."
    """
    text = decode(sys.stdin.buffer.read(), "stdin") if text == "-" else text
    pipeline = load(None, kb, lfs)
    _, votes = pipeline.functions.vote(Document("", text), pipeline.kb)
    mentions, unvetoed = pipeline.annotate(text), set(standing(votes))
    kept = {(m.start, m.end, m.label) for m in mentions}
    rows: list[tuple[object, ...]] = []
    for v in sorted(votes, key=lambda vote: (vote.start, vote.end)):
        outcome = "kept" if (v.start, v.end, v.label) in kept else "outranked"
        outcome = "veto" if v.span.vetoes else outcome if v in unvetoed else "vetoed"
        code = None if v.span.vetoes or not v.code else str(v.code)
        rows.append(
            (v.function.name, v.start, v.end, text[v.start : v.end], v.label, code, outcome)
        )
    for m in mentions:
        taxon = pipeline.kb.describe(m.code) if m.code else None
        rows.append((MENTION_ROW, m.start, m.end, m.text, m.label, str(m.code), taxon))
    columns = ("function", "start", "end", "text", "label", "code", "outcome")
    if as_json:
        print_json([dict(zip(columns, row, strict=True)) for row in rows])
    elif rows:
        print_rows(columns, rows)
    else:
        say("No function voted.")


@app.command()
def report(
    corpus: Annotated[Path, typer.Argument(help="An annotated corpus, or notes alone.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Also write an .html page of examples.")
    ] = None,
    lfs: LfsOption = None,
    kb: KbOption = None,
    as_json: JsonFlag = False,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    sheet: SheetOption = None,
    quotes: QuotesOption = None,
) -> None:
    """Measure each function, and tell what changed since the last report on these notes.

    Example: taxalink lf report corpus/ --lfs mine.py -o report.html
    """
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise TaxalinkError(f"{output}: the page is HTML. Give a name that ends in .html.")
    store, functions = KnowledgeBase(kb), load_functions(lfs)
    read = Notes([corpus], Layout(sheet, quotes, text_column, id_column))
    gold = read_corpus(corpus, read) if is_annotated(corpus) else None
    notes, draft = gold or read.read(), None
    with ExitStack() as stack:
        if output:
            protect(output, read, lfs)
            draft = stack.enter_context(replacing(output, permissions=permissions(output, read)))
        labels = label_notes(notes, store, functions)
        result = FunctionReport(labels, functions, gold, history.recall(notes))
        figures = result.figures()
        if draft:
            draft.write_text(result.page(figures, store), "utf-8")
    history.remember(result.snapshot())
    for warning in labels.warnings(functions):
        say(warning)
    if as_json:
        print_json(figures)
    else:
        headings, *rows = table(figures)
        print_rows(headings, rows, header=True)
        print("", *summary(figures), sep="\n")
    finish(read)


@app.command()
def suggest(
    inputs: Inputs,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .tsv or .csv file. Default: stdout.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="How many words.")] = 100,
    lfs: LfsOption = None,
    kb: KbOption = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    sheet: SheetOption = None,
    quotes: QuotesOption = None,
) -> None:
    """Rank the words that the KB probably lacks. Check the codes, then 'kb import' the file.

    Example: taxalink lf suggest notes/ -o names.tsv
    """
    read = Notes(inputs, Layout(sheet, quotes, text_column, id_column))
    out = Output.choose(output, None, read, [lfs], (Format.TSV, Format.CSV))
    store, functions, notes = KnowledgeBase(kb), load_functions(lfs), read.read()
    headings, *rows = suggestions.rows(suggestions.suggest(notes, store, functions, limit), store)
    if out.path:
        with out.text() as file:
            write_csv([headings, *rows], file, "," if out.format == Format.CSV else "\t")
        say(f"Wrote {len(rows)} words. Check them and their codes, then run: kb import {output}")
    else:
        print_rows(list(map(str, headings)), rows, header=True)
    finish(read)
