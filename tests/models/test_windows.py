import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from taxalink import Document, Label, Mention
from taxalink.lexicon.note import Note
from taxalink.models import tags
from taxalink.models.passages import passages
from taxalink.models.windows import Windows, batches, peaks


@pytest.fixture
def windows():
    """A byte-level tokenizer, as RoBERTa's is, that comes with truncation switched on."""
    alphabet = ["<s>", "</s>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE({piece: n for n, piece in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 1), ("<s>", 0))
    tokenizer.enable_truncation(4)
    return Windows(tokenizer, 30)


@pytest.mark.parametrize("text", ["", "Un gato. Otro.", "uno dos " * 500, "x" * 5000 + " gato 😀"])
def test_each_token_is_tagged_by_exactly_one_window(core, windows, text):
    note = Note(Document("", text), core)
    cut = list(windows.of(note))
    assert [token for window in cut for token in window.tokens] == [*range(len(note.tokens))]
    for window in cut:
        assert len(window.pieces) <= 30
        assert (window.pieces[0], window.pieces[-1]) == (0, 1)
        assert list(window.owners[window.heads]) == list(window.tokens)


def test_context_comes_from_the_sentences_around(core, windows):
    note = Note(Document("", "A b. C d. E f."), core)
    wide = Windows(windows.tokenizer, 64, context=4)
    _, middle, _ = wide.of(note)
    assert (middle.tokens, sorted(set(middle.owners))) == (range(3, 6), [-1, *range(1, 8)])


@pytest.mark.parametrize(
    ("sentence", "reach", "read"),
    [
        ("....?....", 1, "   ###   "),
        ("?.......?", 2, "###   ###"),
        ("..?...?..", 1, " ### ### "),
        ("..?..?...", 1, " ######  "),
        (".MMM.?.M.", 1, " ####### "),
        ("MM..?..MM", 1, "   ###   "),
        ("....?....", 0, "#########"),
        ("...MM....", 3, "         "),
    ],
)
def test_a_passage_is_around_a_doubt_and_cuts_no_mention(sentence, reach, read):
    tokens = np.array(list(sentence))
    found = [at for part in passages(tokens == "?", tokens == "M", reach) for at in part]
    assert found == [at for at, mark in enumerate(read) if mark == "#"]


def test_a_cropped_window_is_that_of_its_words_alone(core, windows):
    (whole,), (alone,) = (windows.of(Note(Document("", t), core)) for t in ("a bc def g", "bc def"))
    part = whole.cropped(range(1, 3))
    assert (list(part.pieces), part.heads) == (list(alone.pieces), alone.heads)
    assert list(part.owners[part.heads]) == list(part.tokens) == [1, 2]


def test_a_token_has_the_highest_value_of_its_own_pieces(core, windows):
    cut = list(windows.of(Note(Document("", "uno dos " * 9), core)))
    owners = np.concatenate([window.owners for window in cut])
    values = np.where(owners < 0, 99, owners).astype(np.float32)
    assert len(cut) > 1
    assert np.concatenate(peaks(cut, values)).tolist() == [*range(18)]


def test_batches_keep_to_their_budget():
    assert batches([5, 30, 4, 5, 9], budget=15) == [[2, 0, 3], [4], [1]]
    assert batches([5, 30, 4, 5, 9], budget=200, padding=12) == [[2, 0, 3, 4], [1]]


TAGS = ("O", "B-SPECIES", "I-SPECIES", "B-HUMAN", "I-HUMAN")  # as in every stored model


def decoded(core, text, names):
    note = Note(Document("", text), core)
    odds = np.eye(len(TAGS), len(TAGS) + 1)[[TAGS.index(name) for name in names]]
    return [
        m.text for sentence in note.sentences for m in tags.TagSet().decode(note, sentence, odds)
    ]


def test_decoding_drops_closing_punctuation_and_stops_at_a_sentence(core):
    inside = ["I-SPECIES"]
    assert decoded(core, "( gato pardo. Perro", inside * 5) == ["gato pardo", "Perro"]
    assert decoded(core, "virus (VIH) , gram +", [*inside * 4, "O", *inside * 2]) == [
        "virus (VIH)",
        "gram +",
    ]
    assert decoded(core, "a b c", ["B-HUMAN", "B-HUMAN", "I-SPECIES"]) == ["a", "b", "c"]


def test_encoding_marks_a_nested_end_and_ignores_a_bom(core):
    note = Note(Document("", "\ufeffVarón hepatitis B y C"), core)
    spans = [(0, 6, Label.HUMAN), (7, 18, Label.SPECIES), (7, 22, Label.SPECIES)]
    encoded, ends = tags.TagSet().encode(note, [Mention(*span, "") for span in spans])
    assert list(ends) == [0, 0, 1, 0, 0]
    names = [TAGS[tag] for tag in encoded]
    assert names == ["B-HUMAN", "B-SPECIES", "I-SPECIES", "I-SPECIES", "I-SPECIES"]
