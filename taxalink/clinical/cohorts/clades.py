"""Searching annotated notes by taxonomy."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import islice

from taxalink.core import NO_CODE, Code, Document, Mention
from taxalink.core.grammar import Grammar
from taxalink.core.tokens import name_key
from taxalink.kb import Store
from taxalink.kb.ranks import stored_as
from taxalink.kb.records import NOT_NAMES, VIRUSES
from taxalink.kb.taxonomy import Query
from taxalink.lexicon.binomials import shortens
from taxalink.lexicon.subtypes import complex_of

# Species that clinicians call by their genus: Helicobacter pylori, Clostridioides difficile,
# Toxoplasma gondii, Pneumocystis jirovecii and human cytomegalovirus.
_CALLED_BY_GENUS = {210: 209, 1496: 1870884, 5811: 5810, 42068: 4753, 10359: 10358}
# Species that NCBI also files under a second id, by which LivingNER codes them: streptococci of
# groups A and B, "Streptococcus milleri", and the respiratory syncytial virus.
_SECOND_IDS = {1314: 36470, 1311: 1319, 1328: 33040, 11250: 12814}


def members(kb: Store, code: Code) -> list[Code]:
    """Return a separate code for each of a code's taxa: two for "hepatitis B y C".

    A single name for several taxa, such as "germen" or "hepatitis", means any of them and stays
    whole.
    """
    code = kb.current(code)
    each = [Code(frozenset([taxid]), code.narrower) for taxid in sorted(code.taxids)]
    vague = len(each) > 1 and (all(map(kb.is_broad, code.taxids)) or kb.names_of(code))
    return [code] if vague else each


class Clade:
    """A taxon as a clinician means it, which can be more than NCBI's subtree."""

    def __init__(self, kb: Store, taxon: Query) -> None:
        self._kb, self._drift = kb, kb.drift
        self._code = code = kb.current(kb[taxon])
        self.id, in_core = str(code), self._drift.in_core(code)
        if not (in_core and code.taxids):
            kb.lineage(code)  # an id that the KB lacks is an error
        # Namesakes are looked for on the core's tree too, so that a later dump loses none.
        self._namesakes = _Namesakes(kb, code) if all(map(kb.find, code.taxids)) else None
        self._in_core = _Namesakes(self._drift.core, in_core) if in_core else None
        self.holds = cache(self._holds)

    def has(self, mention: Mention) -> bool:
        """Return whether a mention is in the clade, by its code or by the genus as written.

        "Candida krusei" counts as a Candida, though NCBI files it under Pichia.
        """
        if not (code := mention.code):
            return False
        written = name_key(mention.text).split()
        # "hepatitis A, B, C, D y E" names each virus, though its code is that of plain "hepatitis".
        listed = code.taxids if sum(len(word) == 1 for word in written) >= len(code.taxids) else ()
        if any(self.holds(Code.of(taxid)) for taxid in listed if not code.narrower):
            return True
        return self.holds(code) or any(
            n.is_called(c, written, self._kb.grammar) for n, c in self._on_each_tree(code)
        )

    def _holds(self, code: Code) -> bool:
        return self._kb.current(code) == self._code or any(
            self._drift.holds(self._code, one)
            or any(namesakes.has(same) for namesakes, same in islice(self._on_each_tree(one), 1))
            for one in members(self._kb, code)
        )

    def _on_each_tree(self, code: Code) -> Iterator[tuple["_Namesakes", Code]]:
        """Yield each tree's namesakes, with the code in that tree's ids. The core's come first."""
        if self._in_core and (same := self._drift.in_core(code)):
            yield self._in_core, same
        if self._namesakes:
            yield self._namesakes, code


class TermClade:
    """A concept of a terminology, and all under it."""

    def __init__(self, kb: Store, concept: Code) -> None:
        self._terminology, self._concept = kb.terminology(concept.label), concept
        self.id = f"{concept.label} {concept}"

    def holds(self, code: Code) -> bool:
        return code.label == self._concept.label and self._terminology.is_under(code, self._concept)

    def has(self, mention: Mention) -> bool:
        return bool(mention.code and self.holds(mention.code))


