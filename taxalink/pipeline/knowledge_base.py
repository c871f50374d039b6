"""The KB as its users query it."""

import logging
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Self, cast

from taxalink.core import Language
from taxalink.core.tokens import name_key
from taxalink.formats.lists import Records
from taxalink.formats.note_tables import metadata_text
from taxalink.kb import Name, NotInKbError, Store
from taxalink.kb.database import Database
from taxalink.kb.ranks import MAIN_RANKS, Ranks, cells_at_ranks, checked_ranks
from taxalink.kb.taxonomy import Query
from taxalink.languages import bundled_codes, detect, get_language, known_codes
from taxalink.lexicon.patterns import by_pattern
from taxalink.lexicon.search import Hit, query_key
from taxalink.linker.search import search
from taxalink.pipeline.identification import Identification, Reader, identify
from taxalink.support.threads import cached_property

log = logging.getLogger(__name__)


class KnowledgeBase(Store):
    """A KB opened for reading. Without a path: the user's own if there is one, else the core.

    Without a language, it reads each note in the one that it detects. Its `search` gives first
    what `link` would, so the two cannot disagree.
    """

    def __init__(
        self, path: Path | str | Database | None = None, language: Language | str | None = None
    ) -> None:
        super().__init__(path, get_language(language))
        self.detects = language is None
        self._views: dict[Language, Self] = {}
        self._languages: dict[str | None, Language] = {self.language.code: self.language}

    @classmethod
    def of(
        cls, kb: "KnowledgeBase | Path | str | None", language: Language | str | None = None
    ) -> Self:
        """Open a KB, or reuse an open one, which keeps its language unless another is given."""
        if not isinstance(kb, KnowledgeBase):
            return cls(kb, language)
        return cast(Self, kb if language is None else kb._view(get_language(language)))

    def in_language(self, code: str | None) -> Self:
        """Return this KB as read in a language. An unknown code gives the KB's own language."""
        if code not in self._languages:
            is_known = code in bundled_codes() or code in known_codes()  # the second is slow
            self._languages[code] = get_language(code) if is_known else self.language
        return self._view(self._languages[code])

    def in_each_language(self) -> list[Self]:
        codes = [self.language.code, *(bundled_codes() if self.detects else ())]
        return list(map(self.in_language, dict.fromkeys(codes)))

    def readers(self, text: str) -> tuple[Self, Sequence[tuple[int, Self]]]:
        if not self.detects:
            return self, ()
        main, stretches = detect(text)
        return self._view(main), [(start, self._view(each)) for start, each in stretches]

    def tell_languages(self, codes: Iterable[str | None] | Counter[str | None]) -> None:
        """Log the number of notes in each language, and warn if one lacks a pack or its names."""
        counts = Counter({code: n for code, n in Counter(codes).items() if code})
        packs = {code for code in counts if self.in_language(code).language.has_pack}

        def listed(chosen: Container[str]) -> str:
            return ", ".join(f"{c} {n}" for c, n in counts.most_common() if c in chosen)

        if self.detects and packs - {self.language.code}:
            log.info("Notes by language: %s.", listed(counts))
        if others := counts.keys() - packs:
            log.warning(
                "Notes in a language with no pack: %s. No negation or other context is read in "
                "them, and few names but Latin ones unless 'train' has seen that language.",
                listed(others),
            )
        if lacking := packs.intersection(bundled_codes()) - self.index.lexicon_languages():
            log.warning(
                "Notes in a language whose names this KB lacks: %s. Run 'kb build --kb %s' again.",
                listed(lacking),
                self.path,
            )

    def with_learned(self, learned: Iterable[Name]) -> Self:
        kb = super().with_learned(learned)
        kb.detects = self.detects
        return kb

    def search(
        self, name: str, *, under: Query | None = None, rank: str | None = None, limit: int = 10
    ) -> list[Hit]:
        """Return one hit for each code that a name may mean, best first, in current ids.

        With no language set, an unknown name is guessed in the language that fits it best.

        Args:
            name: The name, which may be abbreviated or misspelt.
            under: Keep only the hits under this taxon, given as a code, a taxid or a name.
            rank: Keep only the hits with this rank, such as "genus".
            limit: The most guesses to return. Exact matches are all returned.
        """
        return search(self, name, under=under, rank=rank, limit=limit)

    def written_as(self, query: str) -> list[Name]:
        return self.stored_names(query) or list(by_pattern(self, query_key(query)))

    def no_such_name(self, name: str) -> NotInKbError:
        error = super().no_such_name(name)
        if self.label_of_term(name) or self.is_removed(name_key(name)):
            return error
        near = "".join(f" Is it {hit.name.text!r}?" for hit in self.search(name, limit=1))
        return NotInKbError(f"{error}{near or ' Try its Latin name.' * (not self.is_core)}")

    def _view(self, language: Language) -> Self:
        if language is self.language and not self.detects:
            return self
        if language not in self._views:
            view = type(self)(self.database, language)
            view = view.with_learned(self._taught) if self._taught else view
            view.index.first_words = self.index.first_words  # large, and alike in every language
            self._views.setdefault(language, view)
        return self._views[language]

    def is_under(self, code: Query, ancestor: Query) -> bool:
        """Return whether `code` is within `ancestor`, now or before NCBI split or emptied it.

        Args:
            code: A code, a taxid or a name. Every member of a composite must be within.
            ancestor: Likewise. A composite holds whatever any of its members holds.
        """
        if concept := self.term(ancestor) if self.terminologies else None:
            terminology = self.terminology(concept.label)
            found = self.term(code, [terminology.label])
            return bool(found and terminology.is_under(found, concept))
        if super().is_under(code, ancestor):
            return True
        core = self.drift.core
        if self.facts["dump_date"] == core.facts["dump_date"]:
            return False
        # A group that NCBI emptied keeps its name. If the names differ, the id is not that group's.
        same = self.describe(group := self[ancestor]) == core.describe(group)
        return same and self.drift.holds(group, self[code])

    def identify(self, cell: object) -> Identification:
        """Return the code for a table cell (an id, a name or a few words), and how it matched."""
        return identify(self, self._read, metadata_text(cell) or "")

    def identify_all(
        self, cells: Iterable[object], ranks: Ranks = MAIN_RANKS, *, taxids: bool = False
    ) -> Records:
        """Return a row for each table cell: its code, its taxon, how it matched, and its lineage.

        Args:
            cells: Ids, names or short phrases, as `identify` takes them.
            ranks: The lineage's columns: a list, or text such as "genus,species".
            taxids: Whether those columns hold taxids in place of names.
        """
        asked = checked_ranks(ranks, self.ranks())

        @cache
        def row(text: str | None) -> list[str | None]:
            code, match = self.identify(text)
            found = cells_at_ranks(self.lineage(code) if code else [], asked, taxids=taxids)
            taxon = (str(code), self.describe(code)) if code else (None, None)
            return [*taxon, str(match), *found.values()]

        texts = map(metadata_text, self.prefetched(cells))
        return Records(["code", "taxon", "match", *asked], map(row, texts))

    @cached_property
    def _read(self) -> Reader:
        from taxalink.pipeline.annotating import load  # late, since a pipeline holds a KB

        return load(kb=self).read_cell
