"""The tree of the taxa that some notes mention. A node holds what `find --under` gives for it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from taxalink.clinical.cohorts.clades import members
from taxalink.clinical.cohorts.criteria import Taxon, taxa_called
from taxalink.core import Code, Label, Mention
from taxalink.core.tokens import name_key
from taxalink.kb import Store
from taxalink.kb.ranks import BROAD_RANKS
from taxalink.lexicon.binomials import shortens

Name = tuple[Code, str]
"""A mention's code and text, which alone decide the taxa that hold it."""

_SHOWN_RANKS = (*BROAD_RANKS, "phylum", "order", "family", "genus", "species")
_KIN_RANKS = ("order", "family")
_TOO_BROAD = (1, 131567)  # NCBI's root, and "cellular organisms"
_FUNGI = 4751


class Tree:
    """A tree of taxids. A species that the notes call by another genus stands under that genus."""

    def __init__(self, kb: Store, names: Iterable[Name]) -> None:
        self._kb = kb
        self._lineage, self._kin = cache(kb.drift.lineage), cache(self._find_kin)
        self._taxa = cache(lambda code: taxa_called(kb, code))
        self.under = cache(lambda code: self.holding(code, self._taxa(code)))
        """Return the names that `find --under` gives for a code."""
        self._genus, self._first_words = cache(self._find_genus), cache(self._find_first_words)
        self.coded = cache(self._find_coded)
        self._written: dict[int, list[str]] = defaultdict(list)
        self._called: dict[int, set[int]] = defaultdict(set)
        self._mentions: dict[int, list[tuple[Name, Mention]]] = defaultdict(list)
        for code, text in dict.fromkeys(names):
            mention = Mention(0, 0, Label.SPECIES, text, code)
            for taxid in kb.current(code).taxids:
                self._mentions[taxid].append(((code, text), mention))
            for taxid in self.coded(code):
                self._written[taxid].append(text)
                self._called[taxid].update(self._other_genera(taxid, mention))
        ends = set(self._written).union(*self._called.values())
        ends |= {genus for end in ends for genus in self._namesakes(end)}
        nodes = {node for end in ends for node in self.path(end) if kb.find(node)}
        self.held = {node: self.under(Code.of(node)) for node in nodes}
        """For each node, the names that it holds."""
        self.parents: dict[int, list[int]] = {}
        """The parents of each node that is shown. A root has none."""
        self._place_all()

    def path(self, taxid: int) -> list[int]:
        """Return a taxon's ancestors at the main ranks, then the taxon itself."""
        above = [taxon.taxid for taxon in self._lineage(taxid)[:-1] if taxon.rank in _SHOWN_RANKS]
        return [*above, taxid]

    def words(self, node: int) -> list[str]:
        """Return how the notes write this taxon, without variants of case and accents."""
        written = self._written.get(node, ())
        return list({name_key(text): " ".join(text.split()) for text in written}.values())

    def ancestors(self, taxid: int) -> set[int]:
        """Return a taxon and its ancestors, on the core's tree and on the KB's."""
        return self._kin(taxid)[0]

    def holding(self, code: Code, taxa: Sequence[Taxon]) -> set[Name]:
        """Return the names in these taxa. For speed, only relatives of `code` are tested."""
        return {
            name
            for taxid, mentions in self._mentions.items()
            if any(self._are_related(own, taxid) for own in code.taxids)
            for name, mention in mentions
            if any(taxon.has(mention) for taxon in taxa)
        }

    def _find_coded(self, code: Code) -> list[int]:
        """Return the taxa that a code names. A vague one, as of "gripe", names their ancestor."""
        found = []
        for member in members(self._kb, code):
            levels = zip(*map(self._lineage, member.taxids), strict=False)
            found += [level[0].taxid for level in levels if len(set(level)) == 1][-1:]
        return [taxid for taxid in found if taxid not in _TOO_BROAD and self._kb.find(taxid)]

    def _find_first_words(self, taxid: int) -> set[str]:
        keys = (name_key(name.text).split() for name in self._kb.names_of(Code.of(taxid)))
        return {key[0] for key in keys if key[1:]}

    def _find_genus(self, word: str) -> int | None:
        """Return the genus that a word in a note means, if any."""
        codes = [self._kb.current(name.code) for name in self._kb.written_as(word)]
        return codes[0].taxid if codes and self._kb.rank(codes[0]) == "genus" else None

    def _other_genera(self, taxid: int, mention: Mention) -> Iterator[int]:
        """Yield the former genera by which a mention calls a taxon: Candida for "C. krusei"."""
        written = name_key(mention.text).split()
        species = any(taxon.rank == "species" for taxon in self._lineage(taxid))
        for word in self._first_words(taxid) if species and written[1:] else ():
            genus = shortens(self._kb.grammar, written[0], word) and self._genus(word)
            if genus and genus not in self.path(taxid) and self._has(genus, mention):
                yield genus

    def _namesakes(self, taxid: int) -> list[int]:
        """Return the genera that notes mean by a taxon's genus name. NCBI had two Candidas."""
        own = [taxon.name for taxon in self._lineage(taxid) if taxon.rank == "genus"]
        meant = filter(None, (self._genus(name_key(name)) for name in own))
        return [genus for genus in meant if self._kb.describe(genus) in own]

    def _has(self, node: int, mention: Mention) -> bool:
        return any(taxon.has(mention) for taxon in self._taxa(Code.of(node)))

    def _find_kin(self, taxid: int) -> tuple[set[int], set[int]]:
        """Return a taxon's ancestors on both trees, and the orders and families among them."""
        own = self._kb.lineage(taxid) if self._kb.find(taxid) else []
        lineage = [*self._lineage(taxid), *own]
        return {t.taxid for t in lineage}, {t.taxid for t in lineage if t.rank in _KIN_RANKS}

    def _are_related(self, one: int, other: int) -> bool:
        (above, groups), (above_other, groups_other) = self._kin(one), self._kin(other)
        return one in above_other or other in above or not groups.isdisjoint(groups_other)

    def _place_all(self) -> None:
        """Give each node its parents. A species is also under its own genus, if that is shown."""
        for node in self._written:
            self._place(node)
        for node, parents in self.parents.items():
            own = self._parent(node)
            if own in self.parents and own not in parents and self._kb.rank(own) == "genus":
                parents.append(own)

    def _place(self, node: int) -> None:
        if node not in self.parents:
            self.parents[node] = sorted(self._called[node] or filter(None, [self._parent(node)]))
            for parent in self.parents[node]:
                self._place(parent)

    def _parent(self, node: int) -> int | None:
        """Return the nearest ancestor that holds all of a node's names. Fungi is a root."""
        above: list[int] = []
        for taxon in self._lineage(node) if node != _FUNGI else ():
            above += [taxon.taxid, *(self._namesakes(node) if taxon.rank == "genus" else ())]
        others = (taxid for taxid in reversed(above) if taxid != node and taxid in self.held)
        return next((taxid for taxid in others if self.held[node] <= self.held[taxid]), None)
