"""Whether a test is positive: by its cell, its heading, or its number and cut-off."""

import pytest

YES, NO, MAYBE, UNREAD = "affirmed", "negated", "uncertain", "unknown"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("VHC⇥VIH⇥VHB⏎Negativo⇥Positivo⇥Negativo", {"VHC": NO, "VIH": YES, "VHB": NO}),
        ("| VHC | VIH |⏎|---|---|⏎| Positivo | Negativo |", {"VHC": YES, "VIH": NO}),
        ("VHC         VIH⏎Negativo    Pendiente", {"VHC": NO, "VIH": MAYBE}),
        ("Fecha⇥VHC⇥VIH⏎03/02/2025⇥Negativo⇥Positivo", {"VHC": NO, "VIH": YES}),
        ("Prueba⇥Positivo⇥Negativo⏎VHC⇥X⇥⏎VIH⇥⇥X", {"VHC": YES, "VIH": NO}),
        ("Test⇥Result⇥Reference⏎HIV⇥Reactive⇥Non-reactive", {"HIV": YES}),
        ("Prueba⇥Anterior⇥Resultado⏎VHC⇥Positivo⇥Negativo", {"VHC": NO}),
        ("No detectados:⏎Adenovirus⏎Norovirus", {"Adenovirus": NO, "Norovirus": NO}),
        ("VIH (Ag p24 + Ac)⏎Resultado: NO REACTIVO", {"VIH": NO}),
        ("VHC [No]", {"VHC": NO}),
        ("Prueba⇥02/01/25⇥09/01/25⏎CMV, carga viral⇥No detectable⇥2.300", {"CMV": YES}),
        (
            "CARGA VIRAL VHC⏎Resultado: 91 000 UI/mL (log 4.96)⏎Límite de detección: 15",
            {"VHC": YES},
        ),
        ("DENGUE IgM⏎  Método: ELISA    Resultado: No reactivo", {"DENGUE": NO}),
        ("Cultivo: bacilo gramnegativo no identificado", {"bacilo": YES}),
    ],
)
def test_a_cell_belongs_to_its_heading(of, text, expected):
    assert of("assertion", text, expected) == expected


@pytest.mark.parametrize(
    ("text", "assertion"),
    [
        ("VHC Ac   0,21   (Pos >=1,0)", NO),
        ("VHC Ac   14,8   (Pos >=1,0)", YES),
        ("VHC: 0.12 (reactivo >=1.0)", NO),
        ("VHC: 1.0 (reactivo >=1.0)", YES),
        ("VHC: 7,3 (negativo <1,0)", YES),
        ("VHC⇥0,95⇥Negativo <0,9⇥Positivo >1,1", MAYBE),
        ("VHC Ac: 0,08 (VR: inferior a 1,0)", NO),
        ("Prueba⇥Resultado⇥Referencia⏎VHC⇥11,2⇥0 - 0,99", YES),
        ("Prueba⇥Resultado⇥Referencia⏎VHC⇥0,2⇥0 - 0,99", NO),
        ("Prueba⇥Resultado⇥Referencia⏎VHC⇥Positivo⇥Negativo", YES),
    ],
)
def test_a_number_is_decided_by_its_cut_off(of, text, assertion):
    assert of("assertion", text, ["VHC"]) == {"VHC": assertion}


@pytest.mark.parametrize(
    "text",
    [
        "Prueba⇥Resultado⇥Referencia⏎VHC⇥⇥Negativo",
        "Prueba⇥Resultado⏎VHC⇥ver adjunto⏎VIH⇥Negativo",
        "VHC Ac   0,21",
    ],
)
def test_a_result_that_was_not_understood_is_unknown(of, text):
    assert of("assertion", text, ["VHC"]) == {"VHC": UNREAD}


def test_a_column_of_reference_values_holds_under_a_subheading(of):
    text = (
        "Examen⇥Resultado⇥Valor de referencia⏎Nitritos⇥Positivo⇥Negativo⏎⏎UROCULTIVO⏎⏎"
        "Microorganismo⇥Proteus mirabilis⇥Sin desarrollo"
    )
    assert of("assertion", text, ["Proteus"]) == {"Proteus": YES}


def test_a_legend_is_no_finding(of):
    text = (
        "INFORME DE MICROBIOLOGÍA⏎Muestra: orina⏎Cultivo: Proteus mirabilis⏎⏎"
        "Abreviaturas: SARM: Staphylococcus aureus resistente a meticilina"
    )
    expected = {"Proteus": "present", "SARM": "general"}
    assert of("status", text, expected) == expected


def test_a_record_number_heads_no_column(of):
    text = (
        "STOOL PANEL      Lab ref 4471902\nNorovirus RNA    DETECTED\nRotavirus RNA    Not detected"
    )
    expected = {"Norovirus": YES, "Rotavirus": NO}
    assert of("assertion", text, expected) == expected


def test_a_list_in_brackets_shares_the_result_before_it(read):
    found = read("Carbapenemasas⏎Resultado: Negativo (NDM, IMP, VIM, KPC)")
    assert {mention.assertion for mention in found.values()} == {NO}


