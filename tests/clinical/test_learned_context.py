"""The bundled context model, on kinds of wording that rules alone got wrong."""

import pytest

import taxalink
from taxalink.kb import CORE

LETTERS = {
    ("affirmed", "present"): "+",
    ("negated", "present"): "-",
    ("uncertain", "present"): "?",
    ("affirmed", "past"): "h",
}
# A letter for each named organism: as above, or else the first of its status.
CASES = {
    "Otras causas menos frecuentes serían S. aureus y Pseudomonas": "gg",
    "Otros agentes más raros pueden ser Listeria y Nocardia.": "gg",
    "La mortalidad es mayor que la ocasionada por S. aureus": "g",
    "Su pronóstico suele ser peor que el de la neumonía por Legionella.": "g",
    "Los criterios diagnósticos incluyen dos hemocultivos positivos para S. aureus.": "g",
    "Se solicitaron serologías de VIH, VHB y Brucella. Se inició sueroterapia y quedó "
    "en observación. Todas las serologías fueron negativas.": "---",
    "Se pidió PCR de gripe. Pasa a planta. El resultado fue negativo.": "-",
    "Linfoma no Hodgkin asociado a VIH": "+",
    "Carcinoma no microcítico relacionado con VPH.": "+",
    "Morganella morganii- Proteus mirabilis- Serratia marcescens": "+++",
    "Cultivo: Klebsiella oxytoca- Enterococcus faecalis": "++",
    "Uretritis no gonocócica": "-",
    "Faringitis no estreptocócica.": "-",
    "No convivían con perros": "-",
    "No había convivido con gatos.": "-",
    "VIH (-) x2, VDRL NR x3": "--",
    "The patient tested negative to HIV": "-",
    "No recibió tratamiento antituberculoso": "-",
    "Infección por S. aureus en una prótesis colocada en 2012": "+",
    "S. aureus en una prótesis colocada en 2012": "+",
    "Crece Serratia en el marcapasos implantado en 2019.": "+",
    "historia de una semana de celulitis por SARM": "+",
    "Historia de tres días de diarrea por Shigella.": "+",
    "ITU previa por E. coli BLEE": "h",
    "Neumonía previa por Legionella.": "h",
    "Se desactiva la alerta de SARM": "h",
    "Se retira la alerta por Klebsiella BLEE.": "h",
    "Compañero de box de paciente portador de Klebsiella pneumoniae OXA-48": "o",
    "Compañera de habitación de una paciente con gripe A.": "o",
    "Fuente: paciente con VIH": "o",
    "Antecedentes maternos: sífilis": "o",
    "Trasladado desde otro centro con brote activo de Candida auris": "o",
    "Viene de una residencia con un brote de sarna.": "o",
    "Administro gripe (deltoides)": "p",
    "Pongo neumococo en deltoides izquierdo.": "p",
    "Vacunado de VHB (antiHBs 88), neumococo y gripe": "ppppp",
    "Donde dice SARM debe decir SASM": "-+",
    "Crece SARM en la herida. Corrección: donde dice SARM debe decir SASM.": "--+",
    "VIH de cuarta generación reactivo. Western blot negativo.": "-",
    "Cribado de VHC reactivo. Se repite y se descarta el VHC: falso positivo.": "--",
    "Where it says MRSA it should read MSSA.": "-+",
    "My room-mate on the ward has norovirus.": "o",
    "Previous UTI with ESBL E. coli.": "h",
    "Non-Hodgkin lymphoma associated with HIV.": "+",
    "No convivien amb gossos.": "-",
    "Company d'habitació d'un pacient amb SARM.": "o",
}


def organisms(pipeline, text):
    return [m for m in pipeline.annotate(text) if m.label != "HUMAN"]


@pytest.mark.parametrize(("text", "expected"), CASES.items())
def test_kinds_of_context(rules, text, expected):
    found = organisms(rules, text)
    assert "".join(LETTERS.get((m.assertion, m.status), m.status[0]) for m in found) == expected


def test_a_plain_finding_is_surer_than_a_doubtful_one(rules):
    plain, doubtful = (
        organisms(rules, text)[0].context_confidence
        for text in (
            "En los hemocultivos se aisló Serratia marcescens.",
            "Se comenta lo de la Serratia.",
        )
    )
    assert 0 < doubtful < 0.95 < plain <= 1


def test_the_model_shows_the_word_that_decided(rules):
    (mention,) = organisms(rules, "Otros agentes más raros pueden ser Listeria.")
    assert mention.status == "general"
    assert mention.status_cue in "Otros agentes más raros pueden ser"


def test_a_cue_of_one_line_outranks_the_model():
    free = taxalink.cue("negated", before="exent[oa] de")
    cleared = taxalink.cue("past", after="blanquead[oa]", reach=1, labels="SPECIES")
    pipeline = taxalink.load(kb=CORE, lfs=[free, cleared])
    text = "Está exenta de Serratia. Crece Listeria ya blanqueada. Crece Proteus."
    assert [(m.assertion, m.cue, m.status, m.status_cue) for m in organisms(pipeline, text)][
        :2
    ] == [
        ("negated", "exenta de", "present", None),
        ("affirmed", "Crece", "past", "blanqueada"),
    ]


def test_a_context_function_must_give_a_known_value():
    @taxalink.context_function()
    def vague(doc, span):
        return "perhaps"

    with pytest.raises(taxalink.TaxalinkError, match="vague gave a value that is not affirmed"):
        taxalink.load(kb=CORE, lfs=[vague]).annotate("Crece Serratia.")
