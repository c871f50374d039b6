"""The usual headings of the columns that say whose a note is, and when and where it was made."""

import re
from collections.abc import Iterable

from taxalink.core.tokens import name_key, token_key
from taxalink.support.memo import memoized

PATIENT, DATE, WARD = "patient", "date", "ward"

# For each role, patterns of folded headings, the most certain first.
_HEADINGS = {
    PATIENT: (
        r"nhc|mrn|nhs( number)?|cip|nuhsa|(n|no|num|numero)? ?(de )?(historia( clinica)?|hc)"
        r"|(patient|person|subject) ?(id|no|number)|(id|cod|codigo) ?(de |del )?pacien?te?"
        r"|paciente id|(id|cod|codigo) ?(de |del )?enfermo",
        r"patient|paciente?",
    ),
    DATE: (
        r"(fecha|data|f) (de )?(la )?(toma|muestra|extraccion|recogida|mostra)( de muestra)?"
        r"|(sample|specimen|spec|collection) date|date collected|collected",
        r"date|fecha|data|(note|report) date(time)?|fecha (de )?(la )?(nota|informe|peticion)",
    ),
    WARD: (
        r"ward|unidad|unitat|planta|unit|sala",
        r"(servicio|servei|unidad)( \w+)?|service|department|location",
    ),
}


def column_for(role: str, headings: Iterable[str]) -> str | None:
    """Return the heading that most likely has a role, if any has."""
    keys = {heading: name_key(heading) for heading in headings}
    found = (h for tier in _HEADINGS[role] for h, key in keys.items() if re.fullmatch(tier, key))
    return next(found, None)


def role_of(heading: str) -> str | None:
    return next((role for role in _HEADINGS if column_for(role, [heading])), None)


@memoized
def cell_key(cell: str) -> str:
    """Return a cell as it is compared: without case, accents, or the zeros that Excel drops."""
    if (cell := cell.strip()).isdecimal():
        return cell.lstrip("0") or "0"
    return " ".join(cell.lower().split() if cell.isascii() else map(token_key, cell.split()))
