import csv
from pathlib import Path

import pyarrow.parquet
import pytest

from taxalink.support.spreadsheet import FORMULA_START

NOTE = (
    "note_id,person_id,note_date,note_datetime,note_type_concept_id,note_class_concept_id,"
    "note_title,note_text,encoding_concept_id,language_concept_id,provider_id,"
    "visit_occurrence_id,visit_detail_id,note_source_value,note_event_id,"
    "note_event_field_concept_id"
)
NOTE_NLP = """
    note_nlp_id integer NOT NULL PRIMARY KEY, note_id integer NOT NULL, section_concept_id integer,
    snippet varchar(250), "offset" varchar(50), lexical_variant varchar(250) NOT NULL,
    note_nlp_concept_id integer, note_nlp_source_concept_id integer, nlp_system varchar(250),
    nlp_date date NOT NULL, nlp_datetime timestamp, term_exists varchar(1),
    term_temporal varchar(50), term_modifiers varchar(2000)
"""
AWKWARD = [
    'Crece "Escherichia\r\ncoli";=1+1, ñ 😀 C:\\ruta\n\\.\nVIH negativo,\n- Listeria\t@x',
    "ñandú " * 200 + "Klebsiella pneumoniae " + "año " * 200,
    "=HYPERLINK(1) SARM",
]


def write_notes(texts, header=NOTE):
    with Path("NOTE.csv").open("w", encoding="utf-8", newline="") as file:
        title = "Informe de alta del servicio de medicina interna del hospital"
        rows = (
            [n, 7, "2025-01-09", "", 32817, 0, f"{title} {n}", text, 32678, 4182511, *[""] * 6]
            for n, text in enumerate(texts, 11)
        )
        csv.writer(file).writerows([header.split(","), *rows])


