import csv
import io
import json
import zipfile
from pathlib import Path

import openpyxl
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from taxalink import Document, TaxalinkError
from taxalink.core.document import LONGEST_NOTE
from taxalink.formats import workbook as workbooks
from taxalink.formats.columns import TableOptions
from taxalink.formats.notes import read_notes

NOTES = [
    Document("007", ' Varón; "niega" gatos,\nperros y ácaros. '),
    Document("8", ""),
    Document("A-9", "Sin hallazgos."),
]
ROWS = [[note.name, "Urgencias", note.text] for note in NOTES]
HEADER = ["id", "servicio", "texto"]


def separated(rows, delimiter=",", **options):
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=delimiter, **options).writerows(rows)
    return text.getvalue()


def read(data, name="notes.csv", **columns):
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
    return read_notes([Path(name)], TableOptions(**columns))


def workbook(*pages):
    book = openpyxl.Workbook()
    for rows in pages:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save("notes.xlsx")
    return book


@pytest.mark.parametrize(
    "data",
    [
        separated([HEADER, *ROWS]),
        separated([HEADER, *ROWS], ";").encode("cp1252"),
        separated([HEADER, *ROWS], "|", quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
        separated([HEADER, *ROWS], "\t").encode("utf-16"),
        separated([["Notas", "", ""], [], HEADER, ["", "", ""], *ROWS, []], ";"),
        separated([["Informe", "2026"], [" ID ", "Servicio", "TEXTO"], *ROWS]),
        "sep=;\n" + separated([HEADER, ROWS[0], HEADER, *ROWS[1:]], ";"),
        separated([["id_nota", "id_paciente", "Texto del informe"], *ROWS]),
        separated([["id", "descripción"], *(row[::2] for row in ROWS)]),
    ],
)
def test_a_table_as_users_save_it(data):
    assert read(data) == NOTES


def test_columns_can_be_named_and_rows_numbered():
    data = separated([["Código", "texto", "Evolución"], *ROWS], "\t")
    assert read(data, "export.txt", text="evolucion", id="CÓDIGO") == NOTES
    assert [note.name for note in read(data, text="texto", id="#")] == [
        "notes-1",
        "notes-2",
        "notes-3",
    ]
    assert read("texto\nUno, dos\n") == [Document("notes-1", "Uno, dos")]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_an_accent_may_first_come_after_a_megabyte(encoding):
    rows = [HEADER, *([n, "", "x" * 1000] for n in range(1100)), ["last", "", "ácaro"]]
    assert read(separated(rows).encode(encoding))[-1] == Document("last", "ácaro")


def test_a_workbook_gives_what_it_shows():
    rows = [["Notas"], [], HEADER, [7, "", "a_x000D_\nb"], [8.0, "Urgencias"], ["009", 1, 2, "x"]]
    book = workbook([["Portada"]], rows)
    book.worksheets[2]["A4"].number_format = "000"
    book.save("notes.xlsx")
    expected = [Document("007", "a\r\nb"), Document("8", ""), Document("009", "2")]
    assert read_notes([Path("notes.xlsx")]) == expected


def test_json_lines_and_parquet():
    frame = pandas.DataFrame(ROWS, columns=HEADER).replace("", None)
    assert read(frame.to_json(orient="records", lines=True), "notes.jsonl") == NOTES
    assert read(frame.to_parquet(), "notes.parquet") == NOTES
    Path("lake/_temporary").mkdir(parents=True)
    for name, part in {"a": frame[:1], "b": frame[1:], "_temporary/c": frame}.items():
        part.to_parquet(f"lake/{name}.parquet")
    assert read_notes([Path("lake")]) == NOTES
    halved = json.dumps({"id": 12345678901234567890, "text": "a\ud83d"})
    assert read(halved, "n.jsonl") == [Document("12345678901234567890", "a\ufffd")]


@settings(max_examples=40)
@given(st.lists(st.text('aá;,|"\t\r\n '), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_cell_comes_back_as_stored(texts, delimiter):
    rows = [["id", "text"], *enumerate(texts := [*texts, "a"])]
    assert [note.text for note in read(separated(rows, delimiter))] == texts


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("n.csv", "id,texto\n1,secreto\n2,b\n1,c\n", "line 4: the id is repeated; n.csv, line 2"),
        ("n.csv", "1,2026,secreto\n", "no column is called 'text'"),
        ("n.csv", "id,nota,informe\n1,secreto,b\n", "several columns may have the notes"),
        ("n.csv", "id,Relato,Comentario\n1,un secreto muy largo,ok\n", "column 2 and 'Comentario'"),
        ("n.csv", "Clave;Clase;Relato\n1;Informe;secreto\n", "the lines above it look like rows"),
        ("n.csv", "1;Informe;secreto\n2;Alta;otro\n", "Give --"),
        ("n.csv", "Relato\nsecreto\nInforme\nb\n", "Give --text-column"),
        ("n.csv", "id,servicio\n1,secreto\n", "no column is called 'text'"),
        ("n.csv", "id,texto\n1,a\ntexto,id\nsecreto,2\n", "line 3: this repeats the header"),
        ("n.csv", "id,Informe,Germen\n1,Orina de hoy,un secreto\n2,Orina de hoy,otro\n", "several"),
        ("n.csv", "Ana,Nota,secreto\nEva,Alta,otro\n", "add a header"),
        ("n.txt", '[{"id": 1, "text": "secreto"}]', "not JSON Lines"),
        ("n.txt", "NHC|EVOL\n1|secreto\n", "Give --text-column"),
        ("n.csv", "fecha,texto\n1,secreto\n", "Give --id-column"),
        ("n.csv", "id,texto\n1,secreto, y más\n", "line 2: 3 cells where the header has 2"),
        ("n.csv", "id,texto\n1,uno\nsecreto\n", "line 3: 1 cells"),
        ("n.csv", 'id,texto\n1,"secreto\n2,b\n', "line 2: a cell's quotation marks"),
        ("n.csv", "id,texto\n,secreto\n", "line 2: the id is empty"),
        ("n.csv", "id,texto\n", "no row has any text"),
        ("n.csv", "id,texto,evolución\n1,,secreto\n", "several columns may have the notes"),
        ("n.jsonl", '[\n"secreto"\n]', "not JSON Lines"),
        ("n.jsonl", '{"id": 1, "text": "a"}\n{"id": 2, "text": "secreto', "line 2: not a JSON"),
        ("n.jsonl", '{"id": 1, "text": ["secreto"]}', "line 1: the note is not text"),
        ("n.parquet", "secreto", "not a Parquet file"),
        ("n.xlsx", "secreto", "not an xlsx workbook"),
        ("n.xls", "secreto", "Save it as .xlsx"),
        ("n.json", "[]", "not a plain-text note"),
    ],
)
def test_a_fault_is_named_and_no_note_quoted(name, data, message):
    with pytest.raises(TaxalinkError, match=message) as error:
        read(data, name)
    assert "secreto" not in str(error.value)


def test_sheets_of_one_table_are_all_read(caplog):
    legend = [["Campo", "Significado"], ["id", "Número"], ["texto", "Lo escrito"]]
    workbook([HEADER, ROWS[0]], [ROWS[1]], legend, [HEADER, ROWS[2]])
    assert read_notes([Path("notes.xlsx")]) == NOTES
    told = caplog.text
    assert "Sheets left out, with no such table: 1 (notes.xlsx, sheet 'Sheet3')" in told
    assert "read under the one before: 1" in told


def test_sheets_of_two_tables_are_not_chosen_between():
    workbook([HEADER, ROWS[0]], [["NHC", "Observaciones"], [1, "Alérgico"]])
    with pytest.raises(TaxalinkError, match="--sheet"):
        read_notes([Path("notes.xlsx")])
    for sheet in ("sheet1", "2"):
        assert read_notes([Path("notes.xlsx")], TableOptions(sheet=sheet)) == NOTES[:1]


def test_a_sheet_that_may_hold_notes_is_not_left_out():
    workbook([["id", "texto"], [1, "Tos"]], [["NHC", "EVOL"], [2, "Fiebre"]])
    with pytest.raises(TaxalinkError, match="may hold notes too"):
        read_notes([Path("notes.xlsx")])


def test_a_cell_with_no_value_is_a_note_that_was_not_read(cli):
    book = workbook([["id", "texto"], [1, '=A2&"secreto"'], [2, "#REF!"], [3, "gato"], [4]])
    book.worksheets[1]["B5"].number_format = "@"
    book.save("notes.xlsx")
    result = cli("annotate", "notes.xlsx")
    assert (result.status, result.rows[1][0]) == (3, "3")
    assert result.err.count("formula with no stored value") == 2
    assert "secreto" not in result.err


@pytest.mark.parametrize(
    ("data", "texts"),
    [
        (
            "Evolución\nTos seca\nVer texto\nInforme\nFiebre\n",
            ["Tos seca", "Ver texto", "Informe", "Fiebre"],
        ),
        ("texto\nTos; fiebre\nInforme; normal\n", ["Tos; fiebre", "Informe; normal"]),
        ("Nota\nTos, fiebre\nEvolución, buena\n", ["Tos, fiebre", "Evolución, buena"]),
        ("id;Tipo de texto;Evolutivo\n1;Alta;Tos seca\n", ["Tos seca"]),
        ("NHC;Clase;Epicrisis\n1;Nota;Tos\n2;Informe;Fiebre\n", ["Tos", "Fiebre"]),
        ("sep=;\ntexto\nTos\n", ["Tos"]),
        ("id,texto\n1,Tos\n(1 filas afectadas)\n", ["Tos"]),
        ("id;texto_hc\n1;Tos\n", ["Tos"]),
        ('id,texto\n1,"Dosis:\n2,5 mg"\n', ["Dosis:\n2,5 mg"]),
    ],
)
def test_a_row_is_not_taken_for_the_header_nor_a_column_for_the_notes(data, texts):
    assert [note.text for note in read(data)] == texts


def test_a_stray_quotation_mark_is_settled_by_an_option():
    data = 'id;texto\nA-1;"Me duele\nA-2;Tos\nA-3;tubo de 3"\n'
    with pytest.raises(TaxalinkError, match=r"line 2: .* '--quotes text'"):
        read(data)
    assert [note.text for note in read(data, quotes="text")] == ['"Me duele', "Tos", 'tubo de 3"']
    assert len(read(data, quotes="csv")) == 1


def test_what_was_read_and_left_out_is_told(cli):
    Path("n.csv").write_text("Listado\nid;sala;texto\n1;A;gato\nid;sala;texto\n2;B;\n")
    assert cli("annotate", "n.csv").err.splitlines() == [
        "Read 2 notes from n.csv: text in 'texto', id in 'id'; 1 other column not read.",
        "Lines left out above the header: 1 (n.csv, line 1).",
        "Repeats of the header left out: 1 (n.csv, line 4).",
        "Notes with no text: 1 (n.csv, line 5).",
    ]


@pytest.mark.parametrize(
    "data",
    ['{"id": "a", "text": "gato"}\n{"id": "b", "text": "perro"}', "id\ttexto\na\tgato\nb\tperro"],
)
def test_a_table_is_known_on_stdin_and_in_a_text_file(cli, data):
    Path("export.txt").write_text(data)
    for result in (cli("annotate", "-", stdin=data.encode()), cli("annotate", "export.txt")):
        assert [(row[0], row[5]) for row in result.rows[1:]] == [("a", "gato"), ("b", "perro")]


def test_a_cell_far_past_the_limit_is_skipped_like_any_other(cli):
    Path("a.csv").write_text(f"id,text\n1,{'a' * 3 * LONGEST_NOTE}\n2,gato")
    result = cli("annotate", "a.csv")
    assert (result.status, result.rows[1][0]) == (3, "2")


def test_input_past_a_limit_is_refused(refused, rules, monkeypatch):
    long = "a" * (LONGEST_NOTE + 1)
    Path("a.txt").write_text(long)
    Path("a.csv").write_text(f"id,text\n1,{long}")
    for name in ("a.txt", "a.csv"):
        assert "past the limit of 10 MB" in refused("annotate", name)
    with pytest.raises(TaxalinkError, match="past the limit"):
        rules.annotate(long)
    monkeypatch.setattr(workbooks, "_LARGEST_WORKBOOK", 1000)
    with zipfile.ZipFile("a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", long)
    assert "unpacks to more than the limit" in refused("annotate", "a.xlsx")


def test_every_command_takes_a_table(cli):
    Path("n.csv").write_text("a;b\n007.txt;Vive con un gato.\n")
    columns = ("--id-column", "a", "--text-column", "b")
    assert cli("annotate", "n.csv", "-o", "m.tsv", *columns).status == 0
    for command in ("label n.csv", "impact n.csv", "link m.tsv --texts n.csv"):
        assert cli(*command.split(), *columns).rows[1][0] == "007.txt"
    for command in ("lf suggest", "lf report", "train -o model --only linker --texts"):
        assert cli(*command.split(), "n.csv", *columns).status == 0
