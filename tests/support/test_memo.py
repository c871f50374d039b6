import gc
import weakref

import taxalink
from taxalink.support import memo


def test_a_full_cache_is_emptied(monkeypatch):
    monkeypatch.setattr(memo, "_MOST", 2)
    asked = []
    upper = memo.memoized(lambda word: asked.append(word) or word.upper())
    assert "".join(map(upper, "abacca")) == "ABACCA"
    assert "".join(asked) == "abca"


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