@pytest.fixture
def note_nlp(cli):
    def run(texts, *options, header=NOTE):
        write_notes(texts, header)
        result = cli("annotate", "NOTE.csv", "--format", "omop", "-o", "out.csv", *options)
        assert result.status == 0, result.err
        with Path("out.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    return run


def modifiers(row):
    return dict(item.split("=") for item in row["term_modifiers"].split(";"))


@pytest.mark.parametrize("header", [NOTE, NOTE.upper()])
def test_a_note_table_gives_the_fields_of_the_cdm(note_nlp, header):
    (row,) = note_nlp(["", "Hemocultivos: SARM."], "--first-id", 50, header=header)
    assert list(row) == [field.split()[0].strip('"') for field in NOTE_NLP.split(",")]
    assert list(row.values())[:8] == [
        "50",
        "12",
        "0",
        "Hemocultivos: SARM.",
        "14",
        "SARM",
        "0",
        "0",
    ]
    assert row["nlp_system"].startswith("taxalink ")
    assert row["nlp_datetime"].startswith(row["nlp_date"])
    wanted = {"taxid": "1280", "code": "1280|H", "resistance": "methicillin", "specimen": "blood"}
    assert modifiers(row).items() >= wanted.items()


@pytest.mark.parametrize(
    ("text", "exists", "temporal", "modifier"),
    [
        ("Crece Listeria.", "Y", "present", "negation=false;subject=patient;conditional=false"),
        ("Antecedentes de tuberculosis en 1990.", "Y", "past", "label=DISEASE"),
        ("No se aísla Listeria.", "N", "present", "negation=true"),
        ("Sospecha de Listeria.", "N", "present", "rule_out=true;uncertain=true"),
        ("Su madre tiene VIH.", "N", "", "subject=other"),
        ("Vacunado frente al VHB.", "N", "", "conditional=true"),
        ("O doente não tem Listeria.", "", "", "label=SPECIES;assertion=unknown"),
        ("Acude la paciente.", "", "", "taxid=9606"),
    ],
)
def test_assertion_and_status_become_the_term_fields(note_nlp, text, exists, temporal, modifier):
    row = note_nlp([text])[-1]
    assert (row["term_exists"], row["term_temporal"]) == (exists, temporal)
    assert modifier in row["term_modifiers"]


def test_no_id_passes_the_largest_integer(cli, refused, note_nlp):
    largest, command = 2**31 - 1, ("annotate", "NOTE.csv", "--format", "omop", "-o", "new.csv")
    rows = note_nlp(["SARM", "VIH"], "--first-id", largest - 1)
    assert rows[-1]["note_nlp_id"] == str(largest)
    assert "lower --first-id" in refused(*command, "--first-id", largest + 1)
    assert "lower --first-id" in cli(*command, "--first-id", largest).err
    assert not Path("new.csv").exists()
    assert "Resuming" in cli(*command).err


def test_offsets_count_the_stored_text_and_no_cell_is_a_formula(note_nlp):
    texts = [*AWKWARD, "<p>Un <b>gato</b>, otro gato y un ni&ntilde;o.</p>"]
    *rows, entity = note_nlp(texts)
    assert (entity["lexical_variant"], entity["offset"]) == ("niño", "")
    assert {row["note_id"] for row in rows} == {"11", "12", "13", "14"}
    for row in rows:
        text, span = texts[int(row["note_id"]) - 11], row["lexical_variant"]
        assert text[int(row["offset"]) :].startswith(span)
        assert span in row["snippet"]
        assert not any(map(FORMULA_START.search, row.values()))


@pytest.mark.parametrize(
    "mapping",
    [
        "taxid,concept_id\n1280,41\n662101,42\n562|584,43\n9685,\n",
        "Código viejo;Code;Concept ID\n;NCBITaxon:1280;41.0\n;txid562;42\n",
        "source_code\tsource_vocabulary_id\ttarget_concept_id\tinvalid_reason\n"
        "1280\tNCBI\t41\t\n1280\tNCBI\t7\tD\n562\tNCBI\t42\t\n",
    ],
)
def test_concepts_go_by_code_parent_and_merged_id(note_nlp, mapping):
    Path("map.csv").write_text(mapping, "utf-8")
    rows = note_nlp(["SARM, E. coli y un gato."], "--concepts", "map.csv")
    assert [row["note_nlp_concept_id"] for row in rows] == ["41", "42", "0"]
    assert [modifiers(row)["taxid"] for row in rows] == ["1280", "562", "9685"]


def test_a_narrower_code_and_a_label_may_have_concepts_of_their_own(note_nlp):
    Path("map.csv").write_text(
        "code,label,concept_id,source_concept_id\n"
        "1280,,41,1\n1280|H,,44,2\n77643,,45,\n77643,disease,46,\n"
    )
    text = "SARM y Staphylococcus aureus. Bacilo de Koch. Tuberculosis pulmonar."
    rows = note_nlp([text], "--concepts", "map.csv")
    found = [(row["note_nlp_concept_id"], row["note_nlp_source_concept_id"]) for row in rows]
    assert found == [("44", "2"), ("41", "1"), ("45", "0"), ("46", "0")]


@pytest.mark.parametrize(
    ("rows", "concepts"),
    [
        ("1280|H,44,,,,\n562|H,52,,,,\n", ["44", "41", "51", "51", "51"]),
        (
            "1280|H,43,,methicillin,,\n562|H,52,esbl,,,\n562|H,53,,,KPC,\n562|H,54,,,,ecet\n",
            ["41", "43", "52", "53", "54"],
        ),
    ],
)
def test_a_narrower_code_gives_no_mention_another_things_concept(note_nlp, rows, concepts):
    heading = "code,concept_id,resistance,susceptible,enzyme,mention\n"
    Path("map.csv").write_text(f"{heading}1280,41,,,,\n562,51,,,,\n{rows}")
    notes = ["SARM", "SASM", "E. coli BLEE", "E. coli KPC-3", "ECET"]
    found = note_nlp(notes, "--concepts", "map.csv")
    assert [row["note_nlp_concept_id"] for row in found] == concepts


@pytest.mark.parametrize(
    ("mapping", "cause"),
    [
        ("taxid,concept_id\n562,1\n562,2\n", "line 3: 562 has another concept"),
        ("taxid,concept_id\nE. coli,1\n", "line 2: the taxid"),
        ("taxid,concept_id\n562,3000000000\n", "line 2: the concept_id"),
        ("taxid,concept_id\n", "no row"),
        ("a,b\n1,2\n", "no header"),
        ("source_code,source_vocabulary_id,concept_id\n1,A,1\n2,B,2\n", "several source"),
    ],
)
def test_a_wrong_mapping_is_refused(refused, mapping, cause):
    write_notes(["Listeria"])
    Path("map.csv").write_text(mapping)
    assert cause in refused("annotate", "NOTE.csv", "--format", "omop", "--concepts", "map.csv")


def test_what_note_nlp_cannot_hold_is_refused_before_any_work(refused):
    write_notes(["Listeria"])
    Path("named.csv").write_text("id,text\n1,Listeria\nsecreto,VIH\n")
    message = refused("annotate", "named.csv", "--format", "omop")
    assert "line 3: the note's id is not a whole number" in message
    assert "secreto" not in message
    omop = ("annotate", "NOTE.csv", "--format", "omop")
    assert "--keep" in refused(*omop, "--keep", "person_id")
    assert ".parquet" in refused(*omop, "-o", "out.xlsx")
    assert "--format omop" in refused("annotate", "NOTE.csv", "--first-id", 0)
    assert "does not write omop" in refused("label", "NOTE.csv", "--format", "omop")


def test_parquet_has_the_same_rows_with_types(cli, note_nlp):
    rows = note_nlp(AWKWARD)
    cli("annotate", "NOTE.csv", "--format", "omop", "-o", "out.parquet", "--jobs", 2)
    table = pyarrow.parquet.read_table("out.parquet")
    assert table["snippet"].to_pylist() == [row["snippet"] for row in rows]
    assert [str(table[name].type) for name in ("note_id", "nlp_date")] == ["int64", "date32[day]"]


def test_the_file_loads_into_postgresql(psql, note_nlp):
    Path("mine.py").write_text(
        "import taxalink\n"
        "long = taxalink.attribute(name='long')(lambda doc, span: 'x;y' * 900)\n"
        "@taxalink.labeling_function('ALL')\n"
        "def whole(doc, kb):\n"
        "    yield doc.span(0, min(400, len(doc.document.text)))\n"
    )
    rows = note_nlp([*AWKWARD, "La paciente."], "--lfs", "mine.py")
    assert max(len(row["lexical_variant"]) for row in rows) == 250
    psql(f"CREATE TABLE note_nlp ({NOTE_NLP})")
    loaded = psql("COPY note_nlp FROM STDIN (FORMAT csv, HEADER)", Path("out.csv").read_bytes())
    assert loaded == f"COPY {len(rows)}\n"
    spans = psql("SELECT string_agg(lexical_variant, '/' ORDER BY note_nlp_id) FROM note_nlp")
    assert spans == "/".join(row["lexical_variant"] for row in rows) + "\n"
    assert psql("SELECT count(*) FROM note_nlp WHERE term_exists IS NULL") == "1\n"
