"""The tables that commands draw in a terminal."""

import io
import sys
from pathlib import Path

import pytest
from rich.cells import cell_len

from taxalink.commands.terminal import print_table

NOTE = (
    "Hemocultivos: Stenotrophomonas maltophilia y Klebsiella pneumoniae productora de "
    "carbapenemasa. Su madre tuvo una infección por Clostridioides difficile."
)


@pytest.fixture
def drawn(monkeypatch):
    def draw(width, headings, rows):
        monkeypatch.setenv("COLUMNS", str(width))
        print_table(headings, rows, file := io.StringIO())
        lines = file.getvalue().splitlines()
        assert max(map(cell_len, lines)) <= width
        return lines

    return draw


@pytest.mark.parametrize("width", [40, 80, 200])
@pytest.mark.parametrize(
    "command",
    [
        ("find", "out.jsonl", "--status", "any"),
        ("find", "out.jsonl", "--by", "ward"),
        ("kb", "search", "Stenotrophomonas maltofilia", "SARM"),
        ("kb", "lineage", "Clostridioides difficile", "--ranks", "class,order,family,species"),
    ],
)
def test_no_word_is_broken_or_lost(cli, monkeypatch, command, width):
    Path("in.csv").write_text(f"id,ward,text\ninforme_de_alta,Otorrinolaringología,{NOTE}", "utf-8")
    cli("annotate", "in.csv", "--keep", "ward", "-o", "out.jsonl")
    piped = cli(*command).rows[command[0] == "find" :]
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setenv("TTY_COMPATIBLE", "0")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    table = cli(*command).out
    assert max(map(len, table.splitlines())) <= width
    assert set() < {word for row in piped for word in " ".join(row).split()} <= set(table.split())


def test_mentions_stand_under_their_note_in_80_columns(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    Path("informe_de_alta.txt").write_text(NOTE, "utf-8")
    headings, _, title, *lines = cli("annotate", ".", "--format", "table").out.splitlines()
    assert headings.split() == ["at", "mention", "label", "taxon", "assertion", "status"]
    assert title == "informe_de_alta"
    assert max(map(len, lines)) <= 80
    assert {"Stenotrophomonas", "carbapenemasa", "other_person"} <= set(" ".join(lines).split())


def test_figures_that_do_not_fit_go_into_a_second_table(drawn):
    rows = [("shapes", "10%", "0.5", "+0.01"), ("words", "99%", None, "-0.20")]
    assert drawn(26, ("name", "precision", "weight", "change"), rows) == [
        "name    precision  weight",
        "shapes  10%        0.5",
        "words   99%",
        "",
        "name    change",
        "shapes  +0.01",
        "words   -0.20",
    ]


def test_words_that_do_not_fit_go_under_their_row_and_a_list_wraps_between_values(drawn):
    drugs = "oxacillin=R+vancomycin=S+clindamycin=I+linezolid=S"
    rows = [("腸球菌", "Enterococcus", None, drugs)]
    assert drawn(34, ("note", "taxon", "resistance", "susceptibilities"), rows) == [
        "note    taxon         resistance",
        "腸球菌  Enterococcus",
        "    susceptibilities: oxacillin=R+",
        "    vancomycin=S+ clindamycin=I+",
        "    linezolid=S",
    ]
