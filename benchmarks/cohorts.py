"""Cohorts by organism, resistance and specimen, on model-written and model-labelled notes."""

import json
import logging
from pathlib import Path
from typing import Any

import taxalink
from benchmarks.harness import print_table, read_options
from taxalink.core.scores import Score, f1_interval
from taxalink.kb import CORE

# By the notes' name for each group, what to give --under.
ORGANISMS = {
    "acinetobacter": "Acinetobacter",
    "c_difficile": "Clostridioides difficile",
    "candida": "Candida",
    "cmv": "Cytomegalovirus",
    "e_coli": "Escherichia coli",
    "enterococcus": "Enterococcus",
    "h_pylori": "Helicobacter pylori",
    "hbv": "VHB",
    "hcv": "VHC",
    "hiv": "VIH",
    "hpv": "VPH",
    "influenza": "influenza",
    "klebsiella": "Klebsiella",
    "legionella": "Legionella",
    "pneumococcus": "Streptococcus pneumoniae",
    "pseudomonas": "Pseudomonas",
    "s_aureus": "Staphylococcus aureus",
    "sars_cov_2": "SARS-CoV-2",
    "syphilis": "Treponema pallidum",
    "tuberculosis": "Mycobacterium tuberculosis",
}
LABELLED_KINDS = frozenset({"methicillin", "esbl", "carbapenemase", "vancomycin"})
# By a finding's field: the option of `find`, and its argument for each value that is scored.
_QUESTIONS = {
    "group": ("under", ORGANISMS),
    "resistance": ("resistance", {kind: kind for kind in LABELLED_KINDS}),
    "specimen": ("specimen", {"blood": "blood", "urine": "urine"}),
}


def cohorts(path: Path) -> list[str]:
    """For each question, F1 over pairs of cohort and note, with its interval."""
    records = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    pipeline = taxalink.load(kb=CORE)
    notes = pipeline.annotate_notes([taxalink.Document(r["id"], r["text"]) for r in records])
    cells = []
    for field, (option, arguments) in _QUESTIONS.items():
        found: dict[str, set[str]] = {note.name: set() for note in notes}
        for value, argument in arguments.items():
            asked: dict[str, Any] = {option: argument}
            for row in taxalink.find(notes, notes=True, kb=pipeline.kb, **asked):
                found[row["filename"]].add(value)
        counts = []
        for record in records:
            had = [f[field] for f in record["findings"] if f["status"] in ("present", "past")]
            gold = {v for each in had for v in (each if isinstance(each, list) else [each])}
            score = Score.of(gold & arguments.keys(), found[record["id"]])
            counts.append((score.correct, score.predicted, score.gold))
        f1 = f1_interval(counts)
        cells.append(f"{f1.value:.3f} ({f1.low:.2f} to {f1.high:.2f})")
    return cells


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    more = read_options(__doc__).hospital_notes
    paths = [*sorted(Path(__file__).with_name("notes").glob("*.jsonl")), *filter(None, [more])]
    print_table(("notes", *_QUESTIONS), [(path.stem, *cohorts(path)) for path in paths])
