import json
import pickle
from pathlib import Path

import pandas
import pytest

import taxalink
from taxalink import Label, TaxalinkError, attribute, labeling_function, pattern, veto, word_list

DRUGS = ["amoxicilina", "meticilina", "vancomicina", "linezolid"]
drugs = word_list("drug", DRUGS, name="drugs")
FILE = f"from taxalink import *\ndrugs = word_list('DRUG', {DRUGS})\n"
TEXT = "Varón con SARM. Se pauta vancomicina. No toma amoxicilina."


def found(text, *functions, **options):
    mentions = taxalink.load(lfs=functions, **options).annotate(text)
    return [(m.text, m.label, m.code and str(m.code)) for m in mentions]


@pytest.fixture
def files():
    Path("mine.py").write_text(FILE)
    Path("a.txt").write_text(TEXT, "utf-8")
    return "a.txt", "--lfs", "mine.py"


def test_a_label_has_a_code_only_if_it_is_linked():
    def pets(text, *functions):
        return [(words, code) for words, _, code in found(text, *functions, labels="PET")]

    copied = labeling_function("PET", name="copied")(lambda doc, kb: doc.names(under="Felis"))
    assert pets("gato", copied) == [("gato", None)]
    linked = word_list(Label("PET", linked=True), ["perro"])
    assert pets("gato y perro", copied, linked) == [("gato", "9685"), ("perro", "9615")]
    assert pets("Tom", pattern("PET", "tom", code="gato")) == [("Tom", "9685")]
    assert pickle.loads(pickle.dumps(linked.label)).linked
    for code in ("723", 723, "J01CA04"):
        with pytest.raises(TaxalinkError, match="DRUG is not linked"):
            word_list("DRUG", {"amoxicilina": code})


@pytest.mark.parametrize("linked", [False, True])
def test_a_label_on_an_organism_leaves_it_in_its_cohort_once(linked):
    allergens = word_list(Label("ALLERGEN", linked=linked), ["Anisakis"])
    results = taxalink.load(lfs=[allergens]).annotate_notes(["Alergia a Anisakis."])
    assert [m.label for m in results[0].mentions] == ["SPECIES", "ALLERGEN"]
    assert len(taxalink.find(results, under="Anisakis")) == 1
    (row,) = taxalink.find(results, labels="ALLERGEN", notes=True)
    assert row["taxa"] == ("Anisakis" if linked else "anisakis")


def test_a_word_list_keeps_its_signs_and_skips_a_columns_gaps():
    markers = word_list("LAB", ["CD4+", None, "CD4-", float("nan"), "Ca++", " "])
    assert [text for text, _, _ in found("Ca de mama. CD4- y CD4+; CD4; Ca++", markers)] == [
        "CD4-",
        "CD4+",
        "Ca++",
    ]
    Path("words.txt").touch()
    for words in ("words.txt", Path("words.txt"), pandas.DataFrame({"a": ["b"]})):
        with pytest.raises(TaxalinkError, match="takes the words themselves"):
            word_list("LAB", words)


def test_an_attribute_for_a_label_that_nothing_finds_is_refused():
    with pytest.raises(TaxalinkError, match="dose is for DRUGS, which no function"):
        found("", drugs, attribute("DRUGS", name="dose")(lambda doc, span: None))


def test_neither_layer_hides_the_other(rules):
    text = "S. aureus resistente a meticilina. Vacuna del VHB; no toma linezolid, VIH desde 2005."
    vaccine = word_list("DRUG", ["vacuna del VHB"], name="vaccine")
    mentions = taxalink.load(lfs=[drugs, vaccine]).annotate(text)
    assert [m.text for m in mentions if m.label == "DRUG"] == [
        "meticilina",
        "Vacuna del VHB",
        "linezolid",
    ]
    assert [m for m in mentions if m.label != "DRUG"] == rules.annotate(text)


def test_a_veto_bars_its_own_label_alone():
    no = veto(word_list("DRUG", ["resistente a meticilina"]), name="no")
    assert [label for _, label, _ in found("S. aureus resistente a meticilina", drugs, no)] == [
        "SPECIES"
    ]


@pytest.mark.parametrize(
    ("text", "assertion"),
    [
        ("Niega amoxicilina.", "negated"),
        ("No recibe tratamiento con amoxicilina.", "negated"),
        ("Sin amoxicilina ni linezolid.", "negated"),
        ("Posible alergia a amoxicilina.", "uncertain"),
        ("Toma amoxicilina, hemocultivos negativos.", "affirmed"),
        ("Toma amoxicilina, VIH negativo.", "affirmed"),
        ("Niega fiebre y toma amoxicilina.", "affirmed"),
        ("Sin cambios en amoxicilina.", "affirmed"),
        ("Urocultivo negativo con amoxicilina.", "affirmed"),
        ("Linezolid y amoxicilina fueron negativas.", "negated"),
    ],
)
def test_an_own_label_has_an_assertion(text, assertion):
    mentions = taxalink.load(lfs=[drugs], labels="DRUG").annotate(text)
    assert {mention.assertion for mention in mentions} == {assertion}


def test_disabling_all_starts_from_nothing(cli, files):
    Path("mine.py").write_text(FILE + "DISABLE = 'all'\nperson = word_list('HUMAN', ['varón'])")
    for command in ("annotate", "label"):
        assert [row[5] for row in cli(command, *files).rows[1:]] == [
            "Varón",
            "vancomicina",
            "amoxicilina",
        ]
    listed = json.loads(cli("lf", "list", *files[1:], "--json").out)
    assert [f["name"] for f in listed if f["on"]] == ["drugs", "person"]


