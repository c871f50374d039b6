import json
import pickle
import stat
import subprocess
import sys
from pathlib import Path

import pandas
import pytest

import taxalink
from taxalink import Document, TaxalinkError

TEXTS = ["Varón con SARM.", "Sin gatos & perros. Cuesta 5 $.", ""]


@pytest.fixture
def frame():
    dates = pandas.to_datetime(["2024-03-01", None, "2024-03-03"])
    columns = {"id": ["007", "008", "009"], "texto": [*TEXTS[:2], None], "ward": ["01", None, "03"]}
    return pandas.DataFrame(columns | {"date": dates, "bed": [1, 2, 3]}, index=[9, 9, 4])


def test_a_table_equals_the_command_lines_parquet(cli, rules, frame):
    frame.to_parquet("notes.parquet", index=False)
    cli("annotate", "notes.parquet", "--keep", "ward", "-o", "out.parquet")
    pandas.testing.assert_frame_equal(
        rules.annotate_table(frame, keep="ward"), pandas.read_parquet("out.parquet")
    )


def test_kept_columns_keep_their_types(rules, frame):
    table = rules.annotate_table(frame, keep=["date", "bed"])
    assert table.bed.tolist() == [1, 1, 2, 2]
    assert (table.date.dtype, table.date.isna().sum()) == (frame.date.dtype, 2)
    assert list(rules.annotate_table(frame.assign(texto="nada"), keep="bed").columns)[-1] == "bed"


def test_notes_in_every_form(rules, frame):
    Path("a.txt").write_text(TEXTS[0], "utf-8")
    forms = {
        "a": ["a.txt", Path("a.txt"), ["a.txt"], {"a": TEXTS[0]}, Document("a", TEXTS[0])],
        "note-1": [TEXTS, iter(TEXTS)],
        "007": [frame, frame.set_index("id"), frame.set_index("id").texto],
        "0": [pandas.Series(TEXTS), pandas.DataFrame({"text": TEXTS, "ward": "UCI"})],
    }
    for name, sources in forms.items():
        for source in sources:
            note = rules.annotate_notes(source)[0]
            assert (note.name, list(note.mentions)) == (name, rules.annotate(TEXTS[0]))


@pytest.mark.parametrize(
    ("notes", "options", "message"),
    [
        ("Un secreto", {}, "To give a text, put it in a list"),
        (["Un secreto", 7], {}, "note 2 is a int"),
        (["absent.csv"], {}, "absent.csv: no such file"),
        (pandas.DataFrame({"a": ["Un secreto"], "b": ["x"]}), {}, "Give text_column= with"),
        (pandas.DataFrame({"id": [1, 1], "text": "Un secreto"}), {}, "row 2: the id is repeated"),
        (pandas.DataFrame({"text": ["Un secreto"]}), {"keep": "bed"}, "no column is called 'bed'"),
    ],
)
def test_bad_notes_are_named_and_not_quoted(rules, notes, options, message):
    with pytest.raises(TaxalinkError, match=message) as error:
        rules.annotate_table(notes, **options)
    assert "secreto" not in str(error.value)


def test_a_text_that_is_also_a_path_stays_a_text(rules):
    Path("other.txt").write_text("Con gato.")
    notes = rules.annotate_notes(["Crece E. coli", ".", "other.txt", None, float("nan")])
    assert [note.text for note in notes] == ["Crece E. coli", ".", "other.txt", "", ""]
    assert notes[:1].to_pandas().span.tolist() == ["E. coli"]


def test_frames_with_no_rows_or_no_headings(rules, frame):
    assert rules.annotate_table(frame[:0], keep="DATE").DATE.dtype == frame.date.dtype
    table = rules.annotate_table(
        pandas.DataFrame([["gato", "a", 5]]), text_column=0, id_column=1, keep=2
    )
    assert table[["filename", "span", "2"]].values.tolist() == [["a", "gato", 5]]


