"""What users stored with a release opens whole. `write.py` made `stored/` with 0.1.0."""

import json
import shutil
from pathlib import Path

import pytest

import taxalink
from taxalink import KnowledgeBase
from taxalink.kb.renewal import user_kb


@pytest.fixture(autouse=True)
def _stored(_isolated):
    shutil.copytree(Path(__file__).with_name("stored"), Path(), dirs_exist_ok=True)


def assert_has_the_edits(cli, *options):
    assert cli("kb", "export", *options).out == Path("edits.tsv").read_text("utf-8")
    kb = KnowledgeBase(*options[1:])
    assert [str(kb[name]) for name in ("michinos", "mixet", "colibacilos raros")] == [
        "9685",
        "9685",
        "562|H",
    ]
    assert "Anemia" not in kb
    assert "tabaco" not in kb


def test_a_kb_opens_with_its_edits_and_is_not_changed(cli):
    before = Path("kb.sqlite").read_bytes()
    assert_has_the_edits(cli, "--kb", "kb.sqlite")
    assert Path("kb.sqlite").read_bytes() == before


def test_a_kbs_edits_survive_a_build(cli, dump):
    assert cli("kb", "build", "--taxdump", dump, "--kb", "kb.sqlite").status == 0
    assert_has_the_edits(cli, "--kb", "kb.sqlite")


def test_a_default_kb_takes_the_new_lexicon_under_its_edits(cli):
    user_kb().parent.mkdir(parents=True)
    shutil.copy("kb.sqlite", user_kb())
    assert str(KnowledgeBase()["gatos"]) == "9685"
    assert_has_the_edits(cli)


def test_a_model_gives_what_it_gave(cli, refused):
    def found(jsonl):
        fields = ("start", "end", "label", "code", "reason", "voters", "impact")
        mentions = [m for line in jsonl.splitlines() for m in json.loads(line)["mentions"]]
        scores = [m[field] for m in mentions for field in ("probability", "confidence")]
        return [[m[field] for field in fields] for m in mentions], scores

    command = ("annotate", "notes.csv", "--model", "model", "--kb", "kb.sqlite")
    mentions, scores = found(cli(*command, "--lfs", "mine.py", "--format", "jsonl").out)
    stored, stored_scores = found(Path("mentions.jsonl").read_text("utf-8"))
    assert mentions == stored
    assert scores == pytest.approx(stored_scores, abs=0.01)
    assert [28, 33, "SPECIES", "562", "annotated", [], ["Pet"]] in mentions  # only it knows "zorbo"
    assert "trained with --lfs (carers)" in refused(*command)


def test_a_model_runs_beside_a_label_that_it_never_learned():
    carers = taxalink.word_list("HUMAN", ["cuidadora"], name="carers")
    verbs = taxalink.word_list("VERB", ["convive"], name="verbs")
    pipeline = taxalink.load("model", "kb.sqlite", [carers, verbs])
    mentions = pipeline.annotate("Convive con un michino y un zorbo .")
    assert [m.text for m in mentions] == ["Convive", "michino", "zorbo"]


@pytest.mark.parametrize("name", ["mentions.jsonl", "mentions.csv", "mentions.parquet"])
def test_results_are_read_whole(name):
    lines = map(json.loads, Path("mentions.jsonl").read_text("utf-8").splitlines())
    stored = [(note["filename"], m) for note in lines for m in note["mentions"]]
    fields = ("start", "end", "text", "label", "code", "assertion")
    rows = taxalink.find(name, assertion="any", labels="SPECIES,HUMAN", kb="kb.sqlite")
    assert [(row["filename"], *map(row.get, fields), row["impact"]) for row in rows] == [
        (filename, *map(m.get, fields), "+".join(m["impact"])) for filename, m in stored
    ]
    assert len(rows) == 6
