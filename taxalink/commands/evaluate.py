"""`taxalink evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from taxalink import api
from taxalink.commands.options import KbOption, LabelsOption
from taxalink.commands.terminal import JsonFlag, print_json, print_table
from taxalink.pipeline.evaluation.comparison import ANALYSES


def evaluate(
    gold: Annotated[Path, typer.Argument(help="A corpus folder, or a file of mentions.")],
    predicted: Annotated[Path, typer.Argument(help="Mentions, or a TSV of clinical impact.")],
    analyse: Annotated[
        bool, typer.Option("--errors", help="Add mistakes by kind, and intervals.")
    ] = False,
    seen: Annotated[
        Path | None, typer.Option(help="The training annotations, to split seen from unseen.")
    ] = None,
    against: Annotated[
        Path | None, typer.Option(help="Another system's mentions, for a paired comparison.")
    ] = None,
    labels: LabelsOption = None,
    kb: KbOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Score predictions as LivingNER's official scorer does.

    Example: taxalink evaluate livingner/valid mentions.tsv --errors --seen livingner/training
    """
    figures = api.evaluate(
        gold, predicted, labels=labels, errors=analyse, seen=seen, against=against, kb=kb
    )
    if as_json:
        print_json(figures)
        return
    analysis = {heading: figures.pop(heading) for heading in ANALYSES if heading in figures}
    _print(("task", "part"), {(t, p): v for t, parts in figures.items() for p, v in parts.items()})
    for heading, rows in analysis.items():
        print()
        _print((heading,), {(name,): values for name, values in rows.items()})


def _print(headings: tuple[str, ...], rows: dict[tuple[str, ...], dict[str, Any]]) -> None:
    print_table(
        (*headings, *next(iter(rows.values()))),
        (
            (*names, *(f"{v:.4f}" if isinstance(v, float) else v for v in values.values()))
            for names, values in rows.items()
        ),
    )
