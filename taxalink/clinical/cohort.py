"""Searching annotated notes by taxonomy."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache

from taxalink.corpus import NO_CODE, Assertion, Code, Document, Label, Mention
from taxalink.corpus.tokens import name_key
from taxalink.kb import KnowledgeBase
from taxalink.kb.patterns import unspecified_species
from taxalink.kb.records import NOT_NAMES, VIRUSES
from taxalink.kb.store import Query

NOT_NEGATED = (Assertion.AFFIRMED, Assertion.UNCERTAIN)
_BROAD_RANKS = ("superkingdom", "domain", "acellular root", "kingdom")


def members(kb: KnowledgeBase, code: Code) -> list[Code]:
    """What a mention is of: each taxon of "hepatitis B y C", but no one domain of "germen"."""
    code = kb.current(code)
    each = [Code(frozenset([taxid]), code.narrower) for taxid in sorted(code.taxids)]
    vague = len(each) > 1 and all(kb.rank(Code(one.taxids)) in _BROAD_RANKS for one in each)
    return [code] if vague else each


class Clade:
    """A taxon as a clinician means it, which can be more than NCBI's subtree."""

    def __init__(self, kb: KnowledgeBase, taxon: Query) -> None:
        self._kb = kb
        self._code = code = kb.current(kb[taxon])
        kb.lineage(code)  # an id that the KB lacks is an error
        key = name_key(kb.describe(code)) if code.taxid else ""
        # The lexicon codes some names more broadly, as M. tuberculosis by its complex.
        aliases = [name.code for name in kb.named(key) if name.in_lexicon and name.code.taxid]
        self._genus = key if kb.rank(code) == "genus" else None
        aliases += [unspecified_species(kb, code)] if self._genus else []
        related = (a for a in aliases if self._genus or kb.is_under(code, a))
        self._aliases = {kb.current(alias).taxids for alias in related}
        own = (name for name in kb.names_of(code) if name.in_lexicon or name.is_scientific)
        self._stems = {name_key(name.text) for name in own} if kb.is_under(code, VIRUSES) else set()
        self.holds = cache(self._holds)

    def has(self, mention: Mention) -> bool:
        """By its code, or by the genus that the note gives it: "Candida krusei" is now a Pichia."""
        written = name_key(mention.text).startswith(f"{self._genus} ")
        return bool(mention.code) and (
            self.holds(mention.code) or (written and self._is_kin(mention.code))
        )

    def _holds(self, code: Code) -> bool:
        return self._kb.current(code) == self._code or any(
            self._kb.is_under(one, self._code) or one.taxids in self._aliases or self._goes_by(one)
            for one in members(self._kb, code)
        )

    def _goes_by(self, code: Code) -> bool:
        """Whether NCBI files elsewhere a type of this virus, or a species split from this genus."""
        if not ((self._genus or self._stems) and self._is_kin(code)):
            return False
        names = self._kb.names_of(Code(code.taxids))
        keys = [name_key(name.text) for name in names if name.kind.name not in NOT_NAMES]
        if any(key.rpartition(" ")[0] in self._stems for key in keys):  # "VIH 1"
            return True
        # Mycobacteroides abscessus is still a mycobacterium. Enterococcus is no streptococcus.
        split = self._genus and name_key(self._kb.describe(code))[:4] == self._genus[:4]
        return bool(split) and any(key.startswith(f"{self._genus} ") for key in keys)

    def _is_kin(self, code: Code | None) -> bool:
        if not (code and code.taxids and all(map(self._kb.find, code.taxids))):
            return False
        return any(
            taxon.rank in ("order", "family") for taxon in self._kb.lineage(code | self._code)
        )


def find(
    documents: Iterable[Document],
    clade: Clade | None = None,
    assertions: Collection[Assertion] = NOT_NEGATED,
    impact: Collection[str] = (),
) -> Iterator[tuple[Document, Mention]]:
    """The mentions in a clade, or all organisms, with one of the assertions and of the axes."""
    for note in documents:
        for mention in note.mentions:
            inside = not clade or clade.has(mention)
            wanted = clade or mention.label == Label.SPECIES
            asserted = (mention.assertion or Assertion.AFFIRMED) in assertions
            if inside and wanted and asserted and (not impact or set(impact) & set(mention.impact)):
                yield note, mention


def counts(
    kb: KnowledgeBase, found: Iterable[tuple[Document, Mention]], rank: str, clade: Clade | None
) -> list[tuple[Code, int, int]]:
    """Notes and mentions by taxon, the most first. A code above that rank has its own row."""
    notes: dict[Code, list[str]] = {}
    for note, mention in found:
        each = members(kb, mention.code) if mention.code else []
        inside = [one for one in each if not clade or clade.holds(one)] or each
        for taxon in {_at_rank(kb, one, rank) for one in inside} or {NO_CODE}:
            notes.setdefault(taxon, []).append(note.name)
    rows = [(taxon, len(set(names)), len(names)) for taxon, names in notes.items()]
    return sorted(rows, key=lambda row: (-row[1], -row[2], str(row[0])))


def _at_rank(kb: KnowledgeBase, code: Code, rank: str) -> Code:
    lineage = kb.lineage(code) if all(map(kb.find, code.taxids)) else []
    return next((Code.of(taxon.taxid) for taxon in lineage if taxon.rank == rank), code)
