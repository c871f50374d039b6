"""A language with no pack, learned from unlabelled notes."""

import random
from pathlib import Path

import pytest

import taxalink

# The same kinds of sentence in each, but not the same notes.
SPANISH = (
    "El paciente fue ingresado con una infección por {}.",
    "La enfermera no encontró {} en el estudio del paciente.",
    "Se aisló el virus de la hepatitis B en la muestra de la enfermera.",
    ("estafilococos", "levaduras", "micobacterias"),
)
ITALIAN = (
    "Il paziente è stato ricoverato con una infezione da {}.",
    "La infermiera non ha trovato {} nello studio del paziente.",
    "Si è isolato il virus della epatite B nel campione della infermiera.",
    ("stafilococchi", "lieviti", "micobatteri"),
)


def notes(language, seed):
    *sentences, germs = language
    rng = random.Random(seed)
    return [
        " ".join(each.format(rng.choice(germs)) for each in rng.sample(sentences, 2))
        for _ in range(40)
    ]


def found(pipeline, text):
    return [(m.text, str(m.code)) for m in pipeline.annotate(text) if m.label != "DISEASE"]


@pytest.fixture(scope="module")
def trained(tmp_path_factory, core):
    texts, output = notes(SPANISH, 0) + notes(ITALIAN, 1), tmp_path_factory.mktemp("model")
    model = taxalink.train(texts, output=output, recipe={"embedder": ""}, only="ner", kb=core)
    return taxalink.load(model, core)


def test_a_glossary_finds_and_links_what_the_rules_miss(rules, trained):
    text = "Il Paziente non ha stafilococchi, ma è stato ricoverato con il virus della epatite B."
    assert found(rules, text) == [("virus", "10239")]
    assert found(trained, text) == [
        ("Paziente", "9606"),
        ("stafilococchi", "1279"),
        ("virus della epatite B", "10407"),
    ]


def test_folders_of_texts_may_have_the_same_file_names(cli):
    for folder, language in (("spanish", SPANISH), ("italian", ITALIAN)):
        Path(folder).mkdir()
        for number, text in enumerate(notes(language, 0)):
            Path(folder, f"{number}.txt").write_text(text, "utf-8")
    Path("bare.toml").write_text('embedder = ""')
    texts = ("--texts", "spanish", "--texts", "italian")
    told = cli("train", *texts, "-o", "model", "--recipe", "bare.toml", "--only", "ner").err
    assert "words from it into es." in told


def test_it_leaves_other_languages_alone(rules, trained):
    for text in ("La paciente dice paziente y stafilococchi.", "The nurse wrote paziente here."):
        assert found(trained, text) == found(rules, text)


def test_without_notes_in_a_packs_language_train_says_what_it_needs(core, caplog):
    taxalink.train(notes(ITALIAN, 1), output="model", recipe={"embedder": ""}, only="ner", kb=core)
    assert "Nothing is learned of the language 'it'. That takes" in caplog.text
