"""The words in `markers.toml`, and the Latin names, which belong to no language."""

import re
import tomllib
from functools import cache
from pathlib import Path

LATIN = Path(__file__).with_name("la")
"""The folder of the Latin names, which every language shares. No note is read as Latin."""

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
PARTICLES, PEOPLE, PLACES = (_LISTS[name].split() for name in ("particles", "people", "places"))
OWN_WORDS = {code: frozenset(words.split()) for code, words in _LISTS["unlisted"].items()}
CUES: dict[str, list[str]] = _LISTS["cues"]

_PACKS = {
    word: tuple(codes.split()) for codes, words in _LISTS["packs"].items() for word in words.split()
}
_ENDINGS = tuple(word[1:] for word in _PACKS if word.startswith("*"))
_PUNCTUATION = ".,;:!?()[]{}\"'*"


def packs_with(word: str) -> tuple[str, ...]:
    """Return the codes of the packs that a word is a marker of, ignoring punctuation around it."""
    word = word.lower().strip(_PUNCTUATION).replace("\N{MINUS SIGN}", "-")
    if word.endswith(_ENDINGS):
        word = "*" + max(filter(word.endswith, _ENDINGS), key=len)
    return _PACKS.get(word, ())


@cache
def shared_words() -> frozenset[str]:
    """Return, in lower case, the words that say nothing of a note's language."""
    names = "\n".join(path.read_text("utf-8") for path in (LATIN / "lexicon").glob("*.tsv"))
    latin = re.findall("[a-z]+", re.sub("#.*", "", names).lower())
    return frozenset([*latin, *_LISTS["shared"].split()])
