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
    "No crece Escherichia coli.": "N",
    "No se aísla Klebsiella multirresistente.": "N",
    # What is denied is something else.
    "VIH desde 2010, CV no detectable.": "A",
    "HIV: <20 cop/ml": "A",
    "PCR de CMV no detectable.": "N",
    "No sigue el tratamiento del VHC.": "A",
    "Sepsis no controlada por Serratia.": "A",
    "Urocultivo: Proteus Hemocultivos: negativos": "A",
    "Orina: Proteus Cultivo de herida (lunes y martes): negativo": "A",
    "Se observa una lesión sugestiva de Aspergillus.": "U",
    "Sepsis sin foco claro por Serratia.": "A",
    "Sin datos de infección por Serratia.": "N",
    "Nunca tomó tratamiento para el VIH.": "A",
    "Esputo: Moraxella  Hongos: negativo": "AN",
    "( ) VHB  (X) HTA  ( ) Gota": "N",
    "Aún no se ha descartado Listeria.": "U",
    "Brucella no descartada.": "U",
    "La infección por VEB quedó descartada.": "N",
    "Estafilococo coagulasa (-)": "A",
    "S. aureus mecA negativo": "A",
    "Serratia\nblaKPC  no detectado": "A",
    "Hepatitis B crónica HBeAg negativo.": "AN",
    "Se solicita ecografía por hepatitis C.": "A",
    # Forms and printouts.
    "VHB: No\nVHC: Sí": "NA",
    "VDRL: NR": "N",
    "[ ] VHB  [x] VHC": "NA",
    "VHB [X]\nVHC [ ]": "AN",
    "VIH:  Sí ( )  No (X)": "N",
    "¿Ha tenido tuberculosis? No": "N",
    "VHC ....... (-)": "N",
    "CTX-M (+)  KPC (-)  NDM (-)": "ANN",
    "VHC:\nNegativo": "N",
    "VHC\nResultado: No reactivo": "N",
    "Norovirus   Not detected": "N",
    "Anti-VHC   12,4   REACTIVO   No reactivo": "A",
    "VIH Ag/Ac negativo (marzo), VHC positivo (mayo)": "NA",
    "7;HECES;ROTAVIRUS;NEGATIVO;VALIDADO": "N",
    "Brucella descartada": "N",
    # Lines and lists.
    "No se detecta\nLegionella": "N",
    "Se descarta\nListeria": "N",
    "Serologías de VIH, VHB y\nVHC negativas": "NNN",
    "Serología de lúes y cultivo de esputo fueron negativos.": "N",
    "Serología (VIH, VHB, VHC) negativa.": "NNN",
    "Se piden serologías de CMV y VEB. Todas fueron negativas.": "NN",
    "No refiere viajes, contacto con gatos, fármacos ni tóxicos.": "N",
    "no fuma\nvih desde 2005": "A",
    "Niega tos, disnea, fiebre, astenia, vómitos, diarrea, disuria, cefalea, mareo, gatos.": "N",
    # Doubt.
    "No puede ser descartado Aspergillus.": "U",
    "Meropenem para cubrir Pseudomonas.": "U",
    "Firma el consentimiento para la prueba de VIH.": "U",
    "Pendiente PCR de Legionella.": "U",
    "Crece E. coli, pendiente de antibiograma.": "A",
    "Sin lesiones sugestivas de tuberculosis.": "N",
}


@pytest.mark.parametrize(("text", "expected"), CASES.items())
def test_assertions(rules, text, expected):
    assert "".join(m.assertion[0].upper() for m in rules.annotate(text)) == expected


def test_the_cue_is_given_and_people_have_no_assertion(rules):
    found = [
        (m.assertion, m.cue) for m in rules.annotate("El paciente NIEGA tener gatos. Un perro.")
    ]
    assert found == [(None, None), ("negated", "NIEGA"), ("affirmed", None)]
