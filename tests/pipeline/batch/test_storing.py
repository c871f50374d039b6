import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import taxalink
from taxalink.clinical.cohorts import stored

FIRST = ("a", "01", "2024-12-20", "Bacteriemia por SARM.")
SECOND = ("b", "01", "2025-01-10", "Portador de SARM. Urocultivo con E. coli BLEE.")
THIRD = ("c", "02", "2025-01-14", "Hemocultivos del 30/12/2024 con SARM.")
QUARTER = {"resistance": "any", "first": "patient", "since": "2025-Q1", "until": "2025-Q1"}


def found(**question):
    return [(row["filename"], row["text"]) for row in taxalink.find("results.sqlite", **question)]


def test_a_night_adds_skips_and_replaces(store):
    store(FIRST, SECOND)
    amended = (*SECOND[:3], "Urocultivo con Serratia.")
    assert "1 new, 1 replaced, 1 unchanged" in store(FIRST, amended, THIRD).err
    assert found(under="Serratia") == [("b", "Serratia")]
    assert found(under="E. coli") == []
    assert b"Portador" not in Path("results.sqlite").read_bytes()
    assert "0 new" in store().err


def test_a_change_of_kb_is_noticed_and_the_notes_can_be_read_again(store, cli):
    store(("a", "01", "2025-01-01", "Vive con un michino."))
    cli("kb", "add", "michino", "gato")
    assert "before a change of KB: 1" in store(SECOND).err
    assert cli("annotate", "results.sqlite", "-o", "results.sqlite").status == 0
    assert found(under="gato", where={"patient": 1}) == [("a", "michino")]


@pytest.mark.parametrize("most_read_whole", [0, 2000])
def test_a_first_finding_goes_by_its_samples_date(store, monkeypatch, most_read_whole):
    monkeypatch.setattr(stored, "MOST_READ_WHOLE", most_read_whole)
    store(FIRST, SECOND, THIRD)
    assert found(**QUARTER) == [("b", "E. coli BLEE")]
    rows = taxalink.find("results.sqlite", first="patient", by=["month", "taxon"])
    assert [(row["month"], row["taxon"], row["patients"]) for row in rows] == [
        ("2024-12", "Staphylococcus aureus", 2),
        ("2025-01", "Escherichia coli", 1),
    ]


def test_a_large_database_answers_as_if_it_were_read_whole(store, monkeypatch):
    rng = random.Random(0)
    patients = ["7", "007", "a1", "A1", "José", "JOSE", "O'Neil", "o'neil", "b 2", "B  2", "9", ""]
    dates = [
        "2024-11-03",
        "2024-12-31 23:59",
        "2025-01-01T00:10:05",
        "2025-02-20",
        "2025-05-02",
        "",
    ]
    texts = [FIRST[3], SECOND[3], THIRD[3], "Klebsiella BLEE.", "K. pneumoniae BLEE.", "Sin SARM."]
    store(*((f"n{n}", *map(rng.choice, (patients, dates, texts))) for n in range(40)))
    period = {"since": "2025-Q1", "until": "2025-Q1"}
    questions = [
        QUARTER,
        period,
        period | {"by": ["taxon"]},
        {"first": "patient", "since": "2025-02"},
        {"first": "patient", "until": "2024"},
        {"first": "patient", "since": "2025", "where": {"specimen": "urine"}},
    ]
    whole = [list(taxalink.find("results.sqlite", **each)) for each in questions]
    monkeypatch.setattr(stored, "MOST_READ_WHOLE", 0)
    assert [list(taxalink.find("results.sqlite", **each)) for each in questions] == whole
    assert all(whole)


