"""Kept columns and attributes, through every writer and back."""

import datetime
import json
from pathlib import Path

import openpyxl
import pandas
import pytest

import taxalink
from taxalink.formats.source import Source
from taxalink.pipeline.batch.results import outcome_of, restored, stored

FUNCTIONS = """
from taxalink import attribute, word_list
drugs = word_list("DRUG", ["linezolid"])

@attribute("DRUG")
def dose(doc, span):
    return doc.after(span, r"- \\d+ mg")

@attribute(kind=int)
def words(doc, span):
    return len(span) - 1

@attribute(kind=bool)
def first(doc, span):
    return span.start == 0

@attribute("DRUG", values=["oral", "iv"], several=True)
def routes(doc, span):
    return {"oral", "iv"}
"""
HEADER = ["id", "texto", "Paciente", "Planta", "Fecha", "label"]
ROWS = [
    ["007", "Linezolid -600 mg. Comió pollo. No SARM.", "0012", "=UCI; +1", "2024-03-01", "a"],
    ["x.txt", "Crece Escherichia coli.", "0013", None, "2024-03-02 08:30:00", "b"],
    ["009", "Nada.", "0014", "Ñ", None, "c"],
]
KEEP = ("--keep", "Paciente", "--keep", "planta", "--keep", "Fecha", "--keep", "label")
KEPT = [
    {"Paciente": "0012", "planta": "=UCI; +1", "Fecha": "2024-03-01", "label": "a"},
    {"Paciente": "0013", "planta": None, "Fecha": "2024-03-02 08:30:00", "label": "b"},
    {"Paciente": "0014", "planta": "Ñ", "Fecha": None, "label": "c"},
]


@pytest.fixture
def annotate(cli):
    Path("mine.py").write_text(FUNCTIONS)
    pandas.DataFrame(ROWS, columns=HEADER).to_csv("notes.csv", index=False)

    def run(output, *options, command="annotate"):
        result = cli(command, "notes.csv", "--lfs", "mine.py", *KEEP, "-o", output, *options)
        assert result.status == 0
        return result

    return run


def everything(path):
    return taxalink.find(path, labels="SPECIES,DRUG", assertion="any")


@pytest.mark.parametrize("name", ["notes.csv", "notes.jsonl", "notes.parquet", "notes.xlsx"])
def test_every_kind_of_table_gives_the_same_metadata(cli, name):
    frame = pandas.DataFrame(ROWS, columns=HEADER)
    dated = frame.assign(Fecha=pandas.to_datetime(frame.Fecha, format="ISO8601"))
    frame.to_csv("notes.csv", index=False)
    frame.to_json("notes.jsonl", orient="records", lines=True)
    dated.to_parquet("notes.parquet")
    (book := openpyxl.Workbook()).active.append(HEADER)
    for row in ROWS:
        book.active.append([*row[:4], row[4] and datetime.datetime.fromisoformat(row[4]), row[5]])
    book.active["D2"].data_type = "s"
    book.active["C3"], book.active["C3"].number_format = 13, "0000"
    book.save("notes.xlsx")
    lines = cli("annotate", name, *KEEP, "--format", "jsonl").out.splitlines()
    assert [json.loads(line)["metadata"] for line in lines] == KEPT


def test_a_field_that_the_first_records_lack_is_kept(cli, refused):
    records = [{"id": n, "text": "gato"} for n in range(60)]
    records[-1] |= {"ward": {"floor": 3}, "age": 7.0}
    Path("notes.jsonl").write_text("\n".join(map(json.dumps, records)))
    rows = cli("annotate", "notes.jsonl", "--keep", "ward", "--keep", "age").rows
    assert [row[7:] for row in (rows[0], rows[1], rows[-1])] == [
        ["ward", "age"],
        ["", ""],
        ['{"floor": 3}', "7"],
    ]
    assert "no column is called 'bed'" in refused("annotate", "notes.jsonl", "--keep", "bed")


def test_kept_columns_never_share_a_heading(cli):
    Path("notes.csv").write_text("id,label,note_label,Cama,CAMA,texto\n1,a,b,c,d,gato\n")
    rows = cli(
        "annotate", "notes.csv", *(f"--keep={c}" for c in ("label", "note_label", "Cama", "CAMA"))
    ).rows
    assert [row[7:] for row in rows] == [
        ["note_label", "note_note_label", "Cama", "note_CAMA"],
        list("abcd"),
    ]


