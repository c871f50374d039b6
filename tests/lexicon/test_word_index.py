"""Tests of single words, and triggers of whole notes, which spare a function needless work."""

from dataclasses import replace

import pytest

import taxalink
from taxalink import Document, KnowledgeBase, labeling_function
from taxalink.kb import CORE
from taxalink.labeling.function import triggered_by
from taxalink.lexicon import word_index
from taxalink.lexicon.note import Note
from taxalink.lexicon.word_index import word_test


@pytest.fixture
def spanish(monkeypatch):
    """A KB of the test's own. The word tests that it registers end with it."""
    monkeypatch.setattr(word_index, "_TESTS", list(word_index._TESTS))
    with KnowledgeBase(CORE, "es") as kb:
        yield kb


def note(text, kb):
    return Note(Document("", text), kb)


def test_the_words_that_pass_are_flagged_in_order(spanish):
    note("Zorbo", spanish)  # a test may be registered after a word was seen
    is_zorbo = word_test(lambda kb, word: word.key == "zorbo")
    assert note("Zorbo, gato y ZÓRBO.", spanish).flagged(is_zorbo) == [0, 4]
    assert note("Un gato.", spanish).flagged(is_zorbo) == note("", spanish).flagged(is_zorbo) == []


def test_each_distinct_word_is_tested_once_and_no_mark_is(spanish):
    seen = []
    word_test(lambda kb, word: seen.append(word))
    note("de Zórbo, de 12.", spanish)
    note("(Zórbo) de", spanish)
    assert [word[:2] for word in seen] == [("de", "de"), ("Zórbo", "zorbo"), ("12", "12")]
    assert seen[0].frequency > seen[1].frequency


def test_each_language_has_its_own_answers(spanish):
    is_a_name = word_test(lambda kb, word: kb.named(word.key))
    assert note("perro puppy", spanish).flagged(is_a_name) == [0]
    assert note("perro puppy", spanish.in_language("en")).flagged(is_a_name) == [1]


def test_positions_count_the_tokens_after_run_together_words_are_cut(spanish):
    is_zorbo = word_test(lambda kb, word: word.key == "zorbo")
    read = note("Crece enEscherichia coli y zorbo.", spanish)
    assert "escherichia" in read.keys
    assert [read.keys[at] for at in read.flagged(is_zorbo)] == ["zorbo"]


@labeling_function("SPECIES", trusted=True)
def zorbo(doc, kb):
    """Any zorbo."""
    yield from doc.find("zorbo")


def test_a_trigger_changes_nothing_else_of_a_function():
    assert triggered_by(bool)(zorbo) == replace(zorbo, trigger=bool)
    assert zorbo.trigger is None


@pytest.mark.parametrize(("text", "expected"), [("Granja: un zorbo.", 1), ("Casa: un zorbo.", 0)])
def test_a_function_runs_only_on_a_note_that_passes_its_trigger(spanish, text, expected):
    asked = []

    def is_on_a_farm(doc):
        asked.append(doc)
        return "granja" in doc.keys

    triggered = triggered_by(is_on_a_farm)(zorbo)
    pipeline = taxalink.load(kb=spanish, lfs=[triggered])
    read, mentions = pipeline.read(text, context=False)
    assert (len(mentions), len(read.found(triggered)), len(asked)) == (expected, expected, 1)
    assert len(note(text, spanish).found(triggered)) == expected  # as when another builds on it
