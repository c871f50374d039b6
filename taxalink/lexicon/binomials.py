"""A genus and an epithet, of which either may be abbreviated, clipped or misspelt."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import inf
from typing import TypeVar

from taxalink.core import Code
from taxalink.core.grammar import Grammar
from taxalink.core.tokens import name_key
from taxalink.kb import Name, Store
from taxalink.kb.records import BUNDLED, GENERA, NOT_NAMES, SPECIES, USER
from taxalink.kb.store import per_kb
from taxalink.lexicon.fuzzy import FuzzyIndex, edits_allowed, within
from taxalink.support.memo import memoized
from taxalink.support.threads import cached_property

_BINOMIAL = re.compile(r"\[?[A-Z][a-z]{2,}\]? (?!spp?\b)[a-z]{3,}( [A-Za-z.]{3,})*")
_VOWELS = frozenset("aeiou")
_LONGEST_GENUS = 20
_MOST_DROPPED = 4  # letters of a genus that a short form leaves out
_COMMONEST = 100  # only the lexicon's first species are recognised by a clipped epithet
_OPEN_SPECIES = ("spp", "ssp")

T = TypeVar("T")
_Genera = dict[str, list[tuple[str, T]]]


def is_binomial(name: Name) -> bool:
    """Return whether a name is a Latin binomial, which ordinary words do not match by chance."""
    citation = name.kind.name in NOT_NAMES
    latin = name.in_lexicon or not name.kind.language
    return latin and not citation and bool(_BINOMIAL.fullmatch(name.text))


def is_latin(name: Name) -> bool:
    """Return whether a name is a species of the lexicon, or a binomial of NCBI's."""
    return name.kind.name == SPECIES or (not name.in_lexicon and is_binomial(name))


def shortens(grammar: Grammar, short: str, genus: str) -> bool:
    """Return whether `short` abbreviates the genus: as a prefix, by sound or by dropped letters."""
    if genus.startswith(short) or len(short) < 2:
        return genus.startswith(short)
    if len(short) > 3 and grammar.sound(genus).startswith(grammar.sound(short)):
        return True
    if short[0] != genus[0] or (len(short) < 5 and not _VOWELS.isdisjoint(short[1:])):
        return False
    letters = iter(genus[: len(short) + _MOST_DROPPED])
    return all(letter in letters for letter in short)


