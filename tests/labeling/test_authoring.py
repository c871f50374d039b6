import traceback
from pathlib import Path

import pytest
from skweak import gazetteers

import taxalink
from taxalink import (
    Phrase,
    TaxalinkError,
    from_skweak,
    in_context,
    labeling_function,
    names_under,
    pattern,
    veto,
    word_list,
)
from taxalink.kb import editing
from taxalink.languages import get_language


def found(text, *functions, alone=True):
    off = [function.name for function in get_language().functions] if alone else []
    mentions = taxalink.load(lfs=functions, disable=off).annotate(text)
    return [(mention.text, str(mention.code)) for mention in mentions]


def test_a_function_reads_like_its_rule():
    @labeling_function("SPECIES")
    def resistant_strain(doc, kb):
        for hit in doc.names(under=kb["Bacteria"], rank="species"):
            if resistance := doc.after(hit, Phrase(r"ZXA \d+", "Según Guía")):
                yield hit.through(resistance).narrower()

    text = "Klebsiella pneumoniae ZXA-48, gato ZXA-48, Brucella suis segun guia"
    assert found(text, resistant_strain) == [
        ("Klebsiella pneumoniae ZXA-48", "573|H"),
        ("Brucella suis segun guia", "29461|H"),
    ]


def test_a_word_list_ignores_case_accents_and_number():
    pets = word_list("SPECIES", {"Zorbón azul": "gato", "z. mini": 9615}, name="pets")
    text = "ZORBONES azules, zorbón\nazul, zorbón. Azul y Z. mini"
    assert found(text, pets) == [
        ("ZORBONES azules", "9685"),
        ("zorbón\nazul", "9685"),
        ("Z. mini", "9615"),
    ]


def test_a_name_keeps_its_own_punctuation():
    with editing() as editor:
        editor.add("quirmo A (H9N9)", 11320)
    strains = word_list("SPECIES", ["Z157:H7"], code=562, name="strains")
    text = "Crece Z157:H7, no Z157, H7, y quirmo A (H9N9)."
    assert found(text, strains, alone=False) == [("Z157:H7", "562"), ("quirmo A (H9N9)", "11320")]


def test_plain_strings_serve_as_names_phrases_and_lists():
    @labeling_function("SPECIES")
    def plain(doc, kb):
        yield from doc.names(under="Bacteria")
        yield from doc.find(r"mich[^ ]+")

    assert found("gato, michino y SARM", plain) == [("michino", "_NOCODE_"), ("SARM", "1280|H")]
    assert taxalink.load(disable="person").annotate("Varón") == []


def test_a_pattern_finds_decomposed_accents():
    text = "e\u0301l: n\u0303andu\u0301zo."
    assert found(text, pattern("SPECIES", "ñandúzo", code=2, name="p")) == [(text[5:-1], "2")]


def test_a_pattern_in_context():
    smear = pattern("SPECIES", r"(?P<mention>bk) ?\+", code="77643", name="smear")
    text = "Esputo con BK+. Orina con BK+."
    assert len(found(text, smear)) == 2
    assert found(text, in_context(smear, "esputos?", name="sputum")) == [("BK", "77643")]


def test_names_under_a_taxon():
    text = "Carnivora, gatos, Escherichia coli y un toro"
    assert found(text, names_under("Mammalia", name="m")) == [
        ("Carnivora", "33554"),
        ("gatos", "9685"),
    ]


def test_a_users_veto_label_and_code_overrule_ours():
    functions = (
        veto(word_list("SPECIES", "virus informático"), name="software"),
        word_list("SPECIES", ["tabaco"], code=4085, name="convention"),
        word_list("HUMAN", ["gato"], name="nickname"),
    )
    text = "Un virus informático, tabaco y el Gato"
    assert found(text, *functions, alone=False) == [("tabaco", "4085"), ("Gato", "9606")]


def test_a_function_that_is_off_feeds_no_other():
    text = "Serología de hepatitis B y C"
    assert taxalink.load(disable=["disease_as_agent", "diagnosis"]).annotate(text) == []


