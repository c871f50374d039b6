"""`find --where`: conditions on any attribute, drug or kept column."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from taxalink.clinical.cohorts.criteria import enzymes_of
from taxalink.clinical.lab.drugs import drug_called
from taxalink.core import Attribute, Document, Mention
from taxalink.formats.record import RecordLayout
from taxalink.formats.roles import cell_key
from taxalink.formats.table import heading_key
from taxalink.support.errors import TaxalinkError

Where = Mapping[str, object] | Iterable[str] | str | None
Values = Callable[[Document, Mention], Iterable[object]]

_FIELDS: dict[str, Values] = {
    "filename": lambda note, m: [note.name],
    "language": lambda note, m: [note.language],
    "enzymes": lambda note, m: enzymes_of(m),
    **{
        name: lambda note, m, name=name: [getattr(m, name)]
        for name in ("text", "label", "code", "reason")
    },
}


def parsed(where: Where) -> dict[str, list[str]]:
    """Return the values that each name may have."""
    found: dict[str, list[str]] = {}
    if isinstance(where, Mapping):
        for name, given in where.items():
            found[name] = list(
                map(str, given if isinstance(given, list | tuple | set) else [given])
            )
        return found
    for condition in [where] if isinstance(where, str) else where or ():
        name, sign, value = condition.partition("=")
        if not (sign and name.strip()):
            raise TaxalinkError("--where takes a name and a value, such as ward=UCI.")
        found.setdefault(name.strip(), []).append(value)
    return found


class Conditions:
    """A mention must meet the condition on every name, by any of that name's values."""

    def __init__(
        self,
        given: Mapping[str, list[str]],
        layout: RecordLayout,
        kept: Callable[[str], str | None],
    ) -> None:
        columns = {name: kept(name) for name in given}
        keys = {name: set(map(cell_key, wanted)) for name, wanted in given.items()}
        self._cells = [(column, keys[name]) for name, column in columns.items() if column]
        self._tests = [
            (_values(name, given[name], layout), keys[name]) for name in given if not columns[name]
        ]

    def hold_of_note(self, note: Document) -> bool:
        """Return whether a note meets the conditions on kept columns."""
        return all(cell_key(note.metadata.get(name) or "") in keys for name, keys in self._cells)

    def hold(self, note: Document, mention: Mention) -> bool:
        """Return whether a mention meets the other conditions."""
        return all(
            any(
                cell_key("" if v is None else str(v)) in wanted
                for v in [*values(note, mention)] or [None]
            )
            for values, wanted in self._tests
        )


def _values(name: str, wanted: list[str], layout: RecordLayout) -> Values:
    if field := _FIELDS.get(key := heading_key(name)):
        return field
    for attribute in (each for each in layout.attributes if heading_key(each.name) == key):
        if attribute.values and {*map(cell_key, wanted)} - {"", *map(cell_key, attribute.values)}:
            raise TaxalinkError(f"--where {attribute.name} takes: {', '.join(attribute.values)}.")
        return lambda note, m: _of(attribute, m)
    if drug := drug_called(name):
        return lambda note, m: [m.susceptibilities.get(drug.name)]
    names = [*layout.kept, *(attribute.name for attribute in layout.findings)]
    raise TaxalinkError(f"--where knows no {name!r}. Give a drug, or one of: {', '.join(names)}.")


def _of(attribute: Attribute[Any], mention: Mention) -> Iterable[object]:
    value = attribute.of(mention)
    if isinstance(value, Mapping):
        return [f"{key}={each}" for key, each in value.items()]
    return value if attribute.several else [value]
