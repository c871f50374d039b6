"""The bundled names that a language borrows from its base, as Catalan does from Spanish."""

from collections.abc import Iterable

from taxalink.core import Language, zipf
from taxalink.core.tokens import name_key
from taxalink.kb.records import BUNDLED, LATIN_TOPICS, Name


def usable(language: Language, names: Iterable[Name], key: str | None = None) -> list[Name]:
    """The names, less those of a base that the language does not borrow.

    It borrows one for a key that no nearer language has, unless the name is ordinary or is a word
    of its own. `key` is the one that found them all; without it, each name's own counts.
    """
    names = list(names)
    for nearer, base in zip((language, *language.bases), language.bases, strict=False):
        taken = {key or name_key(name.text) for name in names if _is_of(nearer, name)}
        names = [
            name
            for name in names
            if not _is_of(base, name)
            or not (
                name.ordinary
                or (word := key or name_key(name.text)) in taken
                or _is_own_word(language, base, word)
            )
        ]
    return names


def _is_of(language: Language, name: Name) -> bool:
    topic, code, source = name.kind
    return source == BUNDLED and code == language.code and topic not in LATIN_TOPICS


def _is_own_word(language: Language, base: Language, word: str) -> bool:
    """Whether a word is far commoner here than in the base, and so is likely to have another sense.

    "Res" is cattle in Spanish, and "nothing" in Catalan.
    """
    if " " in word or (here := language.grammar.bare_frequency(word)) < zipf.ORDINARY:
        return False
    return here > base.grammar.bare_frequency(word) + zipf.OWN_WORD_MARGIN
