"""Clinical impact, by cross-validation on training/. --slow adds a row for flert-impact."""

import random
import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from benchmarks.harness import Data, print_table, read_options
from taxalink import Document, Pipeline, load
from taxalink.clinical.impact.taggers import AxisTaggers
from taxalink.clinical.impact.training import fit_classifier, fit_taggers
from taxalink.core import AXES
from taxalink.core.scores import f1_interval
from taxalink.formats.impact import Finding, findings_of
from taxalink.formats.livingner import read_corpus, read_impact
from taxalink.models.recipe import load_recipe
from taxalink.pipeline.evaluation.scores import score_impact
from taxalink.pipeline.model import Model
from taxalink.pipeline.training.impact import cases

_FOLDS = 5
# What two cores allow. The published schedule is for a GPU.
_SHORT_SCHEDULE = replace(
    load_recipe("flert-impact"),
    encoder="google-bert/bert-base-multilingual-cased",
    gold_tokens=12_000,
    context=16,
    window=128,
    batch_sentences=4,
    routine_sentences=0.003,
    learning_rate=5e-5,
    head_rate_factor=100.0,
    freeze_embeddings=True,
    held_out=0.0,
    quantise=True,
)


def impact(data: Data) -> None:
    gold = read_impact(data.corpus / "training")
    notes = [note for note in read_corpus(data.corpus / "training") if note.name in gold]
    random.Random(0).shuffle(notes)
    rules = load(None, data.kb)
    examples, classified = cases(notes, gold, rules), dict[str, list[Finding]]()
    for fold in range(_FOLDS):
        fitted = fit_classifier([case for n, case in enumerate(examples) if n % _FOLDS != fold])
        classified |= _findings(Pipeline(rules.kb, Model(impact=fitted)), notes[fold::_FOLDS])
    results = {"rules": _findings(rules, notes), "classifier": classified}
    if data.slow:
        if not (folder := data.work / "flert-impact").exists():
            rest = [note for n, note in enumerate(notes) if n % _FOLDS]
            folder.mkdir()
            # Not through `train`, which would leave out taggers that are worse than the rules.
            fit_taggers(
                folder, rest, gold, rules.kb, rules.functions, rules.weights, _SHORT_SCHEDULE
            )
        tagged = Pipeline(rules.kb, Model(impact=AxisTaggers(folder)))
        results["taggers, one fold"] = _findings(tagged, notes[::_FOLDS])
    for task, heading in (("impact", "Yes or No"), ("impact_codes", "with codes")):
        rows = [(name, *_cells(gold, found, task)) for name, found in results.items()]
        print_table((heading, *AXES, "mean"), rows)


def _findings(pipeline: Pipeline, notes: Sequence[Document]) -> dict[str, list[Finding]]:
    annotated = (replace(note, mentions=tuple(pipeline.annotate(note.text))) for note in notes)
    return {note.name: findings_of(note) for note in annotated}


def _cells(
    gold: Mapping[str, list[Finding]], found: Mapping[str, list[Finding]], task: str
) -> Iterator[str]:
    by_note = [score_impact({n: gold[n]}, {n: found[n]}).scores[task] for n in sorted(found)]
    intervals = [
        f1_interval([(s[axis].correct, s[axis].predicted, s[axis].gold) for s in by_note])
        for axis in AXES
    ]
    yield from (f"{i.value:.2f} ({i.low:.2f} to {i.high:.2f})" for i in intervals)
    yield f"{statistics.mean(interval.value for interval in intervals):.3f}"


if __name__ == "__main__":
    impact(read_options(__doc__))
