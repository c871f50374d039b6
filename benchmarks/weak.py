"""Weak supervision on valid/: the label model, and training with no gold.

A model that the work folder has is not trained again.
"""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import taxalink
from benchmarks import harness
from benchmarks.harness import Data, print_table, read_options
from benchmarks.thin_kb import thin_kb
from taxalink import Document, KnowledgeBase, Label, Pipeline
from taxalink.formats.livingner import read_corpus
from taxalink.labeling.function_set import load_functions
from taxalink.models.discovery.learned import Candidate, LearnedNames
from taxalink.pipeline.model import load_model

_NEWCOMER = Path(__file__).with_name("newcomer.py")
_OWN = {Label.SPECIES: Label("ORGANISM"), Label.HUMAN: Label("PERSON")}


def f1(data: Data, found: Sequence[Document]) -> list[float]:
    scores = taxalink.evaluate(data.corpus / "valid", found)
    return [scores[task]["overall"]["f1"] for task in ("ner", "norm")]


def own_f1(data: Data, found: Sequence[Document], labels: Mapping[Label, Label]) -> float:
    """Against the gold under labels that are not ours."""
    gold = [
        note.with_mentions(
            m.with_label(labels[m.label]) for m in note.mentions if m.label in labels
        )
        for note in read_corpus(data.corpus / "valid")
    ]
    return float(taxalink.evaluate(gold, found)["ner"]["overall"]["f1"])


def trained(data: Data, name: str, kb: Path, *options: str | Path) -> Path:
    if not (folder := data.work / f"no-gold-{name}").exists():
        texts = ("--texts", data.corpus / "background")
        run = harness.taxalink("train", *texts, "-o", folder, "--kb", kb, *options)
        print(f"{name} took {run.seconds / 60:.0f} minutes and {run.megabytes:.0f} MB\n")
    return folder


def label_model(data: Data, files: Iterable[Path]) -> None:
    valid, kb, rows = data.corpus / "valid", KnowledgeBase(data.kb), []
    for file in files:
        functions = load_functions(kb.language, file)
        own = [replace(f, label=_OWN[f.label]) for f in functions if f.label]
        for aggregator in ("union", "vote", "hmm"):
            ours = taxalink.label(valid, lfs=file, kb=kb, aggregator=aggregator)
            theirs = taxalink.label(valid, lfs=own, disable="all", kb=kb, aggregator=aggregator)
            rows.append((file.name, aggregator, *f1(data, ours), own_f1(data, theirs, _OWN)))
    print_table(("functions", "aggregator", "NER", "Norm", "NER, as labels of the user's"), rows)


def learned_names(data: Data) -> None:
    valid, thin = data.corpus / "valid", thin_kb(data)

    def row(
        name: str, kb: Path, folder: Path | None, kept: Callable[[Candidate], bool] = bool
    ) -> Sequence[object]:
        model = load_model(folder)
        names = tuple(filter(kept, model.names.accepted))
        pipeline = Pipeline(KnowledgeBase(kb), replace(model, names=LearnedNames(names)))
        return name, len(names), *f1(data, pipeline.annotate_notes(valid))

    (bare := data.work / "no-embedder.toml").write_text('embedder = ""\n')
    model = trained(data, "thin", thin)
    rows = [
        row("thin KB, rules", thin, None),
        row("with Latin names", thin, model, lambda name: name.is_latin),
        row("and words for people", thin, model, lambda n: n.is_latin or n.label == Label.HUMAN),
        row("and words for organisms", thin, model),
        row("all, with no embedder", thin, trained(data, "bare", thin, "--recipe", bare)),
        row("whole lexicon, rules", data.kb, None),
        row("whole lexicon, trained", data.kb, trained(data, "whole", data.kb)),
    ]
    print_table(("model", "names learned", "NER", "Norm"), rows)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    options = read_options(__doc__)
    label_model(options, [_NEWCOMER, *filter(None, [options.functions])])
    learned_names(options)
