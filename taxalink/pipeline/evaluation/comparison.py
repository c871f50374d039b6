"""Comparing predictions with the gold, in any supported format."""

import logging
from collections.abc import Collection
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

from taxalink.core import Document, Label, Labels
from taxalink.core.labels import check_labels, covered_labels
from taxalink.core.scores import f1_difference, f1_interval
from taxalink.core.tokens import name_key
from taxalink.formats.impact import is_impact, read_findings
from taxalink.formats.livingner import impact_table, note_names
from taxalink.formats.reading import MentionSource, open_results, read_mentions
from taxalink.formats.record import Entry
from taxalink.formats.results import Results
from taxalink.formats.table import Table
from taxalink.kb import Store
from taxalink.pipeline.evaluation import mistakes, scores
from taxalink.support.errors import TaxalinkError

log = logging.getLogger(__name__)

ANALYSES = ("errors", "f1_intervals", "f1_minus_other")
"""The keys of `Figures` that hold analyses rather than a task's scores."""

Figures = dict[str, dict[str, dict[str, Any]]]


def compare(
    gold: MentionSource, predicted: MentionSource, labels: Collection[Label] | None = None
) -> "MentionComparison | scores.Report":
    """Score predictions against the gold, as mentions or as impact according to their columns."""
    path = Path(gold) if isinstance(gold, str | PathLike) else None
    answers = open_results(predicted)
    impact = _is_impact(answers)
    truth = impact_table(path) if impact and path and path.is_dir() else open_results(gold)
    if _is_impact(truth) != impact:
        raise TaxalinkError(
            f"{_source(truth)} and {_source(answers)}: one holds mentions and the other clinical "
            "impact. Give two files of one subtask."
        )
    if not (truth.rows if isinstance(truth, Table) else truth.entries):
        raise TaxalinkError(f"{_source(truth)}: no rows to score against. Give an annotated file.")
    notes = dict.fromkeys(note_names(path) if path else ())
    if not (impact and isinstance(truth, Table) and isinstance(answers, Table)):
        return MentionComparison(read_mentions(truth), read_mentions(answers), notes, labels)
    if labels:
        raise TaxalinkError(f"{answers.path}: --labels is for mentions. Leave it out for impact.")
    findings = read_findings(truth, notes)
    report = scores.score_impact(findings, read_findings(answers, {*notes, *findings}))
    if report.outside_gold:
        log.warning(
            "Notes that the gold lacks, in which a Yes counts as false: %d", report.outside_gold
        )
    return report


class MentionComparison:
    def __init__(
        self,
        gold: Results,
        predicted: Results,
        notes: Collection[str],
        labels: Collection[Label] | None,
    ) -> None:
        """Score the predicted mentions. With no `labels`, score those that the gold covers."""
        check_labels(labels, gold.labels | predicted.labels)
        # A custom label counts in Norm if both sides give it codes.
        linked = [
            {e.mention.label for e in r.entries if e.mention.label.linked or e.mention.code}
            for r in (gold, predicted)
        ]
        scored = labels or covered_labels(gold.labels - {Label.DISEASE} or gold.labels)
        self._labels = [
            Label(str(label), linked=label in linked[0] & linked[1])
            for label in Labels(labels or gold.labels).values()
            if label in scored
        ]
        every = gold.named(notes)
        self._notes = dict.fromkeys([*(notes or gold.notes), *(entry.filename for entry in every)])
        self._checked = {
            name: Document(name, "", checked=gold.checked[name]) for name in gold.checked
        }
        self._gold, self._predicted = self._scored(every), self._entries(predicted)
        coded = "code" not in gold.lacks and "code" not in predicted.lacks
        coded &= not gold.texts or any(entry.mention.code for entry in gold.entries)
        self.report = report = scores.score_mentions(
            self._gold, self._predicted, coded=coded, notes=self._notes, labels=self._labels
        )
        if not labels and (others := predicted.labels.difference(self._labels)):
            count = sum(entry.mention.label in others for entry in predicted.entries)
            log.warning(
                "Rows left out because %s (%s): %d",
                "only --labels would score them"
                if others & gold.labels
                else "the gold never has their label",
                ", ".join(sorted(others)),
                count,
            )
        if report.outside_gold:
            log.warning("Rows left out because the gold lacks their file: %d", report.outside_gold)
        if report.unparsable:
            log.warning(
                "Rows left out of Norm because their code does not parse: %d", report.unparsable
            )

    def analyse(
        self, kb: Store, seen: MentionSource = None, against: MentionSource = None
    ) -> Figures:
        """Return mistakes by kind, an interval for each F1, and the gap to the system `against`."""
        tasks, keys = list(self.report.scores), None
        if seen is not None:
            keys = {name_key(entry.mention.text) for entry in read_mentions(seen).entries}
        linked = [label for label in self._labels if label.linked and "norm" in tasks]
        found = mistakes.outcomes(self._gold, self._predicted, kb, linked, self._notes)
        counts = {task: self._counts(self._predicted, task) for task in tasks}
        figures: Figures = {
            "errors": mistakes.tally(found, keys),
            "f1_intervals": {task: asdict(f1_interval(counts[task])) for task in tasks},
        }
        if against is not None:
            theirs = self._entries(read_mentions(against))
            coded = any(entry.mention.code for entry in theirs)
            figures["f1_minus_other"] = {
                task: asdict(f1_difference(ours, self._counts(theirs, task)))
                for task, ours in counts.items()
                if coded or task == "ner"
            }
        return figures

    def _entries(self, predicted: Results) -> list[Entry]:
        return self._scored(predicted.named(self._notes))

    def _scored(self, entries: list[Entry]) -> list[Entry]:
        return [
            entry
            for entry in entries
            for m, note in [(entry.mention, self._checked.get(entry.filename))]
            if m.label in self._labels and (not note or note.covers(m.start, m.end))
        ]

    def _counts(self, predicted: list[Entry], task: str) -> list[tuple[int, int, int]]:
        return scores.counts_by_note(self._gold, predicted, task, self._notes, self._labels)


def figures_of(report: scores.Report) -> Figures:
    return {
        task: {
            part: {"precision": s.precision, "recall": s.recall, "f1": s.f1, **asdict(s)}
            for part, s in parts.items()
        }
        for task, parts in report.scores.items()
    }


def _is_impact(found: Table | Results) -> bool:
    return isinstance(found, Table) and is_impact(found)


def _source(found: Table | Results) -> Path | str:
    return found.path if isinstance(found, Table) else found.source
