"""The language of a sentence does not depend on how long its note is."""

import pytest

from taxalink.languages import get_language
from taxalink.languages.detection import Detector

SPANISH = "El paciente ingresa por fiebre y tos, y los análisis muestran una infección. "
ITALIAN = "Il paziente è stato ricoverato con febbre e tosse, senza segni di infezione. "


@pytest.fixture(scope="module")
def detect():
    return Detector(*map(get_language, ("es", "en", "ca")))


@pytest.mark.parametrize("cased", [str, str.upper])
def test_a_long_spanish_note_is_spanish(detect, cased):
    assert detect(cased(SPANISH * 8)) == ("es", ())


def test_a_long_note_with_no_words_is_spanish(detect):
    assert detect(". " * 300) == ("es", ())


@pytest.mark.parametrize(
    ("sentence", "code"),
    [
        ("No té cap gos a casa seva.", "ca"),
        ("VIH negatiu.", "ca"),
        ("There was no growth of Salmonella.", "en"),
        ("MRSA:negative", "en"),
        # Marks beside the word
        ("VIH (negatiu)", "ca"),
        ("Legionella negative!", "en"),
        # Endings
        ("Urocultiu: Proteus mirabilis.", "ca"),
        ("Ampicillin R", "en"),
        # No common word
        ("Pinworms excluded.", "en"),
    ],
)
def test_a_sentence_in_another_pack_is_found_in_a_note_of_any_length(detect, sentence, code):
    for spanish in (SPANISH * 3, SPANISH * 8):
        stretches = detect(f"{spanish}\n{sentence}").stretches
        assert [each for _, each in stretches] == ["es", code], len(spanish)


@pytest.mark.parametrize(
    ("sentence", "code"),
    [
        ("O doente não tem febre e foi internado com tosse. Sem bactérias na urina. ", "pt"),
        ("O doente non ten febre nin tose, e el di que non tivo contacto con cans. ", "gl"),
        (ITALIAN, "it"),
    ],
)
def test_a_long_note_in_a_neighbouring_language_is_not_spanish(detect, sentence, code):
    assert detect(sentence * 8).code == code


def test_a_spanish_opening_does_not_make_a_long_italian_note_spanish(detect):
    assert detect(SPANISH + ITALIAN * 4).code == "it"
    assert detect(SPANISH + ITALIAN * 8).code == "it"
