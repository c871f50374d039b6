"""Looking up the names and the hierarchy of a terminology that the user loaded."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from taxalink.core import Code, Label
from taxalink.kb.database import Database, fingerprint
from taxalink.kb.records import USER, NotInKbError
from taxalink.kb.rejections import digest
from taxalink.kb.terms import Scope, TermName, stems, term_key
from taxalink.support.threads import cached_property

_NAMES = "SELECT text, code, scope, language, source, ordinary FROM term_names WHERE label = :label"
_CONCEPT = "SELECT name, successor FROM terms WHERE label = :label AND code = :code"
_LINKS = "SELECT {} FROM term_parents WHERE label = :label AND {} = :code ORDER BY 1"
_ROOTS = """
    SELECT parent FROM term_parents WHERE label = :label
    EXCEPT SELECT code FROM term_parents WHERE label = :label
"""
# "!" follows the space, so this range holds the names that begin with some words.
_CONTINUES = f"{_NAMES} AND stems > :key || ' ' AND stems < :key || '!' LIMIT 1"
_SAMPLE = """
    SELECT name FROM (SELECT name, row_number() OVER () AS number FROM terms WHERE label = :label)
    WHERE number % :step = 0
"""
_SAMPLED = 300
_SHORTEST_CORRECTED = 6  # letters of a stem
_SCOPES = list(Scope)
_MOST_CACHED = 100_000


def terminologies_in(database: Database) -> dict[Label, "Terminology"]:
    if not database.value("SELECT 1 FROM sqlite_master WHERE name = 'terminologies'"):
        return {}
    labels = (Label(name) for (name,) in database.run("SELECT label FROM terminologies ORDER BY 1"))
    return {label: Terminology(database, label) for label in labels}


class Terminology:
    """The concepts of one label. Each has a code of any form, and may have several parents."""

    def __init__(self, database: Database, label: Label) -> None:
        self._database, self.label = database, label
        cached = lru_cache(_MOST_CACHED)
        self.with_stems, self.continues = cached(self._with_stems), cached(self._continues)
        self.corrected, self.ancestors = cached(self._corrected), cached(self._ancestors)
        self._concept, self._by_key = cached(self._read_concept), cached(self._with_key)

    @cached_property
    def is_loaded(self) -> bool:
        """Whether it has concepts. If not, it is only the user's names, with taxids or no code."""
        return bool(self._run("SELECT 1 FROM terms WHERE label = :label LIMIT 1"))

    # Concepts

    def find(self, code: Code | str) -> Code | None:
        """Return the concept that has or had this code, or None."""
        row = self._concept(str(code))
        return row and self.code(row[1] or str(code))

    def code(self, text: str) -> Code:
        return Code.of_term(self.label, text)

    def describe(self, code: Code) -> str:
        row = self._concept(str(self.find(code) or code))
        return row[0] if row else str(code)

    def parents(self, code: Code) -> list[Code]:
        return self._linked("parent", "code", code)

    def children(self, code: Code) -> list[Code]:
        return self._linked("code", "parent", code)

    def roots(self) -> list[Code]:
        """Return the concepts that have children and no parent."""
        return [self.code(each) for (each,) in self._run(_ROOTS)]

    def is_under(self, code: Code, ancestor: Code) -> bool:
        """Return whether a concept is within another, by any of its parents, or is that one."""
        return ancestor in self.ancestors(self.find(code) or code)

    def lineages(self, code: Code) -> Iterator[list[Code]]:
        """Yield each path from a root down to the concept."""
        if not (parents := self.parents(code)):
            yield [code]
        for parent in parents:
            yield from ([*path, code] for path in self.lineages(parent))

    def descendants(self, code: Code, depth: int | None = None) -> Iterator[Code]:
        """Yield a concept and all under it, each once, level by level."""
        level, seen = [code], {code}
        while level:
            yield from level
            if depth == 0:
                return
            below = dict.fromkeys(child for each in level for child in self.children(each))
            level, depth = [child for child in below if child not in seen], depth and depth - 1
            seen.update(level)

    def lowest_common(self, *codes: Code) -> list[Code]:
        """Return the concepts that hold all of these, and have none under them that does."""
        common = frozenset.intersection(*map(self.ancestors, codes))
        above = {each for code in common for each in self.ancestors(code) - {code}}
        return sorted(common - above, key=str)

    # Names

    def meanings(self, query: str) -> list[Code]:
        """Return the concepts that a code or a name stands for, likeliest first."""
        if code := self.find(query.strip()):
            return [code]
        return list(dict.fromkeys(name.code for name in self.named(query) if name.code))

    def resolve(self, query: str) -> Code:
        if not (found := self.meanings(query)):
            raise NotInKbError(f"{query!r} is no code or name of the terminology {self.label}.")
        return found[0]

    def named(self, text: str) -> list[TermName]:
        """Return the names that match a text but for case, accents and endings; likeliest first."""
        return self._by_key(term_key(text))

    def names_of(self, code: Code) -> list[TermName]:
        return self._names("AND code = :code ORDER BY rowid", code=str(code))

    def names(self, source: str | None = None) -> list[TermName]:
        """Return all the names, or those from one source."""
        where = "AND source = :source" if source else ""
        return self._names(f"{where} ORDER BY rowid", source=source)

    def sample(self) -> list[str]:
        """Return the preferred names of some concepts, which are spread over all of them."""
        ((count,),) = self._run("SELECT count(*) FROM terms WHERE label = :label")
        return [name for (name,) in self._run(_SAMPLE, step=1 + count // _SAMPLED)]

    def is_rejected(self, text: str) -> bool:
        """Return whether the user removed or rejected a name."""
        return bool(self.rejections) and digest(stems(term_key(text))) in self.rejections

    @cached_property
    def rejections(self) -> frozenset[str]:
        rows = self._run("SELECT digest FROM term_rejections WHERE label = :label")
        return frozenset(each for (each,) in rows)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The stems of all the names' words."""
        ((loaded,),) = self._run("SELECT vocabulary FROM terminologies WHERE label = :label")
        own = (stems(term_key(name.text)) for name in self.names(USER))
        return frozenset(" ".join([loaded, *own]).split())

    def fingerprint(self) -> str:
        loaded = self._run("SELECT label, checksum FROM terminologies WHERE label = :label")
        return fingerprint(loaded, sorted(map(repr, self.names(USER))), sorted(self.rejections))

    def info(self) -> dict[str, int]:
        counts = {
            "concepts": "terms WHERE successor IS NULL AND",
            "names": "term_names WHERE",
            "user_names": f"term_names WHERE source = '{USER}' AND",
        }
        return {
            what: self._run(f"SELECT count(*) FROM {rows} label = :label")[0][0]
            for what, rows in counts.items()
        }

    def _corrected(self, stem: str) -> str | None:
        """Return the one stem of the vocabulary that is a single slip from this one."""
        if len(stem) < _SHORTEST_CORRECTED:
            return None
        lengths = range(len(stem) - 1, len(stem) + 2)
        near = [each for n in lengths for each in self._by_shape.get((stem[0], n), ())]
        found = process.extract(stem, near, scorer=OSA.distance, score_cutoff=1, limit=2)
        return found[0][0] if len(found) == 1 else None

    @cached_property
    def _by_shape(self) -> dict[tuple[str, int], list[str]]:
        by_shape: dict[tuple[str, int], list[str]] = {}
        for word in self.vocabulary:
            by_shape.setdefault((word[0], len(word)), []).append(word)
        return by_shape

    def _with_key(self, key: str) -> list[TermName]:
        def precedence(name: TermName) -> tuple[int, ...]:
            own = term_key(name.text)
            other_number = own.endswith("s") != key.endswith("s")  # a drug, or its class
            return name.source != USER, own != key, other_number, _SCOPES.index(name.scope)

        found = self.with_stems(stems(key))
        return sorted(found, key=precedence) if found[1:] else found

    def _with_stems(self, key: str) -> list[TermName]:
        found = self._names("AND stems = :key ORDER BY rowid", key=key)
        rejected = found and self.rejections and digest(key) in self.rejections
        return [name for name in found if name.source == USER] if rejected else found

    def _continues(self, key: str) -> bool:
        return bool(self._run(_CONTINUES, key=key))

    def _ancestors(self, code: Code) -> frozenset[Code]:
        found, level = {code}, {code}
        while level := {parent for each in level for parent in self.parents(each)} - found:
            found |= level
        return frozenset(found)

    def _read_concept(self, code: str) -> tuple[str, str | None] | None:
        return next(iter(self._run(_CONCEPT, code=code)), None)

    def _linked(self, wanted: str, given: str, code: Code) -> list[Code]:
        rows = self._run(_LINKS.format(wanted, given), code=str(code))
        return [self.code(each) for (each,) in rows]

    def _names(self, clause: str, **parameters: object) -> list[TermName]:
        return [
            # A name of the user's keeps the code that it was given, which may be a former one.
            TermName(text, self._current(code, source), Scope(scope), language, source, bool(flag))
            for text, code, scope, language, source, flag in self._run(
                f"{_NAMES} {clause}", **parameters
            )
        ]

    def _current(self, code: str | None, source: str) -> Code | None:
        if not code:
            return None
        if not self.is_loaded:
            return Code.parse(code) if Code.is_valid(code) else None
        return (source == USER and self.find(code)) or self.code(code)

    def _run(self, sql: str, **parameters: object) -> list[Any]:
        return self._database.run(sql, label=str(self.label), **parameters)
