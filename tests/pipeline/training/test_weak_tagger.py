"""With no gold, a label of the user's own gets a tagger."""

import logging
import random
from dataclasses import replace
from pathlib import Path

import pytest

import taxalink
from taxalink import Document, Label, Mention, pattern, veto, word_list
from taxalink.models.discovery.learned import Candidate, LearnedNames
from taxalink.models.recipe import load_recipe
from taxalink.models.trainer import Trainer
from taxalink.pipeline.training.weak_tagger import likely_words

STEMS = ("zor", "quil", "bram", "vel", "tup", "gox", "mirt", "dosk")
DRUGS = [stem + end for stem in STEMS for end in ("abol", "edal", "ifar", "otem", "unix")]
WARDS = [f"sala{stem}" for stem in STEMS]
GIVEN = {"lfs": [word_list("DRUG", DRUGS, name="listed")], "disable": "all"}


def notes(count):
    rng = random.Random(0)
    return [
        f"Toma {DRUGS[n % len(DRUGS)]} cada día .\nIngresa en {rng.choice(WARDS)} por {n} horas ."
        for n in range(count)
    ]


@pytest.fixture(scope="module")
def recipe(tmp_path_factory, write_encoder):
    """The encoder knows no drug, so it can tell one only by its place."""
    words = ["Toma cada día Ingresa en por horas .", *WARDS]
    encoder = write_encoder(tmp_path_factory.mktemp("encoder"), words)
    return replace(load_recipe("default", encoder), learning_rate=0.003, batch_tokens=60)


@pytest.fixture(scope="module")
def model(tmp_path_factory, recipe):
    folder = tmp_path_factory.mktemp("weak") / "model"
    return taxalink.train(notes(120), output=folder, recipe=recipe, language="es", **GIVEN)


def found(model, text, **given):
    return [mention.text for mention in taxalink.load(model, **GIVEN | given).annotate(text)]


def test_it_finds_a_name_that_neither_the_notes_nor_the_functions_had(model):
    assert (model / "tagger").is_dir()
    assert found(model, "Toma fenkarol cada día .\nIngresa en salazor .") == ["fenkarol"]


def test_a_listed_name_stands_wherever_it_is(model):
    assert found(model, "Ingresa en zorabol por 3 horas .") == ["zorabol"]


def test_a_veto_bars_what_it_finds(model):
    barring = veto(pattern("DRUG", "fenkarol"), name="barring")
    assert found(model, "Toma fenkarol cada día .", lfs=[*GIVEN["lfs"], barring]) == []


def test_too_few_notes_are_told_before_any_model_is_loaded(caplog):
    with caplog.at_level(logging.INFO, "taxalink"):
        taxalink.train(notes(25), output="model", encoder="never loaded", **GIVEN)
    assert "the functions mark 25 different names in 25 notes" in caplog.text
    assert "never loaded" not in caplog.text


def test_an_encoder_that_cannot_be_loaded_leaves_the_rules(caplog):
    taxalink.train(notes(40), output="model", encoder="absent", **GIVEN)
    assert "Left out the tagger that learns from weak labels: absent: this encoder" in caplog.text
    assert found("model", "Toma zorabol cada día .") == ["zorabol"]


def test_a_tagger_that_has_learned_nothing_is_left_out(recipe, caplog, monkeypatch):
    monkeypatch.setattr(Trainer, "fit", lambda *_: 0.0)
    taxalink.train(notes(40), output="model", recipe=recipe, **GIVEN)
    assert "it has learned too little, since it finds 0 of the functions' 4" in caplog.text
    assert not Path("model/tagger").exists()


def test_only_rare_and_likely_suggestions_are_left_out_of_the_loss(core):
    words = {"Fenkarol": 0.8, "lurpina": 0.3, "ZBXQT": 0.9, "cocina": 0.9}
    names = LearnedNames((), tuple(Candidate(w, Label("DRUG"), p, 1) for w, p in words.items()))
    assert likely_words(names, [Label("DRUG")], core) == {"fenkarol"}
    assert likely_words(names, [Label("WARD")], core) == set()


def test_a_little_gold_teaches_it_what_the_functions_miss(recipe, model):
    text = "Ingresa en salazor por 3 horas .\nToma fenkarol cada día ."
    ward = Mention(11, 18, Label("DRUG"), "salazor")
    gold = [Document(f"g{n}", f"{text} {n}", (ward,)) for n in range(25)]
    texts = [note for note in notes(120) if "salazor" not in note]
    given = {"recipe": recipe, "language": "es", **GIVEN}
    taxalink.train(texts, gold=gold, partial=True, output="model", **given)
    assert found(model, text) == ["fenkarol"]
    # The second sentence has no annotation, so it teaches nothing.
    assert found("model", text) == ["salazor", "fenkarol"]
