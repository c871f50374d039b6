"""`train` with no gold finds what its functions miss."""

import random
import shutil
from pathlib import Path

import pytest

import taxalink
from taxalink import Code, Document, Label, word_list
from taxalink.kb import editing
from taxalink.models.discovery import learning
from taxalink.models.discovery.learned import Candidate

RECIPE = {"embedder": ""}


def invented(stems, endings):
    return [stem + ending for stem in stems.split() for ending in endings.split()]


LISTED = invented("zor quil bram vel tup gox", "abol edal ifar otem unix")
UNLISTED = invented("mirt dosk fenk lurp", "abol edal ifar otem unix")
OTHERS = invented(
    "kap wen yor tisk pruv nalg sorf crim plaz jund",
    "ano esco ueta illo oria ero ín ón uz eja ante umbre oso iño aje uno ete orro isco eno",
)


def notes_about(sentences, count=500):
    rng, names = random.Random(0), LISTED + UNLISTED
    fillers = ("Ingresa en {} el lunes.", "Vive en {} desde niño.", "Dolor de tipo {} y leve.")
    return [
        f"{rng.choice(sentences).format(rng.choice(names))} "
        + " ".join(filler.format(rng.choice(OTHERS)) for filler in fillers)
        for _ in range(count)
    ]


@pytest.fixture(scope="module")
def drugs(tmp_path_factory, core):
    """The keywords with which a model learned drugs from a list of some."""
    given = {"lfs": [word_list("DRUG", LISTED, name="drugs")], "disable": "all", "kb": core}
    notes = notes_about(["Se pauta {} 20 mg al día.", "Toma {} por vía oral."])
    output = tmp_path_factory.mktemp("drugs")
    return given | {"model": taxalink.train(notes, output=output, recipe=RECIPE, **given)}


@pytest.fixture(scope="module")
def germs(tmp_path_factory, core):
    """The same for organisms."""
    given = {"lfs": [word_list("SPECIES", LISTED, code=2, name="germs")], "kb": core}
    notes = notes_about(["Infección por {} en sangre.", "Crece {} en el cultivo."])
    notes += ["Crece Bacillus thuringiensis."] * 2
    output = tmp_path_factory.mktemp("germs")
    return given | {"model": taxalink.train(notes, output=output, recipe=RECIPE, **given)}


def found(keywords, words, **changed):
    text = " ".join(f"Sobre {word} no consta más." for word in words)
    return [mention.text for mention in taxalink.load(**keywords | changed).annotate(text)]


def test_a_model_finds_the_names_that_its_functions_miss(germs):
    assert found(germs, UNLISTED, model=None) == []
    assert found(germs, UNLISTED + OTHERS) == UNLISTED


def test_words_of_a_label_that_the_kb_cannot_vouch_for_are_only_suggested(drugs):
    assert found(drugs, LISTED + UNLISTED + OTHERS) == LISTED
    notes = [f"Sobre {word} no consta más." for word in UNLISTED + OTHERS]
    suggested = taxalink.suggest(notes, labels="DRUG", limit=len(UNLISTED), **drugs)
    assert {each.name for each in suggested} == set(UNLISTED)


def test_a_learned_mention_says_where_it_comes_from(germs):
    (mention,) = taxalink.load(**germs).annotate("Crece mirtabol.")
    assert "learned_species" in mention.voters
    assert mention.reason == "learned"


def test_the_users_decisions_outrank_learned_names(germs):
    with editing() as editor:
        editor.reject("mirtabol")
        editor.add("doskabol", 562)
    mentions = taxalink.load(**germs | {"kb": None}).annotate("Crece mirtabol. Crece doskabol.")
    assert [(m.text, str(m.code)) for m in mentions] == [("doskabol", "562")]


def test_gold_that_leaves_a_word_unmarked_keeps_it_out(germs):
    given = {key: value for key, value in germs.items() if key != "model"}
    text = "Crece zorabol y mirtabol."
    gold = [Document("a", text, tuple(taxalink.load(**given).annotate(text)))]
    notes = notes_about(["Infección por {} en sangre.", "Crece {} en el cultivo."])
    recipe = RECIPE | {"gold_tokens": 0}
    model = taxalink.train(notes, gold=gold, output="model", recipe=recipe, only="ner", **given)
    assert found(germs, UNLISTED, model=model) == [w for w in UNLISTED if w != "mirtabol"]


def test_with_nothing_learned_train_says_that_it_keeps_the_rules(caplog):
    taxalink.train(["Vive con un gato."] * 3, output="model", recipe=RECIPE)
    assert "No name was learned, so this model finds no name that the rules lack." in caplog.text


def test_a_few_notes_do_not_make_the_whole_lexicon_look_thin(monkeypatch, core):
    people = "madre padre hermano abuela vecino médico enfermera esposa hija primo sobrina nieto"
    notes = [f"Acude con su {word}." for word in people.split()]
    by_chance = [
        Candidate(word, Label.HUMAN, 0.9, 1, Code.of(9606), 1.0, language="es")
        for word in OTHERS[:50]
    ]
    monkeypatch.setattr(learning, "candidates", lambda *_: by_chance)
    own = {"lfs": [word_list("HUMAN", people.split(), name="people")], "disable": "all"}
    for functions, learned in ({}, []), (own, OTHERS[:50]):
        given = {"kb": core, **functions}
        model = taxalink.train(notes, output="model", recipe=RECIPE, only="ner", **given)
        assert found(given, OTHERS[:50], model=model) == learned


def test_an_embedder_that_cannot_be_loaded_is_done_without(caplog):
    Path("empty").mkdir()
    taxalink.train(["Vive con un gato."], output="model", recipe={"embedder": "empty"})
    assert "Going on with no embedder" in caplog.text


def test_a_model_ranks_suggestions_by_what_it_learned_elsewhere(germs):
    notes = ["Sobre mirtabol no consta más.", "Sobre kapano no consta más."]
    assert taxalink.suggest(notes, **germs | {"model": None}) == []
    assert taxalink.suggest(notes, **germs)[0].name == "mirtabol"


def test_suggestions_have_several_words_too():
    notes = [f"Se aísla un hongo zorbáceo, el día {day}." for day in range(1, 9)]
    assert [each.name for each in taxalink.suggest(notes)][:1] == ["hongo zorbáceo"]


def test_training_another_stage_keeps_the_names(germs):
    shutil.copytree(germs["model"], "model")
    taxalink.train(["Un gato."], output="model", only="linker", lfs=germs["lfs"])
    assert found(germs, UNLISTED, model="model") == UNLISTED
