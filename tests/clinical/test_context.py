"""Status, specimen and resistance, and the layouts in which cues must still work."""

import random
import textwrap

import pytest

import taxalink


def named(rules, text):
    """The mentions of a named organism, without people and words such as "bacteriemia"."""
    found = (m for m in rules.annotate(text) if m.label != "HUMAN" and m.code.taxids)
    return [m for m in found if not any(map(rules.kb.is_broad, m.code.taxids))]


STATUSES = {
    "Su hermano tiene hepatitis B.": ["other_person"],
    "Hija de madre con VIH.": ["other_person"],
    "A su esposa le detectaron sífilis.": ["other_person"],
    "Donante: CMV IgG positivo.": ["other_person"],
    "Contacto estrecho con tuberculosis.": ["other_person"],
    "Contacto con perros.": ["present"],
    "Acude con su hija por infección por VIH.": ["present"],
    "Vive con su madre. VHC positivo.": ["present"],
    "FAMILIARES\nTuberculosis.\n\nPERSONALES\nVIH.": ["other_person", "present"],
    "Antecedentes familiares: lepra. Exploración: sarna.": ["other_person", "present"],
    "Vacunada contra el VPH y el neumococo.": ["prevention"] * 2,
    "Vacunado de la gripe, neumonía por neumococo.": ["prevention", "present"],
    "Recibió BCG de recién nacido.": ["prevention"],
    "Cotrimoxazol para prevenir la infección por Pneumocystis.": ["prevention"],
    "CARTILLA DE VACUNAS\nSarampión 2019\nRubéola 2019": ["prevention"] * 2,
    "Anti-HBs positivo, anti-HBc positivo.": ["prevention", "present"],
    "Se explica que la sífilis es curable.": ["general"],
    "El norovirus se transmite por las manos.": ["general"],
    "Nunca debe usarse alcohol con C. difficile. El personal debe usar bata.": ["general"],
    "Hepatitis C curada con antivirales.": ["past"],
    "Brucelosis en 1998.": ["past"],
    "Antecedentes: varicela, VIH.": ["past", "present"],
}
SPECIMENS = {
    "Crece Proteus mirabilis en los dos hemocultivos.": ["blood"],
    "Bacteriemia por Serratia marcescens.": ["blood"],
    "Hemocultivos: S epidermidis Urocultivo: negativo": ["blood"],
    "En orina crece E. coli y en esputo Pseudomonas.": ["urine", "respiratory"],
    "Proteus en urocultivo y Candida en hemocultivos.": ["urine", "blood"],
    "UROCULTIVO\nRecuento: 90.000 UFC/ml\nAislado: Morganella morganii": ["urine"],
    "Hemocultivos positivos. Se identifica Listeria.": ["blood"],
    "Germen: Enterococcus faecium\nMuestra: heces": ["stool"],
    "Frotis rectal positivo para Klebsiella.": ["screening"],
    "LCR: Neisseria meningitidis.": ["csf"],
    "Cultivo de la herida: S. pyogenes.": ["wound"],
    "Biopsia con Helicobacter pylori.": ["other"],
    "Serología de Brucella en suero positiva.": [None],
    "Hemocultivos negativos. Tuvo sarampión.": [None],
    "Hemos visto S. aureus.": [None],
}
# For the first organism: what it resists, its enzymes, and what it is stated to lack.
RESISTANCES = {
    "SAMR": ("methicillin", "", ""),
    "S. aureus MR": ("methicillin", "", ""),
    "Pseudomonas aeruginosa MR": ("mdr", "", ""),
    "MSSA": ("", "", "methicillin"),
    "S. aureus resistente a penicilina y sensible a cloxacilina": ("", "", "methicillin"),
    "S. aureus resistente a eritromicina, clindamicina y oxacilina": ("methicillin mdr", "", ""),
    "S. aureus\nOxacilina  >2  R\nVancomicina  1  S": ("methicillin", "", "vancomycin"),
    "S. aureus\nOxacilina S\n\nGenes\nmecA: detectado": ("methicillin", "mecA", ""),
    "S. aureus\n¿Resistente a meticilina?: No": ("", "", "methicillin"),
    "Sepsis por S. aureus. Se pauta cloxacilina.": ("", "", ""),
    "Crece S. aureus mecA negativo": ("", "", ""),
    "1: E. faecium\n2: E. faecalis\nVancomicina   R   S": ("vancomycin", "", ""),
    "Se detecta NDM en el aislado de Serratia.": ("carbapenemase", "NDM", ""),
    "Enterococcus faecium (ERV)": ("vancomycin", "", ""),
    "S. aureus\nR: cloxacilina\nS: vancomicina": ("methicillin", "", "vancomycin"),
    "Enterococcus faecium (vanB)": ("vancomycin", "vanB", ""),
    "E. coli y E. faecium. Vancomicina R.": ("", "", ""),
    "Portadora de EVR": ("vancomycin", "", ""),
    "Klebsiella oxytoca BLEE y OXA-48": ("esbl carbapenemase", "OXA-48", ""),
    "Serratia\nblaKPC  no detectado\nblaVIM  detectado": ("carbapenemase", "VIM", ""),
    "Citrobacter freundii, no productor de carbapenemasas": ("", "", "carbapenemase"),
    "Klebsiella resistente a meropenem": ("carbapenem", "", ""),
    "Proteus mirabilis, BLEE pendiente": ("", "", ""),
    "Crece Proteus. La cepa es productora de BLEE.": ("esbl", "", ""),
}


