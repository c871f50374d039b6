"""The registry of languages. Nothing else imports one.

A language is a package in this folder with a `LANGUAGE`, or one that another distribution offers
as an entry point in the group `taxalink.languages`.
"""

from collections.abc import Iterable
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import iter_modules
from typing import cast

from taxalink.core import Language
from taxalink.errors import TaxalinkError

DEFAULT = "es"
_GROUP = "taxalink.languages"
_LATIN = Path(__file__).with_name("la")  # names that every language sees; no note is read in it


def bundled_codes() -> list[str]:
    return [module.name for module in iter_modules(__path__) if module.ispkg]


def with_lexicons(codes: Iterable[str] = ()) -> list[Language]:
    """What the core KB is compiled from: Latin, and these languages or else every bundled one."""
    chosen = [get_language(code) for code in codes or bundled_codes()]
    languages = {each for language in chosen for each in (language, *language.bases)}
    return [Language(_LATIN), *sorted(languages, key=lambda language: language.code)]


def get_language(wanted: Language | str | None = None) -> Language:
    """By its code, in any case; with none, the default."""
    if isinstance(wanted, Language):
        return wanted
    code = (wanted or DEFAULT).strip().lower()
    bundled = bundled_codes()
    if code in bundled:
        language = import_module(f"{__name__}.{code}").LANGUAGE
    elif code in (offered := entry_points(group=_GROUP)).names:
        language = offered[code].load()
    else:
        known = ", ".join(sorted({*bundled, *offered.names}))
        raise TaxalinkError(
            f"no language has the code {code!r}. Use one of: {known}. In Python, language= also "
            "takes a Language."
        )
    return cast(Language, language)
