"""What the label model makes of a name's other uses, for labels that the KB knows nothing of."""

import re

import pytest

import taxalink
from taxalink import against, pattern, veto, word_list

BEFORE_DOSE = pattern("DRUG", re.compile(r"(?P<mention>\w+) \d+ mg"), name="before_dose")
NAMES = [stem + end for stem in ("zor", "quil", "bram", "vel") for end in ("abol", "edal", "unix")]


def labelled(notes, *functions, **options):
    found = taxalink.label(notes, lfs=functions, disable="all", **options)
    return [[mention.text for mention in note.mentions] for note in found]


def test_a_vote_spreads_within_its_note_and_no_further():
    notes = ["Toma zorabol 20 mg. Se retira el ZORABOL, pero no el zorabol2.", "Sin zorabol."]
    assert labelled(notes, BEFORE_DOSE) == [["zorabol", "ZORABOL"], []]
    assert labelled(notes, BEFORE_DOSE, aggregator="union") == [["zorabol"], []]


def test_a_short_name_spreads_only_in_its_own_case():
    assert labelled(["Recibe NO 20 mg y no mejora con el NO."], BEFORE_DOSE) == [["NO", "NO"]]


def test_a_number_does_not_spread():
    age = pattern("AGE", r"(?P<mention>\d+) años", name="age")
    assert labelled(["Tiene 45 años y pesa 45 kg."], age) == [["45"]]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("With heart failure (HF). HF worsens, hf.", ["heart failure", "HF", "HF"]),
        ("With acute heart failure (AHF; n = 3). AHF.", ["heart failure", "AHF", "AHF"]),
        ("With heart failure (NYHA). NYHA III.", ["heart failure"]),
        ("With heart failure (half). One half.", ["heart failure"]),
        ("With heart failure (", ["heart failure"]),
    ],
)
def test_a_name_lends_its_label_to_the_abbreviation_that_the_note_defines(text, found):
    assert labelled([text], word_list("DISORDER", ["heart failure"], name="listed")) == [found]


@pytest.mark.parametrize("opposing", [veto, against])
def test_no_repeat_is_marked_where_a_function_opposes_it(opposing):
    allergy = opposing(pattern("DRUG", r"alergia a (?P<mention>\w+)"), name="allergy")
    assert labelled(["Toma zorabol 20 mg pese a su alergia a zorabol."], BEFORE_DOSE, allergy) == [
        ["zorabol"]
    ]


def test_a_word_that_has_a_vote_at_few_of_its_uses_is_no_name():
    notes = [f"Toma {name} 20 mg. El total es normal, y el total baja." for name in NAMES * 4]
    assert labelled([*notes, "En total 20 mg."], BEFORE_DOSE)[-2:] == [[NAMES[-1]], []]


def test_a_label_that_depends_on_the_context_neither_spreads_nor_loses_votes():
    allergy = pattern("ALLERGEN", r"alergia a (?P<mention>\w+)", name="allergy")
    notes = [f"Con alergia a {n}. Ni {n} ni otro {n}, y evita el {n}." for n in NAMES * 4]
    assert labelled(notes, allergy) == [[name] for name in NAMES * 4]


def test_a_model_spreads_votes_and_the_rules_alone_do_not():
    given, text = {"lfs": [BEFORE_DOSE], "disable": "all"}, "Toma velina 5 mg. Sigue con velina."
    taxalink.train([text], output="model", **given)
    assert len(taxalink.load(**given).annotate(text)) == 1
    assert len(taxalink.load("model", **given).annotate(text)) == 2


def test_agreeing_functions_outweigh_one_whose_spans_always_run_on():
    listed = word_list("DRUG", NAMES, name="listed")
    greedy = pattern("DRUG", r"toma (?P<mention>\w+ \d+)", name="greedy")
    notes = [f"Toma {name} 20 mg." for name in NAMES]
    assert labelled(notes, listed, BEFORE_DOSE, greedy) == [[name] for name in NAMES]


def test_a_longer_name_wins_if_its_function_usually_agrees_with_others():
    endings = pattern("DRUG", r"\w+(abol|edal|unix)", name="endings")
    listed = word_list("DRUG", NAMES, name="listed")
    notes = [*(f"Toma {name} 20 mg." for name in NAMES), "Toma zorabol forte 20 mg."]
    longer = word_list("DRUG", [*NAMES[1:], "zorabol forte"], name="longer")
    assert labelled(notes, listed, endings, longer)[-1] == ["zorabol forte"]
