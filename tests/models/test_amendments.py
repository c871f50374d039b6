import numpy as np
import pytest

from taxalink import Document, Label, Mention, Note
from taxalink.models.amendments import Thresholds, amended
from taxalink.models.tags import TagSet

DRUG = Label("DRUG")


@pytest.fixture
def amend(core):
    """Words are written as `word/B.9`: the tagger's tag and its probability. `!` marks a vote."""

    def run(written):
        parts = [part.partition("/") for part in written.split()]
        note = Note(Document("", " ".join(word.strip("!") for word, _, _ in parts)), core)
        shares, by_rules = np.full((len(parts), 4), 1e-6, dtype=np.float32), []
        for at, (word, _, tag) in enumerate(parts):
            shares[at, "OBI".index(tag[:1] or "O")] = probability = float(tag[1:] or 1)
            shares[at, 0] += 1 - probability
            if word.startswith("!"):
                by_rules.append(Mention(*note.tokens[at][:2], DRUG, word[1:]))
        found = amended(note, by_rules, np.log(shares), TagSet([DRUG]), Thresholds(0.8, 0.1))
        return [mention.text for mention in found]

    return run


@pytest.mark.parametrize(
    ("written", "found"),
    [
        ("toma zorabol/B.9 y quiledal/B.7", ["zorabol"]),
        ("toma ácido/B.9 zorábico/I.8", ["ácido zorábico"]),
        ("toma zorabol/B.99 quiledal/B.99", ["zorabol", "quiledal"]),
        ("toma zorabol/B.99 y más zorabol/B.2", []),
        ("toma agua/B.9 y ZBX/B.9", []),
        ("toma zorabol/B.99 -/I.6", []),
    ],
)
def test_a_name_is_added_only_if_the_tagger_is_sure_of_it_throughout_the_note(
    amend, written, found
):
    assert amend(written) == found


@pytest.mark.parametrize(
    ("written", "found"),
    [
        ("con !terapia/B.01 y !zorabol/B.3", ["zorabol"]),
        ("con !zorabol/B.01 y !zorabol/B.9", ["zorabol", "zorabol"]),
        ("con !zorabol/B.99 forte/I.99", ["zorabol"]),
    ],
)
def test_a_vote_stands_unless_the_tagger_denies_its_name(amend, written, found):
    assert amend(written) == found
