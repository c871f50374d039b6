"""A language, a label and an attribute from outside the package."""

import json
import sys
from pathlib import Path

import pytest

import taxalink
from taxalink import Language, TaxalinkError, attribute, word_list
from taxalink.kb import editing
from taxalink.labeling.latin import scientific_name

TEXT = "Kreskas Escherichia coli. Vivas sen katoj. Ricevas kuracilon 5 mg. Un gato, no perro."
PACKAGE = """
from pathlib import Path
from taxalink import Language, labeling_function
from taxalink.labeling.latin import scientific_name

@labeling_function("SPECIES")
def known_name(doc, kb):
    yield from doc.names()

LANGUAGE = Language(Path(__file__).with_name("eo"), [scientific_name, known_name])
"""
medicines = word_list("MEDICINE", ["kuracilo"], name="medicines")


@attribute("MEDICINE", kind=int)
def milligrams(doc, span):
    return int(doc.keys[dose.start]) if (dose := doc.after(span, r"\d+ mg")) else None


@pytest.fixture
def toy(monkeypatch):
    """An installed distribution that offers the language."""
    for name, text in {
        "toy.py": PACKAGE,
        "eo/grammar.toml": 'plural = [["o$", "oj"], ["o$", "on"]]',
        "eo/cues.toml": "[impact]\ncontact = ['vivas']",
        "eo/context.toml": "[[assertion]]\ncategory = 'negated'\ncues = ['sen']",
        "eo/weights.json": '{"known_name": 0.7}',
        "toy-1.dist-info/METADATA": "Name: toy\nVersion: 1",
        "toy-1.dist-info/entry_points.txt": "[taxalink.languages]\neo = toy:LANGUAGE",
    }.items():
        Path("site", name).parent.mkdir(parents=True, exist_ok=True)
        Path("site", name).write_text(text)
    monkeypatch.syspath_prepend(Path("site").resolve())
    language = __import__("toy").LANGUAGE
    with editing(language=language) as editor:
        editor.add("kato", "Felis catus")
    yield language
    del sys.modules["toy"]


def test_the_pipeline_runs_with_all_three(toy):
    pipeline = taxalink.load(language=toy, lfs=[medicines, milligrams])
    coli, cats, medicine = pipeline.annotate(TEXT)  # and nothing Spanish
    assert (coli.text, str(coli.code), coli.assertion) == ("Escherichia coli", "562", "affirmed")
    assert (cats.text, str(cats.code), cats.cue, cats.probability) == ("katoj", "9685", "sen", 0.7)
    assert (medicine.label, medicine.code, medicine.attributes["milligrams"]) == (
        "MEDICINE",
        None,
        5,
    )
    assert pipeline.annotate("Vivas kun kato.")[0].impact == ("Pet",)
    table = pipeline.annotate_table([TEXT])
    assert table.milligrams.tolist()[2] == 5
    assert taxalink.find(table, labels="MEDICINE")[0]["milligrams"] == 5


def test_a_model_remembers_its_language(toy, write_encoder):
    options = {"lfs": [medicines, milligrams], "encoder": write_encoder(Path("encoder"))}
    model = taxalink.train([TEXT], language=toy, output="model", **options)
    pipeline = taxalink.load(model, lfs=options["lfs"])
    assert [m.text for m in pipeline.annotate(TEXT)] == ["Escherichia coli", "katoj", "kuracilon"]


@pytest.mark.parametrize("command", ["annotate", "label"])
def test_the_command_line_finds_it_by_its_code(toy, cli, command):
    result = cli(command, "-", "--language", "EO", stdin=TEXT.encode())
    assert [row[5] for row in result.rows[1:]] == ["Escherichia coli", "katoj"]
    listed = json.loads(cli("lf", "list", "--language", "eo", "--json").out)
    assert [(f["name"], f["source"]) for f in listed] == [
        ("scientific_name", "built-in"),
        ("known_name", "built-in"),
    ]


def test_names_keep_their_languages_plurals_through_a_build(toy, cli, dump):
    assert cli("kb", "build", "--taxdump", dump).status == 0
    assert [name.text for name in taxalink.KnowledgeBase().named("katoj")] == ["kato"]


def test_a_language_needs_no_file():
    Path("xx").mkdir()
    pipeline = taxalink.load(language=Language("xx", [scientific_name]))
    assert [(m.text, m.assertion) for m in pipeline.annotate("No Escherichia coli.")] == [
        ("Escherichia coli", "unknown")
    ]


def test_an_unknown_language_is_named(refused):
    Path("a.txt").write_text("gato")
    assert "Use one of: ca, en, es;" in refused("annotate", "a.txt", "--language", "tlh")


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("grammar.toml", "plurals = []", "'plurals' is not a setting"),
        ("grammar.toml", "plural = ['t$', 'ts']", "'plural' has a bad pattern, or"),
        ("grammar.toml", "plural = [['(', 's']]", "'plural' has a bad pattern, or"),
        ("grammar.toml", "units = 'mg'", "'units' has a bad pattern, or"),
        ("grammar.toml", "frequencies = 'es eo'", "wordfreq has no list called 'eo'"),
        ("cues.toml", "[impact]\ncontacts = ['kun']", "'contacts' is not a setting"),
        ("cues.toml", "[impact]\ncontact = ['(']", "'contact' is not a list of regular"),
        ("context.toml", "[[assertion]]\ncue = ['sen']", "'cue' is not a setting"),
        ("context.toml", "[[assertion]]\ncues = ['(']", r"rule 1 of \[\[assertion]] is wrong"),
        ("context.toml", "[[status]]\ncategory = 'gone'", "rule 1 .* 'gone' is not a valid"),
        ("context.toml", "[[status]]\nends = ['stop']", "rule 1 .* 'stop' is not known"),
        ("weights.json", "{", "not a JSON object"),
    ],
)
def test_a_fault_of_a_language_is_named(file, content, message):
    Path("xx").mkdir()
    Path("xx", file).write_text(content)
    with pytest.raises(TaxalinkError, match=f"{file}: {message}"):
        taxalink.load(language=Language("xx"))
