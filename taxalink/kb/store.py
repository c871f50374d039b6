"""Exact look-ups in a KB file. `taxalink.lexicon` adds pattern and fuzzy matching."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial, wraps
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from taxalink.core import Code, Label, Language, Mention
from taxalink.core.tokens import name_key
from taxalink.kb.borrowing import usable
from taxalink.kb.database import FORMAT_VERSION, Database, open_kb
from taxalink.kb.drift import Drift
from taxalink.kb.name_index import NameIndex
from taxalink.kb.ranks import stored_as
from taxalink.kb.records import (
    BUNDLED,
    CORE,
    IMPORTED,
    LEARNED,
    NCBI,
    USER,
    Name,
    NotInKbError,
)
from taxalink.kb.rejections import REJECTED, digest
from taxalink.kb.renewal import default_kb, is_current
from taxalink.kb.taxonomy import Query, Taxonomy
from taxalink.kb.terminology import Terminology, terminologies_in
from taxalink.support.memo import memoized
from taxalink.support.threads import cached_property

log = logging.getLogger(__name__)

F = TypeVar("F", bound=Callable[..., Any])

_BY_SOURCE = """
    SELECT source, count(*) FROM names JOIN kinds ON kinds.id = kind
    WHERE names.id > :last GROUP BY source
"""
_MOST_CACHED = 50_000
looks_like_a_term = re.compile(r"[A-Za-z]{2}[\w.-]*:\S+|[A-Z]\d\d[A-Z.][\dA-Z]+").fullmatch
"""Whether a text has the form of a terminology's code, such as DOID:1287 or J01DH02."""


def per_kb(function: F) -> F:
    """Cache a function of a KB and other arguments in that KB, so the cache is freed with it.

    Each language that a run meets has a KB of its own.
    """

    @wraps(function, updated=())
    def cached(kb: "Store", *arguments: object) -> Any:
        if not (own := kb.caches.get(function)):
            own = kb.caches[function] = lru_cache(_MOST_CACHED)(partial(function, kb))
        return own(*arguments)

    return cast(F, cached)


