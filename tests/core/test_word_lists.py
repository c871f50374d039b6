from math import log10

import pytest
import wordfreq

from taxalink.core.word_lists import has_word_list, word_list


@pytest.mark.parametrize(("code", "short"), [("ca", False), ("ca", True), ("ro", False)])
def test_a_list_is_what_wordfreq_gives(code, short):
    shares = wordfreq.get_frequency_dict(code, "small" if short else "best")
    assert word_list(code, short=short) == {word: 9 + log10(s) for word, s in shares.items()}


def test_every_language_of_wordfreq_is_found_and_no_other():
    assert all(map(has_word_list, wordfreq.available_languages()))
    assert not has_word_list("gl")
    assert word_list("gl") == {}
