"""One mention to link, with all that the generators may consult."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from taxalink.corpus import HOMO_SAPIENS, Code, Label, Mention
from taxalink.corpus.tokens import name_key
from taxalink.kb import KnowledgeBase, Name
from taxalink.kb.grammar import SPANISH
from taxalink.kb.records import BUNDLED, NOT_NAMES, USER
from taxalink.labeling.es.vetoes import follows_title
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span
from taxalink.labeling.votes import Vote
from taxalink.linker.annotations import Memory
from taxalink.linker.lookalikes import Lookalikes

Clue = tuple[Code, dict[str, float]]
"""A candidate, and the features that a generator gives it."""

LONGEST_MENTION = 30  # in tokens; a longer one is linked by its beginning


class Context:
    """What a note offers to all its mentions."""

    def __init__(self, note: Note, votes: Sequence[Vote], memory: Memory) -> None:
        self.note, self.kb, self.memory = note, note.kb, memory
        coded = (v for v in votes if v.label == Label.SPECIES and v.code and not v.span.vetoes)
        self.votes = sorted(coded, key=lambda vote: vote.span.start)

    def votes_within(self, span: Span) -> list[Vote]:
        first, last = (
            bisect_left(self.votes, token, key=lambda vote: vote.span.start)
            for token in (span.start, span.stop)
        )
        return [vote for vote in self.votes[first:last] if vote.span.stop <= span.stop]

    def elsewhere(self, span: Span) -> dict[str, Code]:
        """By key, the names that the functions first found outside this span."""
        return {
            key: code for key, (at, code) in self._named.items() if not span.start <= at < span.stop
        }

    def has_relative(self, code: Code, besides: Span) -> bool:
        """Whether the functions found another taxon of its order elsewhere in the note."""
        order = _order(self.kb, code)
        others = self.elsewhere(besides).values()
        return bool(order) and any(_order(self.kb, other) == order for other in others)

    @cached_property
    def _named(self) -> dict[str, tuple[int, Code]]:
        """By key, where the functions first found each name, and its code."""
        return {
            name_key(self.note.text(vote.span)): (vote.span.start, vote.code)
            for vote in reversed(self.votes)
            if vote.code
        }


@dataclass(frozen=True, eq=False)
class Question:
    context: Context
    mention: Mention
    blind: bool = False
    """For training: answer as if no name, vote or annotation covered the whole mention."""

    @cached_property
    def span(self) -> Span:
        span = self.context.note.span(self.mention.start, self.mention.end)
        return Span(span.start, min(span.stop, span.start + LONGEST_MENTION))

    @cached_property
    def positions(self) -> list[int]:
        """The tokens that are words."""
        keys = self.context.note.keys
        return [i for i in range(self.span.start, self.span.stop) if keys[i][0].isalnum()]

    @cached_property
    def key(self) -> str:
        return " ".join(name_key(self.mention.text[:1000]).split()[:LONGEST_MENTION])

    @property
    def genus_spelt_out(self) -> str | None:
        """The genus that a function gave this abbreviation, if the note also writes it in full."""
        initial, _, epithet = self.key.partition(" ")
        if len(initial) > 2 or not epithet:
            return None
        written = {key.partition(" ")[0] for key in self.context.elsewhere(self.span)}
        codes = (
            v.code for v in self.context.votes_within(self.span) if v.span.start == self.span.start
        )
        genera = (self.context.kb.describe(c).lower().partition(" ")[0] for c in codes if c)
        return next((g for g in genera if g in written and g.startswith(initial)), None)

    @cached_property
    def is_real_word(self) -> bool:
        """Whether Spanish has every word, as it has drugs and surnames but few misspellings."""
        words = self.mention.text[:1000].split()
        return all(SPANISH.frequency(w) >= (1 if SPANISH.is_jargon(w) else 2.3) for w in words)

    @property
    def follows_title(self) -> bool:
        return any(follows_title(self.context.note, Span(i, i + 1)) for i in self.positions[:2])

    @property
    def is_capitalised_word(self) -> bool:
        """Whether it is a common word with a capital, which no function took for an organism."""
        text = self.mention.text
        common = text.istitle() and SPANISH.frequency(text) >= 3.5
        return common and not self.context.votes_within(self.span)

    @property
    def may_be_drug_or_surname(self) -> bool:
        text = self.mention.text
        return self.is_real_word and (text.istitle() or SPANISH.is_drug(text))

    @property
    def may_be_latin(self) -> bool:
        """Whether it is up to three words, each of them foreign or a name."""
        words = [self.context.note.tokens.texts[position] for position in self.positions]
        foreign = (
            len(w) > 3 and (SPANISH.frequency(w) < 2.3 or self.context.kb.continues(w.lower()))
            for w in words
        )
        return len(words) < 4 and all(foreign) and not self.is_real_word

    @property
    def is_everyday(self) -> bool:
        return SPANISH.frequency(self.mention.text) >= 2.9


def organisms(kb: KnowledgeBase, key: str) -> list[Name]:
    """The names with this key, without citations and people."""
    return [n for n in kb.named(key) if n.kind.name not in NOT_NAMES and not _is_person(n)]


@lru_cache(4)
def lexicon_lookalikes(kb: KnowledgeBase) -> Lookalikes:
    names = (name for name in kb.lexicon(BUNDLED, USER) if not _is_person(name))
    return Lookalikes(sorted({name_key(name.text) for name in names}))


@lru_cache(10_000)
def _order(kb: KnowledgeBase, code: Code) -> int | None:
    lineage = kb.lineage(code.taxid) if code.taxid and kb.find(code.taxid) else []
    return next((taxon.taxid for taxon in lineage if taxon.rank == "order"), None)


def _is_person(name: Name) -> bool:
    return name.in_lexicon and name.code == HOMO_SAPIENS
