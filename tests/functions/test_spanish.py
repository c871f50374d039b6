import unicodedata
from pathlib import Path

import pytest

import taxalink
from taxalink.kb.build import build

CASES = {
    "Crece Klebsiella pneumoniae.": {"Klebsiella pneumoniae": "573"},
    "Crece Cándida  albicans": {"Cándida  albicans": "5476"},
    "Crece Escherichia\r\ncoli": {"Escherichia\r\ncoli": "562"},
    "Crece Escheri\u00adchia coli": {"Escheri\u00adchia coli": "562"},
    "Crece Clostridium difficile": {"Clostridium difficile": "1496"},
    "serología de toxoplasma": {"toxoplasma": "5810"},
    "Aspergillus spp. y Candida sp.": {"Aspergillus spp": "5065", "Candida sp": "1853550"},
    "E. coli": {"E. coli": "562"},
    "Entamoeba coli. Luego E. coli": {"Entamoeba coli": "110766", "E. coli": "110766"},
    "S.aureus y M. pneumoniae": {"S.aureus": "1280", "M. pneumoniae": "2104"},
    "Coxiella burnetti y Borrellia": {"Coxiella burnetti": "777", "Borrellia": "138"},
    "anti-VIH, VPH+, AcVHC": {"VIH": "12721", "VPH": "10566", "AcVHC": "11103"},
    "VIH-VHC": {"VIH": "12721", "VHC": "11103"},
    "Tiene influenza A.": {"influenza A": "11320"},
    "ARAÑA y ácaros": {"ARAÑA": "6893", "ácaros": "6933"},
    "Niega contacto con perros, gatos y aves": {"perros": "9615", "gatos": "9685", "aves": "8782"},
    "antivirales y baciloscopia": {"antivirales": "10239", "baciloscopia": "2|H"},
    "Alergia a la naranja": {"naranja": "2711"},
    "Tras comer, orina de color naranja": {},
    "El cultivo tenía un tumor de la mama": {},
    "Serología de sífilis": {"sífilis": "160"},
    "Tuvo sífilis": {},
    "Serología por hepatitis a los 20 años": {"hepatitis": "10407|11103|12092|12475|1678143"},
    "virus del Zika y virus herpes simple": {
        "virus del Zika": "64320",
        "virus herpes simple": "10294",
    },
    "cocos gram positivos": {"cocos gram positivos": "2|H"},
    "S. aureus resistente a meticilina.": {"S. aureus resistente a meticilina": "1280|H"},
    "estafilococo coagulasa negativo": {"estafilococo coagulasa negativo": "1279|H"},
    "larvas de Anisakis": {"larvas de Anisakis": "6268"},
    "Serología de hepatitis A, B y C": {
        "hepatitis A": "12092",
        "hepatitis A, B": "10407|12092",
        "hepatitis A, B y C": "10407|11103|12092",
    },
    "VHS 1 y 2": {"VHS 1": "10298", "VHS 1 y 2": "10298|10310"},
    "Paciente varón con un tío paterno": {"Paciente varón": "9606", "tío paterno": "9606"},
    "Su médico pautó tratamiento médico": {"médico": "9606"},
    "La alternativa fue llamar a la Guardia": {},
    "Biopsia: Citoplasma claro": {},
    "Lesiones en capas de cebolla y arañas vasculares; edema en piel de naranja": {},
    "Sufrió un AVE isquémico": {},
    "Cría un ave": {"ave": "8782"},
    "PCR de 12 y VHS de 80 mm": {},
    "PCR de VHS negativa": {"VHS": "10294"},
    "Síndrome de Guillain-Barré (SGB). Cultivo normal pese al SGB": {},
    "Trasplante de progenitores hematopoyéticos": {},
    "Se vacunó y se hizo un moño": {},
    "Mycobacterium kansasii (MK). El MK persiste": {
        "Mycobacterium kansasii": "1768",
        "MK": "1768",
        " MK": "1768",
    },
    "Serologías para VIH, toxoplasmosis y enfermedad de Lyme": {
        "VIH": "12721",
        "toxoplasmosis": "5810",
        "Lyme": "139",
    },
    "Prick positivo a kiwi, mora y fresa": {"kiwi": "3627", "mora": "3497", "fresa": "3746"},
    "Enfermedad por arañazo de gato": {"gato": "9685"},
    "cultivo de micobaterias": {"micobaterias": "1762"},
    "Crece Acinetobacter quintanensis": {"Acinetobacter quintanensis": "469|H"},
    "un quintanavirus": {"quintanavirus": "_NOCODE_"},
    "un cononavirus": {"cononavirus": "11118"},
    "hepatitis, B": {},
    "L. (V.) braziliensis": {"L. (V.) braziliensis": "5660"},
    "el hongo Alternaria alternata": {"hongo Alternaria alternata": "5599"},
    "Toxocara canis y cati": {"Toxocara canis": "6265", "Toxocara canis y cati": "6265|6266"},
    "parainfluenza 1-3": {"parainfluenza 1": "12730", "parainfluenza 1-3": "11216|12730|2560525"},
    "VHB y C": {"VHB": "10407", "VHB y C": "10407|11103"},
    "Es estudiante de medicina": {"estudiante de medicina": "9606"},
    "en mayo, el primer día, anemia, ante, sus, hepática": {},
    "Toma vitamina C. Indica dolor": {},
    "Firma: Dra. Ana Cordero. PCR de DNA CMV": {"Dra": "9606", "CMV": "10358"},
    "Sin hallazgos.": {},
    "\ufeff": {},
    "": {},
}


@pytest.mark.parametrize(("text", "expected"), CASES.items())
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_mentions_and_codes(rules, text, expected, form):
    text = unicodedata.normalize(form, text)
    mentions = [m for m in rules.annotate(text) if m.label != "DISEASE"]
    found = [(unicodedata.normalize("NFC", m.text), str(m.code)) for m in mentions]
    assert found == [(span.strip(), code) for span, code in expected.items()]
    assert all(text[m.start : m.end] == m.text for m in mentions)
    assert all((m.label == "HUMAN") == (str(m.code) == "9606") for m in mentions)


def test_offsets_count_invisible_characters(rules):
    mentions = rules.annotate("\ufeffVarón\r\n😀\u200bgato")
    assert [(m.start, m.end) for m in mentions] == [(1, 6), (10, 14)]


@pytest.mark.parametrize(
    "filler", ["x" * 5000, " " * 3000, "dolor " * 50_000, "a\u00ad" * 5000], ids=len
)
def test_a_mention_is_found_after_anything(rules, filler):
    assert [m.start for m in rules.annotate(f"{filler} gato")] == [len(filler) + 1]


def test_time_is_linear_in_a_text_with_no_full_stop(rules):
    """At 2 MB, work that grew with the square would take hours."""
    unit = "gato, E. coli y mora con serología de sífilis y Brucella spp (BS) " + "dolor " * 20
    assert len(rules.annotate(unit * (2_000_000 // len(unit)))) >= 4 * (2_000_000 // len(unit))


def test_a_full_kb_adds_latin_names_and_no_ordinary_words(dump):
    build(dump, Path("kb.sqlite"))
    text = "Anemia en Mayo, con Hepatica. Picada por Phyllomorpha y por Phyllomorpha laciniata."
    mentions = taxalink.load(kb="kb.sqlite").annotate(text)
    assert [str(mention.code) for mention in mentions] == ["900004", "900005"]