def test_a_skweak_annotator_serves():
    tries = {"PET": gazetteers.Trie([["zorbo", "azul"]]), "ORG": gazetteers.Trie([["Hospital"]])}
    function = from_skweak(gazetteers.GazetteerAnnotator("pets", tries), {"PET": "SPECIES"})
    assert found("\ufeff😀 Hospital con un zorbo azul.", function) == [("zorbo azul", "_NOCODE_")]


HEAD = "from taxalink import *\n"
DECORATED = HEAD + "@labeling_function('SPECIES')\ndef mine(doc, kb):\n"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            DECORATED + "  yield {}[doc.document.text]",
            "line 4: mine raised KeyError on the note 'a'",
        ),
        (DECORATED + "  yield kb[doc.document.text]", "line 4: mine raised NotInKbError"),
        (DECORATED + "  raise SystemExit(doc.document.text)", "line 4: mine raised SystemExit"),
        (DECORATED + "  yield Span(0, 1).coded(doc.document.text)", "line 4: mine gave coded()"),
        (DECORATED + "  yield Span(0, 1, 562)", "line 2: mine yielded a span whose code"),
        (DECORATED + "  return doc.names('bacterias')", "line 4: mine asked for the topic"),
        (HEAD + "p = names_under(2, rank='genero')", "line 2: p asked for a rank"),
        (DECORATED + "  yield (0, 1)", "line 2: mine yielded a tuple"),
        (DECORATED + "  yield Span(1, 1)", "line 2: mine yielded a span that is empty"),
        (DECORATED + "  yield Span(0, 99)", "line 2: mine yielded a span that is empty"),
        (DECORATED + "  pass\n" + DECORATED + "  pass", "line 7: mine is defined twice"),
        (DECORATED.replace(", kb", "") + "  pass", "line 2: mine must take two arguments"),
        (DECORATED.replace("SPECIES", "SPECIE") + "  pass", "line 2: 'SPECIE' is not a label"),
        (DECORATED.replace("('SPECIES')", "") + "  pass", "line 2: the label is missing"),
        (DECORATED + "pass", "line 4: IndentationError"),
        (
            HEAD + "person = word_list('HUMAN', ['x'])",
            "line 2: person is also the name of a built-in",
        ),
        (HEAD + "p = pattern('HUMAN', '(')", "line 2: "),
        (HEAD + "p = word_list('SPECIES', ['secreto'], code='Xyzzy')", "line 2: p gives a code"),
        (HEAD + "def mine(doc, kb): pass", "defines no labeling function"),
        ("DISABLE = ['persons']", "no function is called persons"),
    ],
)
def test_a_slip_is_reported_with_its_line_and_never_the_text(refused, source, message):
    Path("a.txt").write_text("Un secreto")
    Path("mine.py").write_text(source)
    error = refused("annotate", "a.txt", "--lfs", "mine.py", "-o", "out.tsv")
    assert error.startswith("taxalink: mine.py")
    assert message in error
    assert "secreto" not in error


def test_a_traceback_in_python_has_no_text_either():
    failing = labeling_function("HUMAN", name="f")(lambda doc, kb: {}[doc.document.text])
    text = "secreto"
    with pytest.raises(TaxalinkError) as error:
        found(text, failing)
    assert error.value.__context__ is None
    assert text not in "".join(traceback.format_exception(error.value))


def test_a_file_saved_on_windows_that_prints(cli):
    source = (
        DECORATED + "  print('hola')\n  yield from doc.find(Phrase('zorbón'))\nDISABLE = 'person'"
    )
    Path("mine.py").write_bytes(source.replace("\n", "\r\n").encode("cp1252"))
    result = cli("annotate", "-", "--lfs", "mine.py", stdin="Varón con zorbón".encode())
    assert ([row[5] for row in result.rows], result.err) == (["span", "zorbón"], "hola\n")
