from pathlib import Path

import pytest

import taxalink


@pytest.fixture
def found(cli):
    def run(names, text, language="es"):
        rows = "".join(f"T:{number}\t{name}\n" for number, name in enumerate(names))
        Path("terms.tsv").write_text(f"Código\tDescripción\n{rows}", "utf-8")
        assert cli("kb", "load", "terms.tsv", "--label", "TERM", "--kb", "own.sqlite").status == 0
        mentions = taxalink.load(kb="own.sqlite", language=language).annotate(text)
        return [(m.text, names[int(str(m.code)[2:])]) for m in mentions if m.label == "TERM"]

    return run


SPANISH = {
    "anemia": "ANEMIA, NO ESPECIFICADA",
    "neumonía": "NEUMONÍA, MICROORGANISMO NO ESPECIFICADO",
    "fibrilación auricular": "FIBRILACIÓN AURICULAR NO ESPECIFICADA",
    "hipertensión esencial": "HIPERTENSIÓN ESENCIAL (PRIMARIA)",
    "resfriado común": "NASOFARINGITIS AGUDA [RESFRIADO COMÚN]",
    "ERC": "ENFERMEDAD RENAL CRÓNICA (ERC)",
    "asma": "ASMA",
    "tos": "TOS",
    "diabetes mellitus de tipo II": "DIABETES MELLITUS TIPO 2",
    "losartán": "losartán potásico",
    "enalapril": "enalapril, maleato de",
    "amoxicilina/clavulánico": "amoxicilina y ácido clavulánico",
    "amoxicilina": "amoxicilina",
}
ENGLISH = {
    "heart failure": "Heart failure, unspecified",
    "essential hypertension": "Essential (primary) hypertension",
    "Parkinson disease": "Parkinson's disease",
    "piperacillin/tazobactam": "piperacillin and tazobactam",
    "warfarin": "warfarin sodium",
    "anaemia": "anemia",
    "tumours": "tumor",
}


@pytest.mark.parametrize(("language", "names"), [("es", SPANISH), ("en", ENGLISH)])
def test_a_classifications_names_match_as_notes_write_them(found, language, names):
    assert found(list(names.values()), "; ".join(names), language) == list(names.items())


def test_a_name_outranks_anothers_shortened_form(found):
    assert found(["anemia (aplásica)", "anemia"], "Tiene anemia.") == [("anemia", "anemia")]


def test_an_ion_is_not_its_salt(found):
    assert found(["cloruro potásico", "potassium chloride"], "Cloruro 99, potassium 4.") == []


def test_a_slip_does_not_make_one_medical_word_of_another(found):
    names = ["macrocitosis", "hipocalcemia", "uretritis", "neurosis", "diverticulitis"]
    text = "Microcitosis, hipocalemia, ureteritis, nefrosis, diberticulitis y divertciulitis."
    assert [name for _, name in found(names, text)] == ["diverticulitis"] * 2


def test_a_preposition_is_no_type_and_capitals_make_no_acronym(found):
    assert found(["hepatitis A"], "Presentó hepatitis a los 10 años.") == []
    assert found(["ALL", "anemia"], "ALL MEDICATIONS WERE STOPPED.", "en") == []
