import random
from collections import Counter
from dataclasses import replace

import numpy as np
from tokenizers import Tokenizer, models

from taxalink import Document, Label
from taxalink.lexicon.note import Note
from taxalink.models import tags
from taxalink.models.examples import examples
from taxalink.models.features import Hint
from taxalink.models.recipe import load_recipe
from taxalink.models.swapping import swapped
from taxalink.models.tagger import _repeats
from taxalink.models.tags import TagSet
from taxalink.models.windows import Windows


def labelled(rules, text):
    return Document("", text, tuple(rules.annotate(text)))


def test_only_rare_names_are_hidden_and_silence_is_unsure(rules):
    document = labelled(rules, "Paciente con Gemella y quirmo")
    windows = Windows(Tokenizer(models.WordLevel({"?": 0}, "?")), 32)
    counts = Counter({"paciente": 100, "gemella": 1})
    (example,) = examples(
        windows,
        TagSet(),
        Note(document, rules.kb),
        document.mentions,
        document.mentions,
        counts,
        0.5,
    )
    recipe = replace(load_recipe(), blind_sentences=0, hidden_votes=1)
    votes, hints, _ = example.shown(recipe, random.Random(0))
    assert list(votes) == [TagSet().begin(Label.HUMAN), 0, 0, 0, 0]
    assert list(hints) == [Hint.PERSON, 0, Hint.UNUSUAL, 0, Hint.UNUSUAL]
    assert list(example.weights) == [1, 1, 1, 1, 0.5]
    assert np.allclose(example.targets[2, :2].sum(), 1)
    assert example.targets[2, 1] == np.float32(document.mentions[1].probability)


def test_a_rare_name_may_lose_only_its_last_words(rules):
    document = labelled(rules, "con Gemella morbillorum")
    windows = Windows(Tokenizer(models.WordLevel({"?": 0}, "?")), 32)
    (example,) = examples(
        windows,
        TagSet(),
        Note(document, rules.kb),
        document.mentions,
        document.mentions,
        Counter(),
        1,
    )
    recipe, rng = replace(load_recipe(), blind_sentences=0, hidden_votes=1), random.Random(0)
    assert {tuple(example.shown(recipe, rng)[0]) for _ in range(30)} == {(0, 0, 0), (0, 1, 0)}


def test_a_split_keeps_every_token_and_a_rare_name_whole(rules):
    document = labelled(rules, "Paciente que ayer tuvo una Gemella morbillorum en la herida")
    windows = Windows(Tokenizer(models.WordLevel({"?": 0}, "?")), 32)
    note, mentions = Note(document, rules.kb), document.mentions
    (whole,) = examples(windows, TagSet(), note, mentions, mentions, Counter(paciente=100), 1)
    parts = whole.split(1)
    assert [(p.window.tokens, p.routine) for p in parts] == [
        (range(4), True),
        (range(4, 8), False),
        (range(8, 10), True),
    ]
    assert np.array_equal(np.concatenate([p.targets for p in parts]), whole.targets)
    assert [p.rare for p in parts] == [[], [[1, 2, 3]], []]
    assert whole.split(0) == [whole]


def test_the_rules_are_overruled_only_by_the_margin_and_a_mention_at_a_time():
    votes, ends = np.array([[1, 0, 0, 0, 3, 0, 0], [0] * 7])
    odds = np.zeros((7, TagSet().size + 1), dtype=np.float32)
    odds[range(7), [1, 2, 2, 0, 0, 0, 1]] = [9, 4, 1, 9, 2, 9, 5]
    found = {m: list(tags.corrections(votes, ends, odds, m)) for m in (1, 3, 4.5, 6)}
    assert found == {
        1: [range(3), range(4, 5), range(6, 7)],
        3: [range(3), range(6, 7)],
        4.5: [range(6, 7)],
        6: [],
    }


def test_a_swap_keeps_offsets_and_the_clade(rules):
    document = labelled(rules, "Varón con un gato y Brucella; serología de hepatitis B y C.")
    (new,) = swapped([document], rules.kb, 1.0, random.Random(0))
    assert all(new.text[m.start : m.end] == m.text for m in new.mentions)
    man, cat, genus, *nested = (mention.text for mention in new.mentions)
    assert (man, nested) == ("Varón", ["hepatitis B", "hepatitis B y C"])
    assert {cat, genus}.isdisjoint(["gato", "Brucella"])
    assert rules.kb.is_under(rules.kb[cat], rules.kb["Metazoa"])
    assert rules.kb.is_under(rules.kb[genus], rules.kb["Bacteria"])


def test_a_new_name_is_treated_alike_within_a_note(rules):
    note = Note(Document("", "Un quirmo azul. El quirmo azul y el quirmo."), rules.kb)
    first = replace(rules.annotate("gato")[0], start=3, end=14, text="quirmo azul", voters=())
    assert [(m.start, m.text) for m in _repeats(note, [first])] == [(19, "quirmo azul")]
