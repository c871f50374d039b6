"""`taxalink evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from taxalink.evaluation import scores
from taxalink.terminal import JsonFlag, print_json, print_table, say


def evaluate(
    gold: Annotated[Path, typer.Argument(help="A gold TSV, or a corpus folder.")],
    predicted: Annotated[Path, typer.Argument(help="A TSV of mentions or of clinical impact.")],
    as_json: JsonFlag = False,
) -> None:
    """Score predictions as LivingNER's official scorer does.

    Example: taxalink evaluate livingner/valid mentions.tsv
    """
    report = scores.evaluate(gold, predicted)
    if report.outside_gold:
        say(f"Rows left out because the gold lacks their file: {report.outside_gold}")
    if report.unparsable:
        say(f"Rows left out of Norm because their code does not parse: {report.unparsable}")
    figures = {
        task: {
            part: {"precision": s.precision, "recall": s.recall, "f1": s.f1, **asdict(s)}
            for part, s in parts.items()
        }
        for task, parts in report.scores.items()
    }
    if as_json:
        print_json(figures)
        return
    print_table(
        ("task", "part", "precision", "recall", "f1", "correct", "predicted", "gold"),
        (
            (task, part, *(f"{v:.4f}" if isinstance(v, float) else v for v in values.values()))
            for task, parts in figures.items()
            for part, values in parts.items()
        ),
    )
