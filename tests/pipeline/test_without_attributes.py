"""Leaving out the attributes changes no span and no code."""

import json

import pytest

import taxalink
from taxalink import word_list

ENZYME = "Portador de {} (Acinetobacter baumannii)."


def spans(mentions):
    return [(m.start, m.end, m.label, str(m.code)) for m in mentions]


@pytest.mark.parametrize("name", ["usual-genres", "other-genres", "english", "catalan"])
def test_notes_have_the_same_spans_and_codes(root, rules, name):
    lines = (root / "benchmarks" / "notes" / f"{name}.jsonl").read_text("utf-8").splitlines()
    for text in (json.loads(line)["text"] for line in lines[::10]):
        whole, bare = rules.annotate(text), rules.annotate(text, attributes=False)
        assert (spans(bare), bare.language) == (spans(whole), whole.language)
        assert not any(mention.attributes for mention in bare)


@pytest.mark.parametrize("enzyme", ["carbapenemasa", "BLEE", "OXA-48", "carbapene-\nmasa"])
def test_an_enzyme_takes_its_isolates_code(rules, enzyme):
    whole, bare = (rules.annotate(ENZYME.format(enzyme), attributes=on) for on in (True, False))
    assert [str(m.code) for m in whole] == ["470|H", "470"]
    assert spans(bare) == spans(whole)
    assert not any(mention.attributes for mention in bare)


def test_an_enzyme_that_only_a_users_function_finds_takes_its_isolates_code(core):
    enzymes = word_list("SPECIES", ["KPC-31"], code="91347|H", name="enzymes")
    pipeline, text = taxalink.load(kb=core, lfs=[enzymes]), ENZYME.format("KPC-31")
    assert [str(m.code) for m in pipeline.annotate(text)] == ["470|H", "470"]
    assert spans(pipeline.annotate(text, attributes=False)) == spans(pipeline.annotate(text))


def test_tsv_has_the_spans_and_codes_of_jsonl(root, cli, tmp_path):
    notes = tmp_path / "notes.csv"
    hospital = (root / "examples" / "hospital.csv").read_text("utf-8")
    notes.write_text(f"{hospital}last,1,UCI,09/01/2025,{ENZYME.format('BLEE')}\n", "utf-8")
    header, *rows = cli("annotate", notes, "--format", "tsv").rows
    columns = [header.index(name) for name in ("filename", "off0", "off1", "label", "NCBITax")]
    lines = cli("annotate", notes, "--format", "jsonl").out.splitlines()
    expected = [
        [note["filename"], str(m["start"]), str(m["end"]), m["label"], m["code"]]
        for note in map(json.loads, lines)
        for m in note["mentions"]
        if m["label"] in ("SPECIES", "HUMAN")
    ]
    assert [[row[at] for at in columns] for row in rows] == expected
    assert ["last", "12", "16", "SPECIES", "470|H"] in expected
