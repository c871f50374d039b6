"""Each format is read back by a library that consumes it."""

import csv
import io
import json
from pathlib import Path

import pandas
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from pybrat.parser import BratParser
from spacy.tokens import DocBin
from spacy.training.converters import conll_ner_to_docs

from taxalink.formats.livingner import read_corpus
from taxalink.support.spreadsheet import unguarded, write_csv

TEXT = (
    "\ufeff😀 Varón  con Escherichia\r\ncoli y anti-VIH.\r\n\r\n"
    "Serología negativa para hepatitis B y C. "
)
MENTIONS = [
    ("Varón", "HUMAN", "9606"),
    ("Escherichia\r\ncoli", "SPECIES", "562"),
    ("VIH", "SPECIES", "12721"),
    ("hepatitis B", "SPECIES", "10407"),
    ("hepatitis B y C", "SPECIES", "10407|11103"),
]
OUTERMOST = [mention for mention in MENTIONS if mention[0] != "hepatitis B"]


@pytest.fixture
def written(cli):
    def write(name, note="007", command="annotate"):
        rows = [{"id": note, "text": TEXT}, {"id": "empty", "text": ""}]
        Path("notes.jsonl").write_text("\n".join(map(json.dumps, rows)))
        assert cli(command, "notes.jsonl", "-o", name).status == 0
        return Path(name)

    return write


@pytest.mark.parametrize("name", ["out.tsv", "out.csv", "out.parquet"])
def test_pandas_reads_the_tables(written, name):
    if (path := written(name)).suffix == ".parquet":
        frame = pandas.read_parquet(path)
    else:
        separator = "," if path.suffix == ".csv" else "\t"
        frame = pandas.read_csv(path, sep=separator, dtype={"filename": str})
    assert set(frame.filename) == {"007"}
    assert [(TEXT[r.off0 : r.off1], r.label, r.NCBITax) for r in frame.itertuples()] == MENTIONS
    if path.suffix != ".tsv":
        assert list(frame.iloc[3][["taxon", "assertion"]]) == ["Hepatitis B virus", "negated"]


def test_a_run_without_mentions_gives_an_empty_table(cli):
    assert cli("annotate", "-", "-o", "out.parquet").status == 0
    assert list(pandas.read_parquet("out.parquet").columns[:2]) == ["filename", "mark"]


@given(st.text("=+-@'\"; ,\t\r\na"))
def test_no_cell_becomes_a_formula_by_any_separator(cell):
    file = io.StringIO(newline="")
    write_csv([["x", cell]], file)
    lines = file.getvalue().splitlines()
    for delimiter in ",;\t":
        (cells,) = csv.reader(lines, delimiter=delimiter)
        assert not any(read.lstrip().startswith(tuple("=+-@")) for read in cells)
    assert unguarded(next(csv.reader(lines))[1], Path("a.csv")).split() == cell.split()


def test_csv_comes_back_as_mentions(cli, written):
    name = "=cmd|' /C calc'!A0"
    assert f"'{name}," in written("out.csv", name).read_text()
    assert f"'{name}," in written("impact.csv", name, "impact").read_text()
    assert cli("link", "out.csv", "--texts", "notes.jsonl").rows[1][0] == f"'{name}"


def test_a_brat_parser_reads_the_folder(written):
    note, empty = BratParser(error="raise").parse(written("out.brat"))
    assert (note.id, empty.entities) == ("007", [])
    found = [
        (TEXT[e.spans[0].start : e.spans[-1].end], e.type, e.references[0].eid)
        for e in note.entities
    ]
    assert sorted(found) == sorted(MENTIONS)
    assert "SPECIES 14 25;27 31\tEscherichia coli\n" in Path("out.brat/007.ann").read_text()
    assert Path("out.brat/007.txt").read_bytes() == TEXT.encode()


def test_an_id_cannot_lead_out_of_the_brat_folder(written):
    assert (written("out.brat", "../a/b") / "%2E.%2Fa%2Fb.ann").exists()


def test_weak_labels_corrected_in_brat_come_back_as_gold(cli, refused, written):
    folder = written("weak.brat", command="label")
    assert [(m.text, m.label, str(m.code)) for m in read_corpus(folder)[0].mentions] == MENTIONS
    with (folder / "007.ann").open("a", encoding="utf-8") as file:
        start = TEXT.index("Serología")
        file.write(f"T9\tSPECIES {start} {start + 9}\tSerología\n#1\tAnnotatorNotes T9\t777\n")
    assert "this folder has files" in refused("label", "notes.jsonl", "-o", folder)
    assert cli("train", "--gold", folder, "-o", "model", "--only", "linker").status == 0
    assert cli("link", folder, "--texts", folder, "--model", "model").rows[-1][-1] == "777"
    scores = json.loads(cli("evaluate", folder, written("out.tsv"), "--json").out)
    assert scores["norm"]["overall"]["recall"] == pytest.approx(5 / 6)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("T1\tSPECIES 0 4\tgato", "a.ann, line 1: the span is not what a holds"),
        ("T1\tSPECIE 3 7\tgato", "a.ann, line 1: the label cell is not a label"),
        ("T1\tSPECIES 3\tgato", "a.ann, line 1: not a brat annotation"),
        ("T1\tSPECIES 3 7\tgato\nN1\tReference T1 NCBI:cat\tx", "the code cell is not a code"),
        (None, "a.txt: no .ann file"),
    ],
)
def test_bad_brat_is_refused(refused, line, message):
    Path("c").mkdir()
    for name, text in {"a.txt": "Un gato", "a.ann": line, "b.txt": "", "b.ann": ""}.items():
        if text is not None:
            Path("c", name).write_text(text)
    assert message in refused("train", "--gold", "c", "-o", "m", "--only", "linker")


def test_spacy_converts_the_conll(written):
    docs = conll_ner_to_docs(written("out.conll").read_text(), n_sents=0, no_print=True)
    found = [(entity.text.split(), entity.label_) for doc in docs for entity in doc.ents]
    assert found == [(text.split(), label) for text, label, _ in OUTERMOST]


def test_spacy_reads_the_docbin(written):
    doc, empty = DocBin().from_disk(written("out.spacy")).get_docs(spacy.blank("es").vocab)
    assert (doc.text, doc.user_data, empty.text) == (
        TEXT,
        {"filename": "007", "language": "es"},
        "",
    )
    assert [(s.text, s.label_, s.kb_id_) for s in doc.spans["taxalink"]] == MENTIONS
    assert [(s.text, s.label_, s.kb_id_) for s in doc.ents] == OUTERMOST
    assert len(list(doc.sents)) == 2
