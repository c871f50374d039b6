"""The forms in which notes write a terminology's name.

A classification says "ANEMIA, NO ESPECIFICADA" or "losartán potásico" where a note says "anemia" or
"losartán". The patterns are model-written, for Spanish, Catalan and English.
"""

import re
from collections.abc import Iterator

from taxalink.kb.terms import LONGEST_ACRONYM, Scope, Synonym

_UNSPECIFIED = (
    r"no especifica[dt][ao]?s?|sin especificar|sin otra especificaci[oó]n"
    r"|unspecified|not otherwise specified"
)
_SALTS = (
    r"(?:di|mono)?s[oò]di(?:c[ao]?|um)|(?:di|mono)?sódic[ao]|pot[aáà]ss?i(?:c[ao]?|um)"
    r"|c[aáà]lci(?:c[ao]?|um)|(?:di)?(?:clor|brom)hidrato?|hidrocloruro|(?:di)?hydro(?:chlor|brom)ide"
    r"|(?:male|besil|besyl|mesil|mesyl|fumar|tartr|succin)at[eo]?"
)
# An ion is no drug without its partner.
_NO_ION = r"(?!\w+(?:uro|ato|ide|ate)\b|sodi|pota[s]|calci|magnesi)"
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), plain)
    for pattern, plain in (
        (rf",(?: \w+){{0,2}} (?:{_UNSPECIFIED})(?: \w+)?$| (?:{_UNSPECIFIED})$", ""),
        (r"^unspecified (?!.* of )", ""),
        (r"\s+(?:\([^()]*\)|\[[^][]*\])(?=$|[ ,])", ""),
        (rf"^{_NO_ION}(\w+),? (?:{_SALTS})(?: de)?$", r"\1"),
        (rf"^(?:{_SALTS}) de {_NO_ION}(\w+)$", r"\1"),
        (r"^(\w+) (?:y|and|i|con|with) (\w+|[aáà]cido? \w+|\w+ acid)$", r"\1-\2"),
        (r"(?<=[-/+])(?:[aáà]cido? (\w+)|(\w+) acid)$", r"\1\2"),
        (r"(?<=\w)['\u2019]s(?= )", ""),
        (r"(?<!\bde)(?= tipo \w{1,3}$)", " de"),
    )
]
_NUMERALS = dict(zip("1234", ("I", "II", "III", "IV"), strict=True))
_NUMERALS |= {roman: digit for digit, roman in _NUMERALS.items()}
_TYPE = re.compile(r"(?<=\b(?i:tipo|type) )(?:[1-4]|I{1,3}|IV)\b")
# ICD puts a synonym in square brackets, and many tables put an acronym in round ones.
_ASIDE = re.compile(rf"(?<=\w )(?:\[(\w[^][]{{3,}})\]|\(([A-Z]{{3,{LONGEST_ACRONYM}}})\))$")


def other_forms(name: Synonym, *, in_capitals: bool) -> Iterator[Synonym]:
    """Yield a name's other forms. In a table that is `in_capitals`, "ASMA" may be no acronym."""
    if not name.scope.implies_concept:
        return
    forms = [name.text]
    for pattern, plain in _REWRITES:
        if pattern.search(forms[-1]):
            forms += [pattern.sub(plain, form) for form in forms]
    if _TYPE.search(name.text):
        forms += [_TYPE.sub(lambda found: _NUMERALS[found[0]], form) for form in forms]
    if in_capitals and name.scope == Scope.PREFERRED:
        forms += [form.lower() for form in forms if len(form) <= LONGEST_ACRONYM]
    scope = Scope.SHORTENED if name.scope == Scope.PREFERRED else Scope.NARROW
    yield from (Synonym(form, scope, name.language) for form in forms if form != name.text)
    if aside := _ASIDE.search(name.text):
        yield Synonym(aside[1] or aside[2], Scope.NARROW, name.language)
