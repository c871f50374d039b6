"""Folders, and notes that are not plain text."""

import json
from pathlib import Path

import docx
import pandas
import pytest

from taxalink.formats.livingner import read_corpus
from taxalink.formats.notes import read_notes

PLAIN = "Niña con ÁCAROS; no se aísla Brucella."


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def test_subfolders_are_read_and_the_rest_is_told(cli):
    write({"n/a.txt": "gato", "n/2026/a.txt": "perro", "n/b.pdf": "%PDF-1.4", "n/logo.png": "x"})
    write({"n/export.csv": "id,texto\n1,oveja"})
    Path("n/2026/up").symlink_to("..")
    document = docx.Document()
    document.add_paragraph("Cultivo:")
    document.add_table(1, 2).cell(0, 1).text = "Brucella"
    document.save("n/c.docx")
    for command in ("annotate", "label"):
        result = cli(command, "n")
        assert [(row[0], row[5]) for row in result.rows[1:]] == [
            ("2026/a", "perro"),
            ("a", "gato"),
            ("c.docx", "Brucella"),
        ]
        assert result.status == 3
        for told in ("Read 5 notes", "n/b.pdf: this PDF is damaged", "n/logo.png", "n/export.csv"):
            assert told in result.err


def test_a_readme_does_not_hide_a_table(cli):
    write({"lake/README.txt": "Exportado ayer", "lake/_SUCCESS": ""})
    pandas.DataFrame({"id": ["a"], "texto": ["gato"]}).to_parquet("lake/part-0.parquet")
    result = cli("annotate", "lake")
    assert (result.status, [row[0] for row in result.rows[1:]]) == (0, ["a"])
    assert "README.txt" in result.err


@pytest.mark.parametrize(
    "data",
    [
        "<div><b>Ni&ntilde;a</b> con &#193;CAROS;<br>no se a&iacute;sla Bru<i>cella</i>.</div>",
        "<html><body><p>Niña con ÁCAROS;</p></body></html> no se aísla Brucella.",
        "Ni&#xF1;a con &Aacute;CAROS; no se a&iacute;sla&nbsp;Brucella.",
        r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}Ni\'f1a con \'c1CAROS;\par no se a\u237?sla Brucella.}",
        PLAIN.replace("Niña", "\x1b[31mNiña\x1b[0m"),
        PLAIN.replace("; ", ";\\r\\n").replace("ñ", "&amp;ntilde;"),
        PLAIN.encode().decode("latin-1"),
        PLAIN[:17].encode() + PLAIN[17:].encode("cp1252"),
    ],
)
def test_markup_and_mojibake_give_the_plain_text(cli, data):
    write({"a.txt": data})
    result = cli("annotate", "a.txt", "--format", "jsonl")
    record = json.loads(result.out)
    assert record["text"].split() == PLAIN.split()
    assert [
        (record["text"][m["start"] : m["end"]], m["assertion"]) for m in record["mentions"]
    ] == [
        ("Niña", None),
        ("ÁCAROS", "affirmed"),
        ("Brucella", "negated"),
    ]
    assert "offsets count the resulting text" in result.err


@pytest.mark.parametrize("text", ["CV <50 y CD4 >200", "a<b y c>d", "I+D & copia; SÃO", "p<0,05"])
def test_plain_text_stays_as_stored(text):
    write({"a.txt": text})
    assert [(note.text, note.stored) for note in read_notes([Path("a.txt")])] == [(text, None)]


@pytest.mark.parametrize(
    "data", [*map("Varón con cándida y niña".encode, ("cp850", "mac_roman")), "c\ufffdndida"]
)
def test_accents_that_cannot_be_repaired_are_told_of(cli, data):
    write({"a.txt": data})
    assert "damaged accents" in cli("annotate", "a.txt").err


def test_what_lies_beside_a_corpus_s_notes_is_told_of(cli):
    write({"c/text-files/a.txt": "gato", "c/b.txt": "perro"})
    assert "beside text-files/: 1 (c/b.txt)" in cli("annotate", "c").err


def test_no_text_is_lost_inside_html():
    write({"a.txt": "<p>CV <LD. Crece SARM y CD4 >9</p>" + "<font>x " * 300 + "VIH"})
    words = read_notes([Path("a.txt")])[0].text.split()
    assert (words[:4], words[-1]) == (["CV", "<LD.", "Crece", "SARM"], "VIH")


def test_annotations_may_count_the_text_as_stored(write_corpus):
    text = "<p>Ni&ntilde;a con gato</p>"
    (note,) = read_corpus(write_corpus("c", {"a": (text, [("gato", "SPECIES", "9685")])}))
    assert (note.text, note.mentions[0].start) == (text, text.index("gato"))


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.odt", "a .odt file"), ("a.txt", "this is a PDF"), ("a.docx", "not a Word document")],
)
def test_what_is_not_read_is_refused_by_name(refused, name, message):
    write({name: "%PDF-1.4 secreto"})
    assert message in refused("annotate", name)
