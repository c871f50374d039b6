"""Looking up names by folded key or by code."""

import json
from collections.abc import Callable, Collection, Iterable
from functools import cache, lru_cache, partial
from typing import Any

from taxalink.core import Code
from taxalink.core.tokens import name_key
from taxalink.kb.database import each_of
from taxalink.kb.key_index import KeyIndex
from taxalink.kb.records import (
    BUNDLED,
    IMPORTED,
    LATIN_TOPICS,
    NCBI,
    NOT_NAMES,
    USER,
    Inflected,
    Kind,
    Name,
)
from taxalink.kb.taxonomy import Query, Taxonomy
from taxalink.support.memo import memoized
from taxalink.support.threads import cached_property

_ASKED = each_of("asked")
_IS_SHOWN = "NOT instr(:hidden, ',' || {} || ',')"  # a list would be indexed anew for each query
_NAMES = """
    SELECT names.id, text, ordinary, concept, code, kinds.name, language, source
    FROM names JOIN kinds ON kinds.id = kind LEFT JOIN concepts ON concepts.id = concept
"""
_KIND_IS_SHOWN = _IS_SHOWN.format("kinds.id")
_BY_KEY = f"{_NAMES} JOIN keys ON keys.name = names.id WHERE {_KIND_IS_SHOWN}"
_NAMED = f"{_BY_KEY} AND key = :key"
_NAMES_OF = f"{_NAMES} WHERE concept IN {_ASKED} AND {_KIND_IS_SHOWN} ORDER BY names.id"
_COMMON = f"{_NAMES} WHERE source = :source AND language IS NOT NULL"
_FROM_SOURCES = f"""
    {_NAMES} WHERE names.id > :last AND source IN {_ASKED} AND {_KIND_IS_SHOWN} ORDER BY names.id
"""
# "!" follows the space in code point order, so this range holds the keys with more words.
_EXTENDS = "key > :key || ' ' AND key < :key || '!'"
_SPECIES_OF = f"{_BY_KEY} AND {_EXTENDS} AND keys.name > :ncbi AND source = :source"
_SHOWN = f"(name <= :ncbi OR {_IS_SHOWN.format('(SELECT kind FROM names WHERE id = keys.name)')})"
_LONGER = f"SELECT DISTINCT key FROM keys WHERE {_EXTENDS} AND {_SHOWN}"
_KINDS = "SELECT id, name, language, source FROM kinds"
_LONGER_BETWEEN = f"{_LONGER} AND length(key) BETWEEN :shortest AND :longest"
_ENDING = f"{_LONGER_BETWEEN} AND key LIKE '% ' || :last"
_ONE_LONGER = f"{_LONGER} AND key NOT LIKE :key || ' % %'"
_KEYS_FROM = "SELECT key, name FROM keys WHERE name >= :first"
_FIRST_WORDS = "SELECT word FROM first_words WHERE length = :length"
_ABBREVIATED = f"""
    SELECT DISTINCT key FROM keys WHERE key IN (
        SELECT word || ' ' || :key FROM first_words
        WHERE length IN {_ASKED} AND word BETWEEN :initial AND :initial || '~'
    ) AND {_SHOWN}
"""
_GENUS_LENGTHS = json.dumps(list(range(3, 40)))
_MOST_BETWEEN = 26  # characters: " subsp enterica serovar "

LookUp = Callable[[str], tuple[Name, ...]]