class Store(Taxonomy):
    """A KB's tree and names, in one language. The default file is the user's own, else the core.

    Bundled names of other languages are hidden, except the Latin ones and those that the language
    borrows from its base.
    """

    detects = False
    """Whether it reads each note in that note's language."""

    def __init__(self, path: Path | str | Database | None, language: Language) -> None:
        self.language, self.grammar = language, language.grammar
        self.caches: dict[object, Callable[..., Any]] = {}
        self._taught: tuple[Name, ...] = ()
        self._learned: dict[str, Name] = {}
        self._learned_beginnings: set[str] = set()
        # One connection throughout, so a later edit or build does not affect this instance.
        super().__init__(
            path if isinstance(path, Database) else open_kb(Path(path) if path else default_kb())
        )
        self.index = NameIndex(self, [each.code for each in (language, *language.lenders)])
        """The stored names that this language sees. `named` and `lexicon` add the learned ones."""
        self.named = self.index.cached(self.look_up)
        self.continues = memoized(self._continues)
        self.lexicon = lru_cache(8)(self._lexicon)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.database.close()

    def __getitem__(self, query: Query) -> Code:
        """Return the code that a query most likely stands for. Misspellings are not corrected."""
        return query if isinstance(query, Code) else self.meanings(query)[0]

    def __contains__(self, query: Query) -> bool:
        try:
            return all(map(self.find, self[query].taxids))
        except NotInKbError:
            return False

    __iter__ = None  # else Python would ask for the ids 0, 1, 2 and so on for ever

    def in_language(self, code: str | None) -> Self:
        """Return this KB as read in another language. Only `KnowledgeBase` knows any other."""
        return self

    def in_each_language(self) -> list[Self]:
        """Return this KB as read in each language that a query may be in, its own first."""
        return [self]

    def readers(self, text: str) -> tuple[Self, Sequence[tuple[int, Self]]]:
        """Return this KB in a text's main language, and in that of each stretch of a mixed one."""
        return self, ()

    @cached_property
    def everywhere(self) -> NameIndex:
        """The stored names of all languages."""
        return NameIndex(self)

    @cached_property
    def vocabularies(self) -> dict[Label, Terminology]:
        """The names of each of the user's labels: its terminology's, and those from `review`."""
        return terminologies_in(self.database)

    @cached_property
    def terminologies(self) -> dict[Label, Terminology]:
        """The terminologies that the user loaded, by label."""
        return {label: each for label, each in self.vocabularies.items() if each.is_loaded}

    def rejects(self, label: Label, text: str) -> bool:
        """Return whether the user said that a text is no mention of one of their labels."""
        return label in self.vocabularies and self.vocabularies[label].is_rejected(text)

    def terminology(self, label: str) -> Terminology:
        if not (found := self.terminologies.get(Label(label))):
            raise NotInKbError(f"this KB has no terminology for {Label(label)}. Use 'kb load'.")
        return found

    def term(self, query: Query, labels: Iterable[Label] | None = None) -> Code | None:
        """Return the concept of a terminology that a query stands for, if there is one.

        What NCBI or the lexicon has is theirs, unless a terminology is among the `labels`.
        """
        if isinstance(query, Code):
            return query if query.term else None
        loaded = self.terminologies
        chosen = [loaded[label] for label in labels or () if label in loaded]
        found = [code for each in chosen or loaded.values() for code in each.meanings(str(query))]
        if found and not chosen and not str(query).startswith("0") and query in self:
            log.info("%r is taken as a taxon. It is also a concept of %s.", query, found[0].label)
            return None
        return next(iter(found), None)

    def label_of_term(self, query: str) -> Label | None:
        """Return the label of the first terminology that has this code or name, if any has."""
        return next(
            (label for label, its in self.terminologies.items() if its.meanings(query)), None
        )

    def with_term(self, mention: Mention) -> Mention:
        """Return a file's mention with its code as a term's, if its label has a terminology."""
        if not (mention.code and (terminology := self.terminologies.get(mention.label))):
            return mention
        code = terminology.find(mention.code) or terminology.code(str(mention.code))
        return replace(mention, label=terminology.label, code=code)

    def describe(self, code: Query) -> str:
        if not (isinstance(code, Code) and code.term):
            return super().describe(code)
        terminology = self.terminologies.get(Label(code.label))
        return terminology.describe(code) if terminology else code.term

    def with_learned(self, learned: Iterable[Name]) -> Self:
        """Return this KB with more names, in memory. The lexicon and user's edits outrank them."""
        kb = type(self)(self.database, self.language)
        kb._taught = (*self._taught, *learned)
        ours = (None, *(each.code for each in (self.language, *self.language.bases)))
        last = int(self.database.value("SELECT max(id) FROM names") or 0)
        for row, name in enumerate((n for n in kb._taught if n.kind.language in ours), last + 1):
            own, *plurals = self.grammar.keys(name.text)
            numbered = replace(name, id=row)
            for key in filter(self.is_open, [own, *plurals]) if self.is_open(own) else ():
                if key == own or key not in kb._learned:
                    kb._learned[key] = numbered
                kb._learned_beginnings.update(key[: m.start()] for m in re.finditer(" ", key))
        return kb

    def is_open(self, key: str) -> bool:
        """Return whether a key is undecided: not in the stored lexicon, removed or rejected."""
        stored = any(n.in_lexicon and n.kind.source != LEARNED for n in self.named(key))
        return not (stored or key in self.removed or self.is_rejected(key))

    def look_up(self, key: str) -> tuple[Name, ...]:
        """Return every name with this key, likeliest meaning first. `named` caches this."""
        found = self.index.look_up(key)
        found = found and tuple(usable(self.language, found, key))
        return (self._learned[key], *found) if key in self._learned else found

    def names_of(self, code: Query) -> list[Name]:
        """Return NCBI's names for a code, then the lexicon's, including those under merged ids."""
        return self.index.names_of(code)

    def may_have(self, key: str) -> bool:
        """Return whether a name has this key, even one that this language cannot use."""
        return key in self.index.keys or key in self._learned

    def keys_from(self, key: str) -> Iterator[str]:
        """Yield the keys that begin with these words and have more, in no set order."""
        if key in self._learned_beginnings:
            yield from (each for each in self._learned if each.startswith(f"{key} "))
        yield from self.index.keys.longer(key)

    def _continues(self, key: str) -> bool:
        """Return whether some longer key begins with these words."""
        return key in self._learned_beginnings or self.index.keys.has_longer(key)

    def _lexicon(self, *sources: str) -> list[Name]:
        """Return the names from these sources. Learned names count as bundled."""
        learned = set(self._learned.values()) if BUNDLED in sources or not sources else ()
        stored = usable(self.language, self.index.lexicon(*sources))
        return [*stored, *sorted(learned, key=lambda name: name.id)]

    def meanings(self, query: Query) -> list[Code]:
        """Return every code that a query can stand for, likeliest first. Raise if there is none."""
        if not isinstance(query, str) or Code.is_valid(query):
            return [super().__getitem__(query)]
        if found := self.written_as(query):
            return [name.code for name in self.distinct(found)]
        raise self.no_such_name(query)

    def resolve(self, query: str) -> Code:
        """Return the code for a query, in current ids. Log ambiguous names and merged ids."""
        code, *others = self.meanings(query)
        if others:
            log.warning(
                "%r is taken as %s. It can also mean %s.", query, code, ", ".join(map(str, others))
            )
        if not code.taxids:
            raise NotInKbError(f"{query!r} has no place in NCBI Taxonomy.")
        for taxid in sorted(code.taxids):
            if (successor := self.taxon(taxid).taxid) != taxid:
                log.info("%d was merged into %d", taxid, successor)
        return self.current(code)

    def written_as(self, query: str) -> list[Name]:
        """Return the stored names that match a query. `KnowledgeBase` adds regular forms."""
        return self.stored_names(query)

    def stored_names(self, query: str) -> list[Name]:
        """Return the names with this text, ignoring case, accents and plurals; likeliest first.

        Other languages' names come after this language's.
        """
        typed, ours = " ".join(query.split()), self.named(key := name_key(query))
        found = [*ours, *(name for name in self.everywhere.named(key) if name not in ours)]

        def precedence(name: Name) -> tuple[int, bool]:
            if name not in ours:
                return 3, False
            if name.kind.source in (USER, BUNDLED):
                return 0 if name.kind.source == USER else 2, False
            # Among NCBI's and imported names, the exact spelling comes first.
            asked_for = name.is_scientific and self._outranks(name, typed, found[0])
            return 1 if asked_for else 3, name.text != typed

        return sorted(found, key=precedence) if len(found) > 1 else found

    def distinct(self, found: Iterable[Name]) -> list[Name]:
        """Return the first name of each code, counting merged ids as the same code."""
        first: dict[Code, Name] = {}
        for name in found:
            first.setdefault(self.current(name.code), name)
        return list(first.values())

    def _outranks(self, scientific: Name, typed: str, bundled: Name) -> bool:
        """Return whether NCBI's scientific name outranks the bundled meaning of the same text.

        The two must be related: "Perro" and "Mora" are also genera, unrelated to dogs and berries.
        """
        if bundled.kind.source != BUNDLED or not (typed == scientific.text or " " in typed):
            return False
        ours, theirs = Code(bundled.code.taxids), scientific.code
        if not all(map(self.find, ours.taxids)) or self.current(bundled.code) == theirs:
            return False
        return self.is_under(ours, theirs) or self.are_kin(ours, theirs)

    def no_such_name(self, name: str) -> NotInKbError:
        if self.is_removed(name_key(name)):
            return NotInKbError(f"{name!r} was removed from this KB. 'kb add' brings it back.")
        if label := self.label_of_term(name):
            return NotInKbError(
                f"{name!r} is a concept of {label}, and this takes a taxon. In Python, ask "
                f"kb.terminology({str(label)!r})."
            )
        if looks_like_a_term(name):
            return NotInKbError(f"no terminology in this KB has the code {name}. See 'kb load'.")
        if self.is_core:
            return NotInKbError(f"{name!r} is not in the core KB: run kb build for all of NCBI.")
        return NotInKbError(f"{name!r} is not a name in {self.path}.")

    def is_removed(self, key: str) -> bool:
        """Return whether the user removed this name, and the lexicon has it in no other sense."""
        return key in self.removed and not any(name.in_lexicon for name in self.named(key))

    @cached_property
    def removed(self) -> frozenset[str]:
        """The keys of the names that the user took out."""
        texts = self.database.run(f"SELECT text FROM removals WHERE source != '{REJECTED}'")
        return frozenset(key for (text,) in texts for key in self.grammar.keys(text))

    def is_rejected(self, key: str) -> bool:
        """Return whether the user rejected a name, and has not added it since.

        Args:
            key: The name's words in lower case, without accents or punctuation.
        """
        return bool(self.rejections) and digest(key) in self.rejections and not self.is_own(key)

    def is_own(self, key: str) -> bool:
        """Return whether this is the key of a name that the user added, or of its plural."""
        return any(name.kind.source == USER for name in self.named(key))

    @cached_property
    def rejections(self) -> frozenset[str]:
        """The digests of the keys that the user rejected."""
        texts = self.database.run(f"SELECT text FROM removals WHERE source = '{REJECTED}'")
        return frozenset(text for (text,) in texts)

    @cached_property
    def drift(self) -> Drift:
        current = self.is_core and is_current(self.facts)
        return Drift(self, self if current else Store(CORE, self.language))

    def _name(self, taxid: int) -> str:
        """Return a taxon's name, from the core if the lexicon has an id that a later dump lacks."""
        taxon = self.find(taxid) or self.drift.core.find(taxid)
        return taxon.name if taxon else str(taxid)

    def fits(self, code: Code, under: Code | None, rank: str | None) -> bool:
        within = under is None or self.drift.holds(under, code)
        return within and (rank is None or self.rank(code) in stored_as(rank))

    def info(self) -> dict[str, Any]:
        """Return where the KB comes from, and how much it holds."""

        def count(rows: str) -> int:
            return int(self.database.value(f"SELECT count(*) FROM {rows}"))

        last = int(self.facts["ncbi_names"])
        own = dict(self.database.run(_BY_SOURCE, last=last))
        return {
            "path": str(self.path),
            "format": FORMAT_VERSION,
            "scope": self.facts["scope"],
            "dump_date": self.facts["dump_date"],
            "fingerprint": self.facts["fingerprint"],
            "lexicon_is_current": is_current(self.facts),
            "taxa": count("taxa"),
            "merged_ids": count("retired WHERE merged_into IS NOT NULL"),
            "deleted_ids": count("retired WHERE merged_into IS NULL"),
            "narrower_concepts": count("concepts WHERE parent IS NOT NULL"),
            "composite_codes": count("concepts WHERE id IN (SELECT concept FROM members)"),
            f"{NCBI}_names": last,
            **{f"{source}_names": own.get(source, 0) for source in (BUNDLED, IMPORTED, USER)},
            "removed_names": count(f"removals WHERE source != '{REJECTED}'"),
            "rejected_names": len(self.rejections),
            **{
                f"{label}_{what}": number
                for label, terminology in self.vocabularies.items()
                for what, number in terminology.info().items()
            },
        }
