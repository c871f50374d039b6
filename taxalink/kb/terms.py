"""What a terminology holds: the concepts and names of one of the user's labels."""

import re
from enum import StrEnum
from typing import NamedTuple

from taxalink.core import Code
from taxalink.core.tokens import name_key
from taxalink.support.memo import memoized

LOADED = "loaded"  # as the source of a name that came from the terminology's file
LONGEST_ACRONYM = 5  # characters

# What SNOMED CT and ICD add to a name, and no note writes.
_TAGS = re.compile(
    r"\s*\((?:disorder|finding|situation|substance|product|procedure|morphologic abnormality)\)"
    r"|,? (?:NOS|NEOM|SAI)\b|^\[[A-Z]\]|\s*\[Ambiguous\]"
)
# The letter that American spelling drops: anaemia, oedema, diarrhoea, tumour.
_BRITISH = re.compile(r"[ao](?=e(?:a|[a-z]{2}))|(?<=[a-z]{3}o)u(?=r(?:s|al)?$)")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ies|es|s|a|e|o|y|as|os|is|ia|ias)$")


class Scope(StrEnum):
    """How a name relates to its concept. Most are OBO's."""

    PREFERRED = "preferred"
    EXACT = "exact"
    SHORTENED = "shortened"
    """The preferred name as notes write it, such as "anemia" for "anemia, unspecified"."""
    NARROW = "narrow"
    RELATED = "related"
    BROAD = "broad"

    @property
    def implies_concept(self) -> bool:
        """Whether a note that has such a name speaks of the concept."""
        return self not in (Scope.RELATED, Scope.BROAD)


class Synonym(NamedTuple):
    text: str
    scope: Scope = Scope.EXACT
    language: str | None = None


class Concept(NamedTuple):
    """A concept as a file gives it."""

    code: str
    name: str
    place: str
    """For messages: the file and the line."""
    parents: tuple[str, ...] = ()
    synonyms: tuple[Synonym, ...] = ()
    former_codes: tuple[str, ...] = ()
    obsolete: bool = False
    replaced_by: str | None = None


class TermName(NamedTuple):
    """A stored name. One of the user's may have no code."""

    text: str
    code: Code | None
    scope: Scope
    language: str | None
    source: str
    ordinary: bool = False


def term_key(text: str) -> str:
    """Return a name's folded words, without a coding system's tags."""
    return name_key(_TAGS.sub("", text)) or name_key(text)


@memoized
def stem(word: str) -> str:
    """Return a folded word, in American spelling, without an ending that may vary."""
    return _ENDING.sub("", in_american(word))


def in_american(word: str) -> str:
    return _BRITISH.sub("", word)


def stems(key: str) -> str:
    return " ".join(map(stem, key.split()))
