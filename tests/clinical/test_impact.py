import json
import logging
from pathlib import Path

import pytest

import taxalink
from taxalink.clinical.impact.classifier import RULES, features
from taxalink.clinical.impact.training import fit_classifier
from taxalink.core import Code
from taxalink.formats.impact import Finding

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
    # Pets
    "En el patio de la vivienda hay gallinas.": {"gallinas": ("Pet", "Food")},
    "Contacto diario con ganado.": {"ganado": ("Pet",)},
    "Tiene una iguana en casa.": {"iguana": ("Pet",)},
    "En casa bebe leche de cabra.": {"cabra": ("Food",)},
    "No tiene perros ni otras mascotas en su vivienda.": {},
    # Injuries
    "Se le extrajo una garrapata de la nuca.": {"garrapata": ("AnimalInjury",)},
    "Niega picadura de garrapata.": {},
    "Convive con un perro y refiere picaduras de pulgas.": {
        "perro": ("Pet",),
        "pulgas": ("AnimalInjury",),
    },
    "Picadura de abeja. Vio moscas, grillos, termitas, cucarachas y hormigas.": {
        "abeja": ("AnimalInjury",)
    },
    # Foods
    "Vómitos tras cenar champiñones.": {"champiñones": ("Food",)},
    "Comió carne de cocodrilo.": {"cocodrilo": ("Food",)},
    "Se pinchó con un cactus.": {},
    "Urticaria tras comer pitaya.": {"pitaya": ("Food",)},
    "Alergia al marisco.": {"marisco": ("Food",)},
    "Alergia al marisco, sobre todo a las gambas.": {"gambas": ("Food",)},
    # Infections under care
    "Dehiscencia de la herida quirúrgica. En el cultivo crece Enterobacter cloacae.": {
        "Enterobacter cloacae": ("Nosocomial",)
    },
    "A los 12 días de internación tiene fiebre. En los hemocultivos crece Serratia marcescens.": {
        "Serratia marcescens": ("Nosocomial",)
    },
    "Pasa a la UCI, y en el hemocultivo tomado en urgencias crece E. coli.": {},
    "Durante el ingreso se aísla Salmonella en el coprocultivo.": {},
    "Neumonía nosocomial con cultivo negativo para Pseudomonas.": {},
    "Durante el ingreso, urocultivo con Klebsiella pneumoniae OXA-48.": {
        "Klebsiella pneumoniae OXA-48": ("Nosocomial",)
    },
    # What is not about the patient
    "Su madre tuvo una neumonía nosocomial por Pseudomonas.": {},
    "Tras una neumonía nosocomial, recibe profilaxis frente a Candida.": {},
    "Las picaduras de mosquito suelen dar prurito.": {},
    "Diagnóstico diferencial\nLa borrelia pasa por picadura de garrapata.\nEvolución\nBuena.": {},
    "Diagnóstico diferencial\nCelulitis.\nEvolución\nRecuerda una picadura de garrapata.": {
        "garrapata": ("AnimalInjury",)
    },
    "Diagnóstico diferencial: celulitis.\nRecuerda una picadura de garrapata.": {
        "garrapata": ("AnimalInjury",)
    },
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
    corpus = write_corpus("c", {str(n): (f"{text} Día {n}.", []) for n, text in enumerate(texts)})
    command = ("train", "--gold", corpus, "--only", "impact", "-o", "model")
    assert "no note has impact labels" in refused(*command)
    write_impact(corpus, {str(n): {"Pet": 9615 if n % 2 else 9685} for n in range(300)})
    assert cli(*command).status == 0
    assert taxalink.load("model").annotate(texts[0])[0].impact == ("Pet",)


def labelled(rules, text, *pets):
    gold = [Finding("Pet", frozenset(map(Code.of, pets)))] if pets else []
    return features(*rules.read(text)), gold


def test_training_changes_only_the_axis_where_it_wins_and_says_so(rules, caplog):
    missed = labelled(rules, "Prick positivo a epitelio de gato.", 9685)
    found = labelled(rules, "Convive con un perro.", 9615)
    with caplog.at_level(logging.INFO, "taxalink"):
        weights = fit_classifier([missed, found] * 150).weights
    assert [axis for axis in RULES if weights[axis] != RULES[axis]] == ["Pet"]
    assert "Pet: kept the trained weights" in caplog.text
    assert "Food: kept the rules" in caplog.text


def test_a_gain_with_no_gain_in_codes_keeps_the_rules(rules):
    misnamed = labelled(rules, "Prick positivo a epitelio de gato.", 9685, 9615)
    assert fit_classifier([misnamed] * 300).weights == RULES


@pytest.mark.parametrize(("notes", "trained"), [(2, False), (40, True)])
def test_a_gain_on_few_notes_keeps_the_rules(rules, notes, trained):
    nearly = {m: {"kept": 2.99, "bias": 1} for m in labelled(rules, "Un gato.")[0]}
    gold = [Finding("Pet", frozenset([Code.of(9685)]))]
    found = labelled(rules, "Convive con un perro.", 9615)
    weights = fit_classifier([(nearly, gold)] * notes + [found] * 40).weights
    assert (weights != RULES) == trained


@pytest.mark.parametrize("notes", [0, 1])
def test_too_few_notes_to_hold_out_keep_the_rules(rules, notes):
    assert fit_classifier([labelled(rules, "Un gato.", 9685)] * notes).weights == RULES