class _Namesakes:
    """The taxa that share a taxon's name in one taxonomy, though NCBI files them elsewhere."""

    def __init__(self, kb: Store, code: Code) -> None:
        self._kb, self._code = kb, code
        key = name_key(kb.describe(code)) if code.taxid else ""
        # The lexicon codes some names more broadly, as M. tuberculosis by its complex.
        aliases = [name.code for name in kb.named(key) if name.in_lexicon and name.code.taxid]
        self._genus = key if kb.rank(code) == "genus" else None
        aliases += [kb.index.unspecified_species(code)] if self._genus else []
        related = (a for a in aliases if self._genus or kb.is_under(code, a))
        self._aliases = {kb.current(alias).taxids for alias in related}
        if genus := _CALLED_BY_GENUS.get(code.taxid or 0):
            self._aliases |= {
                Code.of(genus).taxids,
                kb.index.unspecified_species(Code.of(genus)).taxids,
            }
        if second := _SECOND_IDS.get(code.taxid or 0):
            self._aliases.add(kb.current(Code.of(second)).taxids)
        # A laboratory that cannot tell a complex's members apart reports the complex.
        if group := complex_of(kb, code):
            self._aliases.add(group.taxids)
        own = (name for name in kb.names_of(code) if name.in_lexicon or name.is_scientific)
        typed = kb.is_under(code, VIRUSES) and not self._genus  # a genus holds its own types
        self._stems = {name_key(name.text) for name in own} if typed else set()
        self._keys = cache(self._keys_if_related)

    def has(self, code: Code) -> bool:
        """Return whether a code is an alias, a type of this virus, or split from this genus."""
        if code.taxids in self._aliases:
            return True
        keys = self._keys(code) if self._genus or self._stems else []
        if any(key.rpartition(" ")[0] in self._stems for key in keys):  # "VIH 1"
            return True
        # Mycobacteroides abscessus is still a mycobacterium. Enterococcus is not a streptococcus.
        split = self._genus and name_key(self._kb.describe(code))[:4] == self._genus[:4]
        return bool(split) and any(key.startswith(f"{self._genus} ") for key in keys)

    def is_called(self, code: Code, written: list[str], grammar: Grammar) -> bool:
        """Return whether a species is written with this genus, in full or as "C. krusei"."""
        if not (self._genus and written[1:] and (keys := self._keys(code))):
            return False
        short = shortens(grammar, written[0], self._genus) and f"{self._genus} {written[1]}" in keys
        return written[0] == self._genus or (short and not shortens(grammar, written[0], keys[0]))

    def _keys_if_related(self, code: Code) -> list[str]:
        """Return a code's name keys, scientific first; none if its order and family both differ."""
        names = self._kb.names_of(Code(code.taxids)) if self._kb.are_kin(code, self._code) else []
        names.sort(key=lambda name: not name.is_scientific)
        return [name_key(name.text) for name in names if name.kind.name not in NOT_NAMES]


def counts(
    kb: Store, found: Iterable[Document], rank: str, clades: Collection[Clade | TermClade]
) -> list[tuple[Code, int, int]]:
    """Count notes and mentions by taxon, highest first. A code above `rank` has its own row."""

    @cache
    def taxa(code: Code | None) -> set[Code]:
        if code and code.term:
            return {code}
        each = members(kb, code) if code else []
        inside = [one for one in each if any(clade.holds(one) for clade in clades)] or each
        return {at_rank(kb, one, rank) for one in inside} or {NO_CODE}

    notes, mentions = Counter[Code](), Counter[Code]()
    for note in found:
        mentions.update(named := [taxon for m in note.mentions for taxon in taxa(m.code)])
        notes.update(set(named))
    rows = [(taxon, count, mentions[taxon]) for taxon, count in notes.items()]
    return sorted(rows, key=lambda row: (-row[1], -row[2], str(row[0])))


def at_rank(kb: Store, code: Code, rank: str) -> Code:
    """Return a code's ancestor at `rank`, from the core's tree if possible for stable counts."""
    stable = [kb.drift.lineage(taxid) for taxid in code.taxids]
    if len(stable) == 1 and rank in kb.drift.core.ranks():
        lineage = stable[0]
    else:
        lineage = kb.lineage(code) if all(map(kb.find, code.taxids)) else []
    return next((Code.of(taxon.taxid) for taxon in lineage if taxon.rank in stored_as(rank)), code)
