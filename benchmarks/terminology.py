"""Linking real mentions of disorders to the Disease Ontology. With --slow, a large table too."""

import csv
import logging
import random
import shutil
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import taxalink
from benchmarks import harness
from benchmarks.harness import Data, print_table, read_options
from taxalink.formats.reading import read_mentions
from taxalink.kb import CORE

LABEL = "DISORDER"
_NAMES, _TIMED_NOTES = 500_000, 1000


def loaded(file: Path, kb: Path) -> harness.Run:
    shutil.copy(CORE, kb)
    return harness.taxalink("kb", "load", file, "--label", LABEL, "--kb", kb)


def accuracies(folder: Path, work: Path) -> Iterator[Sequence[object]]:
    """Score each way of training on valid/. A model that the work folder has is used again."""
    loaded(folder / "doid.obo", kb := work / "disorders.sqlite")
    texts, gold = folder / "training" / "text-files", folder / "training" / "mentions.tsv"
    mentions = folder / "valid" / "mentions.tsv"
    right = [str(entry.mention.code) for entry in read_mentions(mentions).entries]
    for name in ("untrained", "no gold", "gold"):
        model = None if name == "untrained" else work / f"terms-{name.replace(' ', '-')}"
        if model and not model.exists():
            given = gold if name == "gold" else None
            taxalink.train(texts, gold=given, output=model, kb=kb, only="linker", labels=LABEL)
        linked = taxalink.link(mentions, folder / "valid" / "text-files", model=model, kb=kb)
        found = [str(entry.mention.code) for entry in linked.entries or ()]
        yield name, len(right), sum(a == b for a, b in zip(right, found, strict=True)) / len(right)


def at_scale(data: Data, folder: Path) -> Iterator[Sequence[object]]:
    """Load random names that are made of the ontology's words, and time `annotate` with them."""
    with taxalink.KnowledgeBase(data.work / "disorders.sqlite") as small:
        words = [w for name in small.terminology(LABEL).names() for w in name.text.split()]
    rng, words = random.Random(0), [word for word in words if word.isalpha()]
    with (table := data.work / "large.csv").open("w", encoding="utf-8", newline="") as file:
        (writer := csv.writer(file)).writerow(["code", "name", "parent", "synonyms"])
        for n in range(_NAMES // 2):
            name, synonym = (" ".join(rng.choices(words, k=rng.randint(2, 5))) for _ in range(2))
            writer.writerow([f"X:{n}", name, f"X:{n // 8}" if n else "", synonym])
    run = loaded(table, kb := data.work / "large.sqlite")
    yield f"load {_NAMES:,} names", run.seconds, round(run.megabytes)
    spanish = sorted((data.corpus / "background" / "text-files").glob("*.txt"))[:_TIMED_NOTES]
    english = sorted((folder / "training" / "text-files").glob("*.txt"))
    for language, notes in (("Spanish", spanish), ("English", english)):
        for form, (name, path) in product(("tsv", "jsonl"), (("without", CORE), ("with", kb))):
            run = harness.taxalink("annotate", *notes, "--kb", path, "-o", data.work / f"t.{form}")
            job = f"annotate {len(notes)} {language} texts to {form}, {name} them"
            yield job, run.seconds, round(run.megabytes)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    options = read_options(__doc__)
    for corpus in options.other_corpora.glob("weak/terminology") if options.other_corpora else ():
        print_table(("ranker", "mentions", "accuracy"), accuracies(corpus, options.work))
        if options.slow:
            print_table(("job", "seconds", "MB"), at_scale(options, corpus))
