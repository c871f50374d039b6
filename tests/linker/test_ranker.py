from pathlib import Path

import pytest

from taxalink import Code, Document, Label, Mention, Pipeline
from taxalink.labeling.es import FUNCTIONS
from taxalink.linker.annotations import Annotations
from taxalink.linker.ranker import DEFAULT_WEIGHTS, Ranker
from taxalink.linker.training import fit_ranker
from taxalink.model_folder import Model


def whole(text, code=None):
    return Mention(0, len(text), Label.SPECIES, text, code and Code.parse(code))


def link(pipeline, text):
    (mention,) = pipeline.link(text, [whole(text)])
    return str(mention.code), mention.reason


def annotated(*pairs):
    return [Document(str(n), text, (whole(text, code),)) for n, (text, code) in enumerate(pairs)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("E. coli", ("562", "voted")),
        ("sífilis", ("160", "named")),
        ("garapata", ("6935", "similar_name")),
        ("Escherichia coli de aspecto mucoide", ("562|H", "narrowed_head")),
        ("restos de garrapata", ("6935", "head")),
        ("zorbatrón", ("_NOCODE_", "nothing_fits")),
        ("???", ("_NOCODE_", "nothing_fits")),
    ],
)
def test_the_default_ranking(rules, text, expected):
    assert link(rules, text) == expected


def test_annotations_set_the_convention_and_survive_saving(core):
    gold = annotated(*[("tabaco", "4085"), ("chirimoyo", "49314"), ("gato", "9685")] * 4)
    fit_ranker([], gold, core, FUNCTIONS, seed=0).save(Path("ranker.json"))
    pipeline = Pipeline(core, Model(ranker=Ranker.load(Path("ranker.json"))))
    assert link(pipeline, "Tabaco") == ("4085", "annotated")
    assert link(pipeline, "chirimoyos") == ("49314", "similar_annotation")
    assert link(pipeline, "sífilis") == ("160", "named")


def test_weak_labels_move_the_weights(core):
    weak = annotated(("Brucella", "234"), ("Klebsiella", "570"), ("gato", "9685"), ("pato", "8835"))
    ranker = fit_ranker([*weak, *annotated(("Bacteria", "4751"))], [], core, FUNCTIONS, seed=0)
    assert ranker.weights.keys() == DEFAULT_WEIGHTS.keys()
    assert ranker.weights != DEFAULT_WEIGHTS
    assert ranker.annotations.counts == {}


def test_a_notes_own_annotations_can_be_hidden():
    notes = annotated(("gato", "1"), ("gato", "2"), ("mirlo", "3"))
    annotations = Annotations.of(notes)
    assert annotations.without(notes[0]).shares("gato") == {Code.of(2): 1.0}
    assert annotations.without(notes[2]).shares("mirlo") == {}
    assert annotations.shares("gato") == {Code.of(1): 0.5, Code.of(2): 0.5}