def test_typed_attributes_survive_a_table():
    cat = taxalink.attribute("SPECIES", kind=bool, name="cat")(lambda doc, span: False)
    legs = taxalink.attribute("SPECIES", kind=int, name="legs")(lambda doc, span: 4)
    table = taxalink.load(lfs=[cat, legs]).annotate_table(["Varón con perro."])
    assert (str(table.cat.dtype), str(table.legs.dtype)) == ("boolean", "Int64")
    for source in (table, table.astype(object)):
        assert [(row["cat"], row["legs"]) for row in taxalink.find(source)] == [(False, 4)]


def test_a_misspelt_keyword_is_refused(frame):
    with pytest.raises(TypeError, match="'lf'"):
        taxalink.label(frame, lf=[])


def test_the_functions_give_what_the_commands_print(cli, root):
    clinic = root / "examples" / "clinic"
    cli("label", clinic, "-o", "weak.parquet")
    weak = taxalink.label(clinic)
    pandas.testing.assert_frame_equal(weak.to_pandas(), pandas.read_parquet("weak.parquet"))
    printed = json.loads(cli("evaluate", clinic, "weak.parquet", "--errors", "--json").out)
    for predicted in (weak, list(weak), weak.to_pandas(), pickle.loads(pickle.dumps(weak))):
        assert taxalink.evaluate(clinic, predicted, errors=True) == printed
    cli("annotate", clinic, "-o", "out.jsonl")
    results = taxalink.load().annotate_notes(clinic)
    printed = json.loads(cli("find", "out.jsonl", "--under", "Bacteria", "--json").out)
    assert printed
    for source in (results, results.to_pandas(), "out.jsonl"):
        assert taxalink.find(source, under=2) == printed
    assert list(taxalink.find(results, under="Aves", notes=True).to_pandas()) == [
        "filename",
        "mentions",
        "taxa",
    ]


def test_gold_may_be_documents_or_mentions_in_the_texts(rules, frame):
    gold = pandas.DataFrame(
        [("008", "SPECIES", 4, 9, "gatos", 9681)],
        columns=["filename", "label", "off0", "off1", "span", "code"],
    )
    documents = taxalink.link(gold, frame)[1:2]
    assert str(documents[0].mentions[0].code) == "9685"
    for name, texts, source, code in (("a", frame, gold, "9681"), ("b", None, documents, "9685")):
        model = taxalink.train(texts, gold=source, only="linker", output=name)
        assert json.loads((model / "ranker.json").read_text())["annotations"] == {
            "gatos": {code: 1}
        }
        assert stat.S_IMODE(model.stat().st_mode) == 0o700
    with pytest.raises(TaxalinkError, match="need their notes"):
        taxalink.train(gold=gold, only="linker", output="c")


def test_the_library_prints_nothing_and_logs_no_text(root):
    program = """
import logging, sys, taxalink
logging.basicConfig(filename="log", level=logging.DEBUG)
notes = sys.argv[1]
weak = taxalink.label(notes, lfs=[taxalink.word_list("DRUG", ["zorbina"], name="idle")])
taxalink.evaluate(notes, weak, errors=True)
model = taxalink.train(notes, gold=notes, only="linker", output="model")
taxalink.find(taxalink.load(model).annotate_table(notes), under="SARM")
"""
    done = subprocess.run(
        [sys.executable, "-c", program, root / "examples/clinic"], capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    log = Path("log").read_text()
    assert "WARNING:taxalink.labeling.weak:<string>, line 5: idle found nothing" in log
    assert "michino" not in log


def test_a_notebook_shows_highlighted_text_and_no_markup(rules, browse):
    text = "<script>alert(1)</script> Sin hepatitis B y C en la serología."
    note = Document("<i>", text, tuple(rules.annotate(text)), metadata={"ward": "<b>UCI"})
    shown = [
        rules.annotate(text),
        note,
        rules.annotate_notes(TEXTS),
        taxalink.find([note], assertion="any"),
    ]
    Path("cells.html").write_text("".join(each._repr_html_() for each in shown), "utf-8-sig")
    page = browse("cells.html")
    assert (
        page.inner_text("div")
        == "<script>alert(1)</script> Sin hepatitis B SPECIES y C SPECIES en la serología."
    )
    assert page.inner_text("b") == "<i> · ward: <b>UCI"
    assert "assertion: negated" in page.get_attribute("mark", "title")
    assert "hepatitis" not in repr(shown[:3])
