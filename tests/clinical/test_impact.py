import json
from pathlib import Path

import pytest

import taxalink

CASES = {
    "Convive con un perro.": {"perro": ("Pet",)},
    "Niega contacto con perros, gatos y aves": {},
    "Prick positivo a epitelio de gato.": {},
    "Sufrió una picadura de garrapata.": {"garrapata": ("AnimalInjury",)},
    "Posible mordedura de víbora.": {"víbora": ("AnimalInjury",)},
    "No recuerda picaduras de insectos.": {},
    "Anafilaxia tras comer melocotón y gambas.": {"melocotón": ("Food",), "gambas": ("Food",)},
    "Tiene una granja de cabras.": {"cabras": ("Pet", "Food")},
    "En la UCI presenta neumonía nosocomial por Pseudomonas.": {"Pseudomonas": ("Nosocomial",)},
    "Le arañó su gato.": {"gato": ("Pet", "AnimalInjury")},
    "Tiene una iguana como mascota.": {"iguana": ("Pet",)},
    "Diarrea nosocomial por rotavirus.": {"rotavirus": ("Nosocomial",)},
    "Acude con cistitis por E. coli.": {},
}


@pytest.mark.parametrize(("text", "expected"), CASES.items())
def test_the_rules(rules, text, expected):
    assert {m.text: m.impact for m in rules.annotate(text) if m.impact} == expected


def test_the_official_columns_and_the_evidence(cli):
    Path("a.txt").write_text("Varón. Tiene un perro y un gato. Come arroz.")
    Path("b.txt").touch()
    assert cli("impact", ".", "-o", "impact.tsv").status == 0
    assert [line.split("\t") for line in Path("impact.tsv").read_text().splitlines()[1:]] == [
        ["a", "Yes", "9615+9685", "No", "NA", "Yes", "4530", "No", "NA"],
        ["b", *["No", "NA"] * 4],
    ]
    scores = json.loads(cli("evaluate", "impact.tsv", "impact.tsv", "--json").out)
    assert scores["impact_codes"]["Pet"]["f1"] == 1
    food = json.loads(cli("impact", "a.txt", "--format", "jsonl").out)["Food"]
    assert (food["yes"], food["codes"], food["mentions"][0]["sentence"]) == (
        True,
        ["4530"],
        "Come arroz.",
    )


def test_gold_overrules_the_rules(cli, refused, write_corpus, write_impact):
    texts = ["Prick positivo a epitelio de gato.", "Convive con un perro."] * 150
    corpus = write_corpus("c", {str(n): (text, []) for n, text in enumerate(texts)})
    command = ("train", "--gold", corpus, "--only", "impact", "-o", "model")
    assert "no note has impact labels" in refused(*command)
    write_impact(corpus, {str(n): {"Pet": 9615 if n % 2 else 9685} for n in range(300)})
    assert cli(*command).status == 0
    assert taxalink.load("model").annotate(texts[0])[0].impact == ("Pet",)
