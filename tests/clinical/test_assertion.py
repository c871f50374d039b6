import pytest

CASES = {
    "Serologías para VIH, VHB y VHC negativas.": "NNN",
    "Serología negativa para VIH, VHB y VHC.": "NNN",
    "Niega contacto con perros, gatos y aves": "NNN",
    "No se observan hongos.": "N",
    "Se descarta infección por Legionella.": "N",
    "Se pide antígeno para descartar Legionella.": "U",
    "No se puede descartar Legionella.": "U",
    "Ante la sospecha de Brucella se inicia tratamiento.": "U",
    "Serología de Brucella pendiente.": "U",
    "Se solicita serología de Brucella, que resulta negativa.": "N",
    "Se solicita serología de Brucella, que resulta positiva.": "A",
    "VIH negativo, VHB positivo y VHC pendiente.": "NAU",
    "PCR positiva para CMV y VEB, y negativa para VIH.": "AAN",
    "PCR negativa para CMV y VEB, pero positiva para VIH.": "NNA",
    "VIH (-), VHC (+).": "NA",
    "Crecen bacilos gram negativos y un Staphylococcus coagulasa negativo.": "AA",
    "Sin alergias conocidas, convive con un perro.": "A",
    "Infección por VIH, con serología de VHC negativa.": "AN",
    "Urocultivo: E. coli; hemocultivos: negativos.": "A",
    "Sin hábitos tóxicos con infección por VIH.": "A",
    "Sin alergias conocidas, VIH desde 2005.": "A",
    "Sin antecedentes de interés que sufre mordedura de perro.": "A",
    "Sin antecedentes de infección por VIH.": "N",
    "Hepatitis crónica por VHB HBeAg negativo.": "AN",
    "CMV IgM negativo, IgG positivo.": "A",
    "Serologías negativas:\n- VIH\n- VHB\nCrece E. coli.": "NNA",
    "La PCR de SARS-CoV-2 no fue positiva.": "N",
    "La Legionella no ha sido descartada.": "U",
    "Sospecha de Brucella, que se confirmó por cultivo.": "A",
    "No fuma. Tiene un gato.": "A",
    "Sin embargo, crece E. coli.": "A",
}


@pytest.mark.parametrize(("text", "expected"), CASES.items())
def test_assertions(rules, text, expected):
    assert "".join(m.assertion[0].upper() for m in rules.annotate(text)) == expected


def test_the_cue_is_given_and_people_have_no_assertion(rules):
    found = [
        (m.assertion, m.cue) for m in rules.annotate("El paciente NIEGA tener gatos. Un perro.")
    ]
    assert found == [(None, None), ("negated", "NIEGA"), ("affirmed", None)]
