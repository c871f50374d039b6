"""One mention to link, with all that the generators may consult."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from taxalink.core import Code, Label, Mention, zipf
from taxalink.core.grammar import Grammar
from taxalink.core.tokens import name_key
from taxalink.kb import Store
from taxalink.labeling.votes import Vote
from taxalink.lexicon.binomials import shortens
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.lexicon.surnames import follows_title
from taxalink.linker.annotations import Annotations, GoldLookup
from taxalink.linker.note_context import NoteContext
from taxalink.support.threads import cached_property

Candidate = tuple[Code, dict[str, float]]
"""A code, and the features that a generator gives it."""

LONGEST_MENTION = 30  # in tokens; a longer one is linked by its beginning


@dataclass(frozen=True, eq=False)
class MentionContext:
    in_note: NoteContext
    mention: Mention
    approximate: bool = False
    """For training: link it as if no name, vote or annotation covered the whole mention."""
    searches_ncbi: bool = True
    """Whether to look for it among NCBI's millions of names by edit distance, which is slow."""

    @classmethod
    def alone(cls, note: Note, votes: Sequence[Vote] = (), **options: bool) -> Self:
        """Return the context of a note's whole text as one mention, with no annotations."""
        text, gold = note.document.text, GoldLookup(Annotations(), note.kb)
        mention = Mention(0, len(text), Label.SPECIES, text)
        return cls(NoteContext(note, votes, gold), mention, **options)

    @property
    def note(self) -> Note:
        return self.in_note.note

    @property
    def kb(self) -> Store:
        return self.in_note.kb

    @property
    def grammar(self) -> Grammar:
        return self.kb.grammar

    @property
    def gold(self) -> GoldLookup:
        return self.in_note.gold

    @cached_property
    def span(self) -> Span:
        span = self.note.span(self.mention.start, self.mention.end)
        return Span(span.start, min(span.stop, span.start + LONGEST_MENTION))

    @cached_property
    def positions(self) -> list[int]:
        """The positions of the mention's tokens that are words."""
        keys = self.note.keys
        return [i for i in self.span.tokens if keys[i][0].isalnum()]

    @cached_property
    def key(self) -> str:
        """The mention's folded words, from the note's tokens if it aligns with them, or its text.

        The note's tokens rejoin a word that is hyphenated at the end of a line.
        """
        note, mention = self.note, self.mention
        whole = len(self.span) and note.offsets(self.span) == (mention.start, mention.end)
        key = note.key(self.span) if whole else mention.text
        return " ".join(name_key(key[:1000]).split()[:LONGEST_MENTION])

    @property
    def genus_spelt_out(self) -> str | None:
        """The genus that a function gave this abbreviation, if the note also writes it in full."""
        short, _, epithet = self.key.partition(" ")
        votes = self.in_note.votes_within(self.span) if epithet else ()
        codes = (vote.code for vote in votes if vote.code and vote.span.start == self.span.start)
        for genus in (name_key(self.kb.describe(c)).partition(" ")[0] for c in codes):
            if (
                genus != short
                and shortens(self.grammar, short, genus)
                and self.in_note.has_genus(genus, self.span)
            ):
                return genus
        return None

    @cached_property
    def is_real_word(self) -> bool:
        """Whether every word is in the frequency list, as drugs and surnames are but few typos."""
        words = self.mention.text[:1000].split()
        return all(
            self.grammar.frequency(w)
            >= (zipf.JARGON_WORD if self.grammar.is_jargon(w) else zipf.REAL_WORD)
            for w in words
        )

    @property
    def follows_title(self) -> bool:
        return any(follows_title(self.note, Span(i, i + 1)) for i in self.positions[:2])

    @property
    def is_capitalised_word(self) -> bool:
        """Whether it is a capitalised common word that no function labelled as an organism."""
        text = self.mention.text
        common = text.istitle() and self.grammar.frequency(text) >= zipf.SURNAME
        return common and not self.in_note.votes_within(self.span)

    @property
    def may_be_drug_or_surname(self) -> bool:
        text = self.mention.text
        return self.is_real_word and (text.istitle() or self.grammar.is_drug(text))

    @property
    def may_be_latin(self) -> bool:
        """Whether it is up to three words, each of them foreign or a name."""
        words = [self.note.tokens.texts[position] for position in self.positions]
        foreign = (
            len(w) > 3
            and (self.grammar.frequency(w) < zipf.REAL_WORD or self.kb.continues(w.lower()))
            for w in words
        )
        return len(words) < 4 and all(foreign) and not self.is_real_word

    @property
    def is_everyday(self) -> bool:
        return self.grammar.frequency(self.mention.text) >= zipf.NCBI_HOMONYM
