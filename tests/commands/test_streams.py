"""Large inputs are read in parts, and give what they would give whole."""

import csv
import random
from pathlib import Path

import pytest

from taxalink.clinical.cohorts import search
from taxalink.formats import parts
from taxalink.labeling import weak

TEXTS = [
    "Hemocultivos: SARM. VIH negativo.",
    "Sin datos.",
    "Mujer con E. coli BLEE en orina y un gato.",
    "Sospecha de Listeria. Antecedentes de tuberculosis.",
]
QUESTIONS = [
    (),
    ("--under", "Bacteria", "--notes", "--json"),
    ("--by", "patient", "--since", "2025-02"),
    ("--rank", "genus"),
    ("--by", "patient", "-o", "list.csv"),
]


@pytest.fixture
def notes():
    rows = [(f"n{n}", f"0{n % 3}", f"2025-0{1 + n % 5}-14", TEXTS[n % 4]) for n in range(30)]
    with Path("notes.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "patient", "date", "text"), *rows])
    return "notes.csv", "--keep", "patient", "--keep", "date"


@pytest.fixture
def in_parts(monkeypatch):
    """From now on any file is read two notes at a time. Give the files that were read whole."""

    def start():
        whole, read = [], parts.read_mentions
        monkeypatch.setattr(parts, "_LARGE", 0)
        monkeypatch.setattr(parts, "NOTES_A_PART", 2)
        monkeypatch.setattr(search, "_MOST_HELD", 3)
        monkeypatch.setattr(parts, "read_mentions", lambda s, **k: whole.append(s) or read(s, **k))
        return whole

    return start


def answers(cli, results, notes):
    found = [cli("find", results, *question) for question in QUESTIONS]
    linked = [
        cli("link", results, "--texts", *notes, "--format", kind) for kind in ("csv", "jsonl")
    ]
    assert all(each.status == 0 for each in found + linked)
    assert len(found[0].rows) > 20
    return found, Path("list.csv").read_bytes(), linked


@pytest.mark.parametrize("results", ["found.jsonl", "found.csv", "found.parquet"])
def test_find_and_link_answer_alike_in_parts(cli, notes, in_parts, results):
    cli("annotate", *notes, "-o", results)
    expected = answers(cli, results, notes)
    whole = in_parts()
    assert answers(cli, results, notes) == expected
    assert whole == []


def test_a_file_that_was_sorted_is_read_whole(cli, notes, in_parts):
    cli("annotate", *notes, "-o", "found.csv")
    header, *rows = Path("found.csv").read_text("utf-8").splitlines()
    random.Random(0).shuffle(rows)
    Path("found.csv").write_text("\n".join([header, *rows]), "utf-8")
    expected = answers(cli, "found.csv", notes)
    whole = in_parts()
    assert answers(cli, "found.csv", notes) == expected
    assert len(whole) == len(QUESTIONS) + 2


def test_link_takes_notes_in_another_order_and_names_a_late_fault(cli, refused, notes, in_parts):
    cli("annotate", *notes, "-o", "found.jsonl")
    lines = Path("found.jsonl").read_text("utf-8").splitlines()
    Path("reversed.jsonl").write_text("\n".join(reversed(lines)), "utf-8")
    expected = answers(cli, "reversed.jsonl", notes)
    in_parts()
    assert answers(cli, "reversed.jsonl", notes) == expected
    Path("found.jsonl").write_text("\n".join(lines).replace('"n28"', '"other"'), "utf-8")
    assert "note 29: no note" in refused("link", "found.jsonl", "--texts", *notes, "-o", "out.tsv")


def test_label_fits_each_batch_and_warns_once(cli, notes, monkeypatch):
    Path("mine.py").write_text(
        "from taxalink import word_list\n"
        "silent = word_list('DRUG', ['zorbo'])\n"
        "first = word_list('SIGN', ['datos'])\n"
    )
    expected = cli("label", *notes, "--lfs", "mine.py")
    monkeypatch.setattr(weak, "_NOTES_A_FIT", 12)
    assert cli("label", *notes, "--lfs", "mine.py") == expected
    assert expected.err.count("found nothing") == 1


def test_a_file_that_is_read_twice_is_warned_of_once(cli, notes, in_parts):
    cli("annotate", *notes, "-o", "out.csv")
    Path("out.csv").write_text("Mentions\n" + Path("out.csv").read_text("utf-8-sig"), "utf-8")
    (told,) = [line for line in cli("find", "out.csv").err.splitlines() if "line 1" in line]
    whole = in_parts()
    assert cli("find", "out.csv").err.splitlines().count(told) == 1
    assert not whole
