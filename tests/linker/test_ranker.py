import itertools
import json
from pathlib import Path

import pytest

import taxalink
from taxalink import Code, Document, Label, Mention, Pipeline, TaxalinkError
from taxalink.kb.build import build
from taxalink.labeling.function_set import FunctionSet
from taxalink.languages import get_language
from taxalink.lexicon.fuzzy import FuzzyIndex
from taxalink.linker import note_context
from taxalink.linker.annotations import Annotations, GoldLookup
from taxalink.linker.baselines import Baseline, Method
from taxalink.linker.ranker import DEFAULT_WEIGHTS, Ranker
from taxalink.linker.training import gold_choices
from taxalink.pipeline.model import Model
from taxalink.pipeline.training.ranker import fit_ranker


def whole(text, code=None):
    return Mention(0, len(text), Label.SPECIES, text, code and Code.parse(code))


def link(pipeline, text, rest=""):
    (mention,) = pipeline.link(text + rest, [whole(text)])
    return str(mention.code), mention.reason


def annotated(*pairs):
    return [Document(str(n), text, (whole(text, code),)) for n, (text, code) in enumerate(pairs)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("E. coli", ("562", "voted")),
        ("sífilis", ("160", "named")),
        ("garrpata", ("6935", "similar")),
        ("garapata", ("6935", "sounds_alike")),
        ("k pneumoniae", ("573", "voted")),
        ("especie rufescens", ("571528", "same_epithet")),
        ("Escherichia coli de aspecto mucoide", ("562|H", "narrowed_head")),
        ("Streptococcus beta no A no B", ("1301|H", "narrowed_head")),
        ("restos de garrapata", ("6935", "head")),
        ("adultos y pupas de Musca domestica", ("7370", "head")),
        ("perros, gatos o conejos", ("9615|9685|9986", "list")),
        ("virus de la hepatitis B y de la inmunodeficiencia humana", ("10407|12721", "list")),
        ("antigarrapatero", ("6935", "shared_ngrams")),
        ("Bacillus no anthracis", ("1386|H", "narrowed_head")),
        ("VHC genotipos 2 y 3", ("40271|356114", "typed")),
        ("V.I.H.2", ("11709", "typed")),
        ("herpes virus [6, 7]", ("10368|10372", "typed")),
    ],
)
def test_the_default_ranking(rules, text, expected):
    assert link(rules, text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *(
            "zorbatrón",
            "Flurbia",
            "zorbavirus",
            "blenovirus",
            "Quintarella magnolensis",
            "???",
            "x" * 5000,
        ),
        *("amoxicilina", "penicilina", "vancomicina", "paracetamol", "estreptomicina"),
        *("García", "Fernández", "Martínez", "Castillo", "Romero", "Moreno", "Dr. Cordero"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_no_organism_gets_no_code(rules, text):
    assert link(rules, text) == ("_NOCODE_", "nothing_fits")


def test_a_surname_is_not_the_genus_of_its_name(dump):
    (dump / "names.dmp").write_text((dump / "names.dmp").read_text().replace("Mayo", "Garcia"))
    build(dump, "kb.sqlite")
    pipeline = taxalink.load(kb="kb.sqlite")
    assert link(pipeline, "García")[0] == "_NOCODE_"
    assert link(pipeline, "Phyllomorpha")[0] == "900004"


def test_a_name_after_a_title_is_a_surname(rules):
    mentions = [Mention(at, at + 6, Label.SPECIES, "Romero") for at in (4, 22)]
    linked = rules.link("Dr. Romero. Alergia a Romero", mentions)
    assert [str(mention.code) for mention in linked] == ["_NOCODE_", "39367"]


def test_an_acronym_is_read_from_the_note(rules):
    rest = " persiste. Creció Mycobacterium kansasii."
    assert link(rules, "MK", rest) == ("1768", "short_for_name_in_note")


def test_a_link_has_its_confidence_and_runners_up(rules):
    text = "Escherichia coli de aspecto mucoide"
    (guess,), (sure,) = (rules.link(t, [whole(t)]) for t in (text, "gato"))
    assert 0.3 < guess.confidence < 0.9 < sure.confidence < 1
    assert guess.runners_up[0][0] == Code.of(562)
    assert guess.confidence + sum(share for _, share in guess.runners_up) <= 1


def test_a_mention_that_is_not_in_its_text_is_refused(rules):
    with pytest.raises(TaxalinkError, match="mention 1 is not what the text holds"):
        rules.link("perro", [whole("gato")])


def test_annotations_set_the_convention_and_survive_saving(core):
    gold = annotated(*[("tabaco", "4085"), ("zorbatrón", "49314"), ("gato", "9685")] * 4)
    fitted = fit_ranker(gold, gold, core, FunctionSet(get_language()), seed=0)
    fitted.save(Path("ranker.json"))
    assert Ranker.load(Path("ranker.json")) == fitted
    pipeline = Pipeline(core, Model(ranker=fitted))
    assert link(pipeline, "Tabaco") == ("4085", "annotated")
    assert link(pipeline, "zorbatrona") == ("49314", "inflected")
    assert link(pipeline, "sífilis") == ("160", "named")


def test_a_genus_written_in_the_note_outranks_annotations_of_its_abbreviation(core):
    gold = annotated(*[("E. coli", "562"), ("M. tuberculosis", "1773")] * 10)
    pipeline = Pipeline(
        core, Model(ranker=fit_ranker(gold, gold, core, FunctionSet(get_language()), seed=0))
    )
    for text, code in {
        "Entamoeba coli en heces. Persiste E. coli.": "110766",
        "Enterococcus faecalis y E. coli.": "562",
        "Mycobacterium avium y M. tuberculosis.": "1773",
    }.items():
        assert str(pipeline.annotate(text)[-1].code) == code


def test_weak_labels_move_the_weights_and_leave_no_word(core):
    weak = annotated(("Brucella", "234"), ("Klebsiella", "570"), ("larvas de Anisakis", "6268"))
    ranker = fit_ranker(weak, [], core, FunctionSet(get_language()), seed=0)
    assert ranker.weights.keys() == DEFAULT_WEIGHTS.keys()
    assert ranker.weights != DEFAULT_WEIGHTS
    assert (ranker.annotations.counts, ranker.priors[Code.of(234)]) == ({}, 1)


def test_a_notes_own_annotations_are_hidden_in_training(core):
    notes = annotated(("zorbo", "1"), ("zorbo", "2"), ("quintarel", "3"))
    ranker = Ranker(annotations=Annotations.of(notes))
    functions = FunctionSet(get_language())
    choices = (c for note in notes for c in gold_choices(ranker, [note], core, functions))
    remembered = [
        [str(c) for c, e in choice.found.items() if "annotated" in e] for choice in choices
    ]
    assert remembered == [["2"], ["1"], []]
    assert GoldLookup(ranker.annotations, core).codes("zorbo").total() == 2


@pytest.mark.parametrize(
    ("method", "text", "expected"),
    [
        ("cascade", "tabaco", ("4097", "named")),
        ("cascade", "zorbo", ("777", "annotated")),
        ("cascade", "kansasii Mycobacterium", ("1768", "tfidf")),
        ("cascade", "Mycobacterum kansasi", ("1768", "levenshtein")),
        ("cascade", "garapata", ("_NOCODE_", "nothing_fits")),
        ("levenshtein", "tabaco", ("4085", "levenshtein")),
        ("levenshtein", "zorbos", ("777", "levenshtein")),
        ("levenshtein", "grandmoter", ("9606", "levenshtein")),
        ("cascade", "grandmother", ("9606", "tfidf")),
        ("levenshtein", "garapata", ("6935", "levenshtein")),
    ],
)
def test_the_published_methods(core, method, text, expected):
    annotations = Annotations.of(annotated(("tabaco", "4085"), ("zorbo", "777")))
    (mention,) = Baseline(Method(method), core, annotations).link([whole(text)])
    assert (str(mention.code), mention.reason) == expected


@pytest.mark.parametrize("method", Method)
def test_link_by_each_method(cli, write_corpus, method):
    corpus = write_corpus(
        "c", {"a": ("Nadie y gato", [("gato", "SPECIES", 1), ("Nadie", "HUMAN", 1)])}
    )
    options = ("--texts", corpus, "--method", method, "--format", "jsonl")
    mentions = json.loads(cli("link", corpus / "subtask2-Norm/gold.tsv", *options).out)["mentions"]
    assert [mention["code"] for mention in mentions] == ["9685", "9606"]


def test_a_derived_word_leads_to_its_root():
    names = FuzzyIndex(["conidio", "conidio eliptico", "conejo"], get_language().grammar)
    assert names.by_root("conidiacion") == [("conidio", 6 / 7)]


def test_gold_moves_no_name_to_another_kingdom(core):
    gold = annotated(("manzana", "562"), ("garrapata", "99999999"), ("pollo", "8782"))
    pipeline = Pipeline(core, Model(ranker=Ranker(annotations=Annotations.of(gold * 5))))
    for text in ("manzana", "garrapata"):
        assert link(pipeline, text)[0] == link(pipeline, f"{text} verde")[0].removesuffix("|H")
        assert link(pipeline, text)[0] == str(core[text])
    assert link(pipeline, "pollo") == ("8782", "annotated")


def test_work_grows_in_step_with_the_unknown_names(rules, monkeypatch):
    def calls(count):
        letters = itertools.product("bcdfg", "aeiou", "lmnrs", "aeiou")
        text = " ".join(f"Vibrio zo{''.join(next(letters))}nensis." for _ in range(count))
        asked.clear()
        assert len(rules.annotate(text)) == count
        return len(asked)

    asked, order = [], note_context._order
    monkeypatch.setattr(note_context, "_order", lambda *given: asked.append(1) or order(*given))
    assert 0 < calls(200) <= 12 * calls(20)


def test_a_mention_in_a_language_with_no_pack_takes_a_name_too_short_to_be_looked_for(core):
    text, pipeline = "O doente tem um gato em casa.", taxalink.load(kb=core, language="pt")
    assert "gato" not in [mention.text for mention in pipeline.annotate(text)]
    (linked,) = pipeline.link(text, [Mention(16, 20, Label.SPECIES, "gato")])
    assert str(linked.code) == "9685"
