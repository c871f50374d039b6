import json
from pathlib import Path

import pytest

from taxalink import Code
from taxalink.clinical.cohorts.clades import Clade

NOTES = {
    "tb": "Crece Mycobacterium tuberculosis. Vive con un perro.",
    "ntm": "Crece Mycobacterium abscessus y un germen.",
    "no": "PCR negativa para Mycobacterium avium. Serología de hepatitis B y C positiva.",
    "maybe": "Sospecha de SARM.",
}


@pytest.fixture
def find(cli):
    for name, text in NOTES.items():
        Path(f"{name}.txt").write_text(text)
    cli("annotate", ".", "-o", "out.jsonl")
    return lambda *options: cli("find", "out.jsonl", *options).rows[1:]


@pytest.mark.parametrize(
    ("taxon", "code", "inside"),
    [
        (1773, "77643", True),
        (1764, "77643", False),
        ("Mycobacterium", "36809", True),
        ("Clostridium", "1496", True),
        ("Streptococcus", "1351", False),
        ("VIH", "11676", True),
        ("VHS", "37296", False),
        ("VIH-2", "11676", False),
        ("Candida", "1853550", True),
        ("Staphylococcus", "1280|H", True),
        ("SARM", "1280", False),
        ("Escherichia coli", "662101", True),
        (662101, "562|H", True),
        ("Escherichia coli", "2|H", False),
        ("Escherichia coli", "2|2759|10239", False),
        ("Bacteria", "2|2759|10239", False),
        ("germen", "2|2759|10239", True),
        ("VHC", "10407|11103", True),
        ("Bacteria", "_NOCODE_", False),
    ],
)
def test_what_a_clade_holds(core, taxon, code, inside):
    assert Clade(core, taxon).holds(Code.parse(code)) is inside


def test_negated_mentions_are_left_out_unless_asked_for(find):
    assert [row[0] for row in find("--under", "Mycobacterium")] == ["ntm", "tb"]
    assert [row[0] for row in find("--under", "Mycobacterium", "--assertion", "Negated")] == ["no"]
    assert [row[3] for row in find("--assertion", "uncertain")] == ["SARM"]


def test_a_cohort_by_impact(find):
    assert find("--impact", "pet", "--notes") == [["tb", "1", "Canis lupus familiaris"]]


def test_counts_at_a_rank(find):
    assert [row[1:] for row in find("--under", "Viruses", "--rank", "family")] == [
        ["Hepadnaviridae", "1", "2"],
        ["Flaviviridae", "1", "1"],
    ]
    assert find("--under", "1773", "--rank", "species")[0][:1] == ["77643"]


def test_a_tsv_has_no_assertions(cli, refused, find):
    cli("annotate", ".", "-o", "out.tsv")
    assert "negated mentions would count" in refused("find", "out.tsv", "--under", "Mycobacterium")
    options = ("--under", "Mycobacterium", "--assertion", "any", "--json")
    assert len(json.loads(cli("find", "out.tsv", *options).out)) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("out.jsonl --under Xyzzy", "not in the core KB"),
        ("out.jsonl --impact mascota", "--impact takes"),
        ("out.jsonl --rank género", "one of: "),
        ("cut.jsonl", "cut.jsonl, line 1: not a note's mentions"),
    ],
)
def test_what_find_refuses(refused, find, options, message):
    Path("cut.jsonl").write_text(Path("out.jsonl").read_text()[:50])
    assert message in refused("find", *options.split())
