"""What the KB holds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from taxalink.core import Code
from taxalink.support.errors import TaxalinkError

CORE = Path(__file__).parent / "data" / "core.sqlite"
ROOT = 1
BACTERIA, VIRUSES = Code.of(2), Code.of(10239)
# Where a name comes from.
NCBI, BUNDLED, IMPORTED, USER = "ncbi", "bundled", "imported", "user"
LEARNED = "learned"  # by a model, which keeps them in its own folder
SCIENTIFIC_NAME = "scientific name"
# The lexicon's topics for the Latin names of medically relevant taxa.
GENERA, SPECIES = "genera", "species"
LATIN_TOPICS = (GENERA, SPECIES)
DISEASES, DERIVED = "diseases", "derived"
DIAGNOSES = "diagnoses"  # which, unlike the diseases, never stand for their agent
# The topics of ward abbreviations and of enzymes, which name an organism only in context.
SHORTHAND, RESISTANCE = "shorthand", "resistance"
OWN_TOPIC = "common name"  # of a user's names
# The topics of microbes and the like, after which no colour, shape or person is named.
INVISIBLE_TOPICS = (
    "bacteria",
    "generic",
    "parasites",
    "viruses",
    DERIVED,
    DISEASES,
    GENERA,
    SPECIES,
)
# The topics that a labeling function may ask for. They are the same in every language.
TOPICS = frozenset(
    {"animals", "foods", "fungi", "people", "plants", "seafood", "vectors", OWN_TOPIC}
).union(INVISIBLE_TOPICS)

# Name classes that cite a paper or a specimen, or that name something other than their taxon.
NOT_NAMES = frozenset({"authority", "type material", "in-part", "includes"})


class NotInKbError(TaxalinkError):
    """An id or a name that this KB cannot resolve."""


class Taxon(NamedTuple):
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
    """Whether it is also an ordinary word, and so is tagged only with supporting context."""
    id: int = field(default=0, compare=False, repr=False)
    """Its row id. A topic's names keep the order of their file."""

    @property
    def in_lexicon(self) -> bool:
        return self.kind.source != NCBI

    @property
    def is_shorthand(self) -> bool:
        return self.kind.name in (SHORTHAND, RESISTANCE)

    @property
    def names_organism(self) -> bool:
        """Whether the name means an organism by itself, unlike shorthand or a diagnosis."""
        return not self.is_shorthand and self.kind.name != DIAGNOSES

    @property
    def is_disease(self) -> bool:
        return self.kind.name in (DISEASES, DIAGNOSES)

    @property
    def is_scientific(self) -> bool:
        return self.kind.name == SCIENTIFIC_NAME


Inflected = tuple[Name, list[str]]
"""A name, with the folded forms that find it."""


class Removal(NamedTuple):
    """One of NCBI's or the bundled names, taken out by the user; or a rejection's digest."""

    text: str
    code: Code | None
    """None for whatever code the name has."""
    source: str
