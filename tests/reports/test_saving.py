from pathlib import Path

import pandas
import pytest

import taxalink


@pytest.fixture
def notes(rules):
    return rules.annotate_notes({"a": "Crece SARM.", "b": "Sin gatos."})


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.parquet", "a.spacy", "a.brat", "a.sqlite"])
def test_saved_notes_are_private_and_answer_as_they_did(notes, name):
    assert notes.save(name).stat().st_mode & 0o077 == 0
    assert [(row["filename"], row["resistance"]) for row in taxalink.find(name)] == [
        ("a", "methicillin")
    ]


def test_notes_are_saved_as_a_page_or_for_a_tool(notes):
    assert "Annotated notes" in notes.save("a.html").read_text("utf-8")
    assert '"predictions"' in notes.save("a.json", "label-studio").read_text("utf-8")
    with pytest.raises(taxalink.TaxalinkError, match="format takes"):
        notes.save("a.txt", "table")


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("a.csv", pandas.read_csv),
        ("a.tsv", pandas.read_table),
        ("a.xlsx", pandas.read_excel),
        ("a.parquet", pandas.read_parquet),
        ("a.jsonl", lambda path: pandas.read_json(path, lines=True)),
    ],
)
def test_saved_rows(notes, name, read):
    assert list(read(taxalink.find(notes).save(name))["text"]) == ["SARM"]


def test_an_edited_list_is_not_replaced(notes):
    (rows := taxalink.find(notes)).save("a.csv")
    Path("a.csv").write_text("edited")
    with pytest.raises(taxalink.TaxalinkError, match="was edited"):
        rows.save("a.csv")


@pytest.mark.parametrize(("name", "chosen"), [("notes.csv", None), ("note.txt", "tsv")])
def test_only_an_earlier_result_is_replaced(notes, name, chosen):
    Path(name).write_text("id,text\n1,gato\n")
    with pytest.raises(taxalink.TaxalinkError, match="is not a result"):
        notes.save(name, chosen)
    Path(name).unlink()
    assert notes.save(name, chosen) == notes.save(name, chosen)