class NameIndex:
    """The names that a KB file stores, by key or by code."""

    def __init__(self, tree: Taxonomy, languages: Collection[str] | None = None) -> None:
        """Open the index. Given `languages`, hide other languages' bundled names, except Latin."""
        self.tree = tree
        self.database = database = tree.database
        hidden = [
            row
            for row, topic, language, source in database.run(_KINDS)
            if languages is not None and language not in languages
            if source == BUNDLED and topic not in LATIN_TOPICS
        ]
        self._last_of_ncbi = ncbi = int(tree.facts["ncbi_names"])
        self._hidden = f",{','.join(map(str, hidden))},"
        self._run = partial(database.run, ncbi=ncbi, hidden=self._hidden)
        self.named = self.cached(self.look_up)
        self.epithets = lru_cache(10_000)(self._epithets)
        self.first_words = lru_cache(64)(self._first_words)
        self.lexicon = lru_cache(8)(self._lexicon)

    def cached(self, look_up: LookUp) -> LookUp:
        """Return the look-up with a cache, unless an edit is open and may change its answers."""
        return look_up if self.database.connection.in_transaction else memoized(look_up)

    def look_up(self, key: str) -> tuple[Name, ...]:
        """Return every name with this key, likeliest meaning first. `named` caches this."""
        # One look-up is not worth compiling the keys, and during an edit they may be out of date.
        is_compiled = "keys" in vars(self) and not self.database.connection.in_transaction
        if is_compiled and key not in self.keys:
            return ()
        found = _names(self._run(_NAMED, key=key))
        if len(found) > 1:
            homonyms = sum(name.is_scientific for name in found) > 1
            found.sort(key=lambda name: self._precedence(name, key, homonyms))
        return tuple(found)

    def names_of(self, code: Query) -> list[Name]:
        """Return NCBI's names for a code, then the lexicon's, including those under merged ids."""
        code = self.tree.current(code)
        rows = [row for row, concept in self.tree.concepts_on(code).items() if concept == code]
        rows += self.tree.aliases(code) if code.taxid else []
        return _names(self._run(_NAMES_OF, asked=json.dumps(rows)))

    def _lexicon(self, *sources: str) -> list[Name]:
        """Return the names from these sources; by default, every name that is not NCBI's."""
        asked = json.dumps(sources or (BUNDLED, IMPORTED, USER))
        return _names(self._run(_FROM_SOURCES, last=self._last_of_ncbi, asked=asked))

    def with_keys(self, lexicon: list[Name]) -> list[Inflected]:
        """Pair each of these lexicon names with its stored keys. This scans every key."""
        found: dict[int, list[str]] = {name.id: [] for name in lexicon}
        for key, row in self.database.run(_KEYS_FROM, first=min(found)) if found else ():
            found.get(row, []).append(key)
        return [(name, found[name.id]) for name in lexicon]

    def lexicon_languages(self) -> set[str]:
        """Return the codes of the languages whose bundled names the file has."""
        return {code for _, _, code, source in self.database.run(_KINDS) if source == BUNDLED}

    def common_names(self) -> list[Name]:
        """Return NCBI's English common names."""
        return _names(self.database.run(_COMMON, source=NCBI))

    @cached_property
    def keys(self) -> KeyIndex:
        """The keys of the names that are not hidden, as they were on first access."""
        return KeyIndex(self.database, self._hidden)

    def _first_words(self, length: int) -> list[str]:
        """Return the keys' first words that have this length, including those of hidden names."""
        return [word for (word,) in self.database.run(_FIRST_WORDS, length=length)]

    def _epithets(self, genus: str) -> list[str]:
        """Return the second word of each two-word key that begins with this genus."""
        return [key.rpartition(" ")[2] for (key,) in self._run(_ONE_LONGER, key=genus)]

    def keys_after(self, key: str, longest: int, shortest: int = 0) -> list[str]:
        """Return the keys that extend these words and have `shortest` to `longest` characters."""
        rows = self._run(_LONGER_BETWEEN, key=key, shortest=shortest, longest=longest)
        return [longer for (longer,) in rows]

    def keys_between(self, first: str, last: str) -> list[str]:
        """Return the keys with these first and last words and few between, shortest first."""
        longest = len(first) + len(last) + _MOST_BETWEEN
        rows = self._run(_ENDING, key=first, last=last, shortest=0, longest=longest)
        return sorted((key for (key,) in rows), key=len)

    def keys_abbreviated(self, initial: str, rest: str) -> list[str]:
        """Return the keys whose first word begins with `initial` and whose others are `rest`."""
        rows = self._run(_ABBREVIATED, initial=initial, key=rest, asked=_GENUS_LENGTHS)
        return [key for (key,) in rows]

    def unspecified_species(self, genus: Query) -> Code:
        """Return the code of "X spp": NCBI's "X sp.", else its "unclassified X", else the genus."""
        key = name_key(self.tree.describe(genus := self.tree[genus]))
        homonyms = self.keys_after(f"{key} sp in", 100)  # "Candida sp. (in: Saccharomycetales)"
        # NCBI files some of these outside their genus, so accept any in the same order.
        lineage = (
            self.tree.lineage(genus.taxid) if genus.taxid and self.tree.find(genus.taxid) else []
        )
        nearby = Code.of(*(taxon.taxid for taxon in lineage if taxon.rank in ("order", "genus")))
        for candidate in (f"{key} sp", *homonyms, f"unclassified {key}"):
            for name in self.named(candidate):
                # The key of the strain "Bacillus sp. In2-10" begins as a homonym's does.
                strain = candidate in homonyms and "(in: " not in name.text
                if name.is_scientific and not strain and self.tree.is_under(name.code, nearby):
                    return name.code
        return genus

    def _precedence(self, name: Name, key: str, homonyms: bool) -> tuple[int, ...]:
        source = name.kind.source
        if source != NCBI:
            inflected = name_key(name.text) != key
            # Among the user's names the newest wins; among a file's, the first row.
            age = -name.id if source == USER else name.id
            # A language's own word outranks the genus that is spelt like it: Catalan "vespa".
            latin = not inflected and name.kind.name in LATIN_TOPICS
            return 2 * (source == IMPORTED), inflected, source != USER, latin, age
        taxid = name.code.taxid
        depth = len(self.tree.lineage(taxid)) if taxid and self.tree.find(taxid) else 0
        # Imported names, at tier 2, rank below scientific names and above NCBI's other names.
        tier = 1 if name.is_scientific else 4 if name.kind.name in NOT_NAMES else 3
        if not (homonyms and name.is_scientific and taxid and depth):
            return tier, depth, taxid or 0
        # Among homonyms, prefer the taxon with species in the lexicon, and then the larger.
        return tier, not self._has_lexicon_species(key, taxid), -self.tree.size(taxid), depth, taxid

    def _has_lexicon_species(self, genus: str, taxid: int) -> bool:
        found = _names(self._run(_SPECIES_OF, key=genus, source=BUNDLED))
        return any(Taxonomy.is_under(self.tree, name.code, taxid) for name in found)


def _names(rows: Iterable[Any]) -> list[Name]:
    return [
        Name(text, _code(code or concept), _kind(topic, language, source), bool(ordinary), row)
        for row, text, ordinary, concept, code, topic, language, source in rows
    ]


@memoized
def _code(stored: str | int) -> Code:
    return Code.parse(stored) if isinstance(stored, str) else Code.of(stored)


_kind = cache(Kind)