@pytest.mark.parametrize(("text", "expected"), STATUSES.items())
def test_status(rules, text, expected):
    assert [m.status for m in named(rules, text)] == expected


@pytest.mark.parametrize(("text", "expected"), SPECIMENS.items())
def test_specimen(rules, text, expected):
    assert [m.specimen for m in named(rules, text)] == expected


@pytest.mark.parametrize(("text", "expected"), RESISTANCES.items())
def test_resistance(rules, text, expected):
    m = named(rules, text)[0]
    assert tuple(map(" ".join, (m.resistance, m.enzymes, m.susceptible))) == expected


def test_each_value_keeps_its_cue(rules):
    (m,) = named(rules, "Su Padre: posible S. aureus en ESPUTO\nOxacilina R")
    assert (m.cue, m.status_cue, m.specimen_cue, m.resistance_cue) == (
        "posible",
        "Padre",
        "en ESPUTO",
        "Oxacilina R",
    )
    assert m.sentence == "Su Padre: posible S. aureus en ESPUTO"


def test_an_organism_may_be_in_two_specimens(rules):
    (m,) = named(rules, "E. coli en urocultivo y hemocultivos.")
    assert (m.specimen, m.other_specimens) == ("urine", ("blood",))
    for text in (
        "E. coli en orina, hemocultivos negativos",
        "Tras sacar hemos, urocultivo: E. coli",
    ):
        assert [(m.specimen, m.other_specimens) for m in named(rules, text)] == [("urine", ())]


def test_an_own_label_has_a_status():
    pipeline = taxalink.load(lfs=[taxalink.word_list("PROBLEM", ["asma", "tos", "warfarina"])])
    found = pipeline.annotate("Padre con asma. No tos. Se suspende warfarina.")[1:]
    assert [(m.assertion, m.status) for m in found] == [
        ("affirmed", "other_person"),
        ("negated", "present"),
        ("affirmed", "past"),
    ]


@pytest.mark.parametrize("width", range(42, 100, 7))
@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_wrapping_changes_nothing(rules, width, case):
    text = (
        "Varón de 60 años que ingresa por fiebre de dos semanas. En el esputo no se aísla "
        "Mycobacterium tuberculosis. Las serologías de Brucella, Coxiella, Leishmania y "
        "Toxoplasma fueron negativas. Su hermana tuvo una infección por Salmonella el verano "
        "pasado. En los hemocultivos crece Staphylococcus aureus resistente a meticilina."
    )

    def read(text):
        return [(m.assertion, m.status, m.specimen, m.resistance) for m in named(rules, text)]

    assert read(case(textwrap.fill(text, width))) == read(text)
    assert [row[0] for row in read(text)] == ["negated"] * 5 + ["affirmed"] * 2


def test_any_jumble_of_cues_is_read(rules):
    pieces = (
        "VIH|SARM|E. coli|no|negativo|madre|BLEE|orina|oxacilina|R|(|)|:|.|,|\n|\n\n|....|-|@|1,5"
    )
    pieces += '|[ ]|[x]|?|;|","|vacuna|tuberculosis|coagulasa|\r|\t|\x0c|\u200b'
    chance = random.Random(0)
    for _ in range(400):
        glue = chance.choice([" ", " ", ""])
        text = glue.join(chance.choices(pieces.split("|"), k=chance.randint(1, 12)))
        for m in rules.annotate(text):
            quoted = (m.cue, m.status_cue, m.specimen_cue, m.resistance_cue)
            assert all(cue in text for cue in quoted if cue)
            assert m.label == "HUMAN" or m.text in m.sentence
