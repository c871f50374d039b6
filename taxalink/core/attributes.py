"""What is known of a mention beyond its span, label and code."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from math import isfinite
from typing import Any, Generic, TypeVar

T = TypeVar("T")

JOIN = "+"  # between several values in a cell
EMPTY: tuple[object, ...] = (None, (), {})
"""The values that leave an attribute unset."""


class Attribute(Generic[T]):
    """An attribute's name and type, which tell every format how to write and read its values.

    On `Mention` it is also the property that gives the value.
    """

    def __init__(
        self,
        kind: type = str,
        *,
        values: Iterable[str] = (),
        several: bool = False,
        column: bool = True,
        name: str = "",
    ) -> None:
        """Declare an attribute.

        `kind` is str, int, float, bool or a StrEnum, and `values` may list the allowed values. With
        `several`, a value is a tuple. Without `column`, tables leave the attribute out.
        """
        self.name, self.kind, self.several, self.column = name, kind, several, column
        self.values = tuple(map(str, kind if issubclass(kind, StrEnum) else values))
        self._exact = {value: kind(value) for value in self.values} if issubclass(kind, str) else {}
        self.default: Any = () if several else None

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, mention: Any, owner: type | None = None) -> T:
        value: T = self if mention is None else self.of(mention)  # type: ignore[assignment]
        return value

    def of(self, mention: Any) -> Any:
        return mention.attributes.get(self.name, self.default)

    @property
    def cell_kind(self) -> type:
        return str if self.several or issubclass(self.kind, str) else self.kind

    def cell(self, value: Any) -> object:
        """Return the value as a table's cell holds it."""
        if self.several:
            return JOIN.join(map(str, value))
        return None if value is None else self.cell_kind(value)

    def parse(self, value: Any) -> Any:
        """Parse a value from a cell, JSON or a user's function. Raise ValueError or TypeError."""
        if value is None or (isinstance(value, str) and not value):
            return self.default
        if not self.several:
            return self._one(value)
        return tuple(map(self._one, value.split(JOIN) if isinstance(value, str) else value))

    def _one(self, value: Any) -> Any:
        if isinstance(value, str):
            if value in self._exact:  # as nearly all are
                return self._exact[value]
            if self.kind is str and not self.values:
                return str(value)
        elif isinstance(value, Iterable):
            raise TypeError
        if self.kind is bool and isinstance(value, str):
            return ("false", "true").index(value.strip().lower()) == 1
        if self.values:  # a spreadsheet may have changed its case
            value = self.values[[v.lower() for v in self.values].index(str(value).strip().lower())]
        parsed = self.kind(value)
        if isinstance(parsed, float) and not isfinite(parsed):
            return None
        if self.kind is int and parsed != float(value):
            raise ValueError
        return parsed


class KeyedAttribute(Attribute[Mapping[str, T]]):
    """An attribute with a value for each of several keys.

    It is an object in JSON. In a table it is written `oxacillin=R+vancomycin=S`.
    """

    def of(self, mention: Any) -> Any:
        return mention.attributes.get(self.name, {})

    def cell(self, value: Any) -> object:
        return JOIN.join(f"{key}={one}" for key, one in value.items())

    def parse(self, value: Any) -> Any:
        if isinstance(value, str) and value:
            value = (pair.split("=") for pair in value.split(JOIN))
        return {str(key).strip(): self._one(one) for key, one in dict(value or ()).items()}
