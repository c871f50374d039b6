"""The codes that the user's gold annotations gave to each name."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Self

from taxalink.core import Code, Document, Mention
from taxalink.core.grammar import Grammar
from taxalink.core.tokens import name_key
from taxalink.kb import Store
from taxalink.kb.store import per_kb
from taxalink.lexicon.fuzzy import FuzzyIndex
from taxalink.support.threads import cached_property

_STEM = 6  # letters
# Bacteria, Archaea, Viruses, Fungi, Metazoa, Viridiplantae, and the rest of Eukaryota
_KINGDOMS = (2, 2157, 10239, 4751, 33208, 33090, 2759)
_Counts = dict[str, Counter[Code]]


def coded_organisms(document: Document) -> Iterator[tuple[str, Mention, Code]]:
    """Yield the key, mention and code of each organism mention that has a word and a code."""
    for mention in document.mentions:
        if mention.label.is_organism and mention.code and (key := name_key(mention.text)):
            yield key, mention, mention.code


@per_kb
def may_set(kb: Store, key: str, code: Code) -> bool:
    """Return whether an annotation may give a name this code.

    It may narrow or broaden a lexicon name's code. Only a KB edit moves a name to another kingdom.
    """
    if kb.is_removed(key):
        return False
    ours = next((name.code for name in kb.named(key)[:1] if name.in_lexicon), None)
    if not (ours and ours.taxids and code.taxids) or ours.taxids & code.taxids:
        return True
    one, other = _kingdoms(kb, ours), _kingdoms(kb, code)
    plain = Code(ours.taxids), Code(code.taxids)
    return bool(one & other) or kb.drift.holds(*plain) or kb.drift.holds(*plain[::-1])


def _kingdoms(kb: Store, code: Code) -> set[int]:
    """Return the kingdom of each of the code's taxids, skipping ids that the KB lacks."""
    lineages = ([taxon.taxid for taxon in kb.drift.lineage(taxid)] for taxid in code.taxids)
    return {next((k for k in _KINGDOMS if k in taxids), 0) for taxids in lineages if taxids}


@dataclass(frozen=True)
class Annotations:
    counts: _Counts = field(default_factory=dict, repr=False)
    """For each folded name, the number of notes that gave it each code."""

    @classmethod
    def of(cls, documents: Iterable[Document]) -> Self:
        counts: _Counts = {}
        for document in documents:
            for key, code in dict.fromkeys((k, c) for k, _, c in coded_organisms(document)):
                counts.setdefault(key, Counter())[code] += 1
        return cls(dict(sorted(counts.items())))

    @cached_property
    def index(self) -> Callable[[Grammar], FuzzyIndex]:
        return cache(partial(FuzzyIndex, self.counts))

    @cached_property
    def by_code(self) -> Counter[Code]:
        return sum(self.counts.values(), Counter[Code]())

    @cached_property
    def by_word(self) -> Counter[tuple[str, bool]]:
        """How many names have each stem after their first word, with and without `|H`."""
        return Counter(
            (word[:_STEM], code.narrower)
            for key, codes in self.counts.items()
            for code in codes
            for word in set(key.split()[1:])
        )


@dataclass(frozen=True)
class GoldLookup:
    """Look-ups in the annotations, excluding those in `hidden` and those that the KB forbids."""

    annotations: Annotations
    kb: Store
    hidden: Annotations = field(default_factory=Annotations)

    @property
    def index(self) -> FuzzyIndex:
        return self.annotations.index(self.kb.grammar)

    def codes(self, key: str) -> Counter[Code]:
        if not (codes := self.annotations.counts.get(key)):
            return Counter()
        codes = codes - self.hidden.counts[key] if key in self.hidden.counts else codes
        return Counter({code: n for code, n in codes.items() if may_set(self.kb, key, code)})

    def uses(self, code: Code) -> int:
        return self.annotations.by_code[code] - self.hidden.by_code[code]

    def narrows(self, word: str) -> float:
        """Return how strongly a word predicts that a name's code has `|H`, from -1 to 1."""
        yes, no = (
            max(
                0,
                self.annotations.by_word[word[:_STEM], narrower]
                - self.hidden.by_word[word[:_STEM], narrower],
            )
            for narrower in (True, False)
        )
        return (yes - no) / (yes + no + 1)
