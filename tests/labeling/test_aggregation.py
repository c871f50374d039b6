import pytest

from taxalink import Code, Document
from taxalink.labeling import es
from taxalink.labeling.aggregation import Weights, resolve
from taxalink.labeling.function import collect_votes, labeling_function
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span
from taxalink.labeling.weak import Aggregator, label_notes


def function(name, label, *spans):
    def rule(doc, kb):
        return [span for span in spans if span.stop <= len(doc.tokens)]

    rule.__name__ = name
    return labeling_function(label)(rule)


def labelled(core, functions, aggregator, copies=1):
    notes = [Document(str(n), "a b c d e f g h") for n in range(copies)] + [Document("none", "")]
    documents = label_notes(notes, core, functions, aggregator).documents
    assert documents[-1].mentions == ()
    return [(mention.text, mention.label) for mention in documents[0].mentions]


@pytest.mark.parametrize("aggregator", Aggregator)
@pytest.mark.parametrize("copies", [1, 30])
def test_silence_does_not_outvote_a_specialist(core, aggregator, copies):
    common = [function(f"common{n}", "SPECIES", Span(0, 1)) for n in range(8)]
    functions = [*common, function("specialist", "SPECIES", Span(4, 6)), function("mute", "HUMAN")]
    assert labelled(core, functions, aggregator, copies) == [("a", "SPECIES"), ("e f", "SPECIES")]


@pytest.mark.parametrize("aggregator", [Aggregator.HMM, Aggregator.VOTE])
def test_the_label_with_more_support_wins(core, aggregator):
    labels = ["HUMAN", "HUMAN", "HUMAN", "SPECIES"]
    functions = [function(f"f{n}", label, Span(2, 3)) for n, label in enumerate(labels)]
    assert labelled(core, functions, aggregator, 10) == [("c", "HUMAN")]


@pytest.mark.parametrize("aggregator", Aggregator)
@pytest.mark.parametrize("order", [1, -1])
def test_nesting_survives_in_any_order(core, aggregator, order):
    spans = [Span(1, 3, nested=True), Span(1, 5), Span(4, 6)][::order]
    found = labelled(core, [function("f", "SPECIES", *spans)], aggregator)
    assert [text for text, _ in found] == ["b c", "b c d e"]


def test_a_doubted_extension_leaves_the_shorter_mention(core):
    note = Note(Document("", "a b c"), core)
    short = function("short", "SPECIES", Span(0, 1, Code.of(2)))
    votes = collect_votes(note, [short, function("long", "SPECIES", Span(0, 3))])
    (mention,) = resolve(note, votes, Weights({"short": 0.9, "long": 0.2}).beliefs(votes))
    assert (mention.text, mention.code, mention.voters) == ("a", Code.of(2), ("short",))
    assert mention.probability == pytest.approx(1 - 0.1 * 0.8)


def test_notes_with_no_vote_at_all(core):
    assert label_notes([Document("a", "Nada.")], core, es.FUNCTIONS).documents[0].mentions == ()


def test_every_function_has_a_bundled_weight():
    assert set(Weights.load(es.WEIGHTS).by_function) == {f.name for f in es.FUNCTIONS}


@pytest.mark.parametrize("aggregator", Aggregator)
def test_label_agrees_with_annotate_and_prints_nothing_else(cli, root, aggregator):
    notes = root / "examples" / "notes"
    result = cli("label", notes, "--aggregator", aggregator)
    assert result.out == cli("annotate", notes).out
    assert result.err == f"Notes: 3. Mentions: 31 by {aggregator}, 31 by union.\n"
