"""The registry of languages. No other module imports a language directly.

A language is a package in this folder with a `LANGUAGE`, or one that another distribution offers as
an entry point in the group `taxalink.languages`. Any other detectable language is read without a
pack.
"""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoints, entry_points
from pkgutil import iter_modules
from typing import cast

from taxalink.core import Language
from taxalink.languages.detection import Detector
from taxalink.languages.foreign import detectable
from taxalink.languages.markers import LATIN
from taxalink.languages.without_pack import WithoutPack
from taxalink.support.errors import TaxalinkError

DEFAULT = "es"
_GROUP = "taxalink.languages"


@cache
def bundled_codes() -> list[str]:
    return [module.name for module in iter_modules(__path__) if module.ispkg]


def known_codes() -> set[str]:
    """Return the language codes that `get_language` accepts."""
    return {*bundled_codes(), *_offered().names, *detectable()}


def detect(text: str) -> tuple[Language, list[tuple[int, Language]]]:
    """Return a note's language and, if it mixes several, each passage's offset and language."""
    main, stretches = _detector()(text)
    return _built_in(main), [(start, _built_in(code)) for start, code in stretches]


def with_lexicons(codes: Iterable[str] = ()) -> list[Language]:
    """Return the languages to compile the core KB from: Latin, and these or all bundled ones."""
    chosen = [get_language(code) for code in codes or bundled_codes()]
    languages = {each for language in chosen for each in (language, *language.bases)}
    return [Language(LATIN), *sorted(languages, key=lambda language: language.code)]


def get_language(wanted: Language | str | None = None) -> Language:
    """Return the language with this code, in upper or lower case, or the default for None."""
    if isinstance(wanted, Language):
        return wanted
    code = (wanted or DEFAULT).strip().lower()
    if code in bundled_codes():
        return _built_in(code)
    if code in _offered().names:
        return cast(Language, _offered()[code].load())
    if code not in detectable():
        packs = ", ".join(sorted({*bundled_codes(), *_offered().names}))
        raise TaxalinkError(
            f"no language has the code {code!r}. Use one of: {packs}; or another language's "
            "two-letter code, such as pt. In Python, language= also takes a Language."
        )
    return _built_in(code)


@cache
def _built_in(code: str) -> Language:
    if code in bundled_codes():
        return cast(Language, import_module(f"{__name__}.{code}").LANGUAGE)
    return WithoutPack(code, [_built_in(each) for each in _packs()])


def _packs() -> list[str]:
    return list(dict.fromkeys((DEFAULT, *bundled_codes())))


def _offered() -> EntryPoints:
    return entry_points(group=_GROUP)


@cache
def _detector() -> Detector:
    return Detector(*map(_built_in, _packs()))