class Binomials:
    """An index of a KB's species, for finding them by the short forms that notes use."""

    def __init__(self, kb: Store) -> None:
        self._kb, self._grammar = kb, kb.grammar
        self.genera_for = memoized(self._genera_for)
        self._by_epithet = memoized(self._genera_by_epithet)
        self._medical = lru_cache(100_000)(self._in_lexicon_genera)

    def of_genera(self, genera: Sequence[str], epithet: str, *, fuzzy: bool) -> Name | None:
        """Return the species of the first genus that has this epithet. `fuzzy` allows typos."""
        if len(epithet) < 3 or not epithet.isalpha() or epithet in _OPEN_SPECIES:
            return None
        for edits in range(1 + fuzzy * edits_allowed(epithet)):
            for genus in genera:
                near = within(epithet, self._kb.index.epithets(genus), edits)
                if names := self._named(f"{genus} {word}" for word, _ in near):
                    return min(names, key=self._medical_first)
        return None

    def abbreviated(
        self, short: str, epithet: str, *, earlier: Iterable[str] = (), fuzzy: bool = False
    ) -> Name | None:
        """Return the species that "E. coli" or "Kleb pneumoniae" stands for.

        A genus that the note wrote `earlier` comes first, then the lexicon's genera.
        """
        own = [genus for genus in earlier if shortens(self._grammar, short, genus)]
        for loosely in (False, True)[: 1 + fuzzy]:
            found = self.of_genera(own, epithet, fuzzy=loosely)
            if found := found or self._medical(short, epithet, loosely):
                return found
        return None

    def all_abbreviated(self, short: str, rest: str) -> list[Name]:
        """Return every name that "E. coli" can stand for, in any genus, likeliest first."""
        found = [
            name
            for key in self._kb.index.keys_abbreviated(short, rest)
            for name in self._kb.named(key)
            if not name.text[0].islower() and name.kind.name not in NOT_NAMES
        ]
        usual = self.abbreviated(short, rest) if " " not in rest else None
        return [*filter(None, [usual]), *sorted(found, key=self._medical_first)]

    def with_clipped_epithet(self, short: str, beginning: str) -> Name | None:
        """Return the one common species that "C. diff" or "Klebsiella pneumo" can stand for."""
        fitting = [
            name
            for genus, epithet, name in self._clippable.get(beginning[:3], ())
            if self._begins(beginning, epithet) and shortens(self._grammar, short, genus)
        ]
        return fitting[0] if len({name.code for name in fitting}) == 1 else None

    def may_be_clipped(self, beginning: str) -> bool:
        common = self._clippable.get(beginning[:3], ())
        return any(self._begins(beginning, epithet) for _, epithet, _ in common)

    def is_listed(self, name: Name) -> bool:
        """Return whether a name stands for one of the lexicon's species."""
        return name.in_lexicon or name.code in self._listed

    def is_common(self, name: Name) -> bool:
        return any(name.code == common.code for _, common in self._commonest)

    def is_epithet(self, word: str) -> bool:
        """Return whether a word is the epithet of a lexicon species."""
        return word in self._epithets

    def is_misspelt_epithet(self, word: str) -> bool:
        """Return whether a word is within a few edits of the epithet of a lexicon species."""
        return bool(self._epithet_index.within(word, edits_allowed(word)))

    def run_together(self, word: str) -> Name | None:
        """Return the species of "Eikenellacorrodens" or "Ecoli"."""
        epithets, genera = self._epithets, self._genera
        if word in epithets or not (word[-4:] in self._edges or word[:6] in self._edges):
            return None  # "bovis" must not split into "B. ovis"
        for cut in range(1, min(len(word) - 3, _LONGEST_GENUS)):
            found = word[cut:] in epithets and self.abbreviated(word[:cut], word[cut:])
            if not found and cut > 5 and word[:cut] in genera:
                found = self.of_genera([word[:cut]], word[cut:], fuzzy=len(word) - cut > 6)
            if found and self.is_listed(found):
                return found
        return None

    def _in_lexicon_genera(self, short: str, epithet: str, fuzzy: bool) -> Name | None:
        genera = self._by_epithet(short)
        if fuzzy:
            near = within(epithet, list(genera), edits_allowed(epithet))
        else:
            near = [(epithet, 0)] if epithet in genera else []
        found = [
            (distance, self._medical_first(name), not genus.startswith(short), name)
            for word, distance in near
            for genus in genera[word]
            for name in self._named([f"{genus} {word}"])[:1]
        ]
        if not found and not fuzzy and short in self._grammar.initials:
            return self._medical(self._grammar.initials[short], epithet, False)
        return min(found, key=lambda option: option[:3])[3] if found else None

    def _genera_for(self, short: str) -> list[str]:
        """Return the lexicon's genera that these letters may stand for."""
        by_letters, by_sounds = self._by_start
        letters, sound = set(short), self._grammar.sound(short) if len(short) > 3 else ""
        alike = {genus for genus, has in by_letters.get(short[:2], ()) if letters <= has}
        alike.update(genus for genus, its in by_sounds.get(sound[:2], ()) if its.startswith(sound))
        return sorted(genus for genus in alike if shortens(self._grammar, short, genus))

    def _genera_by_epithet(self, short: str) -> dict[str, tuple[str, ...]]:
        found: dict[str, tuple[str, ...]] = {}
        for genus in self.genera_for(short):
            alone = (genus,)  # shared, as most epithets are of one genus
            for epithet in self._kb.index.epithets(genus):
                found[epithet] = found[epithet] + alone if epithet in found else alone
        return found

    def _begins(self, beginning: str, epithet: str) -> bool:
        """Return whether the epithet begins so, in spelling or sound: "neumo", "pneumoniae"."""
        return epithet.startswith(beginning) or self._grammar.sound(epithet).startswith(beginning)

    def _named(self, keys: Iterable[str]) -> list[Name]:
        return [name for key in keys for name in self._kb.named(key) if is_binomial(name)]

    def _medical_first(self, name: Name) -> tuple[bool, bool, float, bool]:
        """Return a sort key: the lexicon's species in its order, then others of its genera."""
        listed = name.id if name.in_lexicon else self._listed.get(name.code, inf)
        genus = self._kb.named(name_key(name.text).partition(" ")[0])
        medical = any(other.in_lexicon for other in genus)
        # The current name of any listed species ranks above an old name of a commoner one.
        return listed == inf, not (name.in_lexicon or name.is_scientific), listed, not medical

    @cached_property
    def _latin(self) -> list[tuple[list[str], Name]]:
        names = (n for n in self._kb.lexicon(BUNDLED, USER) if n.kind.name in (GENERA, SPECIES))
        return [(name_key(name.text).split(), name) for name in names]

    @cached_property
    def _genera(self) -> dict[str, None]:
        return dict.fromkeys(sorted(words[0] for words, _ in self._latin))

    @cached_property
    def _by_start(self) -> tuple[_Genera[set[str]], _Genera[str]]:
        """The genera by a short form's first two letters, and by its first two sounds."""
        by_letters: _Genera[set[str]] = {}
        by_sounds: _Genera[str] = {}
        for genus in self._genera:
            letters, sound = set(genus), self._grammar.sound(genus)
            for second in {"", *genus[1 : 2 + _MOST_DROPPED]}:
                by_letters.setdefault(genus[0] + second, []).append((genus, letters))
            by_sounds.setdefault(sound[:2], []).append((genus, sound))
        return by_letters, by_sounds

    @cached_property
    def _edges(self) -> set[str]:
        """The ends of epithets and the beginnings of genera, by which to rule a word out."""
        return {word[-4:] for word in self._epithets} | {genus[:6] for genus in self._genera}

    @cached_property
    def _listed(self) -> dict[Code, int]:
        return {n.code: n.id for _, n in reversed(self._latin) if n.kind.name == SPECIES}

    @cached_property
    def _epithets(self) -> frozenset[str]:
        """The epithets of the lexicon's binomials, in any topic: "tuberculosis" is one."""
        species = (name for name in self._kb.lexicon(BUNDLED, USER) if is_binomial(name))
        pairs = (name_key(name.text).split()[:2] for name in species)
        return frozenset(word for genus, word in pairs if genus in self._genera and word[3:])

    @cached_property
    def _epithet_index(self) -> FuzzyIndex:
        return FuzzyIndex(sorted(self._epithets), self._grammar)

    @cached_property
    def _commonest(self) -> list[tuple[list[str], Name]]:
        species = (pair for pair in self._latin if pair[1].kind.name == SPECIES and pair[0][1:])
        return list(species)[:_COMMONEST]

    @cached_property
    def _clippable(self) -> dict[str, list[tuple[str, str, Name]]]:
        """The commonest species, by the first letters of their epithets."""
        found: dict[str, list[tuple[str, str, Name]]] = {}
        for (genus, epithet, *_), name in self._commonest:
            for start in {epithet[:3], self._grammar.sound(epithet)[:3]}:
                found.setdefault(start, []).append((genus, epithet, name))
        return found


binomials = per_kb(Binomials)