def test_a_kept_column_of_prose_is_no_rival_for_the_notes(cli):
    Path("notes.csv").write_text(
        "id,nota,juicio\n1,Tiene gato,Probable enfermedad por arañazo de un perro\n", "utf-8"
    )
    assert cli("annotate", "notes.csv", "--keep", "juicio").rows[1][5] == "gato"


def test_jsonl_is_read_back_whole(annotate):
    annotate("out.jsonl")
    drug, chicken, sarm, coli = rows = everything("out.jsonl")
    assert rows.columns[7:] == [
        *("assertion", "impact", "status", "resistance", "enzymes", "susceptible", "specimen"),
        *("other_specimens", "susceptibilities", "context_confidence", "sampled_on"),
        *("dose", "words", "first", "routes", "Paciente", "planta", "Fecha", "note_label"),
    ]
    assert [drug[k] for k in ("code", "dose", "words", "first", "routes")] == [
        None,
        "-600 mg",
        0,
        True,
        "iv+oral",
    ]
    assert (chicken["impact"], sarm["assertion"], sarm["planta"]) == ("Food", "negated", "=UCI; +1")
    assert (coli["filename"], coli["Paciente"], coli["words"], coli["first"]) == (
        "x.txt",
        "0013",
        1,
        False,
    )


@pytest.mark.parametrize("name", ["out.parquet", "out.spacy", "out.csv"])
def test_find_reads_the_same_from_each_format(annotate, cli, name):
    annotate("out.jsonl")
    annotate(name, "--jobs", 2)
    for options in (
        ("--labels", "SPECIES,DRUG"),
        ("--notes",),
        ("--impact", "Food"),
        ("--rank", "genus"),
    ):
        ours, expected = cli("find", name, *options), cli("find", "out.jsonl", *options)
        assert ours.out.replace("True", "yes").replace("False", "no") == expected.out
        assert expected.rows[1:]
    if name != "out.csv":  # whose cells have no types
        assert [row["words"] for row in everything(name)] == [0, 0, 0, 1]


def test_a_table_that_was_rearranged_keeps_each_cell_with_its_mention(annotate):
    annotate("out.parquet")
    table = pandas.read_parquet("out.parquet").assign(remark=list("abcd"))
    rows = everything(table[["Paciente", *table.columns.drop("Paciente")]])
    assert [(row["Paciente"], row["remark"]) for row in rows] == [
        *zip(["0012"] * 3 + ["0013"], "abcd", strict=True)
    ]


def test_joined_results_keep_each_notes_metadata(annotate):
    annotate("out.jsonl")
    lines = Path("out.jsonl").read_text("utf-8")
    Path("out.jsonl").write_text(lines + lines.replace("0013", "0099"), "utf-8")
    rows = taxalink.find("out.jsonl", under="E. coli", notes=True)
    assert [(row["filename"], row["Paciente"]) for row in rows] == [
        ("x.txt", "0013"),
        ("x.txt", "0099"),
    ]


def test_brat_has_room_for_attributes_that_list_their_values(annotate):
    annotate("out.jsonl")
    told = annotate("out.brat").err
    assert "brat has no room for --keep" in told
    assert "not written: dose, words." in told
    fields = ("filename", "text", "label", "code", "assertion", "impact")
    rows = everything("out.brat")
    assert [[*map(r.get, fields)] for r in rows] == [
        [*map(r.get, fields)] for r in everything("out.jsonl")
    ]
    assert (rows[0]["routes"], rows[0]["first"]) == ("iv+oral", "True")


def test_a_folder_of_parquet_keeps_its_partitions_as_text(annotate):
    annotate("out.parquet")
    pandas.read_parquet("out.parquet").to_parquet("lake", partition_cols=["Paciente"])
    assert [row["Paciente"] for row in taxalink.find("lake", notes=True)] == ["0012", "0013"]


@pytest.mark.parametrize("command", ["label", "impact"])
def test_the_other_commands_keep_columns(annotate, command):
    annotate("out.csv", command=command)
    assert (
        Path("out.csv").read_text("utf-8").splitlines()[1].endswith(",0012,'=UCI;' +1,2024-03-01,a")
    )


