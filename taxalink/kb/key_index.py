"""The keys of a KB's names, compiled into tries so that reading a note needs few queries.

NCBI's millions of keys seldom change, and have a trie of their own. The lexicon's is small, and
is compiled again after an edit. Both are kept in the user's cache folder, and made again if lost.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import platformdirs
from marisa_trie import Trie

from taxalink.kb.database import Database, fingerprint
from taxalink.kb.records import NCBI
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import replacing

_NCBI_KEYS = "SELECT key || ' ' FROM keys WHERE name <= :last"
_LEXICON_KEYS = """
    SELECT key || ' ' FROM keys CROSS JOIN names ON names.id = keys.name
    WHERE keys.name > :last AND NOT instr(:hidden, ',' || kind || ',')
"""
_SAMPLE = """
    WITH RECURSIVE ids(id) AS (SELECT 1 UNION ALL SELECT id + :step FROM ids WHERE id < :last)
    SELECT text FROM ids CROSS JOIN names USING (id) WHERE id <= :last
"""
_REMOVED = f"SELECT text, code FROM removals WHERE source = '{NCBI}' ORDER BY 1, 2"
_SAMPLED = 200  # names sampled to tell dumps apart in a KB that has no checksum
_PRIVATE = 0o600  # since a user's own names may have come from the notes
_MOST_LOADED = 16
_CHECKSUM_BYTES = 4

_loaded: dict[str, Trie] = {}


class KeyIndex:
    """Tells whether a key is a name or begins one. Keys are stored with a trailing space."""

    def __init__(self, database: Database, hidden: str) -> None:
        """Load or compile the tries. `hidden` lists the kinds of name to omit, as ",3,7,"."""
        facts = database.facts()
        last = int(facts["ncbi_names"])
        sample = database.run(_SAMPLE, last=last, step=1 + last // _SAMPLED)
        origin = facts["dump_date"], facts.get("dump_checksum"), last, sample
        removed, place = database.run(_REMOVED), database.path.resolve()
        dump = fingerprint(origin, removed)
        # KBs of one dump share a file. One with removals has its own, which each edit replaces.
        file = fingerprint(str(place)) if removed else dump
        self._ncbi = _trie(file, dump, lambda: database.stream(_NCBI_KEYS, last=last))

        def lexicon() -> Iterable[tuple[str]]:
            return database.stream(_LEXICON_KEYS, last=last, hidden=hidden)

        if database.connection.in_transaction:  # mid-edit, the fingerprint is out of date
            self._lexicon = Trie(key for (key,) in lexicon())
        else:
            file = fingerprint(str(place), hidden)
            self._lexicon = _trie(file, fingerprint(facts["fingerprint"], hidden), lexicon)

    def __contains__(self, key: str) -> bool:
        return (stored := f"{key} ") in self._lexicon or stored in self._ncbi

    def has_longer(self, key: str) -> bool:
        """Return whether some key begins with these words and has more."""
        return any(self.longer(key))

    def longer(self, key: str) -> Iterator[str]:
        """Yield the keys that begin with these words and have more, in no set order."""
        start = f"{key} "
        for trie in (self._lexicon, self._ncbi):
            yield from (found[:-1] for found in trie.iterkeys(start) if found != start)


def _trie(file: str, version: str, rows: Callable[[], Iterable[tuple[str]]]) -> Trie:
    """Return the trie of these rows. A cache file holds its version as one more key."""
    stamp = f"\n{version}"
    if trie := _loaded.get(stamp):
        return trie
    path = platformdirs.user_cache_path("taxalink", appauthor=False) / "keys" / f"{file}.marisa"
    trie = Trie()
    with suppress(RuntimeError, OSError):  # it is missing or damaged
        data = memoryview(path.read_bytes())
        if _checksum(data[:-_CHECKSUM_BYTES]) == data[-_CHECKSUM_BYTES:]:
            trie = Trie().mmap(str(path))
    if stamp not in trie:
        trie = Trie((key for part in ([(stamp,)], rows()) for (key,) in part), num_tries=1)
        _save(trie, path)
    if len(_loaded) >= _MOST_LOADED:
        _loaded.clear()
    return _loaded.setdefault(stamp, trie)


def _save(trie: Trie, path: Path) -> None:
    """Cache the trie if possible. With no writable cache folder, each process compiles its own."""
    with suppress(RuntimeError, OSError, TaxalinkError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, permissions=_PRIVATE) as draft:
            draft.write_bytes((data := trie.tobytes()) + _checksum(data))


def _checksum(data: bytes | memoryview) -> bytes:
    """Return what ends a cache file. A trie that was damaged inside would silently lack keys."""
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)
