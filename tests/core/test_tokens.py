import pytest
from hypothesis import given
from hypothesis import strategies as st

from taxalink.core.tokens import Tokens, name_key


@pytest.mark.parametrize("name", ["VHS-1", "vhs1", "VHS  1", "(VHS) 1.", "V\u00adHŚ\u20111"])
def test_spellings_of_one_name_share_a_key(name):
    assert name_key(name) == "vhs 1"


@given(st.text())
def test_tokens_are_ordered_and_their_keys_have_no_space(text):
    tokens = Tokens(text)
    offsets = [offset for token in tokens for offset in (token.start, token.end)]
    assert offsets == sorted(offsets)
    assert all(token.key.split() == [token.key] for token in tokens)
    assert [i for sentence in tokens.sentences() for i in sentence] == [*range(len(tokens))]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Crece E. Coli. Se trata.", 2),
        ("Escherichia\r\ncoli", 1),
        ("Antecedentes\nVarón", 2),
        ("uno\r\n\r\notro", 2),
        ("37.5 grados", 1),
        ("", 0),
    ],
)
def test_sentences(text, count):
    assert len(Tokens(text).sentences()) == count
