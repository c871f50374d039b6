"""The names by which the page of notes can be searched.

The page has no KB. So each name that could find something in its notes is resolved beforehand,
by the code that resolves `find --under`.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache

from taxalink.clinical.cohorts.criteria import (
    Strain,
    enzymes_of,
    read_alone,
    strain_called,
    taxa_called,
)
from taxalink.core import Code, Mention
from taxalink.core.tokens import name_key
from taxalink.kb import Store
from taxalink.kb.records import BACTERIA, NOT_NAMES, RESISTANCE
from taxalink.kb.records import Name as StoredName
from taxalink.reports.tree import Name, Tree
from taxalink.support.errors import TaxalinkError

_LONGEST_STRAIN = 4  # The most words in a note's own name for a strain.
_LONGEST_PLURAL = 2  # Longer names have too many plurals to put in the page.


class TaxonNames:
    """The groups of mentions that names stand for. Most groups have their code as their id."""

    def __init__(self, kb: Store, tree: Tree, mentions: Sequence[Mention]) -> None:
        self._kb, self._tree = kb, tree
        self.groups: dict[str, tuple[Code, set[Name]]] = {
            str(node): (Code.of(node), tree.held[node]) for node in sorted(tree.parents)
        }
        """The code of each group, and the mentions that it holds. The tree's nodes come first."""
        self.keys: dict[str, str] = {}
        """The group that each folded name stands for."""
        self.strains: dict[str, Strain] = {}
        """The resistance that some of those names, such as "sarm", ask for as well."""
        self._group_ids: dict[tuple[Code, ...], str | None] = {}
        names = list(self._related_names(mentions))
        with _quietly():
            for name in names:
                self._add(name.text, may_be_strain=self._speaks_of_resistance(name))
            for text in _words_for_strains(mentions):
                self._add(text, may_be_strain=True)
            for node in tree.parents:
                if kb.rank(node) == "species":
                    genus, _, epithet = kb.describe(node).partition(" ")
                    self._add(f"{genus[0]}. {epithet}", may_be_strain=False)
            for name in names:
                self._add_plurals(name)

    def _related_names(self, mentions: Sequence[Mention]) -> Iterator[StoredName]:
        """Yield the names, in every language, of the notes' taxa, their ancestors and strains."""
        kb = self._kb
        coded = {taxid for m in mentions if m.code for taxid in m.code.taxids}
        above = set().union(*map(self._tree.ancestors, coded.union(self._tree.parents)))
        is_related = cache(lambda code: not above.isdisjoint(kb.current(code).taxids))
        for taxid in sorted(above):
            names = kb.everywhere.names_of(Code.of(taxid))
            yield from (name for name in names if name.kind.name not in NOT_NAMES)
        for name in kb.everywhere.lexicon():
            is_concept = name.code.narrower or len(name.code.taxids) > 1
            if name.kind.name == RESISTANCE or (is_concept and is_related(name.code)):
                yield name

    def _speaks_of_resistance(self, name: StoredName) -> bool:
        """Return whether a name may state a resistance. `strain_called` is too slow for all."""
        if not (name.code.narrower and self._kb.drift.holds(BACTERIA, name.code)):
            return False
        read = read_alone(self._kb.in_language(name.kind.language), name.text, name.code)
        return bool(read.resistance or read.susceptible or name.kind.name == RESISTANCE)

    def _add(self, text: str, *, may_be_strain: bool) -> None:
        kb, key = self._kb, name_key(text)
        if key in (self.strains if may_be_strain else self.keys):
            return
        with suppress(TaxalinkError):  # `find` refuses such a name too.
            if may_be_strain and (strain := strain_called(kb, text)):
                code = kb.current(strain.code)
                self.groups.setdefault(str(code), (code, self._tree.under(code)))
                self.keys[key], self.strains[key] = str(code), strain
            elif meanings := tuple(name.code for name in kb.distinct(kb.written_as(text))):
                if meanings not in self._group_ids:
                    self._group_ids[meanings] = self._add_group(text, meanings)
                if group := self._group_ids[meanings]:
                    self.keys[key] = group

    def _add_group(self, text: str, meanings: Sequence[Code]) -> str | None:
        """Store the group that a name stands for, and return its id, or None if it is empty."""
        code = self._kb.current(meanings[0])
        group, held = str(code), self._tree.under(code)
        # A name may mean one taxon to NCBI and a wider one to the lexicon. `find` takes both.
        if meanings[1:] and (more := self._tree.holding(code, taxa_called(self._kb, text)) - held):
            group, held = " ".join(map(str, meanings)), held | more
        if not held:
            return None
        self.groups.setdefault(group, (code, held))
        return group

    def _add_plurals(self, name: StoredName) -> None:
        """Add a name's plurals. Each means what the singular does, unless that is ambiguous."""
        kb, key = self._kb, name_key(name.text)
        if not name.in_lexicon or len(key.split()) > _LONGEST_PLURAL:
            return
        is_ambiguous = len({other.code for other in kb.everywhere.named(key)}) > 1
        for plural in kb.in_language(name.kind.language).grammar.keys(name.text):
            if is_ambiguous and key not in self.strains:
                self._add(plural, may_be_strain=False)
            elif key in self.keys and plural not in self.keys:
                self.keys[plural] = self.keys[key]
                if key in self.strains:
                    self.strains[plural] = self.strains[key]


def _words_for_strains(mentions: Sequence[Mention]) -> list[str]:
    """Return the notes' own words for a resistance, which the KB may not list."""
    strains = (m for m in mentions if m.resistance or m.susceptible)
    words = {word for m in strains for word in (m.text, m.resistance_cue, *enzymes_of(m)) if word}
    return sorted(word for word in words if len(name_key(word).split()) <= _LONGEST_STRAIN)


@contextmanager
def _quietly() -> Iterator[None]:
    """Silence the messages that tell a user how a query was understood."""
    log = logging.getLogger("taxalink")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)
