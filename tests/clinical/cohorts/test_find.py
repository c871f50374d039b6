"""`find` on a table of patients' notes."""

import csv
import json
import stat
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest

import taxalink
from taxalink import TaxalinkError

NOTES = [
    ("001", "UCI", "03/01/2025", "Hemocultivos: Klebsiella pneumoniae KPC-3."),
    ("001", "=Planta 2", "20/02/2025", "Frotis rectal con K. pneumoniae\nCarbapenemasa: positivo"),
    ("002", "UCI", "15/04/2025", "Urocultivo: Klebsiella pneumoniae BLEE."),
    ("003", "UCI", "16/04/2025", "=Herida con S. aureus\x07\nOxacilina R"),
    ("004", "UCI", "sin fecha", "Bacteriemia por SASM. Serología de hepatitis positiva."),
    ("005", "UCI", "01/05/2025", "Madre con SARM. Vacunado del VHB. Sospecha de tuberculosis."),
    ("006", "UCI", "02/05/2025", "Portador de MRSA. TBC en 1990. Helicobacter erradicado."),
]


@pytest.fixture
def find(cli):
    with Path("notes.csv").open("w", newline="") as file:
        rows = [(f"n{number}", *row) for number, row in enumerate(NOTES)]
        csv.writer(file).writerows([("id", "Paciente", "ward", "fecha", "text"), *rows])
    keep = ("--keep", "Paciente", "--keep", "ward", "--keep", "fecha")
    assert cli("annotate", "notes.csv", *keep, "-o", "out.jsonl").status == 0
    return lambda *options: cli("find", "out.jsonl", *options)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--under", "SARM"], "n3 n6"),
        (["--under", "SASM"], "n4"),
        (["--under", "Klebsiella pneumoniae productora de carbapenemasa"], "n0 n1"),
        (["--under", "KPC"], "n0"),
        (["--under", "metalobetalactamasa"], ""),
        (["--under", "VHC"], ""),
        (["--under", "Mycobacterium tuberculosis"], "n6"),
        (["--under", "Helicobacter pylori"], "n6"),
        (["--under", "SARM", "--status", "other_person"], "n5"),
        (["--under", "1773", "--assertion", "any", "--status", "present"], "n5"),
        (["--resistance", "esbl", "--resistance", "Methicillin"], "n2 n3 n6"),
        (["--resistance", "carbapenemase", "--specimen", "blood"], "n0"),
        (["--resistance", "any", "--since", "2025-Q2", "--until", "2025-04"], "n2 n3"),
        (["--until", "3 de enero de 2025"], "n0"),
    ],
)
def test_cohorts(find, options, expected):
    assert " ".join(row[0] for row in find(*options, "--notes").rows[1:]) == expected


def test_it_says_what_it_left_out_and_how_to_see_it(find):
    assert (
        "Mentions left out: 4 (2 prevention, 1 other_person, 1 uncertain). To see them, give "
        "--assertion any --status any." in find().err
    )
    assert "left out" not in find("--assertion", "any", "--status", "any").err
    assert "no readable date in fecha, which are left out: 3" in find("--since", "2025").err


def test_patients_have_their_dates_and_wards(find):
    (row,) = json.loads(find("--resistance", "carbapenemase", "--by", "paciente", "--json").out)
    assert [row[name] for name in ("Paciente", "notes", "first_date", "last_date", "ward")] == [
        "001",
        2,
        "2025-01-03",
        "2025-02-20",
        "=Planta 2; UCI",
    ]
    assert len(find("--under", "Klebsiella", "--by", "ward", "--by", "Paciente").rows) == 1 + 3


def test_a_line_list_has_its_sentences_and_its_cells_stay_text(find):
    Path("out.jsonl").chmod(0o600)
    assert find("--under", "SARM", "-o", "list.xlsx").status == 0
    headings, first, _ = openpyxl.load_workbook("list.xlsx").active.rows
    row = {heading.value: cell for heading, cell in zip(headings, first, strict=True)}
    assert (row["Paciente"].value, row["sentence"].value) == (
        "003",
        "=Herida con S. aureus  […] Oxacilina R",
    )
    assert row["sentence"].data_type == "s"
    assert stat.S_IMODE(Path("list.xlsx").stat().st_mode) == 0o600
    find("--under", "Klebsiella", "--by", "ward", "-o", "list.csv")
    rows = list(csv.reader(Path("list.csv").read_text("utf-8-sig").splitlines()))
    assert (rows[1][0], rows[1][-1]) == (
        "'=Planta 2",
        "n1: Frotis rectal con K. pneumoniae […] Carbapenemasa: positivo",
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--by", "cama"], "or use: Paciente, ward, fecha"),
        (["--by", "ward", "--notes"], "only one of"),
        (["--status", "gone"], "--status takes: present, past"),
        (["--since", "ayer"], "take a date"),
        (["--since", "2026", "--until", "2025"], "is after"),
        (["--under", "E. coli resistente a ciprofloxacino"], "--resistance"),
        (["--under", "SARM,ERV"], "Repeat --under"),
        (["--under", "SARM en sangre"], "add --specimen"),
        (["--since", "2025", "--date-column", "ward"], "has no dates"),
        (["-o", "notes.csv"], "unedited line list"),
        (["-o", "list.txt"], ".xlsx, .csv or .html"),
    ],
)
def test_what_it_refuses(refused, find, options, message):
    assert message in refused("find", "out.jsonl", *options)


