"""Assertion, status and cohorts on the model-labelled valid/, by the rules and with the model."""

import logging
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path

import taxalink
from benchmarks.cohorts import ORGANISMS
from benchmarks.context_labels import DATA, Labelled, by_offset, labelled
from benchmarks.harness import Data, print_table, read_options
from taxalink import Document, Mention
from taxalink.clinical.attributes import with_context
from taxalink.clinical.cohorts.criteria import HAS_OR_HAD, Criteria, listed, unmet
from taxalink.clinical.impact.classifier import RULES, Classifier
from taxalink.core.scores import Score
from taxalink.formats.impact import findings_of
from taxalink.formats.livingner import read_corpus
from taxalink.formats.table import read_table
from taxalink.pipeline.evaluation.scores import score_impact

LABELS = Path(__file__).with_name("context_gold")
_SURE = 0.95


def read(each: Labelled, *, rules_alone: bool) -> list[tuple[Mention, Mention | None]]:
    """Return each mention with its attributes, beside its label if it has one."""
    found = with_context(each.note, each.mentions, rules_alone=rules_alone)
    return list(zip(found, map(each.answers.get, each.mentions), strict=True))


def is_right(found: Mention, answer: Mention) -> bool:
    return (found.assertion, found.status) == (answer.assertion, answer.status)


def cohorts(notes: Sequence[Document], kb: taxalink.KnowledgeBase) -> Score:
    rows = read_table(LABELS / "valid-cohorts.tsv").rows
    gold = {(row["filename"], group) for row in rows for group in row["groups"].split("+") if group}
    found = {
        (row["filename"], group)
        for group, name in ORGANISMS.items()
        for row in taxalink.find(notes, under=name, notes=True, kb=kb)
    }
    return Score.of(gold, found)


def on_valid(data: Data) -> None:
    pipeline = taxalink.load(kb=data.kb, language="es")
    gold = {n.name: n for n in by_offset(LABELS / "valid.tsv", data.corpus / "valid", "es")}
    whole = (gold.get(n.name, n.with_mentions(())) for n in read_corpus(data.corpus / "valid"))
    notes, rows = [labelled(note, pipeline) for note in whole], []
    for name, rules_alone in (("rules", True), ("with the model", False)):
        pairs = [read(each, rules_alone=rules_alone) for each in notes]
        documents = [
            each.note.document.with_mentions(m for m, _ in found)
            for each, found in zip(notes, pairs, strict=True)
        ]
        scored = [(m, answer) for found in pairs for m, answer in found if answer]
        score = cohorts(documents, pipeline.kb)
        right = share(is_right(*pair) for pair in scored)
        rows.append((name, len(scored), right, score.precision, score.recall, score.f1))
    print_table(("by", "mentions", "both right", "cohorts: precision", "recall", "F1"), rows)
    shown = {m for note in documents for m in listed(note.mentions, None, taxa=False)}
    in_list = [(m, answer) for m, answer in scored if m in shown and not unmet(m, HAS_OR_HAD)]
    taxa = Criteria.of(pipeline.kb, ORGANISMS.values()).taxa
    in_cohorts = [pair for pair in in_list if any(taxon.has(pair[0]) for taxon in taxa)]
    print_table(
        ("list", "rows", "confidence", "share of the rows", "rightly listed", "both right"),
        [
            (name, len(pairs), f"{low} or more", *by_confidence(pairs, low))
            for name, pairs in (("any organism", in_list), ("the cohorts", in_cohorts))
            for low in (0, 0.8, 0.9, _SURE)
        ],
    )


def by_confidence(rows: Sequence[tuple[Mention, Mention]], low: float) -> tuple[float, ...]:
    band = [pair for pair in rows if (pair[0].context_confidence or 0) >= low]
    belong = share(not unmet(answer, HAS_OR_HAD) for _, answer in band)
    return len(band) / len(rows), belong, share(is_right(*pair) for pair in band)


def impact(data: Data) -> None:
    """The mean F1 of the four axes, against the labels of the mentions that have one."""
    pipeline = taxalink.load(kb=data.kb, language="es")
    notes = [
        labelled(n, pipeline) for n in by_offset(LABELS / "valid.tsv", data.corpus / "valid", "es")
    ]
    plain = {a: {k: w for k, w in RULES[a].items() if "learned" not in k} for a in RULES}
    rows = []
    for name, classifier in (("rules", Classifier(plain)), ("with the model", Classifier())):
        gold, found = {}, {}
        for each in notes:
            classified = classifier.classify(each.note, with_context(each.note, each.mentions))
            pairs = [
                (m, a)
                for m, a in zip(classified, map(each.answers.get, each.mentions), strict=True)
                if a
            ]
            note = each.note.document
            gold[note.name] = findings_of(
                note.with_mentions(m.with_attributes(impact=a.impact) for m, a in pairs)
            )
            found[note.name] = findings_of(note.with_mentions(m for m, _ in pairs))
        scores = score_impact(gold, found).scores.values()
        rows.append((name, *(statistics.mean(s.f1 for s in axes.values()) for axes in scores)))
    print_table(("impact by", "Yes or No", "with codes"), rows)


def agreement() -> None:
    first = {
        (path.stem, row["filename"], row["off0"]): row["label"][:2]
        for path in (DATA / "labels").glob("*.tsv")
        for row in read_table(path).rows
    }
    second = read_table(LABELS / "second-opinion.tsv").rows
    same = [first.get((r["part"], r["filename"], r["off0"])) == r["label"][:2] for r in second]
    print_table(("mentions labelled twice", "agreement"), [(len(same), share(same))])


def share(flags: Iterable[bool]) -> float:
    counted = list(flags)
    return sum(counted) / max(1, len(counted))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    on_valid(options := read_options(__doc__))
    impact(options)
    agreement()
