"""Neither `Phrase.may_be_in` nor `PhraseIndex` rules out a phrase that matches."""

import json
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from taxalink import Document, Phrase
from taxalink.clinical.context.masked import MaskedText, Target
from taxalink.clinical.context.segments import Segments
from taxalink.core.phrase import PhraseIndex
from taxalink.lexicon.note import Note

TEXTS = [
    " ".join(words)
    for length in (1, 2, 3)
    for words in product(["a", "b", "ab", "ba", "abb", "-"], repeat=length)
]
ATOMS = ["a", "B", "á", "ab", " ", "a b", " ?", "b?", "a+", "-", ".", "[ab]", "[^a]", "[a-b]"]
ATOMS += ["[a ]", r"\w", r"\s", r"\b", r"\-", "$", "(?=a)", "(?<!b)", "(a|b|ab|ba|abb|-)"]
QUANTIFIERS = st.sampled_from(["?", "??", "*", "+", "{2}", "{0,2}", "{,1}"])
PATTERNS = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: (
        st.builds("{}{}".format, inner, inner)
        | st.builds("({}|{})".format, inner, inner)
        | st.builds("(?:{}){}".format, inner, QUANTIFIERS)
    ),
    max_leaves=6,
)


@settings(max_examples=300)
@given(PATTERNS)
def test_no_pattern_is_ruled_out_of_a_text_that_it_matches(pattern):
    index = PhraseIndex([phrase := Phrase(pattern)])
    for text in filter(phrase.anywhere.search, TEXTS):
        assert phrase.may_be_in(set(text.split())), text
        assert index.possible_in(text.split()) == {phrase}, text


@pytest.mark.parametrize(
    ("text", "possible"),
    [
        ("no", ["no"]),
        ("nota redescarta itisa", []),
        ("descartadisimamente una otitis", [r"descart\w+", r"\w+itis"]),
        ("antivacunas", [r"\w+vacun\w+"]),
    ],
)
def test_an_index_gives_only_the_phrases_with_a_trigger_in_the_text(text, possible):
    phrases = {each: Phrase(each) for each in ("no", r"descart\w+", r"\w+itis", r"\w+vacun\w+")}
    assert PhraseIndex(phrases.values()).possible_in(text.split()) == set(
        map(phrases.get, possible)
    )


@pytest.mark.parametrize(
    ("code", "genres"),
    [("es", ["usual-genres", "other-genres"]), ("en", ["english"]), ("ca", ["catalan"])],
)
def test_no_bundled_rule_or_cue_is_ruled_out_of_its_matches(root, core, code, genres):
    texts = [path.read_text("utf-8") for path in sorted((root / "examples").rglob("*.txt"))]
    texts.append((root / "examples" / "hospital.csv").read_text("utf-8"))
    for name in genres:
        lines = (root / "benchmarks" / "notes" / f"{name}.jsonl").read_text("utf-8").splitlines()
        texts += [json.loads(line)["text"] for line in lines[::5]]
    note = Note(Document("", "\n\n".join(texts)), core.in_language(code))
    context, cues = note.language.context, note.language.cues

    # The rules read a glossed text, in which the mentions are masked.
    targets = [Target(name.start, name.stop) for name in note.names()]
    masked = MaskedText(Segments(note), targets).text
    rules = [rule.cues for listed in context._rules.values() for rule in listed]
    matches = {(rule, masked[slice(*span)]) for rule in rules for span in rule.spans(masked)}
    assert len(matches) > 50
    for rule, match in matches:
        assert rule in context.index.possible_in(match.split()), match

    cues.check()
    folded = " ".join(note.keys)
    for kind, phrase in cues.items():
        for match in {found[0] for found in phrase.anywhere.finditer(folded)}:
            assert phrase.may_be_in(set(match.split())), (kind, match)
