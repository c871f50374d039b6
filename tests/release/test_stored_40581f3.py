"""What users stored with commit 40581f3 opens whole. `write_40581f3.py` made the files."""

import json
import shutil
from pathlib import Path

import pytest
import transformers

import taxalink

OWN = ("--kb", "kb.sqlite", "--lfs", "mine.py")


@pytest.fixture(autouse=True)
def _stored(_isolated):
    shutil.copytree(Path(__file__).with_name("stored-40581f3"), Path(), dirs_exist_ok=True)


def mentions_of(jsonl):
    return [
        note | each for note in map(json.loads, jsonl.splitlines()) for each in note["mentions"]
    ]


def values(mentions, *fields):
    return [[mention[field] for field in fields] for mention in mentions]


def test_a_model_gives_what_it_gave(cli):
    stored = mentions_of(Path("mentions.jsonl").read_text("utf-8"))
    out = cli("annotate", "notes.csv", "--model", "model", *OWN, "--format", "jsonl").out
    fields = ("filename", "start", "end", "label", "code", "reason", "impact", "dose")
    assert values(mentions_of(out), *fields) == values(stored, *fields)
    for now, then in zip(mentions_of(out), stored, strict=True):
        for score in ("probability", "confidence"):
            assert now[score] == pytest.approx(then[score], abs=0.01)
    voters = {voter for mention in mentions_of(out) for voter in mention["voters"]}
    assert {"learned_drug", "translated_species"} <= voters


def test_a_models_tagger_and_vectors_load():
    model = taxalink.load("model", "kb.sqlite", "mine.py").model
    assert model.tagger.tag_set.labels == ["SPECIES", "HUMAN", "DRUG"]
    assert model.ranker.by_meaning("michino", 1, frozenset()) == [
        ("michino", pytest.approx(1, abs=0.01))
    ]


def test_a_portable_tagger_runs_and_is_exported():
    text = "Convive con un michino y un zorbo ."
    ours = taxalink.load("portable", "kb.sqlite", "mine.py").annotate(text)
    theirs = transformers.pipeline("token-classification", str(taxalink.export("portable", "out")))
    assert [m.text for m in ours] == [m["word"] for m in theirs(text)] == ["michino", "zorbo"]


def test_training_one_stage_anew_keeps_the_others():
    taxalink.train(
        ["Un michino."],
        output="model",
        only="linker",
        kb="kb.sqlite",
        lfs="mine.py",
        recipe={"embedder": ""},
    )
    pipeline = taxalink.load("model", "kb.sqlite", "mine.py")
    assert pipeline.model.tagger
    assert [m.text for m in pipeline.annotate("Se pauta mirtabol.")] == ["mirtabol"]


@pytest.mark.parametrize("name", ["mentions.jsonl", "mentions.csv", "mentions.parquet"])
def test_results_are_read_whole(name):
    stored = mentions_of(Path("mentions.jsonl").read_text("utf-8"))
    asked = {"assertion": "any", "status": "any", "labels": "SPECIES,DRUG", "kb": "kb.sqlite"}
    rows = taxalink.find(name, **asked)
    fields = ("filename", "start", "end", "text", "label", "assertion", "status")
    assert values(rows, *fields) == values(stored, *fields)
    assert [row["ward"] for row in rows] == [m["metadata"]["ward"] for m in stored]
    assert [row["dose"] for row in rows if row["label"] == "DRUG"] == ["20 mg", "5 mg"]
    (row,) = taxalink.find(name, resistance="esbl", specimen="blood", kb="kb.sqlite")
    assert (row["filename"], row["code"]) == ("002", "562|H")
