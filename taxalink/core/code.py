"""What a mention is linked to."""

import re
from dataclasses import dataclass, replace
from typing import Self

from taxalink.support.errors import TaxalinkError

_NARROWER = "H"
_UNLISTED = "_NOCODE_"
_TAXID = re.compile(r"[0-9]{1,18}")  # more digits than that do not fit an SQLite integer


class InvalidCodeError(TaxalinkError):
    """The text is not a code."""


@dataclass(frozen=True, slots=True)
class Code:
    """A set of taxids, written `562`, `2|H`, `2|2759|10239` or `_NOCODE_`; or a term's code."""

    taxids: frozenset[int]
    narrower: bool = False
    """`|H`: NCBI lacks the concept, and the taxids are its parent."""
    unlisted: bool = False
    """`_NOCODE_`: one member, or the only one, has no place in NCBI Taxonomy."""
    term: str = ""
    """The code in a terminology other than NCBI's, such as `DOID:1287`. It then has no taxids."""
    label: str = ""
    """The label whose terminology has the term."""

    @classmethod
    def of_term(cls, label: str, term: str) -> Self:
        return cls(frozenset(), term=term, label=str(label))

    @classmethod
    def of(cls, *taxids: int) -> Self:
        return cls(frozenset(taxids))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a code. Order, repeats, spaces and empty parts carry no meaning."""
        if not cls.is_valid(text):
            raise InvalidCodeError("not a code. Write one like 562, 2|H, 2|2759|10239 or _NOCODE_.")
        parts = _parts(text)
        taxids = frozenset(map(int, parts - {_NARROWER, _UNLISTED}))
        return cls(taxids, _NARROWER in parts, _UNLISTED in parts)

    @staticmethod
    def is_valid(text: str) -> bool:
        members = _parts(text) - {_NARROWER}
        return bool(members) and all(map(_TAXID.fullmatch, members - {_UNLISTED}))

    @property
    def taxid(self) -> int | None:
        """The taxon itself, if this code is one plain taxid."""
        plain = len(self.taxids) == 1 and not self.narrower and not self.unlisted
        return min(self.taxids) if plain else None

    def narrowed(self) -> Self:
        """Return the `|H` (narrower) concept under this code."""
        return replace(self, narrower=True) if self.taxids else self

    def __or__(self, other: "Code") -> "Code":
        return Code(
            self.taxids | other.taxids,
            self.narrower or other.narrower,
            self.unlisted or other.unlisted,
        )

    def __str__(self) -> str:
        flags = [_UNLISTED] * self.unlisted + [_NARROWER] * self.narrower
        return self.term or "|".join([*map(str, sorted(self.taxids)), *flags])

    def __repr__(self) -> str:
        if self.term:
            return f"Code.of_term({self.label!r}, {self.term!r})"
        return f"Code.parse('{self}')"


def _parts(text: str) -> set[str]:
    return {part.strip() for part in text.split("|")} - {""}


NO_CODE = Code(frozenset(), unlisted=True)
HOMO_SAPIENS = Code.of(9606)
