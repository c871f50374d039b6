"""The resistance and enzymes of a strain that a user has named. The name's topic stores them."""

import re
from typing import NamedTuple, Self

from taxalink.core import Resistance

_KINDS = {str(kind): kind for kind in Resistance}
_ENZYME = re.compile(r"[A-Za-z][A-Za-z0-9-]+")
_GENE = re.compile(r"(?i)(mec|van) ?([a-z])")


class StrainTraits(NamedTuple):
    resistance: tuple[Resistance, ...]
    enzymes: tuple[str, ...] = ()

    @classmethod
    def of_topic(cls, topic: str) -> Self | None:
        """Read a topic such as "carbapenemase OXA-48". Return None for any other kind of topic."""
        words = topic.split()
        kinds = tuple(_KINDS[word.lower()] for word in words if word.lower() in _KINDS)
        enzymes = [word for word in words if word.lower() not in _KINDS]
        if not (kinds and words[0].lower() in _KINDS and all(map(_ENZYME.fullmatch, enzymes))):
            return None
        return cls(kinds, tuple(map(usual_spelling, enzymes)))

    @property
    def topic(self) -> str:
        """The kinds of resistance and then the enzymes, with spaces between."""
        return " ".join([*self.resistance, *self.enzymes])


def usual_spelling(enzyme: str) -> str:
    """Return an enzyme or a gene as results spell it: "OXA-48", "vanA"."""
    gene = _GENE.fullmatch(enzyme)
    return gene[1].lower() + gene[2].upper() if gene else enzyme.upper().replace(" ", "-")
