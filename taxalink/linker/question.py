"""One mention to link, with all that the generators may consult."""

from dataclasses import dataclass

from taxalink.corpus import Code, Mention
from taxalink.corpus.tokens import name_key
from taxalink.kb.grammar import SPANISH
from taxalink.labeling.es.vetoes import follows_title
from taxalink.labeling.span import Span
from taxalink.linker.context import Context
from taxalink.names.binomials import shortens
from taxalink.threads import cached_property

Clue = tuple[Code, dict[str, float]]
"""A candidate, and the features that a generator gives it."""

LONGEST_MENTION = 30  # in tokens; a longer one is linked by its beginning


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
        """By the note's tokens, which join a word cut at a line's end, unless it cuts one."""
        note, mention = self.context.note, self.mention
        whole = len(self.span) and note.offsets(self.span) == (mention.start, mention.end)
        key = note.key(self.span) if whole else mention.text
        return " ".join(name_key(key[:1000]).split()[:LONGEST_MENTION])

    @property
    def genus_spelt_out(self) -> str | None:
        """The genus that a function gave this abbreviation, if the note also writes it in full."""
        short, _, epithet = self.key.partition(" ")
        votes = self.context.votes_within(self.span) if epithet else ()
        codes = (vote.code for vote in votes if vote.code and vote.span.start == self.span.start)
        for genus in (name_key(self.context.kb.describe(c)).partition(" ")[0] for c in codes):
            if (
                genus != short
                and shortens(short, genus)
                and self.context.has_genus(genus, self.span)
            ):
                return genus
        return None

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
