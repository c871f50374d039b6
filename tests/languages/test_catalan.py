"""What the Catalan cues and other senses find, and what they leave. The cases are model-written."""

import pytest

import taxalink
from taxalink.kb import CORE


@pytest.fixture(scope="module")
def pipeline():
    return taxalink.load(kb=CORE, language="ca")


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("Sexe: dona.", ["dona"]),
        ("Pacient home de 40 anys.", ["Pacient home"]),
        ("Pte de 80 anys.", ["Pte"]),
        ("L'oncle matern ve amb la neta.", ["oncle matern", "neta"]),
        ("Treballa de paleta.", ["paleta"]),
        ("Trasplantament de donant viu.", ["donant"]),
        ("Després de la cirurgia ho valora el cirurgià.", ["cirurgià"]),
        ("La mama diu que té febre.", ["mama"]),
        ("Al·lèrgia a les nous i a la taronja.", ["nous", "taronja"]),
        ("Picades de mosques.", ["mosques"]),
        ("Expulsa una tènia.", ["tènia"]),
        ("Cocs grampositius en raïms.", ["Cocs grampositius en raïms"]),
        ("E. faecium resistent a la vancomicina.", ["E. faecium resistent a la vancomicina"]),
        ("E. coli no productora de BLEE.", ["E. coli"]),
        ("ITU per Eco BLEE.", ["Eco BLEE"]),
        ("SGB negatiu.", ["SGB"]),
        ("Hi ha larves d'Anisakis.", ["larves d'Anisakis"]),
        ("Aspergil·losi pulmonar invasiva.", ["Aspergil·losi pulmonar invasiva"]),
        ("Viu amb la filla y un perro.", ["filla", "perro"]),
    ],
)
def test_mentions(pipeline, text, mentions):
    assert [mention.text for mention in pipeline.annotate(text)] == mentions


@pytest.mark.parametrize(
    "text",
    [
        "Es dona l'alta.",
        "Empitjora, donant lloc a febre.",
        "Pendent de la cirurgia.",
        "Cèl·lules mare a la dura mare.",
        "Dolor als bessons.",
        "Pares craneales normales.",
        "Rebo un avís: ferida neta.",
        "Retirem la NORA.",
        "Pte. de resultats.",
        "Es cultiven nous frotis i s'aïlla de nou.",
        "Síndrome de la cua de cavall.",
        "Aranyes vasculars.",
        "Factor estimulant de colònies.",
        "Cap al·lèrgia, llevat de la pols.",
        "No tenia febre.",
        "Extracció de peces dentals.",
        "Té manies i fa fugues.",
        "Nòdul de la mida d'una avellana.",
        "Càncer de mama dreta.",
        "TAR negatiu.",
    ],
)
def test_other_senses(pipeline, text):
    assert not pipeline.annotate(text)
