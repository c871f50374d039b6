"""The registry of languages. Nothing else imports one.

A language is a package in this folder with a `LANGUAGE`, or one that another distribution offers
as an entry point in the group `taxalink.languages`.
"""

from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import iter_modules
from typing import cast

from taxalink.core import Language
from taxalink.errors import TaxalinkError

DEFAULT = "es"
_GROUP = "taxalink.languages"


def get_language(wanted: Language | str | None = None) -> Language:
    """By its code, in any case; with none, the default."""
    if isinstance(wanted, Language):
        return wanted
    code = (wanted or DEFAULT).strip().lower()
    bundled = [module.name for module in iter_modules(__path__)]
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