def test_it_does_not_write_over_its_results(cli, refused, find):
    cli("annotate", "notes.csv", "-o", "out.csv")
    assert "one of the inputs" in refused("find", "out.csv", "-o", "out.csv")


def test_it_replaces_a_line_list(find):
    assert [find("-o", name).status for name in ("a.xlsx", "a.csv") * 2] == [0] * 4


@pytest.mark.parametrize("edit", ["cell", "colour", "sheet"])
def test_it_does_not_replace_a_workbook_that_was_edited(find, refused, edit):
    find("-o", "list.xlsx")
    book = openpyxl.load_workbook("list.xlsx")
    if edit == "cell":
        book.active["A2"] = "revisado"
    elif edit == "colour":
        book.active["A2"].font = openpyxl.styles.Font(color="FF0000")
    else:
        book.create_sheet("llamadas")
    book.save("list.xlsx")
    assert "was edited" in refused("find", "out.jsonl", "-o", "list.xlsx")


def test_it_does_not_replace_a_csv_that_was_edited(find, refused):
    find("-o", "list.csv")
    Path("list.csv").write_bytes(Path("list.csv").read_bytes().replace(b"UCI", b"REA", 1))
    assert "was edited" in refused("find", "out.jsonl", "-o", "list.csv")
    Path("list.csv").unlink()
    assert find("-o", "list.csv").status == 0


def first_row(path):
    return dict(zip(*list(openpyxl.load_workbook(path).active.values)[:2], strict=True))


def test_a_workbook_has_real_dates(find):
    for name, rows in (("a", []), ("b", ["--notes"]), ("c", ["--by", "fecha"])):
        find("--under", "KPC", *rows, "-o", f"{name}.xlsx")
        assert first_row(f"{name}.xlsx")["fecha"] == datetime(2025, 1, 3)
    find("--by", "Paciente", "-o", "d.xlsx")
    assert first_row("d.xlsx")["last_date"] == datetime(2025, 2, 20)
    find("--under", "SASM", "-o", "e.xlsx")
    assert first_row("e.xlsx")["fecha"] == "sin fecha"
    find("--under", "KPC", "-o", "f.csv")
    assert "03/01/2025" in Path("f.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("heading", "cell", "stored"),
    [
        ("fecha", "45720,4375", datetime(2025, 3, 4, 10, 30)),
        ("fecha", "4/3/25 10:30 p. m.", datetime(2025, 3, 4, 22, 30)),
        ("fecha", "20250304103000", datetime(2025, 3, 4, 10, 30)),
        ("fecha", "2025-03-04T23:30:00-03:00", None),
        ("ingreso", "4 de marzo de 2025", datetime(2025, 3, 4)),
        ("fecha nacimiento", "04/03/1950", datetime(1950, 3, 4)),
        ("fecha nacimiento", "04/03/50", None),
        ("cama", "3-2-12", None),
        ("nhc", "45720", None),
    ],
)
def test_a_cell_becomes_a_date_only_if_nothing_is_lost(cli, heading, cell, stored):
    Path("notes.tsv").write_text(f"id\t{heading}\ttext\nn1\t{cell}\tCrece SARM.\n")
    cli("annotate", "notes.tsv", "--keep", heading, "-o", "out.jsonl")
    cli("find", "out.jsonl", "-o", "list.xlsx")
    assert first_row("list.xlsx")[heading] == (stored or cell)


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.parquet", "out.brat"])
def test_what_was_not_read_is_left_out_and_counted(cli, name):
    Path("notes.csv").write_text(
        "id,text\nes,Hemocultivo: SARM.\npt,O doente não tem MRSA no sangue.\n", "utf-8"
    )
    cli("annotate", "notes.csv", "-o", name)
    for options in ([], ["--under", "SARM"], ["--status", "present"], ["--specimen", "blood"]):
        result = cli("find", name, *options)
        assert [row[0] for row in result.rows[1:]] == ["es"]
        assert "(1 unknown" in result.err
        assert "no status" not in result.err
    (row,) = taxalink.find(name, under="SARM", assertion="unknown")
    assert (row["filename"], row["status"]) == ("pt", None)


