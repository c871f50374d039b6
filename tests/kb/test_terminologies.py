from pathlib import Path

import pytest

import taxalink
from taxalink import Document, KnowledgeBase, Label, Mention
from taxalink.kb.build import build

OBO = """format-version: 1.2

[Term]
id: D:1
name: disease

[Term]
id: D:2
name: lung disease
is_a: D:1 ! disease

[Term]
id: D:3
name: neoplasm
is_a: D:1

[Term]
id: D:4
name: pulmonary adenocarcinoma
alt_id: D:40
synonym: "adenocarcinoma of the lung" EXACT []
synonym: "thoracic tumefaction" BROAD []
is_a: D:2
is_a: D:3

[Term]
id: D:5
name: obsolete pulmonitis
is_obsolete: true
replaced_by: D:2
"""


@pytest.fixture
def load(cli):
    def run(text=OBO, name="terms.obo", *options):
        Path(name).write_text(text, "utf-8")
        return cli("kb", "load", name, "--label", "DISORDER", *options)

    return run


def found(text, language="en", **keywords):
    mentions = taxalink.load(language=language, **keywords).annotate(text)
    return [(m.text, str(m.code)) for m in mentions if m.label.is_own]


def test_the_queries_follow_every_parent_and_former_codes(load, cli):
    assert "4 concepts" in load().err
    assert [row[4] for row in cli("kb", "lineage", "D:40").rows] == [
        "disease;lung disease;pulmonary adenocarcinoma",
        "disease;neoplasm;pulmonary adenocarcinoma",
    ]
    assert [row[1] for row in cli("kb", "descendants", "D:5").rows] == ["D:2", "D:4"]
    assert "D:4" in cli("kb", "search", "lung adenocarcinoma", "--label", "DISORDER").rows[0]
    assert cli("kb", "export", "D:1", "--format", "graphml").out.count("<edge ") == 4


def test_its_names_label_notes(load):
    load()
    text = (
        "Two pulmonary adenocarcinomas (PAC). The PAC, a pulmonary adenocarcnoma, is no thoracic "
        "tumefaction or obsolete pulmonitis."
    )
    names = ("pulmonary adenocarcinomas", "PAC", "PAC", "pulmonary adenocarcnoma")
    assert found(text) == [(name, "D:4") for name in names]


def test_everyday_words_need_support_whatever_the_tables_case(load):
    load("code,name\nD:1,AND NOS\nD:2,part of\nD:3,HEART ATTACK\nD:4,ALL\n", "terms.csv")
    text = "A heart attack and ALL were part of all this."
    assert found(text) == [("heart attack", "D:3"), ("ALL", "D:4")]


def test_british_and_american_spellings_are_one_name(load):
    load("code,name\nD:1,hemolytic anemia\nD:2,pulmonary oedema\nD:3,bone tumor\n", "terms.csv")
    names = ["Haemolytic anaemia", "pulmonary edema", "bone tumours"]
    assert found(", ".join(names)) == list(zip(names, ["D:1", "D:2", "D:3"], strict=True))


def test_a_mention_that_fits_several_kinds_gets_the_concept_over_them(load):
    valves = ("aortic", "mitral", "tricuspid")
    kinds = "".join(f"D:{n},{kind} valve stenosis,D:2\n" for n, kind in enumerate(valves, 3))
    load(f"code,name,parent\nD:1,disease,\nD:2,narrowing of a heart valve,D:1\n{kinds}", "t.csv")
    text = "valve stenosis"
    mention = taxalink.Mention(0, len(text), taxalink.Label("DISORDER"), text)
    (linked,) = taxalink.load(language="en").link(text, [mention])
    assert (str(linked.code), linked.reason) == ("D:2", "broader")


def test_a_mention_gets_no_code_of_a_sibling(load):
    load("code,name\nD:1,heart failure\nD:2,asthma\nD:3,renal colic\n", "terms.csv")
    text = "liver failure"
    mention = Mention(0, len(text), Label("DISORDER"), text)
    assert taxalink.load(language="en").link(text, [mention])[0].reason == "nothing_fits"


def test_a_function_asks_for_names_under_a_concept(load):
    load()

    @taxalink.labeling_function("TUMOUR")
    def tumours(doc, kb):
        yield from doc.names(under="D:3")

    text = "A pulmonary adenocarcinoma and a lung disease."
    assert found(text, lfs=tumours, labels="TUMOUR") == [("pulmonary adenocarcinoma", "None")]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("01,a,02\n02,b,01", "line 2: the parents form a cycle"),
        ("01,a,\n02,b,09", "line 3: the parent 09"),
        ("01,a,\n01,b,", "line 3: the code 01 is also"),
    ],
)
def test_a_bad_table_loads_nothing(load, rows, cause):
    load()
    assert cause in load(f"code,name,parent\n{rows}\n", "terms.csv").err
    assert found("A lung disease.") == [("lung disease", "D:2")]


