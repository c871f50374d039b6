import gc
import weakref

import taxalink
from taxalink.support import memo


def test_a_sieve_tries_each_word_once_and_is_right_after_it_is_emptied(monkeypatch):
    monkeypatch.setattr(memo, "_MOST", 3)
    tried = []
    sieve = memo.Sieve.of(lambda word: tried.append(word) or word.isupper())
    assert [sieve.among({"A", "b"}), sieve.among({"A", "c"})] == [{"A"}, {"A"}]
    assert sorted(tried) == ["A", "b", "c"]
    assert [sieve.has_failed(word) for word in "Abz"] == [False, True, False]
    assert sieve.among({"A", "D", "b"}) == {"A", "D"}
    assert (sieve.has_failed("b"), sieve("A"), sieve("b")) == (False, True, False)


def test_a_word_is_remembered_and_a_blob_is_not():
    asked, blob = [], "A1+/" * 1000
    length = memo.memoized(lambda text: asked.append(text) or len(text))
    assert list(map(length, ["gato", blob, "gato", blob])) == [4, 4000, 4, 4000]
    assert asked == ["gato", blob, blob]


def test_no_cache_keeps_a_kb_that_is_done_with():
    pipeline = taxalink.load()
    pipeline.annotate("Creció Klebsiela pneumonie en sangre. Tiene un gato.")
    first = weakref.ref(pipeline.kb)
    del pipeline
    taxalink.load().annotate("Creció Klebsiela pneumonie en sangre.")  # the last note is kept
    gc.collect()
    assert first() is None