@pytest.mark.parametrize(
    ("asked", "listed", "told"),
    [
        ({"under": "Klebsiella", "specimen": "blood"}, 1, "their specimen: 2."),
        ({"resistance": "carbapenemase"}, 3, "their resistance: 1."),
        ({"under": "SARM"}, 0, "their resistance: 1."),
        ({"under": "KPC"}, 1, "their resistance: 2."),
        ({"under": "Felis catus", "specimen": "blood"}, 0, None),
    ],
)
def test_it_counts_what_a_filter_dropped_because_the_note_did_not_say(
    rules, caplog, asked, listed, told
):
    notes = rules.annotate_notes(
        [
            "Hemocultivos: Klebsiella pneumoniae KPC.",
            "Urocultivo: Klebsiella pneumoniae NDM.",
            "Crece Klebsiella pneumoniae productora de carbapenemasa.",
            "Se aísla Klebsiella oxytoca. Tiene un gato.",
            "No se aísla Klebsiella.",
            "Se aísla Staphylococcus aureus.",
            "Se aísla SASM.",
        ]
    )
    assert len(taxalink.find(notes, **asked)) == listed
    assert told in caplog.text if told else "does not give" not in caplog.text


def test_what_was_not_read_supports_no_injury(rules):
    note = "O doente não foi picado por Ixodes ricinus."
    assert [(m.text, m.impact) for m in rules.annotate(note) if m.label == "SPECIES"] == [
        ("Ixodes ricinus", ())
    ]


def test_a_group_shows_that_a_mention_is_not_the_patients(find):
    rows = json.loads(find("--under", "SARM", "--status", "any", "--by", "Paciente", "--json").out)
    assert [row["status"] for row in rows] == ["present", "other_person", "present"]


def test_results_with_no_enzymes_are_not_searched_for_one(cli, refused, find):
    cli("annotate", "notes.csv", "-o", "out.brat")
    assert len(cli("find", "out.brat", "--under", "SARM", "--notes").rows) == 1 + 2
    assert "has no enzymes" in refused("find", "out.brat", "--under", "KPC")


def test_a_name_that_is_added_for_a_resistant_strain_has_its_resistance(cli):
    assert cli("kb", "add", "doradito", "SARM").status == 0
    Path("edits.tsv").write_text(cli("kb", "export").out, "utf-8")
    cli("kb", "remove", "doradito")
    cli("kb", "import", "edits.tsv")
    assert len(taxalink.find(taxalink.load().annotate_notes(["Un doradito."]), under="SARM")) == 1


def test_results_with_no_status_still_answer(cli, refused, find):
    old = ("start", "end", "text", "label", "code", "assertion", "cue", "impact")
    notes = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    for note in notes:
        note["mentions"] = [{name: m[name] for name in old} for m in note["mentions"]]
    Path("out.jsonl").write_text("\n".join(map(json.dumps, notes)))
    result = find("--under", "SARM", "--notes")
    assert [row[0] for row in result.rows[1:]] == ["n5", "n6"]
    assert "vaccines and relatives count" in result.err
    assert "no status or specimen" in refused("find", "out.jsonl", "--specimen", "blood")


def dated(rules, *dates, **other):
    columns = [{"patient": "A", "date": day, **other} for day in dates]
    notes = [taxalink.Document(str(n), "VIH.", metadata=kept) for n, kept in enumerate(columns)]
    return [note.with_mentions(rules.annotate(note.text)) for note in notes]


@pytest.mark.parametrize(
    "cell",
    [
        *("2025-03-04", "2025/3/4", "20250304", "2025-03-04T23:30:00-03:00", "2025-03-04 00:00:00"),
        *("04/03/2025", "4/3/25", "04-03-2025 9:15", "04.03.2025", "4/3/2025 10:30 a. m.", "45720"),
        *("45720,4375", "45720.4375", "20250304103000"),
        *("4 de marzo de 2025", "martes, 4 de marzo del 2025", "04-MAR-25", "March 4, 2025"),
    ],
)
def test_a_date_in_any_usual_spelling(rules, cell):
    notes = dated(rules, cell)
    assert taxalink.find(notes, by="patient")[0]["first_date"] == "2025-03-04"
    assert len(taxalink.find(notes, since=date(2025, 3, 4), until=date(2025, 3, 4))) == 1


def test_a_columns_dates_have_one_order(rules):
    (row,) = taxalink.find(dated(rules, "03/04/2025", "03/25/2025"), by="patient")
    assert (row["first_date"], row["last_date"]) == ("2025-03-04", "2025-03-25")
    with pytest.raises(TaxalinkError, match="the day first in some"):
        taxalink.find(dated(rules, "25/03/2025", "03/25/2025"), by="patient")
    with pytest.raises(TaxalinkError, match="any typo"):
        taxalink.find(dated(rules, "02/10/2025", "05/11/2025", "03/13/2025"), by="patient")


def test_the_date_column_is_never_guessed_among_several(rules):
    assert taxalink.find(dated(rules, "2025-03-04", nacimiento="1950-01-01"), since="2025")
    notes = dated(rules, "2025-03-04", alta="2026-01-01")
    with pytest.raises(TaxalinkError, match="Give --date-column"):
        taxalink.find(notes, since="2026")
    assert len(taxalink.find(notes, since="2026", date_column="alta")) == 1
