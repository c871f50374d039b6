"""No input is replaced, no output is more readable than its notes, and no id is altered."""

import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


@pytest.fixture
def corpus(write_corpus):
    return write_corpus("c", {"a": ("Un gato.", [("gato", "SPECIES", "9685")]), "b": ("Perro", [])})


@pytest.mark.parametrize(
    "command",
    [
        "annotate c -o c/text-files/a.txt --format tsv",
        "annotate c/text-files -o c/subtask2-Norm/gold.tsv",
        "label c -o c/text-files/new.txt --format tsv",
        "impact c -o kb.sqlite --format tsv --kb kb.sqlite",
        "annotate c -o mine.py --format tsv --lfs mine.py",
        "annotate . -o export.csv",
        "lf suggest c -o c/subtask2-Norm/gold.tsv",
        "lf report c -o c/text-files/alta.html",
        "link c --texts c -o c/subtask2-Norm/gold.tsv",
        "kb export -o c/subtask2-Norm/gold.tsv",
    ],
)
def test_an_output_replaces_no_input(refused, kb, corpus, command):
    Path("mine.py").write_text("DISABLE = []")
    Path("export.csv").write_text("id,texto\n1,gato")
    Path("c/text-files/alta.html").write_text("<p>Un gato</p>")
    assert "Choose another name" in refused(*command.split())


@pytest.mark.parametrize("name", ["a.tsv", "a.csv", "a.jsonl", "a.html", "a.parquet", "a.conll"])
def test_an_earlier_result_beside_the_notes_is_replaced_and_is_no_note(cli, name):
    Path("note.txt").write_text("Un gato")
    assert cli("annotate", ".", "-o", name).status == 0
    first = Path(name).read_bytes()
    assert cli("annotate", ".", "-o", name).status == 0
    assert Path(name).read_bytes() == first


@pytest.mark.parametrize(
    "command",
    [
        "annotate c -o out.html",
        "annotate c -o out.brat",
        "impact c -o out.jsonl",
        "label c -o out.parquet",
        "link c --texts c -o out.tsv",
        "lf report c -o out.html",
        "lf suggest c -o out.tsv",
        "train --gold c --only linker -o out.model",
    ],
)
@pytest.mark.parametrize("private", ["c/text-files/a.txt", "c"])
def test_an_output_is_as_private_as_its_notes(cli, corpus, command, private):
    Path(private).chmod(0o700)
    assert cli(*command.split()).status == 0
    (output,) = Path().glob("out.*")
    assert {path.stat().st_mode & 0o077 for path in (output, *output.rglob("*"))} == {0}


@pytest.mark.parametrize("mode", [0o644, 0o640, 0o600])
def test_an_output_is_no_more_private_than_it_need_be(cli, mode):
    Path("a.txt").touch(mode)
    Path("out.tsv").touch(0o644)
    cli("annotate", "a.txt", "-o", "out.tsv")
    assert stat.S_IMODE(Path("out.tsv").stat().st_mode) == mode


def test_an_output_does_not_replace_what_stdin_reads():
    Path("a.csv").write_text("id,texto\n1,gato")
    with Path("a.csv").open() as stdin:
        command = [sys.executable, "-m", "taxalink", "annotate", "-", "-o", "a.csv"]
        assert subprocess.call(command, stdin=stdin) == 1
    assert Path("a.csv").read_text() == "id,texto\n1,gato"


IDS = ["=2+3", "@a", '"q', "'=2+3", "x", "x.txt", "y.txt", "a%22b", "a/b", "-7"]


@pytest.mark.parametrize("name", ["m.tsv", "m.csv", "m.brat"])
def test_any_id_comes_back_to_its_own_note(cli, name):
    notes = [{"id": id, "text": " " * number + "gato"} for number, id in enumerate(IDS)]
    Path("n.jsonl").write_text("\n".join(map(json.dumps, notes)))
    cli("annotate", "n.jsonl", "-o", name)
    for texts in ("n.jsonl", name) if name == "m.brat" else ("n.jsonl",):
        lines = cli("link", name, "--texts", texts, "--format", "jsonl").out.splitlines()
        starts = {r["filename"]: r["mentions"][0]["start"] for r in map(json.loads, lines)}
        assert starts == {id: number for number, id in enumerate(IDS)}
    scores = json.loads(cli("evaluate", name, name, "--json").out)
    assert scores["ner"]["overall"]["correct"] == len(IDS)


def test_no_piped_cell_is_a_formula(cli):
    Path("n.csv").write_text("id,texto\n=2+3,gato\n")
    cli("annotate", "n.csv", "-o", "m.jsonl")
    for command in ("annotate n.csv", "impact n.csv", "find m.jsonl", "find m.jsonl --notes"):
        assert cli(*command.split()).rows[1][0] == "'=2+3"


@pytest.mark.parametrize(
    "command",
    [
        "annotate a.csv --text-column a --text-column b",
        "label . -o a --output=b",
        "kb info --kb a --kb b",
    ],
)
def test_a_repeated_option_is_refused(refused, command):
    assert "is given more than once" in refused(*command.split())