@pytest.mark.parametrize(
    "text",
    [
        "CRIBADO DE PORTADORES⏎Muestra⇥SARM⇥ERV⏎Nasal⇥NEG⇥NEG⏎Rectal⇥NEG⇥PTE⏎"
        "ERV: Enterococcus faecium resistente a vancomicina.",
        "CRIBADO DE PORTADORES⏎Muestra⇥SARM⇥ERV⏎Nasal⇥NEG⇥NEG⏎Rectal⇥NEG⇥véase",
        "LABORATORIO⏎VIH⇥No reactivo⏎VHC⇥No reactivo⏎Todo resultado reactivo para VHC se confirma.",
        "Virology⏎HCV antibody⇥Non-reactive⏎RPR screen⇥Reactive⏎Pending tests: HIV RNA; HBV DNA",
        "Microbiology⏎Lab no⇥Test⇥Result⏎S25-0112⇥MRSA screen⇥MRSA not isolated",
        "LABORATORIO⏎VHA IgM⇥Negativo⏎VHC⇥Negativo⏎Persona sin inmunidad a la infección por VHA.",
        "CULTIVO FARÍNGEO⏎Resultado: negativo⏎Valor de referencia: biota (Neisseria spp.)",
        "Microbiología⏎Prueba⇥Resultado⏎Cultivo de S. aureus resistente a meticilina⇥⏎VIH⇥Negativo",
        "Serología⏎Prueba⇥Resultado⏎Virus de la hepatitis E⏎IgM anti-VHE⇥Negativo",
        "Bacteriología⏎Urocultivo⇥Negativo⏎Nota: los enterococos son naturalmente resistentes.",
        "Screen⏎CPE⇥Not detected⏎CPE = carbapenemase-producing Enterobacterales, e.g. Klebsiella.",
        "Vigilancia⏎Muestra⇥Búsqueda⇥01/02/25⇥08/02/25⏎Rectal⇥E. coli BLEE⇥Negativo⇥En curso",
        "Serología⏎Toxoplasma IgG: 0,4 UI/ml⏎  Negativo: menor de 2   Positivo: mayor de 3",
        "Virología⏎Carga viral VHC⇥Indetectable⏎Límite de cuantificación VHC: 12 UI/mL.",
        "Heces⏎No se detectó: Salmonella spp., Shigella/E. coli,⏎Vibrio cholerae, Rotavirus.",
        "Microbiology⏎MRSA SCREEN   Source: Nares   FINAL⏎   No Staphylococcus aureus isolated.",
        "Wound culture⏎Special requests: hold for Actinomyces⏎Culture: No Staphylococcus isolated",
    ],
)
def test_a_negative_report_lists_nobody(rules, text):
    found = rules.annotate(text.replace("⏎", "\n").replace("⇥", "\t"))
    named = [m for m in found if m.label != "HUMAN"]
    assert named
    assert [m.text for m in named if (m.assertion, m.status) == (YES, "present")] == []


def test_a_remark_below_an_antibiogram_is_no_isolate(of):
    text = (
        "Microbiology⏎Organism⇥Ampicillin⇥Gentamicin⏎Proteus mirabilis⇥R⇥S⏎"
        "Morganella and Providencia have a chromosomal enzyme that makes them hard to treat."
    )
    expected = {"Proteus": YES, "Morganella": UNREAD}
    assert of("assertion", text, expected) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Estudio de portador de SARM: negativo", {"SARM": NO}),
        ("Estudio de colonización por SARM: pendiente", {"SARM": MAYBE}),
        ("Screening for carrier of MRSA: negative", {"MRSA": NO}),
        ("Portador de SARM: frotis de control negativo.", {"SARM": YES}),
        ("[ - ] Rotavirus⏎[ + ] Norovirus⏎[-] Shigella", {"Rotavirus": NO, "Norovirus": YES}),
    ],
)
def test_a_field_is_decided_by_its_answer_and_not_by_its_label(of, text, expected):
    assert of("assertion", text, expected) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CMV IgG⇥112⇥Positivo⏎CMV IgM⇥0,1⇥Negativo", {"CMV": "past"}),
        ("CITOMEGALOVIRUS⏎  IgM   Negativo⏎  IgG   Positivo", {"CITOMEGALOVIRUS": "past"}),
        ("CMV IgM⇥Positivo⏎VEB IgG⇥Positivo", {"CMV": "present", "VEB": "past"}),
        ("CMV IgG positiva e IgM positiva.", {"CMV": "present"}),
        ("CMV IgG positiva, PCR positiva.", {"CMV": "present"}),
        ("Trypanosoma cruzi IgG⇥Positivo⏎VIH⇥Negativo", {"Trypanosoma": "present"}),
    ],
)
def test_igg_alone_shows_a_past_infection_unless_that_is_lifelong(of, text, expected):
    assert of("status", text, expected) == expected


@pytest.mark.parametrize("title", ["", "MICROBIOLOGÍA\nMuestra: exudado\n"])
def test_a_susceptible_strain_does_not_take_the_result_of_a_resistant_one(rules, title):
    text = f"{title}Cultivo de la úlcera con SASM. PCR nasal de SARM negativa.\nVIH: No\nVHB: No"
    susceptible, resistant = (m for m in rules.annotate(text) if m.text.startswith("SA"))
    assert (susceptible.assertion, susceptible.resistance) == ("affirmed", ())
    assert resistant.assertion == "negated"
