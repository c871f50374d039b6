"""Notes as wards write them: in one case, clipped, run together, wrapped and in shorthand."""

import unicodedata

import pytest

from taxalink import Label, Mention

ENTEROBACTERALES = "91347|H"
# Each of these holds in capitals and in lower case too, and without its accents.
IN_ANY_CASE = {
    "Amikacina 1 g/24 h I.V. y cultivo": {},
    "Dosis c/8 h.i.v. desde ayer": {},
    "Serología H.I.V. pendiente": {"H.I.V": "12721"},
    "Con VIH 2 años": {"VIH": "12721"},
    "Serología por hepatitis a los 20 años": {"hepatitis": "10407|11103|12092|12475|1678143"},
    "Serología de hepatitis A negativa": {"hepatitis A": "12092"},
    "Serología de VHB y C": {"VHB": "10407", "VHB y C": "10407|11103"},
    "Orina con p. mirabilis": {"p. mirabilis": "584"},
    "Bilis con e faecium": {"e faecium": "1352"},
    "Crece m. tuberculosis": {"m. tuberculosis": "77643"},
    "Heces con g. lamblia": {"g. lamblia": "5741"},
    "Herida con E. aureus": {"E. aureus": "1280"},
    "Crece Pseud. aeruginosa": {"Pseud. aeruginosa": "287"},
    "Crece Stph epidermidis": {"Stph epidermidis": "1282"},
    "Crece estrepto agalactiae": {"estrepto agalactiae": "1311"},
    "Toxina de C. diff": {"C. diff": "1496"},
    "Crece Klebsiella pneumo": {"Klebsiella pneumo": "573"},
    "Crece Serratiamarcescens": {"Serratiamarcescens": "615"},
    "Crece Kpneumoniae": {"Kpneumoniae": "573"},
    "Sepsis porpseudomonas": {"pseudomonas": "286"},
    "Esputo con H. influenza": {"H. influenza": "727"},
    "Tras 48 h influenza B": {"influenza B": "11520"},
    "Secundaria a otitis, de aparición lenta e insidiosa": {},
    "Ingresa en M. interna con S. salino. GOT 20 U/L. Lactato 2": {},
    "Crece Entero-\ncoccus faecalis": {"Entero-\ncoccus faecalis": "1351"},
    "Crece Proteus mira- \r\n  bilis": {"Proteus mira- \r\n  bilis": "584"},
    "Crece Candida\nalbicans": {"Candida\nalbicans": "5476"},
    "Serología VIH-\nVHC": {"VIH": "12721", "VHC": "11103"},
    "Es candi-\ndata a cirugía": {},
    "Orina: Kox BLEE": {"Kox BLEE": "571|H"},
    "ITU por Eco": {"Eco": "562"},
    "Infección confirmada por eco. Urocultivo y eco renal": {},
    "Colonizada por NDM": {"NDM": ENTEROBACTERALES},
    "Frotis rectal: EPC": {"EPC": ENTEROBACTERALES},
    "Portadora de EVR": {"EVR": "1350|H"},
    "Espirometría con ERV bajo. Inmunohistoquímica: VIM positiva": {},
    "Esputo BK (++)": {"BK": "77643"},
    "Nefropatía por BK": {"BK": "1891762"},
    "Vive en el portal BK": {},
    "Neumonía por gram +": {"gram +": "2|H"},
    "Tinción de Gram - sin más": {},
    "E. cloacae VIM-1": {"E. cloacae VIM-1": "550|H"},
    "K. oxytoca (OXA-48)": {"K. oxytoca (OXA-48)": "571|H"},
    "E. faecium vanA": {"E. faecium vanA": "1352|H"},
    "E. coli BLEE negativo": {"E. coli": "562"},
    "SARM y KPC negativos": {"SARM": "1280|H", "KPC": ENTEROBACTERALES},
    "HTA, secuela de AVE, DM2": {},
    "Contacto con un ave": {"ave": "8782"},
    "Ingresa en BCG, hidratado": {},
    "Instilaciones de BCG": {"BCG": "33892"},
    "Germen dental retenido; células-madre": {},
    "No tenía contacto con nadie": {},
    "Alergia a plantas. Ya en planta, sigue bien": {"plantas": "33090"},
    "Roncus dispersos": {},
    "Pcte con tos": {"Pcte": "9606"},
    "Pte. de 61 años": {"Pte": "9606"},
    "Cultivo pte. Pte de resultado": {},
    "Acompañado por su papá y su mamá": {"papá": "9606", "mamá": "9606"},
    "Cáncer de mama, su padre sano": {"padre": "9606"},
    "Firma la Dra. Cordero": {"Dra": "9606"},
}
AS_WRITTEN = {
    "Crece Strep. Pneumoniae": {"Strep. Pneumoniae": "1313"},
    "Se aislóKlebsiella": {"Klebsiella": "570"},
    "PCR de SARS-\nCoV-2": {"SARS-\nCoV-2": "2697049"},
    "Crece Pseudomonas aeru-ginosa": {"Pseudomonas aeru-ginosa": "287"},
    "Sufrió un TIA. PAC en lóbulo medio": {},
    "La ve la Dra. Nieto (gato@example.org)": {"Dra": "9606"},
    "colonizada por sgb": {"sgb": "1311"},
    "se vacuno ayer y bebe poco": {},
}


def found(pipeline, text):
    return {mention.text: str(mention.code) for mention in pipeline.annotate(text)}


def unaccented(text):
    letters = (c if c in "ñÑ" else unicodedata.normalize("NFD", c)[0] for c in text)
    return "".join(letters)


@pytest.mark.parametrize(("text", "expected"), IN_ANY_CASE.items())
@pytest.mark.parametrize(
    "typed",
    [str, lambda text: unaccented(text.upper()), lambda text: unaccented(text.lower())],
    ids=["as written", "capitals", "lower case"],
)
def test_case_and_accents_change_nothing(rules, text, expected, typed):
    assert found(rules, typed(text)) == {typed(span): code for span, code in expected.items()}


@pytest.mark.parametrize(("text", "expected"), AS_WRITTEN.items())
def test_as_written(rules, text, expected):
    assert found(rules, text) == expected


def test_a_wrapped_line_in_capitals_ends_no_sentence(rules):
    text = (
        "ACUDE POR FIEBRE DE UNA SEMANA, SIN FOCO CLARO NI\n"
        "VIAJES RECIENTES, Y SE LE PIDEN SEROLOGIAS FRENTE\n"
        "A SIFILIS Y OTRAS CAUSAS QUE SIGUEN AUN EN CURSO.\n"
    )
    assert found(rules, text) == {"SIFILIS": "160"}


@pytest.mark.parametrize(
    "text",
    [
        *("E. cloace", "Serratia marcescens rubra", "Strp. oralis", "Eikenellacorrodens"),
        *("K. pneumoniae OXA-48", "hepatitis B y C", "larvas de Anisakis", "estafilococus"),
    ],
)
def test_search_gives_first_what_link_does(rules, text):
    (linked,) = rules.link(text, [Mention(0, len(text), Label.SPECIES, text)])
    assert linked.code.taxids
    assert rules.kb.search(text)[0].code == linked.code
