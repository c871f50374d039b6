"""Reading the edits that a user has made to a KB."""

from dataclasses import dataclass
from typing import Self

from taxalink.core import Code
from taxalink.core.tokens import name_key
from taxalink.kb.database import Database
from taxalink.kb.name_index import NameIndex
from taxalink.kb.records import IMPORTED, USER, Inflected, Name, Removal
from taxalink.kb.taxonomy import Taxonomy


@dataclass(frozen=True)
class Edits:
    """The names that a user added or imported, and their removals and rejections."""

    names: list[Name]
    removals: list[Removal]

    @classmethod
    def of(cls, database: Database) -> Self:
        removed = [
            Removal(text, Code.parse(code) if code else None, source)
            for text, code, source in sorted(database.run("SELECT * FROM removals"))
        ]
        return cls(NameIndex(Taxonomy(database)).lexicon(USER, IMPORTED), removed)


def edits_to_carry(database: Database) -> tuple[list[Inflected], list[Removal]]:
    """Return the user's names, with their stored plurals, and removals, to repeat in a new KB."""
    edits = Edits.of(database)
    stored = NameIndex(Taxonomy(database)).with_keys(edits.names)
    # A name's own key is made anew, as another release may have folded its text differently.
    keyed = [(name, [*dict.fromkeys([*forms, name_key(name.text)])]) for name, forms in stored]
    return keyed, edits.removals