def test_own_names_outlast_an_update_a_build_and_an_unloading(load, cli, dump):
    build(dump, "kb.sqlite")
    own = ("--kb", "kb.sqlite")
    load(OBO, "terms.obo", *own)
    cli("kb", "add", "pneumopathy", "D:2", *own)
    load(OBO.replace("id: D:2\n", "id: D:20\nalt_id: D:2\n"), "terms.obo", *own)
    build(dump, "kb.sqlite")
    assert found("A pneumopathy.", kb="kb.sqlite") == [("pneumopathy", "D:20")]
    cli("kb", "unload", "DISORDER", *own)
    assert KnowledgeBase("kb.sqlite").terminologies == {}
    load(OBO, "terms.obo", *own)
    assert found("A pneumopathy.", kb="kb.sqlite") == [("pneumopathy", "D:2")]


def test_codes_that_look_like_numbers_stay_strings(load, cli):
    load("code;name;parent\n01;pneumopathies;\n562;bronchiolitis;01\n", "terms.csv")
    Path("a.txt").write_text("The child has a bronchiolitis and E. coli.")
    cli("annotate", "a.txt", "-o", "out.csv")
    assert [(row["text"], row["code"]) for row in taxalink.find("out.csv", under="01")] == [
        ("bronchiolitis", "562")
    ]
    assert [row["text"] for row in taxalink.find("out.csv", under="Bacteria")] == ["E. coli"]


def test_an_unknown_code_gets_no_advice_to_build(cli):
    assert "no terminology" in (message := cli("kb", "show", "DOID:1287").err)
    assert "build" not in message


def test_the_ranker_learns_a_code_from_gold(load):
    load()
    label = Label("DISORDER")
    mention = Mention(2, 11, label, "zorbiosis", taxalink.Code.of_term(label, "D:3"))
    gold = [Document("a", "A zorbiosis.", (mention,))]
    taxalink.train(gold=gold, output="model", only="linker", recipe={"embedder": ""})
    other = Mention(0, 24, label, "adenocarcinoma, pulmonar")
    for model, expected in ((None, "None"), ("model", "D:3")):
        pipeline = taxalink.load(model)
        assert (
            str(pipeline.link("A zorbiosis.", [Mention(2, 11, label, "zorbiosis")])[0].code)
            == expected
        )
        assert str(pipeline.link(other.text, [other])[0].code) == "D:4"


@pytest.mark.parametrize(
    ("text", "taken"),
    [
        ("Se inicia meropenem.", ["meropenem"]),
        ("Klebsiella resistente a imipenem. Recibe ertapenem.", ["ertapenem"]),
        ("E. coli\nMeropenem   S\nImipenem   R", []),
        ("Alergia a penicilina e imipenem. Se pauta meropenem.", ["meropenem"]),
        ("Allergies: meropenem. She was started on ertapenem.", ["ertapenem"]),
    ],
)
def test_a_tested_or_untolerated_drug_was_not_taken(cli, text, taken):
    cli("kb", "load", "antimicrobials", "--label", "DRUG")
    rows = taxalink.find(taxalink.load().annotate_notes([text]), under="carbapenems")
    assert [row["text"] for row in rows] == taken


def test_an_allergen_was_not_taken_however_it_is_spelt(load):
    load("code,name\nM:1,ibuprofeno\nM:2,AAS\nM:3,tramadol\nM:4,disnea\n", "terms.csv")
    text = "Alergia a ibuprofeno y AAS. Anafilaxia con disnea. Toma tramadol."
    statuses = [m.status for m in taxalink.load(language="es").annotate(text)]
    assert statuses == ["general", "general", "present", "present"]


@pytest.mark.parametrize("text", ["Paciente con tuberculosis pulmonar.", "Tuberculosis activa."])
def test_a_terminology_hides_no_diagnosis_and_no_other_terminology(load, cli, text):
    before = [m for m in taxalink.load().annotate(text) if m.label == "DISEASE"]
    load("code,name,synonyms\nA15,tuberculosis pulmonar,tuberculosis\n", "terms.csv")
    cli("kb", "load", "terms.csv", "--label", "OTHER")
    after = taxalink.load().annotate(text)
    assert before == [m for m in after if m.label == "DISEASE"] != []
    (labelled,) = taxalink.label([text])
    for mentions in (after, labelled.mentions):
        assert [m.label for m in mentions if m.label.is_own] == ["DISORDER", "OTHER"]


def test_removing_one_meaning_leaves_the_other(load, cli):
    load("code,name,synonyms\nA:1,oral drug,vancomycin\nA:2,injected drug,vancomycin\n", "t.csv")
    assert "not a name of" in cli("kb", "remove", "oral drug", "A:2").err
    cli("kb", "remove", "vancomycin", "A:1")
    assert found("Given vancomycin.") == [("vancomycin", "A:2")]


def test_a_loaded_code_is_imported_with_no_label_and_is_never_called_unknown(load, cli):
    load()
    Path("names.csv").write_text("name,code\nzorbiosis,D:3\n")
    cli("kb", "import", "names.csv")
    assert found("A zorbiosis.") == [("zorbiosis", "D:3")]
    with pytest.raises(taxalink.TaxalinkError, match="is a concept of DISORDER"):
        KnowledgeBase().lineage("D:3")


def test_a_load_that_fails_starts_no_kb(load):
    assert load("code,name,parent\nD:1,a,D:9\n", "t.csv", "--kb", "new.sqlite").status
    assert [path.name for path in Path().iterdir() if "sqlite" in path.name] == []
