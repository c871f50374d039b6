import csv
from itertools import combinations
from pathlib import Path

import pytest
from openpyxl import load_workbook

import taxalink
from taxalink import Assertion, Resistance, Specimen, Status
from taxalink.clinical.cohorts.checks import value_digest

COPIED = "Crece SARM en la herida."
NOTES = [
    ("001", "07", "2025-01-10", f"{COPIED} Urocultivo con E. coli BLEE."),
    ("002", "08", "2025-01-11", COPIED),
    ("003", "07", "2024-12-01", COPIED),
]


def listed(**question):
    return [(row["filename"], row["text"]) for row in taxalink.find("results.sqlite", **question)]


@pytest.fixture
def edit(store, cli):
    """Write a line list, set some cells by row number, and save it as a Spanish Excel would."""
    store(*NOTES)

    def run(changes, *options):
        Path("list.csv").unlink(missing_ok=True)
        cli("find", "results.sqlite", "-o", "list.csv", *options)
        with Path("list.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        with Path("list.csv").open("w", encoding="cp1252", newline="") as file:
            (writer := csv.DictWriter(file, rows[0], delimiter=";")).writeheader()
            for number, row in enumerate(rows):
                cells = row | changes.get(number, {})
                writer.writerow({k: int(v) if v.isdecimal() else v for k, v in cells.items()})
        return "list.csv"

    return run


def test_a_wrong_row_leaves_and_follows_its_sentence(edit, cli, store):
    assert "1 new" in cli("correct", "results.sqlite", edit({0: {"verdict": " Wrong"}})).err
    assert "0 new, 1 stored" in cli("correct", "results.sqlite", "list.csv").err
    store(
        ("004", "07", "2025-04-01", f"Afebril.\n{COPIED.upper()}"),
        ("005", "07", "2025-04-02", f"Hoy de nuevo {COPIED}"),
    )
    assert [name for name, _ in listed(under="SARM")] == ["002", "003", "005"]
    assert listed(under="E. coli") == [("001", "E. coli BLEE")]


@pytest.mark.parametrize("sentence", [COPIED, f"Crece SARM en la herida{', limpia y seca' * 30}."])
def test_a_correction_follows_the_sentence_that_the_list_showed(store, sentence):
    store(("a", "07", "2025-01-10", f"Operada hace 48 h. {sentence} Afebril."))
    mark_all_wrong()
    store(("b", "07", "2025-02-10", f"Alta. {sentence}"))
    assert listed() == []


def test_changed_values_outlast_a_new_kb_and_can_be_undone(edit, cli):
    before = taxalink.find("results.sqlite")
    changes = {0: {"status": "Other_person"}, 1: {"specimen": "blood", "resistance": "esbl, mdr"}}
    cli("correct", "results.sqlite", edit(changes))
    cli("kb", "add", "michino", "gato")
    assert "3 replaced" in cli("annotate", "results.sqlite", "-o", "results.sqlite").err
    assert listed(status="other_person") == [("001", "SARM")]
    assert listed(resistance="mdr", specimen="blood") == [("001", "E. coli BLEE")]
    assert [row[5] for row in cli("correct", "results.sqlite", "--list").rows[1:]] == [
        "status=other_person",
        "specimen=blood resistance=esbl+mdr",
    ]
    assert taxalink.correct("results.sqlite", undo=[1, 2]) == []
    assert taxalink.find("results.sqlite") == before


def test_a_list_whose_text_has_changed_is_reported_and_not_applied(edit, cli, store):
    edit({0: {"verdict": "wrong"}})
    store((*NOTES[0][:3], "Crece SARM en la sangre."))
    assert "text has changed: 2" in cli("correct", "results.sqlite", "list.csv").err
    assert ("001", "SARM") in listed()


def test_a_stored_correction_whose_text_has_changed_is_reported(edit, cli, store):
    cli("correct", "results.sqlite", edit({0: {"verdict": "wrong"}}))
    store((*NOTES[0][:3], f"Afebril. {COPIED}"))
    assert ("001", "SARM") not in listed()
    assert "has changed: number 1" in store((*NOTES[0][:3], "Crece SARM en la sangre.")).err
    assert ("001", "SARM") in listed()
    assert [row["applies"] for row in taxalink.correct("results.sqlite")] == [False]


@pytest.mark.parametrize(
    ("options", "left"), [(["--notes"], {"002", "003"}), (["--by", "patient"], {"002"})]
)
def test_a_row_of_a_note_or_a_patient_can_be_wrong(edit, cli, options, left):
    cli("correct", "results.sqlite", edit({0: {"verdict": "wrong"}}, *options))
    assert {name for name, _ in listed()} == left


def test_a_workbook_and_an_unusual_heading(cli):
    Path("n.csv").write_text(f"id,who,text\na,7,{COPIED}\nb,7,{COPIED}\nc,8,{COPIED}\n")
    cli("annotate", "n.csv", "--keep", "who", "-o", "results.sqlite")
    cli("find", "results.sqlite", "-o", "list.xlsx")
    sheet = (book := load_workbook("list.xlsx")).active
    sheet.cell(2, [cell.value for cell in sheet[1]].index("verdict") + 1, "wrong")
    book.save("list.xlsx")
    taxalink.correct("results.sqlite", "list.xlsx", patient="who")
    assert listed() == [("c", "SARM")]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"verdict": "García"}, "line 3: the verdict"),
        ({"status": "García"}, "line 3: status takes"),
        ({"check": "García"}, "line 3: the cell in the column check"),
    ],
)
def test_a_bad_cell_stores_nothing(edit, refused, change, cause):
    message = refused("correct", "results.sqlite", edit({0: {"verdict": "wrong"}, 1: change}))
    assert cause in message
    assert "García" not in message


