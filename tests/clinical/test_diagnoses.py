import json
from pathlib import Path

import pytest

import taxalink
from taxalink import word_list


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tuberculosis ganglionar.", [("Tuberculosis ganglionar", "77643")]),
        ("Dx: TBC", [("TBC", "77643")]),
        ("Estadio sida.", [("sida", "12721")]),
        ("Hepatitis B crónica activa", [("Hepatitis B crónica activa", "10407")]),
        ("covid positivo", [("covid", "2697049")]),
        ("Tb refiere mareo.", []),
        ("Llora de rabia.", []),
        ("Hepatitis alcohólica.", []),
        ("Trabajó en la planta COVID.", []),
        ("Serología de sífilis.", []),
        ("Serología de enfermedad de Lyme.", []),
    ],
)
def test_a_diagnosis_has_its_agents_code(rules, text, expected):
    found = [(m.text, str(m.code)) for m in rules.annotate(text) if m.label == "DISEASE"]
    assert found == expected


def test_livingners_outputs_leave_them_out_unless_asked(cli):
    Path("a.txt").write_text("Sida. Crece Candida.")
    plain = cli("annotate", "a.txt")
    assert [row[1:3] for row in plain.rows[1:]] == [["T1", "SPECIES"]]
    assert "Diagnoses that this TSV leaves out: 1" in plain.err
    assert [row[2] for row in cli("label", "a.txt").rows[1:]] == ["SPECIES"]
    for command in ("annotate", "label"):
        assert [row[5] for row in cli(command, "a.txt", "--labels", "DISEASE").rows[1:]] == ["Sida"]
    cli("annotate", "a.txt", "-o", "out.jsonl")
    for options, gold in [((), 1), (("--labels", "SPECIES,DISEASE"), 2)]:
        figures = json.loads(cli("evaluate", "out.jsonl", "out.jsonl", "--json", *options).out)
        assert figures["ner"]["overall"]["gold"] == gold


def test_link_gives_one_its_code():
    marked = [taxalink.Document("a", "", (taxalink.Mention(5, 9, taxalink.Label.DISEASE, "lúes"),))]
    (note,) = taxalink.link(marked, [taxalink.Document("a", "Tuvo lúes.")])
    assert str(note.mentions[0].code) == "160"


def test_users_add_remove_and_export_them_as_other_names(cli, refused):
    assert cli("kb", "add", "mal del puerto", "Vibrio cholerae", "--diagnosis").status == 0
    assert cli("kb", "remove", "muguet").status == 0
    assert "one agent" in refused("kb", "add", "mal doble", "562|1280", "--diagnosis")
    Path("edits.tsv").write_text(cli("kb", "export").out, "utf-8")
    cli("kb", "remove", "mal del puerto")
    assert cli("kb", "import", "edits.tsv").status == 0
    found = taxalink.load().annotate("Mal del puerto y muguet.")
    assert [(m.label, str(m.code)) for m in found] == [("DISEASE", "666")]


def test_a_users_disease_with_no_agent_is_not_guessed_at():
    found = taxalink.load(lfs=[word_list("DISEASE", ["colitis"])]).annotate_notes(["Colitis."])
    assert str(found[0].mentions[0].code) == "_NOCODE_"
    assert taxalink.find(found) == []
