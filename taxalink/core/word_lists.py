"""How common words are, from wordfreq's lists.

Its files are read directly, in the format that `wordfreq.read_cBpack` documents: importing it and
using its loader takes twice as long, which is a quarter of a short run.
"""

import gzip
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from itertools import repeat
from math import log10
from pathlib import Path

import msgpack


def has_word_list(code: str) -> bool:
    return _path("small", code).is_file()


@cache
def word_list(code: str, *, short: bool = False) -> Mapping[str, float]:
    """Return a language's words with their Zipf frequencies. `short` omits the rarer ones."""
    if not has_word_list(code):
        return {}
    if not short and not _path("large", code).is_file():
        return word_list(code, short=True)
    packed = _path("small" if short else "large", code).read_bytes()
    _, *bins = msgpack.unpackb(gzip.decompress(packed))
    words: dict[str, float] = {}
    for centibels, alike in enumerate(bins):
        words.update(zip(alike, repeat(9 + log10(10 ** (-centibels / 100)))))
    return words


def _path(size: str, code: str) -> Path:
    return _folder() / f"{size}_{code}.msgpack.gz"


@cache
def _folder() -> Path:
    spec = find_spec("wordfreq")
    assert spec
    return Path(str(spec.origin)).with_name("data")
