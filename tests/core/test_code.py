import pytest
from hypothesis import given
from hypothesis import strategies as st

from taxalink.core import NO_CODE, Code
from taxalink.core.code import InvalidCodeError


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("562", "562"),
        ("H|2", "2|H"),
        (" 10239 |2||2759|2 ", "2|2759|10239"),
        ("_NOCODE_", "_NOCODE_"),
        ("_NOCODE_|65699", "65699|_NOCODE_"),
    ],
)
def test_order_spaces_and_empty_parts_mean_nothing(typed, written):
    assert str(Code.parse(typed)) == written


@pytest.mark.parametrize("text", ["", "|", "H", "OTHER", "2+3", "-2", "5.0", "²", "9" * 30])
def test_what_is_not_a_code(text):
    with pytest.raises(InvalidCodeError):
        Code.parse(text)


def test_narrower_is_another_code():
    assert Code.of(2).narrowed() == Code.parse("2|H") != Code.of(2)
    assert NO_CODE.narrowed() == NO_CODE


@given(st.frozensets(st.integers(1, 10**7), min_size=1), st.booleans(), st.booleans())
def test_codes_round_trip(taxids, narrower, unlisted):
    code = Code(taxids, narrower, unlisted)
    assert Code.parse(str(code)) == code
