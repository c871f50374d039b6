"""Weak supervision with no gold, on corpora whose labels the KB knows nothing of.

Each corpus has `training/`, `valid/` and `functions.py`. A model that the work folder has is not
trained again. With --slow, each is also trained with twenty annotated texts.
"""

import logging
import random
from collections.abc import Sequence
from pathlib import Path

import taxalink
from benchmarks import harness
from benchmarks.harness import Data, print_table, read_options
from taxalink.formats.livingner import read_corpus
from taxalink.labeling.reliability import reliability


def row(data: Data, corpus: Path) -> Sequence[object]:
    valid, functions = corpus / "valid", corpus / "functions.py"

    def f1(found: Sequence[taxalink.Document]) -> float:
        return float(taxalink.evaluate(valid, found)["ner"]["overall"]["f1"])

    if not (model := data.work / f"no-gold-{corpus.name}").exists():
        run = harness.taxalink(
            "train", "--texts", corpus / "training", "--lfs", functions, "-o", model
        )
        print(f"{corpus.name} took {run.seconds / 60:.0f} minutes and {run.megabytes:.0f} MB\n")
    return (
        corpus.name,
        f1(taxalink.label(valid, lfs=functions, aggregator="union")),
        f1(taxalink.label(valid, lfs=functions, aggregator=reliability)),
        f1(taxalink.label(valid, lfs=functions)),
        f1(taxalink.load(model, lfs=functions).annotate_notes(valid)),
    )


def with_twenty(data: Data, corpus: Path) -> Sequence[object]:
    notes, valid, functions = corpus / "training", corpus / "valid", corpus / "functions.py"
    if not (model := data.work / f"twenty-{corpus.name}").exists():
        gold = random.Random(0).sample(list(read_corpus(notes)), 20)
        taxalink.train(notes, gold=gold, lfs=functions, output=model)
    found = taxalink.load(model, lfs=functions).annotate_notes(valid)
    return corpus.name, taxalink.evaluate(valid, found)["ner"]["overall"]["f1"]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    options = read_options(__doc__)
    found = (
        sorted(options.other_corpora.glob("weak/*/functions.py")) if options.other_corpora else []
    )
    headings = ("corpus", "union", "label, without skweak", "label", "train, then annotate")
    print_table(headings, [row(options, path.parent) for path in found])
    if options.slow:
        rows = [with_twenty(options, path.parent) for path in found]
        print_table(("corpus", "with twenty annotated texts"), rows)
