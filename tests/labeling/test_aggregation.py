import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from taxalink import Code, Document, Label, Span, labeling_function, pattern, word_list
from taxalink.labeling.aggregation import Weights
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.label_models import LABEL_MODELS
from taxalink.labeling.skweak_adapter import _HMM, generative
from taxalink.labeling.weak import label_notes
from taxalink.languages import get_language


def function(name, label, *spans):
    return labeling_function(label, name=name)(
        lambda doc, kb: [span for span in spans if span.stop <= len(doc.tokens)]
    )


def labelled(core, functions, aggregator, copies=1):
    notes = [Document(str(n), "za zb zc zd ze zf") for n in range(copies)] + [Document("none", "")]
    documents = label_notes(
        notes, core, FunctionSet(get_language(), tuple(functions)), LABEL_MODELS[aggregator]
    ).documents
    assert documents[-1].mentions == ()
    return [(mention.text, mention.label) for mention in documents[0].mentions]


@pytest.mark.parametrize("aggregator", LABEL_MODELS)
@pytest.mark.parametrize("copies", [1, 30])
def test_silence_does_not_outvote_a_specialist(core, aggregator, copies):
    common = [function(f"common{n}", "SPECIES", Span(0, 1)) for n in range(8)]
    functions = [*common, function("specialist", "SPECIES", Span(4, 6)), function("mute", "HUMAN")]
    found = labelled(core, functions, aggregator, copies)
    assert found == [("za", "SPECIES"), ("ze zf", "SPECIES")]


@pytest.mark.parametrize("aggregator", ["hmm", "vote"])
def test_the_label_with_more_support_wins(core, aggregator):
    labels = ["HUMAN", "HUMAN", "HUMAN", "SPECIES"]
    functions = [function(f"f{n}", label, Span(2, 3)) for n, label in enumerate(labels)]
    assert labelled(core, functions, aggregator, 10) == [("zc", "HUMAN")]


@pytest.mark.parametrize("aggregator", LABEL_MODELS)
@pytest.mark.parametrize("order", [1, -1])
def test_nesting_survives_in_any_order(core, aggregator, order):
    spans = [Span(1, 3, nested=True), Span(1, 5), Span(4, 6)][::order]
    found = labelled(core, [function("f", "SPECIES", *spans)], aggregator)
    assert [text for text, _ in found] == ["zb zc", "zb zc zd ze"]


@pytest.mark.parametrize("aggregator", LABEL_MODELS)
def test_a_veto_bars_its_label_from_what_it_touches(core, aggregator):
    functions = [
        function("long", "SPECIES", Span(0, 3)),
        function("short", "SPECIES", Span(0, 1)),
        function("people", "HUMAN", Span(4, 5)),
        function("no", "SPECIES", Span(2, 5).veto()),
    ]
    assert labelled(core, functions, aggregator) == [("za", "SPECIES"), ("ze", "HUMAN")]


def test_a_doubted_extension_leaves_the_shorter_mention(core):
    own = (
        function("short", "SPECIES", Span(0, 1, Code.of(2))),
        function("long", "SPECIES", Span(0, 3)),
    )
    _, votes = FunctionSet(get_language(), own).vote(Document("", "a b c"), core)
    (mention,) = Weights({"short": 0.9, "long": 0.2}).mentions("a b c", votes)
    assert (mention.text, mention.code, mention.voters) == ("a", Code.of(2), ("short",))
    assert mention.probability == 0.9


def test_a_function_that_was_silent_in_the_fit_works_later(core):
    functions = FunctionSet(get_language(), (word_list("SPECIES", ["zorbo"], name="late"),))
    weights = label_notes([Document("a", "Un gato.")], core, functions).weights
    _, votes = functions.vote(Document("", "Un zorbo."), core)
    assert [mention.text for mention in weights.mentions("Un zorbo.", votes)] == ["zorbo"]


def test_gold_never_reaches_the_aggregator(core, rules):
    marked = Document("a", "Nada de nada.", tuple(rules.annotate("gato")))
    assert label_notes([marked], core, FunctionSet(get_language())).documents[0].mentions == ()


@pytest.fixture
def everyday_notes():
    rng = random.Random(0)
    words = ["Dolor", "Fiebre", "Historia", "Control", "Prueba", "Estudio", "Ingreso", "Cuadro"]
    words += ["Examen", "Cultivo", "Biopsia", "Lesión", "Sangre", "Durante", "Además", "También"]
    words += ["Tratamiento", "Urgencias", "Servicio", "Después", "Presenta", "Acude"]
    texts = (f"{rng.choice(words)} con gato. {rng.choice(words)} del soltero." for _ in range(150))
    return [Document(str(number), text) for number, text in enumerate(texts)]


def test_the_hmm_drops_a_noisy_function_and_keeps_a_narrow_one(core, everyday_notes, caplog):
    noisy = pattern("SPECIES", r"(?-i:[A-Z])\w+", name="capitals")
    functions = FunctionSet(get_language(), (noisy, word_list("HUMAN", ["soltero"], name="single")))
    labels = label_notes(everyday_notes, core, functions)
    found = {(m.text, m.label) for note in labels.documents for m in note.mentions}
    assert found == {("gato", Label.SPECIES), ("soltero", Label.HUMAN)}
    assert len(labels.by_union()[0].mentions) == 4
    (warning,) = caplog.messages
    assert "capitals has 300 of 300 votes that the label model rejects" in warning


def test_a_trusted_function_stands(core, everyday_notes):
    trusted = pattern("SPECIES", r"(?-i:[A-Z])\w+", name="capitals", trusted=True)
    assert (
        len(
            label_notes(everyday_notes, core, FunctionSet(get_language(), (trusted,)))
            .documents[0]
            .mentions
        )
        == 3
    )


@pytest.mark.parametrize("aggregator", LABEL_MODELS)
def test_label_agrees_with_annotate_and_prints_nothing_else(cli, root, aggregator):
    notes = root / "examples" / "notes"
    result, expected = cli("label", notes, "--aggregator", aggregator), cli("annotate", notes)
    assert result.out == expected.out
    count = len(expected.rows) - 1
    assert result.err == f"Notes: 3. Mentions: {count} by {aggregator}, {count} by union.\n"


def test_the_first_estimate_is_skweaks_own():
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 5, (300, 3)), columns=list("abc"))
    ours, theirs = (_HMM("hmm", ["L0", "L1"], prefixes="BIO", redundancy_factor=0) for _ in "ab")
    for model, kind in ((ours, _HMM), (theirs, generative.HMM)):
        model._reset_counts(table.columns)
        kind._add_mv_counts(model, [table])
    assert np.allclose(ours.start_counts, theirs.start_counts)
    assert np.allclose(ours.trans_counts, theirs.trans_counts)
    assert all(np.allclose(ours.emit_counts[name], theirs.emit_counts[name]) for name in table)


def test_skweak_hides_no_warning():
    program = "import warnings, taxalink.labeling.skweak_adapter; warnings.warn('x', FutureWarning)"
    assert "FutureWarning: x" in subprocess.getoutput(f'{sys.executable} -c "{program}"')
