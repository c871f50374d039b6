"""Linking by meaning, with a tiny encoder in which chosen words share an embedding."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import transformers

import taxalink
from taxalink import Label, Mention, TaxalinkError
from taxalink.kb import CORE, editing
from taxalink.labeling.function_set import FunctionSet
from taxalink.models.discovery import learning
from taxalink.models.discovery.learned import Candidate, LearnedNames
from taxalink.models.name_embedding import embedded_names
from taxalink.models.recipe import load_recipe
from taxalink.models.vectors import Vectors
from taxalink.pipeline.model import load_model

TRANSLATIONS = {"kutya": "perro", "zorbek": "zorbo", "kecske": "cabra"}
NOTES = ["Vive con un gato."]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory, write_encoder, core):
    words = [*embedded_names(core, [], []), *TRANSLATIONS, *TRANSLATIONS.values()]
    folder = write_encoder(tmp_path_factory.mktemp("encoder"), words, width=128)
    rows = transformers.AutoTokenizer.from_pretrained(folder).get_vocab()
    network = transformers.BertModel.from_pretrained(folder)
    with torch.no_grad():
        table = network.get_input_embeddings().weight.mul_(10)
        for foreign, known in TRANSLATIONS.items():
            table[rows[foreign]] = table[rows[known]]
    network.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def model(tmp_path_factory, encoder):
    folder = tmp_path_factory.mktemp("model")
    recipe = {"embedder": str(encoder)}
    return taxalink.train(NOTES, output=folder, only="linker", recipe=recipe, kb=CORE)


def links(pipeline, *names):
    text = "; ".join(names)
    spans = [Mention(text.index(n), text.index(n) + len(n), Label.SPECIES, n) for n in names]
    return [(str(m.code), m.reason, m.confidence) for m in pipeline.link(text, spans)]


def link(pipeline, name):
    return links(pipeline, name)[0][:2]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("kutya", ("9615", "meant")),
        ("Kutya", ("9615", "meant")),
        ("gato", ("9685", "voted")),
        ("Flurbia", ("_NOCODE_", "nothing_fits")),
        ("amoxicilina", ("_NOCODE_", "nothing_fits")),
    ],
)
def test_a_translation_takes_the_code_of_its_name(model, name, expected):
    assert link(taxalink.load(model), name) == expected


def test_the_rules_know_no_translation(rules):
    assert link(rules, "kutya") == ("_NOCODE_", "nothing_fits")


def test_a_cognate_is_linked_only_in_a_note_of_another_language(rules):
    galician = " na pel e nun dedo, coa dor dunha picada que lle deu onte cun pau no seu xeito."
    spanish = " en la piel y en un dedo, con el dolor de una picadura que se dio ayer con un palo."
    span = Mention(0, 9, Label.SPECIES, "garavanzo")
    (ours,), (theirs,) = (rules.link("garavanzo" + rest, [span]) for rest in (spanish, galician))
    assert (str(ours.code), str(theirs.code)) == ("_NOCODE_", "3827")


def test_a_link_does_not_depend_on_the_other_mentions(model):
    together = links(taxalink.load(model, language="es"), "kecske vad nagy", "Flurbia", "kutya")
    assert together[2:] == links(taxalink.load(model), "kutya")


def test_added_names_are_found_and_removed_ones_are_not(model):
    assert link(taxalink.load(model), "zorbek")[1] != "meant"
    with editing() as editor:
        editor.add("zorbo", 9986)
        editor.remove("perro")
        editor.reject("kecske")
    pipeline = taxalink.load(model)
    assert link(pipeline, "zorbek")[0] == "9986"
    assert link(pipeline, "kutya")[0] == link(pipeline, "kecske")[0] == "_NOCODE_"


def test_the_embedder_is_read_only_for_an_unknown_name(model):
    shutil.copytree(model, "model")
    Path("model/meaning/network.onnx").write_text("damaged")
    pipeline = taxalink.load("model")
    assert [str(m.code) for m in pipeline.annotate("Un gato con E. coli BLEE.")] == [
        "9685",
        "562|H",
    ]
    with pytest.raises(TaxalinkError, match=r"network\.onnx: missing or damaged"):
        link(pipeline, "kutya")


def test_it_runs_without_torch(model):
    program = (
        "import sys; sys.modules.update(torch=None, transformers=None); import taxalink as t;"
        "span = t.Mention(0, 5, t.Label.SPECIES, 'kutya');"
        "print(t.load(sys.argv[1]).link('kutya', [span])[0].code)"
    )
    assert subprocess.check_output([sys.executable, "-c", program, model], text=True) == "9615\n"


@pytest.mark.parametrize("lacking", ["embedder", "torch"])
def test_training_does_without_and_drops_the_old_vectors(model, encoder, monkeypatch, lacking):
    shutil.copytree(model, "model")
    Path("empty").mkdir()
    if lacking == "torch":
        monkeypatch.setitem(sys.modules, "torch", None)
    recipe = load_recipe("default", "empty" if lacking == "embedder" else encoder)
    taxalink.train(NOTES, output="model", only="linker", recipe=recipe)
    assert not Path("model/meaning").exists()
    assert set(json.loads(Path("model/taxalink.json").read_text())["stages"]) == {
        "labeling",
        "linker",
    }
    assert link(taxalink.load("model"), "kutya") == ("_NOCODE_", "nothing_fits")


def test_a_learned_word_is_linked_by_meaning(model, core, monkeypatch):
    words = tuple(Candidate(text, Label.SPECIES, 0.9, 3) for text in ("kutya", "flurbia"))
    monkeypatch.setattr(learning, "learn_names", lambda *_: LearnedNames(words))
    ranker = load_model(model).ranker
    learned = learning.fit_names([], [], core, FunctionSet(core.language), None, None, ranker)
    assert [word.code and str(word.code) for word in learned.accepted] == ["9615", None]


def test_no_name_is_embedded_twice(encoder, monkeypatch):
    vectors = Vectors(load_recipe("default", encoder))
    first = vectors([["perro"], ["cabra"]])
    monkeypatch.setattr(
        vectors, "_encoder", type("Unused", (), {"config": vectors._encoder.config})
    )
    assert (vectors([["cabra"], ["perro"]]) == first[::-1]).all()
