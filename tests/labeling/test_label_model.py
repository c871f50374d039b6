"""What the label model learns with no annotations: by kind of span, and from votes against."""

import random

import pytest

import taxalink
from taxalink import against, pattern, word_list

ANIMALS = "gato perro caballo conejo cerdo oveja cabra gallina pato loro paloma tortuga"
ANIMALS += " rata vaca burro camello tigre elefante jirafa hámster cobaya zorro ciervo jabalí"
THINGS = "dolor fiebre control estudio ingreso cuadro examen sangre servicio mesa casa trabajo"
THINGS += " tiempo frío calor miedo hambre sueño coche ayuda dinero familia nieve lluvia"


def texts(notes):
    return {mention.text for note in notes for mention in note.mentions}


def test_one_function_is_believed_where_the_kb_bears_it_out():
    after_with = pattern("SPECIES", r"con (?P<mention>\w+)", name="after_with")
    notes = [f"Vive con {word} desde ayer." for word in f"{ANIMALS} {THINGS}".split()]
    union = taxalink.label(notes, lfs=[after_with], disable="all", aggregator="union")
    assert texts(union) == {*ANIMALS.split(), *THINGS.split()}
    weak = taxalink.label(notes, lfs=[after_with], disable="all")
    assert texts(weak) == set(ANIMALS.split())
    assert str(weak[0].mentions[0].code) == "9685"


def test_contexts_show_which_function_fits_a_label_that_the_kb_knows_nothing_of():
    rng = random.Random(0)
    listed, unlisted, wards = (
        [stem + end for stem in stems.split() for end in ("abol", "edal", "ifar", "otem", "unix")]
        for stems in ("zor quil bram vel tup gox", "mirt dosk fenk lurp", "Kap Wen Yor Tisk Pruv")
    )
    notes = [
        f"Toma {rng.choice(listed + unlisted)} 20 mg al día. Ingresa en {rng.choice(wards)} ayer."
        for _ in range(400)
    ]
    functions = [
        word_list("DRUG", listed, name="listed"),
        pattern("DRUG", r"\b(?:mirt|dosk|fenk|lurp)\w+", name="stems"),
        pattern("DRUG", r"\b(?:Kap|Wen|Yor|Tisk|Pruv)\w+", name="wrong"),
    ]
    assert texts(taxalink.label(notes, lfs=functions, disable="all")) == {*listed, *unlisted}


def test_a_part_of_a_name_stands_for_the_whole():
    germs = word_list("SPECIES", ["virus"], name="germs")
    (note,) = taxalink.label(["Tiene el virus de la rabia."], lfs=[germs], disable="all")
    assert [(m.text, str(m.code)) for m in note.mentions] == [("virus de la rabia", "11292")]


@pytest.mark.parametrize(("voters", "found"), [(1, ["gato"]), (2, ["zorbo", "gato"])])
def test_a_vote_against_outweighs_one_guess_but_is_no_veto(voters, found):
    guesses = [pattern("SPECIES", "zorbo", name=f"guess{n}") for n in range(voters)]
    doubt = against(pattern("SPECIES", "zorbo|gato"), name="doubt")
    mentions = taxalink.load(lfs=[*guesses, doubt]).annotate("Un zorbo y un gato.")
    assert [mention.text for mention in mentions] == found
