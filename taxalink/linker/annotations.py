"""What training saw: the codes that a user's annotations gave to each name."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from taxalink.corpus import Code, Document, Label, Mention
from taxalink.corpus.tokens import name_key
from taxalink.linker.lookalikes import Lookalikes

_STEM = 6  # letters
_Counts = dict[str, Counter[Code]]


def coded_species(document: Document) -> Iterator[tuple[str, Mention, Code]]:
    """The note's SPECIES mentions that have a word and a code, with their keys."""
    for mention in document.mentions:
        if mention.label == Label.SPECIES and mention.code and (key := name_key(mention.text)):
            yield key, mention, mention.code


@dataclass(frozen=True)
class Annotations:
    counts: _Counts = field(default_factory=dict, repr=False)
    """By folded name, how many notes gave it each code."""

    @classmethod
    def of(cls, documents: Iterable[Document]) -> Self:
        counts: _Counts = {}
        for document in documents:
            for key, code in dict.fromkeys((k, c) for k, _, c in coded_species(document)):
                counts.setdefault(key, Counter())[code] += 1
        return cls(dict(sorted(counts.items())))

    @cached_property
    def lookalikes(self) -> Lookalikes:
        return Lookalikes(list(self.counts))

    @cached_property
    def by_code(self) -> Counter[Code]:
        return sum(self.counts.values(), Counter[Code]())

    @cached_property
    def by_word(self) -> Counter[tuple[str, bool]]:
        """How many names of several words have each word, with and without `|H`."""
        return Counter(
            (word[:_STEM], code.narrower)
            for key, codes in self.counts.items()
            for code in codes
            for word in set(key.split()[1:])
        )


@dataclass(frozen=True)
class Memory:
    """The annotations, as if those in `hidden` had not been made."""

    annotations: Annotations
    hidden: Annotations = field(default_factory=Annotations)

    def codes(self, key: str) -> Counter[Code]:
        codes = self.annotations.counts.get(key, Counter())
        return codes - self.hidden.counts[key] if key in self.hidden.counts else codes

    def uses(self, code: Code) -> int:
        return self.annotations.by_code[code] - self.hidden.by_code[code]

    def narrows(self, word: str) -> float:
        """From -1 to 1, how far the word tells that a name has `|H`."""
        yes, no = (
            max(
                0,
                self.annotations.by_word[word[:_STEM], narrower]
                - self.hidden.by_word[word[:_STEM], narrower],
            )
            for narrower in (True, False)
        )
        return (yes - no) / (yes + no + 1)
