"""What the KB holds."""

from dataclasses import dataclass
from typing import NamedTuple

from taxalink.corpus import Code

ROOT = 1
NCBI = "ncbi"
BUNDLED = "bundled"
SCIENTIFIC_NAME = "scientific name"
GENERA = "genera"  # the lexicon topic that lists the genera of medicine
# Name classes that cite a paper or a specimen, or that name something other than their taxon.
NOT_NAMES = frozenset({"authority", "type material", "in-part", "includes"})


@dataclass(frozen=True, slots=True)
class Taxon:
    taxid: int
    name: str
    rank: str
    parent: int
    division: str | None


class Kind(NamedTuple):
    name: str
    """NCBI's name class, or the lexicon's topic."""
    language: str | None
    source: str


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    code: Code
    kind: Kind
    ordinary: bool = False
    """It is also an ordinary word, so a note's context has to vouch for it."""

    @property
    def in_lexicon(self) -> bool:
        return self.kind.source != NCBI

    @property
    def is_scientific(self) -> bool:
        return self.kind.name == SCIENTIFIC_NAME


Lexicon = dict[Name, tuple[str, ...]]
"""Names, each with the keys that find it."""