def test_no_two_values_have_one_digest():
    kinds = [each for n in range(len(Resistance) + 1) for each in combinations(Resistance, n)]
    for values in (Assertion, Status, [None, *Specimen], kinds):
        assert len(set(map(value_digest, values))) == len(values)


def test_train_learns_from_corrections(store, cli):
    germs = ["Serratia", "Listeria", "Shigella", "Legionella", "Nocardia", "Brucella"]
    wordings = [f"Cama {n}: marbete ocre por {germs[n % 6]}." for n in range(60)]
    store(*((f"n{n}", n, "2025-01-01", text) for n, text in enumerate(wordings)))
    mark_all_wrong()
    assert "would unlearn" in cli("train", "--gold", "results.sqlite", "-o", "model").err
    plain = ["Hemocultivos con {}.", "Se aísla {} en el esputo.", "Infección por {}.", "Crece {}."]
    store(*((f"p{n}", n, "2025-01-01", plain[n % 4].format(germs[n % 5])) for n in range(120)))
    assert "a context model" in cli("train", "--gold", "results.sqlite", "-o", "model").err
    notes = ["Cama 90: marbete ocre por Salmonella.", "Crece Salmonella en las heces."]
    for model, expected in ((None, 2), ("model", 1)):
        assert len(taxalink.find(taxalink.load(model).annotate_notes(notes))) == expected


def mark_all_wrong():
    rows = taxalink.find("results.sqlite", evidence=True)
    for row in rows:
        row["verdict"] = "wrong"
    taxalink.correct("results.sqlite", rows.save("list.csv"))


def test_a_correction_hides_no_later_resistance(store):
    report = "Urocultivo\nAislado: Escherichia coli\nMeropenem   "
    store(("a", "7", "2025-01-01", f"{report}S"))
    mark_all_wrong()
    store(("b", "7", "2025-02-01", f"{report}S\n"), ("c", "7", "2025-03-01", f"{report}R"))
    assert listed() == [("c", "Escherichia coli")]


def test_a_correction_does_not_hide_an_amended_isolate(cli):
    for mechanism in ("", "VIM"):
        Path("lab.csv").write_text(f"nhc,germen,MEM,mecanismo\n7,E. coli,R,{mechanism}\n")
        told = cli("annotate", "lab.csv", "--isolates", "-o", "results.sqlite").err
        assert len(listed()) == 1
        if not mechanism:
            mark_all_wrong()
            assert listed() == []
    assert "no longer apply" in told


def test_a_bare_result_half_a_year_later_is_a_new_one(store):
    store(("a", "07", "2025-01-10", "Hemocultivos: SARM. Es de otro enfermo."))
    mark_all_wrong()
    store(("b", "07", "2025-09-20", "Reingresa en shock. Hemocultivos: SARM."))
    assert listed(under="SARM") == [("b", "SARM")]


def test_a_correction_stays_behind_when_its_note_is_rewritten_for_another_patient(store):
    store(("a", "07", "2025-01-10", "Fiebre. Colonizado por SARM."))
    mark_all_wrong()
    assert (
        "no longer apply"
        in store(("a", "08", "2025-01-11", "Fiebre alta. Colonizado por SARM.")).err
    )
    assert listed() == [("a", "SARM")]
