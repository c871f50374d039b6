"""A phrase's triggers never rule out a text that it matches."""

import json
from pathlib import Path

import pytest

from taxalink import Phrase
from taxalink.core.tokens import Tokens
from taxalink.languages import get_language

NOTES = Path(__file__).parents[2] / "benchmarks" / "notes"


@pytest.mark.parametrize(
    ("pattern", "matched", "ruled_out"),
    [
        ("Según guía", "segun - guia", "se gun la"),
        (r"(no )?descart\w+", "descartado", "no se redescarta"),
        (r"\w+itis|fiebre", "otitis", "itisa fiebres"),
        ("(bla ?)?kpc", "blakpc", "blak pc"),
        (r"ab{0,2}c( \d+){1,3}", "ac 1 2", "b 1"),
        (r"(?<!no\s)sol[oa](?= (x|y))", "sola x", "no x y"),
        (r"\( [-+] \)|\?", "( + )", "a"),
        ("(a|b|c|d|e|f) (uno|dos|tres|cuatro|cinco) (g|h|i)", "c dos i", "c doses i"),
    ],
)
def test_triggers_rule_out_a_text(pattern, matched, ruled_out):
    phrase = Phrase(pattern)
    assert phrase.anywhere.search(matched)
    assert phrase.may_be_in(set(matched.split()))
    assert not phrase.may_be_in(set(ruled_out.split()))


@pytest.mark.parametrize("pattern", [r"\d+", r"no|\w+", "(no)?", r"(a)\1", r"\x61", "(?#b)a"])
def test_a_pattern_with_no_literal_or_with_rare_syntax_may_be_in_any_text(pattern):
    assert Phrase(pattern).may_be_in({"z"})


@pytest.mark.parametrize(
    ("code", "notes"), [("es", "usual-genres"), ("en", "english"), ("ca", "catalan")]
)
def test_every_match_of_a_bundled_cue_has_a_trigger(code, notes):
    lines = (NOTES / f"{notes}.jsonl").read_text("utf-8").splitlines()
    text = " ".join(key for line in lines for key in Tokens(json.loads(line)["text"]).keys)
    cues = get_language(code).cues
    cues.check()
    for kind, phrase in cues.items():
        for match in {found[0] for found in phrase.anywhere.finditer(text)}:
            assert phrase.may_be_in(set(match.split())), (kind, match)
