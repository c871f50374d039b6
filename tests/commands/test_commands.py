import json
import os
import subprocess
import sys
import tarfile
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest

HEADER = ["filename", "mark", "label", "off0", "off1", "span", "NCBITax"]


def test_annotate_pipes_submission_rows(cli):
    assert cli("annotate", "-", stdin="Varón con SARM".encode("cp1252")).rows == [
        HEADER,
        ["stdin", "T1", "HUMAN", "0", "5", "Varón", "9606"],
        ["stdin", "T2", "SPECIES", "10", "14", "SARM", "1280|H"],
    ]


def test_jsonl_has_a_line_for_every_note(cli):
    Path("a.txt").write_text("Un gato")
    Path("b.txt").touch()
    assert cli("annotate", ".", "-o", "out.jsonl") == (0, "", "")
    a, b = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert 0.5 < a["mentions"][0].pop("probability") <= 1
    assert 0.9 < a["mentions"][0].pop("confidence") <= 1
    assert 0.5 < a["mentions"][0].pop("context_confidence") <= 1
    assert a["mentions"] == [
        {
            "start": 3,
            "end": 7,
            "text": "gato",
            "label": "SPECIES",
            "code": "9685",
            "voters": ["common_name"],
            "reason": "voted",
            "runners_up": [],
            "assertion": "affirmed",
            "cue": None,
            "status": "present",
            "sentence": "Un gato",
            "impact": ["Pet"],
            **{name: [] for name in ("resistance", "enzymes", "susceptible")},
            **dict.fromkeys(("status_cue", "resistance_cue", "specimen", "specimen_cue")),
            "sampled_on": None,
            "other_specimens": [],
            "susceptibilities": {},
        }
    ]
    assert b == {"filename": "b", "mentions": [], "language": "es"}


def test_a_table_shows_a_file_name_as_it_is(cli):
    Path("[bold]a.txt").write_text("gato")
    row = cli("annotate", ".", "--format", "table").out.splitlines()[1]
    assert row.split() == [
        "[bold]a",
        "0-4",
        "gato",
        "SPECIES",
        "9685",
        "Felis",
        "catus",
        "affirmed",
        "present",
    ]


def test_link_keeps_every_row_in_order(cli):
    Path("a.txt").write_text("gato y zorbo")
    Path("b.txt").write_text("Nadie")
    rows = [
        ["a", "T9", "SPECIES", "7", "12", "zorbo", "_NOCODE_"],
        ["b", "T1", "HUMAN", "0", "5", "Nadie", "9606"],
        ["a", "T2", "SPECIES", "0", "4", "gato", "9685"],
        ["a", "T2", "SPECIES", "0", "4", "gato", "9685"],
    ]
    Path("m.tsv").write_text("".join("\t".join(row[:6]) + "\n" for row in [HEADER, *rows]))
    assert cli("link", "m.tsv", "--texts", ".").rows == [HEADER, *rows]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("annotate absent.txt -o out.tsv", "absent.txt: no such file"),
        ("annotate empty -o out.tsv", "empty: no .txt files"),
        ("annotate notes/z.txt -o out.tsv", "z.txt: this is not a text file"),
        ("label notes", "z.txt: this is not a text file"),
        ("annotate bad.tsv", "no column is called 'text'"),
        ("annotate notes --text-column texto", "no input is a table"),
        ("annotate notes --format parquet", "cannot go to stdout"),
        ("impact notes --format html", "does not write html"),
        ("annotate notes/a.txt -o out.xyz", "unknown extension"),
        ("annotate notes/a.txt -o absent/out.tsv", "its folder does not exist"),
        ("annotate notes/a.txt -o empty --format tsv", "not a regular file"),
        ("annotate notes/a.txt -o notes/a.txt --format tsv", "is one of the inputs"),
        ("annotate notes/a.txt -o out.tsv --kb bad.tsv", "not a taxalink KB"),
        ("annotate notes/a.txt -o out.tsv --model empty", "not a model folder"),
        ("label empty -o out.tsv", "no .txt files"),
        ("link bad.tsv --texts notes/a.txt -o out.tsv", "bad.tsv, line 2"),
        ("evaluate bad.tsv bad.tsv", "bad.tsv, line 2"),
        ("evaluate notes/z.txt notes/z.txt", "not a text file"),
        ("evaluate bad.tsv empty", "no .tsv file under"),
        ("kb build --taxdump absent", "no such file"),
        ("kb build --taxdump empty --kb kb.sqlite", "no nodes.dmp or names.dmp"),
        ("kb build --taxdump notes/z.txt --kb kb.sqlite", "not a tar archive"),
        ("kb search gato --kb absent.sqlite", "no such file"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(refused, command, message):
    Path("empty").mkdir()
    Path("notes").mkdir()
    Path("notes/a.txt").write_text("Un gato")
    Path("notes/z.txt").write_bytes(bytes(range(256)))
    Path("bad.tsv").write_text("\t".join(HEADER) + "\na\tT1\tSPECIES\t3\n")
    Path("out.tsv").write_text("earlier results")
    assert message in refused(*command.split())


def test_version_and_completion(cli, monkeypatch):
    assert cli("--version").out == f"taxalink {version('taxalink')}\n"
    monkeypatch.setenv("_TAXALINK_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", "taxalink kb l")
    monkeypatch.setenv("COMP_CWORD", "2")
    assert cli().out.split() == ["lineage", "lca", "load"]


def test_the_hash_seed_changes_nothing(root):
    def run(seed):
        command = [sys.executable, "-m", "taxalink", "label", root / "examples/notes"]
        environment = os.environ | {"PYTHONHASHSEED": seed}
        return subprocess.check_output([*command, "--format", "jsonl"], env=environment)

    assert run("1") == run("2")


def test_the_wheel_works_without_the_heavy_libraries(root):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", Path.cwd()]
    subprocess.run(build, cwd=root, check=True)
    zipfile.ZipFile(next(Path().glob("*.whl"))).extractall()
    program = (
        "import os, sys;"
        "sys.modules.update(dict.fromkeys(['torch', 'spacy', 'skweak', 'sklearn', 'onnxruntime']));"
        "import taxalink.cli as cli; assert cli.__file__.startswith(os.getcwd()); cli.main()"
    )

    def run(*arguments):
        command = [sys.executable, "-c", program, *arguments]
        return subprocess.check_output(command, input="Un gato", text=True)

    assert "gato\t9685" in run("annotate", "-")
    assert run("kb", "search", "gato").startswith("gato\t9685")
    assert "annotate" in run("--help")


def test_a_plain_note_waits_for_no_library_that_it_does_not_use():
    command = [sys.executable, "-X", "importtime", "-m", "taxalink", "annotate", "-"]
    done = subprocess.run(command, input="Un gato", text=True, capture_output=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported & {"typer", "numpy", "rich", "wordfreq"} == {"typer"}


def test_the_rules_reach_their_target_on_real_reports(cli, shared):
    with tarfile.open(shared / "livingner.tar.xz") as archive:
        archive.extractall(members=(m for m in archive if "/valid/" in m.name), filter="data")
    assert cli("annotate", "livingner/valid", "-o", "out.tsv").status == 0
    scores = json.loads(cli("evaluate", "livingner/valid", "out.tsv", "--json").out)
    assert scores["ner"]["overall"]["f1"] >= 0.89
    assert scores["norm"]["overall"]["f1"] >= 0.85
