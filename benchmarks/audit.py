"""Audits in which gold answers in a person's place: how often an interval holds the true figure.

With --slow, also what chosen and random sentences teach on the corpus of drugs.
"""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import taxalink
from benchmarks.harness import Data, print_table, read_options
from taxalink.core import Document
from taxalink.formats.livingner import read_corpus
from taxalink.pipeline.audit.answers import Answers
from taxalink.pipeline.audit.questions import Kind
from taxalink.pipeline.audit.session import Audit

TRIALS, QUESTIONS = 100, 150


def answer_all(audit: Audit, gold: Sequence[Document]) -> None:
    mentions = {note.name: note.mentions for note in gold}
    while question := audit.current:
        right = [m for m in mentions[question.note.name] if m.label in audit.labels]
        if question.kind == Kind.MENTION:
            places = {(m.start, m.end, m.label) for m in right}
            audit.answer(m for m in question.mentions if (m.start, m.end, m.label) in places)
        else:
            audit.answer(m for m in right if question.start <= m.start < m.end <= question.end)


def coverage(corpus: Path, functions: Path | None) -> Iterator[Sequence[object]]:
    gold = read_corpus(corpus)
    labels = sorted({m.label for note in gold for m in note.mentions})
    found = taxalink.load(lfs=functions, labels=labels).annotate_notes(corpus)
    truth = taxalink.evaluate(corpus, found)["ner"]
    held, widths = Counter[tuple[str, str]](), dict[tuple[str, str], float]()
    for seed in range(TRIALS):
        answer_all(audit := Audit(found, labels, Answers(None, labels), QUESTIONS, seed), gold)
        for row in audit.estimates():
            for figure in ("precision", "recall"):
                key, low, high = (row["label"], figure), row[f"{figure}_low"], row[f"{figure}_high"]
                held[key] += low <= round(truth[row["label"]][figure], 3) <= high
                widths[key] = widths.get(key, 0) + (high - low) / TRIALS
    for (label, figure), width in widths.items():
        yield corpus.parent.name, label, figure, truth[label][figure], held[label, figure], width


def teaching(data: Data, corpus: Path, name: str, count: int) -> Sequence[object]:
    """Return the score of a model trained with so many sentences. A finished one is used again."""
    notes, functions = corpus / "training", corpus / "functions.py"
    if not (model := data.work / f"audit-{name}").exists():
        chosen = name == "chosen"
        # A third of a random audit's questions are lone mentions, which are not gold.
        audit = taxalink.audit(
            notes, lfs=functions, teach=chosen, limit=count if chosen else count * 3 // 2
        )
        answer_all(audit, read_corpus(notes))
        taxalink.train(notes, gold=audit.gold(chosen=chosen), lfs=functions, output=model)
    found = taxalink.load(model, lfs=functions).annotate_notes(corpus / "valid")
    return f"{count} {name}", taxalink.evaluate(corpus / "valid", found)["ner"]["overall"]["f1"]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    options = read_options(__doc__)
    weak = (
        sorted(options.other_corpora.glob("weak/*/functions.py")) if options.other_corpora else []
    )
    corpora = [(options.corpus / "valid", None), *((f.parent / "valid", f) for f in weak)]
    headings = ("corpus", "label", "figure", "true", f"held in {TRIALS}", "mean width")
    print_table(headings, [row for corpus in corpora for row in coverage(*corpus)])
    for drugs in (f.parent for f in weak if options.slow and f.parent.name == "drugs"):
        samples = ("random", 300), ("chosen", 100)
        print_table(("sentences", "F1"), [teaching(options, drugs, *each) for each in samples])
