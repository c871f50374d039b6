"""A hospital's quarterly lists of new patients with a resistant organism, against its truth.

The hospitals are model-written, truth first. With --slow, a million notes are timed too.
"""

import csv
import logging
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import product
from pathlib import Path

import taxalink
from benchmarks import harness
from benchmarks.harness import print_table, read_options
from taxalink.clinical.cohorts.patients import species_of
from taxalink.core import Code, Document
from taxalink.core.scores import Score
from taxalink.formats.results_database import ResultsDatabase
from taxalink.kb import CORE

HOSPITALS = sorted(Path(__file__).with_name("hospital").iterdir())
KEEP = ("--keep", "patient", "--keep", "ward", "--keep", "date")
QUARTERS = ("2025-Q1", "2025-Q2")
_STORED, _ADDED = 1_000_000, 1000


def stored(hospital: Path, work: Path) -> Path:
    (results := work / f"hospital-{hospital.name}.sqlite").unlink(missing_ok=True)
    harness.taxalink("annotate", hospital / "notes.csv", *KEEP, "-o", results, "--kb", CORE)
    harness.taxalink("annotate", hospital / "lab.csv", "--isolates", "-o", results, "--kb", CORE)
    return results


def listed(results: Path, quarter: str) -> set[tuple[str, str, str]]:
    """Return each patient, species and kind of resistance that is new in the quarter."""
    kb = taxalink.KnowledgeBase(CORE)
    return {
        (row["patient"], kb.describe(species), kind)
        for kind in map(str, taxalink.Resistance)
        for row in taxalink.find(
            results, resistance=kind, first="patient", since=quarter, until=quarter, kb=kb
        )
        for species in species_of(kb, Code.parse(row["code"]))
    }


def truth(hospital: Path, quarter: str) -> set[tuple[str, str, str]]:
    kb = taxalink.KnowledgeBase(CORE)
    with (hospital / "truth.tsv").open(encoding="utf-8") as file:
        return {
            (row["patient"], kb.describe(kb[row["species"]]), row["resistance"])
            for row in csv.DictReader(file, delimiter="\t")
            for day in [date.fromisoformat(row["first_date"])]
            if quarter == f"{day.year}-Q{(day.month + 2) // 3}"
        }


def scores(hospital: Path, results: Path) -> Iterator[Sequence[object]]:
    right = {(quarter, *each) for quarter in QUARTERS for each in truth(hospital, quarter)}
    found = {(quarter, *each) for quarter in QUARTERS for each in listed(results, quarter)}
    for unit, width in (("patient", 2), ("and species", 3), ("and resistance", 4)):
        score = Score.of({row[:width] for row in right}, {row[:width] for row in found})
        yield hospital.name, unit, score.gold, score.precision, score.recall


def corrected(hospital: Path, work: Path) -> Sequence[object]:
    """Mark the first quarter's false rows and every tenth other wrong; then add the second."""
    with (hospital / "notes.csv").open(encoding="utf-8", newline="") as file:
        header, *notes = csv.reader(file)
    with (early := work / "first-quarter.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *(n for n in notes if n[3] < "2025-04")])
    (results := work / "corrected.sqlite").unlink(missing_ok=True)
    harness.taxalink("annotate", early, *KEEP, "-o", results, "--kb", CORE)
    true = {(who, kind) for quarter in QUARTERS for who, _, kind in truth(hospital, quarter)}
    rows = taxalink.find(results, resistance="any", evidence=True, kb=CORE)
    for number, row in enumerate(rows):
        kinds = row["resistance"].split("+")
        is_false = true.isdisjoint((row["patient"], kind) for kind in kinds)
        row["verdict"] = "wrong" * (is_false or not number % 10)
    taxalink.correct(results, rows.save(work / "corrected.csv"), kb=CORE)
    harness.taxalink("annotate", hospital / "notes.csv", *KEEP, "-o", results, "--kb", CORE)
    harness.taxalink("annotate", hospital / "lab.csv", "--isolates", "-o", results, "--kb", CORE)

    def every(path: Path) -> set[tuple[str, ...]]:
        found = taxalink.find(path, assertion="any", status="any", evidence=True, kb=CORE)
        return {(*said(row), row["filename"], row["check"]) for row in found}

    def said(row: Mapping[str, str]) -> tuple[str, str, str]:
        return row["patient"], row["sentence"].partition(" […] ")[0], row["text"]

    wrong = {said(row) for row in rows if row["verdict"]}
    before, after = every(stored(hospital, work)), every(results)
    repeats, left = (sum(row[:3] in wrong for row in each) for each in (before, after))
    others = sum(row[:3] not in wrong for row in before ^ after)
    return hospital.name, sum(bool(r["verdict"]) for r in rows), repeats, left, others


def at_scale(results: Path, work: Path) -> Iterator[Sequence[object]]:
    """Copy the hospital's annotated notes under other patients and years, and time the commands."""
    with ResultsDatabase.opened(results) as small:
        notes, layout = list(small.documents(small.ids("name LIKE 'N%'"))), small.layout()
    (large := work / "million.sqlite").unlink(missing_ok=True)

    def copy(note: Document, number: int) -> Document:
        day = date.fromisoformat(str(note.metadata["date"])) - timedelta(182 * (number % 10))
        cells = {"patient": f"{number}-{note.metadata['patient']}", "date": str(day)}
        return Document(
            f"{number}-{note.name}", note.text, note.mentions, None, {**note.metadata} | cells
        )

    with ResultsDatabase.opened(large, create=True) as database:
        database.declare(layout)
        for number in range(copies := -(-_STORED // len(notes))):
            with database.transaction():
                database.put([(copy(n, number), b"") for n in notes], database.setup({}), layout)
    with (night := work / "night.csv").open("w", encoding="utf-8", newline="") as file:
        fresh = [copy(note, n) for n, note in product(range(copies, copies + 3), notes)][:_ADDED]
        rows = ([n.name, *map(n.metadata.get, KEEP[1::2]), n.text] for n in fresh)
        csv.writer(file).writerows([["id", *KEEP[1::2], "text"], *rows])
    period = "--since", QUARTERS[0], "--until", QUARTERS[0]
    commands: dict[str, Sequence[harness.Argument]] = {
        "1,000 notes to JSONL": ("annotate", night, *KEEP, "-o", work / "night.jsonl"),
        "1,000 notes added": ("annotate", night, *KEEP, "-o", large),
        "a quarter's list": ("find", large, "--resistance", "any", "--first", "patient", *period),
    }
    for name, arguments in commands.items():
        out, repeats = work / "list.tsv", 5 if arguments[0] == "find" else 1
        runs = [harness.taxalink(*arguments, "--kb", CORE, stdout=out) for _ in range(repeats)]
        run = harness.median(runs)
        yield name, run.seconds, round(run.megabytes), len(out.read_bytes().splitlines()[1:])


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    options = read_options(__doc__)
    databases = {hospital: stored(hospital, options.work) for hospital in HOSPITALS}
    table = [row for pair in databases.items() for row in scores(*pair)]
    print_table(("hospital", "by quarter", "true rows", "precision", "recall"), table)
    headings = ("hospital", "marked wrong", "with their repeats", "left", "other rows changed")
    print_table(headings, [corrected(hospital, options.work) for hospital in HOSPITALS])
    if options.slow:
        print_table(
            ("job", "seconds", "MB", "rows"), at_scale(databases[HOSPITALS[0]], options.work)
        )
