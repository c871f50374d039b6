"""`taxalink evaluate`."""

from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from taxalink.commands.kb import KbOption
from taxalink.corpus.livingner import mention_table, note_names
from taxalink.corpus.submission import Entry, read_entries
from taxalink.corpus.tokens import name_key
from taxalink.errors import TaxalinkError
from taxalink.evaluation import errors, scores
from taxalink.knowledge_base import KnowledgeBase
from taxalink.terminal import JsonFlag, print_json, print_table, say


def evaluate(
    gold: Annotated[Path, typer.Argument(help="A gold TSV, or a corpus folder.")],
    predicted: Annotated[Path, typer.Argument(help="Mentions, or a TSV of clinical impact.")],
    analyse: Annotated[
        bool, typer.Option("--errors", help="Add mistakes by kind, and intervals.")
    ] = False,
    seen: Annotated[
        Path | None, typer.Option(help="The training annotations, to split seen from unseen.")
    ] = None,
    against: Annotated[
        Path | None, typer.Option(help="Another system's TSV, for a paired comparison.")
    ] = None,
    kb: KbOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Score predictions as LivingNER's official scorer does.

    Example: taxalink evaluate livingner/valid mentions.tsv --errors --seen livingner/training
    """
    report = scores.evaluate(gold, predicted)
    figures: dict[str, Any] = {
        task: {
            part: {"precision": s.precision, "recall": s.recall, "f1": s.f1, **asdict(s)}
            for part, s in parts.items()
        }
        for task, parts in report.scores.items()
    }
    analysis = {}
    if analyse or seen or against:
        if "ner" not in figures:
            raise TaxalinkError(f"{predicted}: --errors is for mentions. Leave it out for impact.")
        analysis = _analysis(gold, predicted, list(figures), seen, against, kb)
    if report.outside_gold and "impact" in figures:
        say(f"Notes that the gold lacks, in which a Yes counts as false: {report.outside_gold}")
    elif report.outside_gold:
        say(f"Rows left out because the gold lacks their file: {report.outside_gold}")
    if report.unparsable:
        say(f"Rows left out of Norm because their code does not parse: {report.unparsable}")
    if as_json:
        print_json(figures | analysis)
        return
    _print(("task", "part"), {(t, p): v for t, parts in figures.items() for p, v in parts.items()})
    for heading, rows in analysis.items():
        print()
        _print((heading,), {(name,): values for name, values in rows.items()})


def _analysis(
    gold: Path,
    predicted: Path,
    tasks: list[str],
    seen: Path | None,
    against: Path | None,
    kb: Path | None,
) -> dict[str, Any]:
    notes = note_names(gold)
    truth = _entries(gold, set(notes))
    known = {*notes, *(entry.filename for entry in truth)}
    answers = _entries(predicted, known)
    keys = {name_key(entry.mention.text) for entry in _entries(seen)} if seen else None
    found = errors.outcomes(truth, answers, KnowledgeBase(kb) if "norm" in tasks else None, notes)
    counts = {task: scores.counts_by_note(truth, answers, task, notes) for task in tasks}
    analysis = {
        "errors": errors.tally(found, keys),
        "f1_intervals": {task: asdict(errors.f1_interval(counts[task])) for task in tasks},
    }
    if against:
        theirs = _entries(against, known)
        coded = any(entry.mention.code for entry in theirs)
        analysis["f1_minus_other"] = {
            task: asdict(
                errors.f1_difference(ours, scores.counts_by_note(truth, theirs, task, notes))
            )
            for task, ours in counts.items()
            if coded or task == "ner"
        }
    return analysis


def _entries(path: Path, notes: Collection[str] = ()) -> list[Entry]:
    return read_entries(mention_table(path), notes=notes)


def _print(headings: tuple[str, ...], rows: dict[tuple[str, ...], dict[str, Any]]) -> None:
    print_table(
        (*headings, *next(iter(rows.values()))),
        (
            (*names, *(f"{v:.4f}" if isinstance(v, float) else v for v in values.values()))
            for names, values in rows.items()
        ),
    )