def test_it_is_as_private_as_its_notes_and_names_a_later_format(store, cli):
    Path("night.csv").touch(0o600)
    store(FIRST)
    assert Path("results.sqlite").stat().st_mode & 0o077 == 0
    with closing(sqlite3.connect("results.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    assert "format 2" in cli("find", "results.sqlite").err


def test_another_database_is_never_written_to(refused):
    with closing(sqlite3.connect("theirs.db")) as database:
        database.execute("CREATE TABLE notes (text)")
    Path("a.txt").write_text("gato")
    assert "not a results database" in refused("annotate", "a.txt", "-o", "theirs.db")


def test_find_reads_during_a_run_and_a_kill_loses_nothing(store):
    store(FIRST)
    Path("slow.py").write_text(
        "import time, taxalink\n"
        "@taxalink.labeling_function('SPECIES')\n"
        "def slow(doc, kb):\n"
        "    time.sleep(0.2)\n"
        "    return []\n"
    )
    Path("many.csv").write_text("id,text\n" + "".join(f"n{n},Un gato\n" for n in range(600)))
    command = "-m taxalink annotate many.csv --lfs slow.py -o results.sqlite"
    with subprocess.Popen([sys.executable, *command.split()], stderr=subprocess.DEVNULL) as run:
        while not (seen := found(under="gato")) and run.poll() is None:
            time.sleep(0.1)
        run.kill()
    assert run.returncode == -signal.SIGKILL
    assert found(under="gato")[: len(seen)] == seen != []
    assert found(under="SARM") == [("a", "SARM")]


def test_the_page_draws_the_new_patients(store, cli, browse):
    store(FIRST, SECOND, THIRD)
    cli("find", "results.sqlite", "--resistance", "any", "-o", "page.html")
    page = browse("page.html")

    def bars():
        return [bar.get_attribute("aria-label") for bar in page.locator("#bars li").all()]

    assert bars() == ["2024-12: 2", "2025-01: 1"]
    page.fill("#since", "2025-01-06")
    page.select_option("#step", "week")
    page.select_option("#split", "taxon")
    assert (bars(), page.inner_text("#series")) == (["2025-W02: 1"], "Escherichia coli")


def test_a_run_that_keeps_no_column_erases_none(store, cli):
    store(FIRST)
    Path("a.txt").write_text("Bacteriemia por Serratia.")
    cli("annotate", "a.txt", "-o", "results.sqlite")
    assert found(under="Serratia", where="patient=01", until="2024") == [("a", "Serratia")]


def test_a_patients_number_is_no_notes_id(cli):
    Path("night.csv").write_text("NHC;Fecha;Texto\n01;10/01/2025;Hemocultivos: SARM.\n")
    assert "needs the notes' own ids" in cli("annotate", "night.csv", "-o", "results.sqlite").err


@pytest.mark.parametrize("notes", [["SARM."], pd.DataFrame({"text": ["SARM."]})])
def test_numbered_notes_are_not_saved_over_the_last_batch(rules, notes):
    with pytest.raises(taxalink.TaxalinkError, match="needs the notes' own ids"):
        rules.annotate_notes(notes)[:1].save("results.sqlite")
    rules.annotate_notes({"a": "SARM."}).save("results.sqlite")
    assert found() == [("a", "SARM")]


def test_an_id_that_is_used_again_replaces_no_other_patients_note(store, cli):
    store(FIRST)
    Path("night.csv").write_text("id,patient,text\na,02,Afebril y de alta.\n")
    run = cli("annotate", "night.csv", "--keep", "patient", "-o", "results.sqlite")
    assert "a different note of another patient" in run.err
    store(("a", "03", *FIRST[2:]))  # it was filed under the wrong patient
    assert found(under="SARM", where={"patient": 3}) == [("a", "SARM")]


def test_a_mistyped_date_is_forgotten_once_it_is_corrected(store):
    store(("a", "01", "15/02/2025", "SARM."), ("b", "02", "02/16/2025", "SARM."))
    with pytest.raises(taxalink.TaxalinkError, match="Correct any typo"):
        found(**QUARTER)
    store(("b", "02", "16/02/2025", "SARM."))
    assert len(found(**QUARTER)) == 2


@pytest.mark.parametrize("most_read_whole", [0, 2000])
def test_a_known_patient_is_not_new(store, monkeypatch, most_read_whole):
    monkeypatch.setattr(stored, "MOST_READ_WHOLE", most_read_whole)
    store(
        ("a", "01", "2024-12-01", "Hemocultivos: Enterobacter cloacae complex VIM."),
        ("b", "01", "2025-02-15", "Bacteriemia por Enterobacter cloacae VIM."),
        ("c", "02", "2025-02-15", "Portador conocido de SARM desde marzo de 2023."),
    )
    assert found(**QUARTER) == []
    assert found(first="patient", where={"date": "2025-02-15"}) == [("c", "SARM")]


def test_an_export_of_one_of_two_alike_isolates_replaces_neither(cli):
    header, rows = "Nº muestra;NHC;Microorganismo;BLEE\n", "M1;01;E. coli;{}\n"
    for results in (["Positivo", "Negativo"], ["Negativo"]):
        Path("lab.csv").write_text(header + "".join(map(rows.format, results)), "utf-8")
        cli("annotate", "lab.csv", "--isolates", "-o", "results.sqlite")
    assert (len(found()), len(found(resistance="esbl"))) == (2, 1)
