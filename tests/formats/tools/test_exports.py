"""The two exports beside this file are from Label Studio 1.23, which was given our pre-annotations.

There "michino" was marked with the mouse, the third task was skipped, and the fourth not opened.
"""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest
import spacy
from spacy.tokens import DocBin

import taxalink
from taxalink.pipeline.training.gold import Gold

HERE = Path(__file__).parent
TEXT = "😷 Niña con un gato 🐈 y\r\nSARM."


def spans(path):
    return {n.name: [(m.text, m.label) for m in n.mentions] for n in Gold.read(path).documents}


def write(*records, name="export.jsonl"):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name


@pytest.mark.parametrize("name", ["label-studio.json", "label-studio-min.json"])
def test_a_real_export_of_label_studio(name, caplog):
    assert {name: [text for text, _ in found] for name, found in spans(HERE / name).items()} == {
        "nota-1": ["Niña", "Staphylococcus aureus", "gato", "michino", "VIH"],
        "nota-2": ["Escherichia coli"],
    }
    assert "nobody has annotated them: 1" in caplog.text
    found = taxalink.load().annotate_notes(HERE / name)
    assert taxalink.evaluate(HERE / name, found)["ner"]["overall"]["correct"] == 5
    assert taxalink.report(HERE / name)["labels"]["recall"] == 5 / 6


def test_its_full_export_has_codes_and_context():
    virus = Gold.read(HERE / "label-studio.json").documents[0].mentions[-1]
    assert (str(virus.code), virus.assertion, virus.status) == ("12721", "negated", "present")


@pytest.mark.parametrize("tool", ["label-studio", "doccano", "prodigy"])
def test_pre_annotations_are_read_back(cli, tool):
    Path("a.txt").write_bytes(TEXT.encode())
    name = "out.json" + "l" * (tool != "label-studio")
    assert cli("annotate", "a.txt", "--format", tool, "-o", name).status == 0
    if tool == "label-studio":  # in which a person then accepts the predictions
        Path(name).write_bytes(Path(name).read_bytes().replace(b'"predictions"', b'"annotations"'))
    assert spans(name) == {"a": [("Niña", "HUMAN"), ("gato", "SPECIES"), ("SARM", "SPECIES")]}
    if tool == "label-studio":
        assert '<Label value="HUMAN"' in Path("out.xml").read_text()
    elif tool == "doccano":
        assert json.loads(Path(name).read_text("utf-8"))["label"][-1] == [26, 30, "SPECIES"]
    else:
        task = json.loads(Path(name).read_text("utf-8"))
        assert "".join(token["text"] + " " * token["ws"] for token in task["tokens"]) == TEXT
        assert task["tokens"][task["spans"][-1]["token_end"]]["text"] == "SARM"


def test_doccano_counts_an_emoji_twice_and_zips_its_export():
    relations = {"start_offset": 14, "end_offset": 20, "label": "Pet animal"}
    write({"id": 4, "text": TEXT, "label": [[26, 30, "SPECIES"]], "Comments": []}, name="a.jsonl")
    write({"id": 5, "text": TEXT, "entities": [relations], "relations": []}, name="b.jsonl")
    with ZipFile("export.zip", "w") as archive:
        archive.write("a.jsonl")
        archive.write("b.jsonl")
    assert spans("export.zip") == {"4": [("SARM", "SPECIES")], "5": [("gato", "PET_ANIMAL")]}


def test_prodigy_leaves_out_rejected_tasks_and_knows_single_spans(caplog):
    def task(text, start, answer, view="ner_manual"):
        span = {"start": start, "end": start + 4, "label": "SPECIES"}
        return {"text": text, "spans": [span], "answer": answer, "_view_id": view}

    write(
        task("Un gato", 3, "ignore"),
        task("Su gato", 3, "reject"),
        task(TEXT, 14, "accept"),
        task("Casa con gato", 0, "reject", "ner"),
        task("Casa con gato", 9, "accept", "ner"),
    )
    assert spans("export.jsonl") == {
        name: [("gato", "SPECIES")] for name in ("export-3", "export-4")
    }
    assert Gold.read("export.jsonl").documents[1].checked == (range(4), range(9, 13))
    assert "rejected or ignored: 2" in caplog.text


def test_a_plain_docbin():
    first, second = spacy.blank("xx").pipe([TEXT, "Toma aspirina"])
    first.ents = [first.char_span(14, 18, "SPECIES")]
    second.spans["sc"] = [second.char_span(5, 13, "DRUG")]
    DocBin(docs=[first, second]).to_disk("gold.spacy")
    assert spans("gold.spacy") == {
        "gold-1": [("gato", "SPECIES")],
        "gold-2": [("aspirina", "DRUG")],
    }
    assert taxalink.report("gold.spacy")["labels"]["recall"] == 0.5


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"text": "García", "label": [[2, 90, "SPECIES"]]}, "line 1: a span does not fit"),
        ({"text": "García", "label": [[0, 6, "?"]]}, "line 1: a span has something that is not"),
        ({"text": "García", "spans": [{"start": 0}]}, "line 1: not a text with spans as Prodigy"),
        (
            {"data": {"text": "García"}, "predictions": [{"result": []}]},
            "no task in it is annotated",
        ),
    ],
)
def test_a_bad_export_is_explained(refused, record, cause):
    message = refused("evaluate", write(record), "export.jsonl")
    assert cause in message
    assert "García" not in message


def test_an_export_is_never_replaced(refused):
    Path("a.txt").write_text("gato")
    write({"text": "gato", "spans": [], "answer": "accept"})
    assert "annotations" in refused(
        "annotate", "a.txt", "--format", "prodigy", "-o", "export.jsonl"
    )


def test_a_table_of_notes_may_have_tags_called_labels(cli):
    write({"id": 1, "text": "gato", "labels": []}, {"id": 2, "text": "perro", "labels": ["urgent"]})
    assert [row[5] for row in cli("annotate", "export.jsonl").rows[1:]] == ["gato", "perro"]
