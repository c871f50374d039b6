"""The names that a language takes from others, as Catalan does from Spanish."""

from collections.abc import Iterable

from taxalink.core import Language, zipf
from taxalink.core.tokens import name_key
from taxalink.kb.records import BUNDLED, IMPORTED, LATIN_TOPICS, USER, Name

# In a language with no pack, a shorter word may well mean something else, so it is not borrowed.
_SHORTEST_BORROWED = 5


def usable(language: Language, names: Iterable[Name], key: str | None = None) -> list[Name]:
    """Return the names without those of other languages that this one does not borrow.

    It borrows a lender's name if no nearer language has its key, and any name of the user's, unless
    the name is ordinary or is a word in this language. `key` is the key that found all the names;
    without it, each name's own key is used.
    """
    names = [name for name in names if not _is_anothers_word(language, name, key)]
    for nearer, base in zip((language, *language.lenders), language.lenders, strict=False):
        taken = {key or name_key(name.text) for name in names if _is_of(nearer, name)}
        names = [
            name
            for name in names
            if not _is_of(base, name)
            or not (
                name.ordinary
                or (word := key or name_key(name.text)) in taken
                or _is_own_word(language, base, word)
                or not (language.has_pack or len(word) >= _SHORTEST_BORROWED or _is_acronym(name))
            )
        ]
    return names


def _is_anothers_word(language: Language, name: Name, key: str | None) -> bool:
    """Return whether a user's name is for another language, and may have another sense here."""
    _, code, source = name.kind
    # A list may give "Spanish" or "es-CL", which is no other language's code.
    if source not in (USER, IMPORTED) or len(code or "") != 2 or _is_acronym(name):
        return False
    if any(code == each.code for each in (language, *language.bases)):
        return False
    return name.ordinary or language.grammar.frequency(key or name.text) >= zipf.COMMON


def _is_acronym(name: Name) -> bool:
    return not name.text[1:].islower()


def _is_of(language: Language, name: Name) -> bool:
    topic, code, source = name.kind
    return source == BUNDLED and code == language.code and topic not in LATIN_TOPICS


def _is_own_word(language: Language, base: Language, word: str) -> bool:
    """Return whether a word is far commoner here than in the base, so may have another sense.

    "Res" is cattle in Spanish, and "nothing" in Catalan.
    """
    if " " in word or (here := language.grammar.bare_frequency(word)) < zipf.ORDINARY:
        return False
    return here > base.grammar.bare_frequency(word) + zipf.OWN_WORD_MARGIN