@pytest.mark.parametrize("name", ["out.jsonl", "out.parquet", "out.spacy"])
def test_link_and_evaluate_read_what_annotate_wrote(annotate, cli, name):
    annotate(name)
    annotate("out.tsv")
    assert cli("link", name, "--texts", "notes.csv", *KEEP).out == Path("out.tsv").read_text(
        "utf-8"
    )
    assert taxalink.evaluate("out.tsv", name)["ner"]["overall"] == {
        **dict.fromkeys(("precision", "recall", "f1"), 1),
        **dict.fromkeys(("correct", "predicted", "gold"), 4),
    }


def test_the_journal_holds_neither_metadata_nor_a_quoting_attribute(annotate):
    pipeline = taxalink.load(lfs="mine.py")
    source = Source("a", "a", ROWS[0][1], metadata={"Paciente": "Secreto"})
    note = restored(
        source, line := stored(outcome_of(source, pipeline), pipeline.layout), pipeline.layout
    )
    assert "600 mg" not in line
    assert "Secreto" not in line
    assert (list(note.mentions), note.metadata) == (pipeline.annotate(note.text), source.metadata)


def test_the_page_shows_labels_attributes_and_metadata_as_text(annotate, browse):
    hostile = "<img src=x onerror=alert(1)>"
    pandas.DataFrame([[*ROWS[0][:3], hostile, *ROWS[0][4:]], ROWS[1]], columns=HEADER).to_csv(
        "notes.csv", index=False
    )
    annotate("notes.html")
    page = browse("notes.html")
    assert f"Paciente: 0012 · planta: {hostile}" in page.inner_text("article")
    page.focus("mark[data-tags=DRUG]")
    shown = " ".join(page.inner_text("#detail").split())
    assert shown.startswith("Linezolid DRUG assertion affirmed")
    assert "dose -600 mg words 0" in shown
    page.select_option("#label", "DRUG")
    assert page.inner_text("#count") == "1 of 2 notes, 1 mention"


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.parquet", "out.spacy"])
def test_link_keeps_every_attribute_and_kept_column(annotate, cli, name):
    annotate(name)
    annotate("whole.csv")
    assert cli("link", name, "--texts", "notes.csv", "-o", "linked.csv").status == 0
    assert Path("linked.csv").read_bytes() == Path("whole.csv").read_bytes()


def test_link_keeps_a_corrected_assertion_and_the_columns_of_a_note_with_no_mention(cli):
    Path("notes.csv").write_text("id,ward,text\na,UCI,Sin novedad\nb,Planta,Crece SARM\n")
    cli("annotate", "notes.csv", "--keep", "ward", "-o", "out.jsonl")
    corrected = Path("out.jsonl").read_text().replace("affirmed", "uncertain")
    Path("out.jsonl").write_text(corrected)
    assert cli("link", "out.jsonl", "--texts", "notes.csv", "--format", "jsonl").out == corrected


def test_a_damaged_result_is_named(annotate, refused):
    annotate("out.csv")
    Path("out.csv").write_text(
        Path("out.csv").read_text("utf-8").replace("negated", "secreto"), "utf-8"
    )
    assert refused("find", "out.csv").endswith(
        "line 4: the assertion cell is not one of its values. Use: affirmed, negated, uncertain, "
        "unknown."
    )
    for name in ("bad.parquet", "bad.spacy", "bad.jsonl", "bad.html"):
        Path(name).write_text("secreto")
        message = refused("find", name)
        assert message.startswith(f"taxalink: {name}")
        assert "secreto" not in message


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.parquet"])
@pytest.mark.parametrize("jobs", [1, 2])
def test_susceptibilities_come_back_from_every_table(cli, name, jobs):
    Path("a.txt").write_text("Proteus mirabilis\nAmoxicilina/clavulánico R\nAmikacina I\n", "utf-8")
    assert cli("annotate", "a.txt", "--jobs", jobs, "-o", name).status == 0
    (row,) = taxalink.find(name)
    assert row["susceptibilities"] == "amoxicillin-clavulanate=R+amikacin=I"
