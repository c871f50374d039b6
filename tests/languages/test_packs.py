"""What the shared functions make of each pack's word order, spelling and base."""

from functools import cache
from pathlib import Path

import pytest

import taxalink
from taxalink import KnowledgeBase, Language, TaxalinkError
from taxalink.core.context_rules import ContextRules
from taxalink.core.tokens import Tokens
from taxalink.kb import CORE
from taxalink.languages import bundled_codes, get_language
from taxalink.lexicon.search import similar


@cache
def pipeline(code):
    return taxalink.load(kb=CORE, language=code)


def found(code, text):
    return [(m.text, str(m.code)) for m in pipeline(code).annotate(text)]


@pytest.mark.parametrize("code", bundled_codes())
def test_every_cue_compiles(code):
    language = get_language(code)
    language.cues.check()
    ContextRules(*(each.folder / "context.toml" for each in (*language.bases, language)))
    for senses in language.other_senses.values():
        for pattern in (pattern for sense in senses for pattern in sense):
            taxalink.Phrase(pattern)


@pytest.mark.parametrize(
    ("text", "mention", "code"),
    [
        ("It grew vancomycin-resistant S. hominis.", "vancomycin-resistant S. hominis", "1290|H"),
        ("It grew ESBL-producing P. mirabilis.", "ESBL-producing P. mirabilis", "584|H"),
        ("It grew non-ESBL-producing P. mirabilis.", "P. mirabilis", "584"),
        ("It showed gram-negative bacilli.", "gram-negative bacilli", "2|H"),
        ("The Zika virus was found.", "Zika virus", "64320"),
        ("The CMV virus was found.", "CMV virus", "10358"),
        ("We saw Anisakis larvae.", "Anisakis larvae", "6268"),
        ("A male patient came.", "male patient", "9606"),
        ("Her maternal aunt came.", "maternal aunt", "9606"),
        ("Known latent pulmonary tuberculosis.", "latent pulmonary tuberculosis", "77643"),
        ("After a cat bite.", "cat", "9685"),
        ("Known peach allergy.", "peach", "3760"),
        ("It has head lice.", "head lice", "121226"),
        ("Two children came.", "children", "9606"),
    ],
)
def test_english_word_order(text, mention, code):
    assert (mention, code) in found("en", text)


def test_a_tested_disease_is_its_eponym_alone():
    assert [text for text, _ in found("en", "Lyme disease serology was done.")] == ["Lyme"]


@pytest.mark.parametrize(
    ("code", "name", "plural"),
    [
        ("en", "guinea pig", "guinea pigs"),
        ("en", "mother-in-law", "mothers in law"),
        ("en", "field mouse", "field mice"),
        ("en", "MRSA strain", "mrsa strains"),
        ("en", "acid-fast bacillus", "acid fast bacilli"),
        ("ca", "vaca lletera", "vaques lleteres"),
        ("ca", "germà", "germans"),
        ("ca", "gos d'atura", "gossos d atura"),
    ],
)
def test_plurals(code, name, plural):
    assert plural in get_language(code).grammar.keys(name)


@pytest.mark.parametrize("name", ["hepatitis B", "anti-HIV"])
def test_a_last_letter_or_acronym_has_no_plural(name):
    assert len(get_language("en").grammar.keys(name)) == 1


def test_a_middle_dot_is_inside_its_word():
    assert Tokens("bacil·le BACIL•LE baciŀle 3·l").keys == [*["bacille"] * 3, "3", "·", "l"]


@pytest.mark.parametrize(
    ("text", "mention"),
    [
        ("Té el virus de l'hepatitis B.", "virus de l'hepatitis B"),
        ("Té el virus de l\u2019hepatitis B.", "virus de l\u2019hepatitis B"),
        ("Creixement d'E. coli.", "E. coli"),
        ("Creixen salmonel·les.", "salmonel·les"),
        ("Té el VHC i d'altres.", "VHC"),
        ("Serologia d'hepatitis d'urgència.", "hepatitis"),
        ("Conviu amb un perro.", "perro"),
        ("Creix E. coli productora de BLEE.", "E. coli productora de BLEE"),
    ],
)
def test_catalan_elides_and_borrows(text, mention):
    assert [text for text, _ in found("ca", text)] == [mention]


def test_catalan_borrows_no_ordinary_word_and_none_of_its_own():
    catalan, spanish = (KnowledgeBase(CORE, code) for code in ("ca", "es"))

    def languages(kb, key):
        return {name.kind.language for name in kb.named(key) if name.in_lexicon}

    assert languages(catalan, "garrapatas") == {"es"}
    assert languages(catalan, "mosca") == {"ca"}
    for key in ("naranja", "res"):
        assert (languages(catalan, key), languages(spanish, key)) == (set(), {"es"})


def test_a_languages_word_outranks_a_genus_that_is_spelt_like_it():
    assert KnowledgeBase(CORE, "ca").named("vespa")[0].kind.language == "ca"


def test_no_query_shows_another_languages_names():
    spanish = KnowledgeBase(CORE, "es")
    assert KnowledgeBase(CORE, "ca").continues("metge")
    assert (spanish.continues("metge"), spanish.index.epithets("metges")) == (False, [])
    names = [*spanish.names_of("Homo sapiens"), *spanish.lexicon()]
    names += [hit.name for hit in similar(spanish, "infermeres", 10)]
    assert {name.kind.language for name in names if name.in_lexicon} == {"es", "la"}


def test_cues_and_their_words_add_to_those_of_the_base():
    Path("xx").mkdir()
    Path("xx/cues.toml").write_text("[words]\nproduces = ['faranta']\n[names]\nrank = ['genro']")
    cues = Language("xx", base=get_language("es")).cues
    assert cues["trailing_resistance"].fills("faranta blee")
    assert all(map(cues["rank"].fills, ("genro", "genero")))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[names]\nrank = ['<lost>']", "<lost> is not among"),
        ("[words]\none = ['<lost>']", "<lost> is not among"),
        ("[words]\none = ['a <one>']", "<one> uses itself"),
        ("names = 1", "is a section"),
    ],
)
def test_a_fault_in_the_cues_is_named(content, message):
    Path("xx").mkdir()
    Path("xx/cues.toml").write_text(content)
    with pytest.raises(TaxalinkError, match=message):
        Language("xx")