@pytest.mark.parametrize("command", ["annotate", "label"])
def test_labels_keeps_only_those_given(cli, refused, files, command):
    rows = cli(command, *files, "--labels", "drug, HUMAN").rows
    assert [(row[2], row[6]) for row in rows[1:]] == [("HUMAN", "9606"), ("DRUG", ""), ("DRUG", "")]
    assert "nothing here has the label DRUGS" in refused(command, *files, "--labels", "DRUGS")


@pytest.mark.parametrize("aggregator", ["hmm", "vote"])
def test_a_long_list_of_everyday_words_keeps_its_vote(aggregator):
    words = ["dolor", "fiebre", "tos", "mareo", "náuseas", "diarrea", "edema", "astenia", "disnea"]
    words += ["vómitos", "picor", "sed", "sueño"]
    functions = [word_list("SIGN-O", words, name="signs"), drugs]
    texts = [f"Con {word} tras linezolid." for word in words * 12]
    weak = taxalink.label(texts, lfs=functions, aggregator=aggregator)
    assert {tuple(m.label for m in note.mentions) for note in weak} == {("SIGN-O", "DRUG")}


def test_a_label_model_of_ones_own():
    def no_people(notes):
        return [[float(vote.label != "HUMAN") for vote in note.votes] for note in notes], {}

    (note,) = taxalink.label([TEXT], lfs=[drugs], aggregator=no_people)
    assert [m.text for m in note.mentions] == ["SARM", "vancomicina", "amoxicilina"]


def test_gold_speaks_only_of_its_own_labels(cli, files, write_corpus):
    organisms = [("Varón", "HUMAN", "9606"), ("SARM", "SPECIES", "1280|H")]
    plain = write_corpus("plain", {"a": (TEXT, organisms)})
    cli("annotate", *files, "-o", "out.jsonl")
    result = cli("evaluate", plain, "out.jsonl", "--json")
    assert json.loads(result.out)["ner"]["overall"]["f1"] == 1
    assert "the gold never has their label (DRUG): 2" in result.err
    asked = json.loads(cli("evaluate", plain, "out.jsonl", "--json", "--labels", "DRUG,HUMAN").out)
    assert {part: s["predicted"] for part, s in asked["ner"].items()} == {
        "overall": 3,
        "HUMAN": 1,
        "DRUG": 2,
    }
    report = json.loads(cli("lf", "report", plain, *files[1:], "--json").out)
    assert (report["labels"]["f1"], report["functions"][-1]["precision"]) == (1, None)


def test_an_own_label_is_scored_and_its_foreign_codes_are_no_taxids(cli, files, write_corpus):
    mentions = [
        ("SARM", "SPECIES", "1280|H"),
        ("vancomicina", "DRUG", "372735009"),
        ("pauta", "DRUG", "J01XA"),
    ]
    gold = write_corpus("gold", {"a": (TEXT, mentions)})
    cli("annotate", *files, "-o", "out.tsv")
    result = cli("evaluate", gold, "out.tsv", "--json", "--errors")
    scores = json.loads(result.out)
    assert (scores["ner"]["DRUG"]["f1"], list(scores["norm"]), result.err) == (
        0.5,
        ["overall", "SPECIES", "HUMAN"],
        "",
    )
    assert scores["errors"]["right"] == {"all": 2}
    report = json.loads(cli("lf", "report", gold, *files[1:], "--labels", "DRUG", "--json").out)
    assert [(f["name"], f["precision"], f["recall"]) for f in report["functions"]] == [
        ("drugs", 0.5, 0.5)
    ]
    assert [row[6] for row in cli("link", gold, "--texts", gold).rows[1:]] == ["1280|H", "", ""]
    assert cli("train", "--gold", gold, "--only", "linker", "-o", "model").status == 0
    assert "vancomicina" not in Path("model/ranker.json").read_text()


def test_suggestions_follow_the_label(cli, files):
    Path("a.txt").write_text(
        "".join(f"Se pauta {drug} cada día. " for drug in [*DRUGS, "zorbacilina"]), "utf-8"
    )
    assert cli("lf", "suggest", *files, "--labels", "DRUG").rows[1][0] == "zorbacilina"


@pytest.mark.parametrize(
    ("rule", "options", "message"),
    [
        (lambda doc, span: {}[doc.text(span)], {}, "raised KeyError on the text"),
        (lambda doc, span: span, {"kind": int}, "Turn it into the kind int"),
        (lambda doc, span: span, {"values": ["a", "b"]}, "a value that is not a or b"),
        (lambda doc, span: [1], {}, "a value that is not of the kind str"),
        (lambda doc, span: 1, {"name": "taxon"}, "is a field of every result"),
        (lambda doc, span: 1, {"kind": list}, "a kind that no table holds"),
        (lambda doc: 1, {}, "must take two arguments"),
    ],
)
def test_a_fault_of_an_attribute_quotes_no_text(rule, options, message):
    with pytest.raises(TaxalinkError, match=message) as error:
        found("gato", attribute(**{"name": "mine"} | options)(rule))
    assert "test_own_labels.py, line" in str(error.value)
    assert "gato" not in str(error.value)
    assert "gato" not in repr(error.value.__context__)
