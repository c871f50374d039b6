from pathlib import Path

import pytest

import taxalink

WIDE = """nhc;fecha;muestra;microorganismo;OXA;MEM;CIP;GEN;mecanismo
01;03/02/2025;Hemocultivo;Klebsiella pneumoniae;;R;S;;OXA-48
02;04/02/2025;Orina;Pseudomonas aeruginosa;;I;R;R;
03;05/02/2025;Herida;S. aureus;R;;;;
04;06/02/2025;Orina;Negativo;;;;;
"""
LONG = """nhc;fecha;muestra;microorganismo;antibiotico;interpretacion
01;03/02/2025;Hemocultivo;Klebsiella pneumoniae;Meropenem;R
01;03/02/2025;Hemocultivo;Klebsiella pneumoniae;Ciprofloxacino;S
01;03/02/2025;Hemocultivo;Klebsiella pneumoniae;OXA-48;Positivo
02;04/02/2025;Orina;Pseudomonas aeruginosa;Meropenem;I
02;04/02/2025;Orina;Pseudomonas aeruginosa;Ciprofloxacino;Resistente
02;04/02/2025;Orina;Pseudomonas aeruginosa;Gentamicina;R
03;05/02/2025;Herida;S. aureus;Oxacilina;R
"""


@pytest.fixture
def isolates(cli):
    def read(table, **question):
        Path("lab.csv").write_text(table, "utf-8")
        assert cli("annotate", "lab.csv", "--isolates", "-o", "out.jsonl").status == 0
        return taxalink.find("out.jsonl", **question)

    return read


@pytest.mark.parametrize("table", [WIDE, LONG])
def test_either_layout_gives_the_same_isolates(isolates, table):
    rows = isolates(table, isolates=True)
    assert sorted((r["patient_id"], r["specimen"], r["resistance"], r["MEM"]) for r in rows) == [
        ("01", "blood", "carbapenemase+carbapenem", "R"),
        ("02", "urine", "", "I"),
        ("03", "wound", "methicillin", None),
    ]
    assert [row["nhc"] for row in isolates(table, where="meropenem=I")] == ["02"]


@pytest.mark.parametrize(
    ("organism", "mechanism", "expected"),
    [
        ("Staphylococcus aureus", "mecA", "methicillin"),
        ("Staphylococcus aureus", "mecA negativo", ""),
        ("Staphylococcus aureus", "mecC not detected", ""),
        ("Staphylococcus aureus", "mecA negatiu", ""),
        ("Enterococcus faecium", "vanA/vanB no detectados", ""),
        ("Escherichia coli", "KPC pendiente", ""),
        ("Escherichia coli", "BLEE; carbapenemasa negativa", "esbl"),
        ("Acinetobacter baumannii", "XDR", "mdr"),
    ],
)
def test_a_mechanism_is_read_in_its_own_language(isolates, organism, mechanism, expected):
    (row,) = isolates(f'organism,mechanism\n{organism},"{mechanism}"\n')
    assert row["resistance"] == expected


@pytest.mark.parametrize(
    ("organism", "expected"),
    [("Escherichia coli", "mdr"), ("Klebsiella pneumoniae", ""), ("Enterobacter cloacae", "")],
)
def test_intrinsic_resistance_makes_no_class(isolates, organism, expected):
    (row,) = isolates(f"organism,amp,cip,gen\n{organism},R,R,R\n")
    assert row["resistance"] == expected


def test_one_question_is_asked_of_notes_and_isolates(store, cli):
    store(("a", "1", "2025-02-09", "Sigue con Klebsiella pneumoniae OXA-48. ITU por E. coli BLEE."))
    Path("lab.csv").write_text(WIDE, "utf-8")
    assert (
        "drugs in OXA, MEM" in cli("annotate", "lab.csv", "--isolates", "-o", "results.sqlite").err
    )
    rows = taxalink.find("results.sqlite", resistance="any", first="patient", by="patient")
    assert {row["first_date"]: row["mentions"] for row in rows} == {
        "2025-02-03": 2,
        "2025-02-05": 1,
    }


def test_a_screens_result_column_is_read(isolates):
    table = "nhc;germen;resultado\n1;SARM;Negativo\n2;SARM;Positivo\n3;SARM;Pendiente\n"
    rows = isolates(table, assertion="any")
    assert {row["nhc"]: row["assertion"] for row in rows} == {"2": "affirmed", "3": "uncertain"}


def test_an_isolate_that_grew_is_not_a_negative_screen(isolates):
    table = "germen;resultado;MEM\nE. coli;Bacilo gram negativo;\nSerratia;BLEE negativo;R\n"
    assert len(isolates(table)) == 2


def test_a_drugs_row_may_leave_its_isolate_blank(isolates):
    table = "nhc;germen;antibiotico;SIR\n1;E. coli;Amikacina;S\n;;Imipenem;R\n2;;Meropenem;R\n"
    (row,) = isolates(table)
    assert row["susceptibilities"] == "amikacin=S+imipenem=R"


def test_what_is_not_understood_is_named(caplog):
    Path("lab.csv").write_text("germen;F. Nacimiento;MEM\nQQXZPT;01/02/1950;R\nNegativo;;\n")
    with caplog.at_level("INFO"):
        assert len(taxalink.load().annotate_isolates("lab.csv")) == 2
    assert "Not read: F. Nacimiento" in caplog.text
    assert "'kb add': 1 (lab.csv, line 2)" in caplog.text
