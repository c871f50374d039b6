"""A note as the stages see it: tokens, the KB's names in it, and their context."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from itertools import accumulate
from operator import attrgetter, itemgetter
from typing import Any, Protocol, TypeVar, cast

from taxalink.core import Code, Document, Label
from taxalink.core.overlaps import longest
from taxalink.core.phrase import Phrase, as_phrase
from taxalink.core.tables import borders, table_rows
from taxalink.core.tokens import Tokens, among
from taxalink.kb.records import TOPICS, NotInKbError
from taxalink.kb.store import Store, per_kb
from taxalink.kb.taxonomy import Query
from taxalink.lexicon.binomials import binomials, is_binomial
from taxalink.lexicon.boundaries import vocabulary
from taxalink.lexicon.matching import matches
from taxalink.lexicon.span import Span
from taxalink.lexicon.terms import term_spans
from taxalink.lexicon.typography import Typography
from taxalink.lexicon.word_index import WordTest
from taxalink.support.errors import UsageError
from taxalink.support.threads import cached_property

Rule = Callable[["Note", Any], Iterable[Span]]
"""A function of a note and a `KnowledgeBase`, which this layer knows only as a `Store`."""

Trigger = Callable[["Note"], object]
"""A test that a note must pass for a function to be run on it."""

T = TypeVar("T")

_LOOK_BACK = 10  # in tokens
_term = per_kb(Store.term)


class _HasRule(Protocol):
    @property
    def rule(self) -> Rule: ...

    @property
    def trigger(self) -> Trigger | None: ...


class Note:
    def __init__(self, document: Document, kb: Store, off: Collection[Rule] = ()) -> None:
        self.document = document
        self.kb, self.language, self.grammar = kb, kb.language, kb.grammar
        self.cues = kb.language.cues
        self.tokens = Tokens(document.text, vocabulary(kb))
        self.keys = keys = self.tokens.keys
        """Each token folded: in lower case, without accents."""
        self.sentences = self.tokens.sentences()
        self.typography = Typography(document.text, self.tokens, self.sentence_at, kb.grammar)
        self._sentence_starts = [sentence.start for sentence in self.sentences]
        self.table_rows = table_rows(document.text, self.tokens, self._is_epithet)
        self._borders = borders(self.table_rows)
        self._folded = "".join([" ".join(keys[s.start : s.stop]) + "\n" for s in self.sentences])
        self._offsets = [0, *accumulate([len(key) + 1 for key in keys])]
        self._results: dict[Rule, list[Span]] = {rule: [] for rule in off}
        self._answers: dict[Hashable, object] = {}
        self._stretches: Sequence[tuple[int, Note]] = [(0, self)]

    @classmethod
    def read(cls, document: Document, kb: Store, off: Collection[Rule] = ()) -> "Note":
        """Read a note in its own language, if the KB detects it. Read a mixed one whole in each."""
        main, stretches = kb.readers(document.text)
        notes = {each: cls(document, each, off) for each in {main, *dict(stretches).values()}}
        if stretches:
            notes[main]._stretches = [(start, notes[each]) for start, each in stretches]
        return notes[main]

    @property
    def readings(self) -> list["Note"]:
        """This note in each of its languages."""
        return list(dict.fromkeys(note for _, note in self._stretches))

    def reading_at(self, offset: int) -> "Note":
        """Return this note as read in the language of the passage at a character offset."""
        return self._stretches[bisect_right(self._stretches, offset, key=itemgetter(0)) - 1][1]

    def found(self, function: _HasRule | Rule) -> list[Span]:
        """Return a function's spans for this note. It runs once, however many others use it."""
        rule, trigger = (
            (function, None) if callable(function) else (function.rule, function.trigger)
        )
        if (spans := self._results.get(rule)) is None:
            is_run = not trigger or self.once(trigger)
            spans = self._results[rule] = list(rule(self, self.kb) or ()) if is_run else []
        return spans

    def once(self, question: Callable[..., T], *arguments: Hashable) -> T:
        """Return `question(self, *arguments)`, which is computed once for this note.

        A question that reads the whole note would take quadratic time if each name asked it anew.
        """
        if (asked := (question, *arguments)) not in self._answers:
            self._answers[asked] = question(self, *arguments)
        return cast(T, self._answers[asked])

    def forget_results(self, kept: Collection[Rule], off: Collection[Rule]) -> None:
        """Drop what the functions found, except those `kept`."""
        for note in self.readings:
            found = {rule: spans for rule, spans in note._results.items() if rule in kept}
            note._results = found | {rule: [] for rule in off}
            note._answers = {}

    # Between tokens and characters

    def offsets(self, span: Span) -> tuple[int, int]:
        return self.tokens.starts[span.start], self.tokens.ends[span.stop - 1]

    def text(self, span: Span) -> str:
        return self.document.text[slice(*self.offsets(span))]

    def key(self, span: Span) -> str:
        """Return a span's folded words, in the form of the KB's keys."""
        return " ".join([key for key in self.keys[span.start : span.stop] if key[0].isalnum()])

    def span(self, start: int, end: int) -> Span:
        """Return the span of the tokens that touch the characters from `start` up to `end`."""
        touching = self.tokens.touching(start, end)
        return Span(touching.start, touching.stop)

    # Names

    @cached_property
    def matches(self) -> list[Span]:
        """Each run of words that is a name in the KB, once for each meaning, likeliest first."""
        return matches(self.tokens, self.cell_at, self.typography, self.kb)

    @cached_property
    def known(self) -> list[Span]:
        """The matches that are lexicon names or Latin binomials, by their likeliest meaning."""
        first: dict[tuple[int, int], Span] = {}
        for hit in self.matches:
            name = hit.name
            if name and name.names_organism and (name.in_lexicon or is_binomial(name)):
                first.setdefault((hit.start, hit.stop), hit)
        return list(first.values())

    def known_within(self, span: Span) -> list[Span]:
        """Return the known names that lie inside the span."""
        first, last = (
            bisect_left(self.known, at, key=attrgetter("start")) for at in (span.start, span.stop)
        )
        return [hit for hit in self.known[first:last] if hit.stop <= span.stop]

    def names(
        self, *topics: str, under: Query | None = None, rank: str | None = None
    ) -> list[Span]:
        """Return the longest lexicon names and Latin binomials in the note.

        Args:
            *topics: Keep only the names of these lexicon topics, such as "bacteria".
            under: Keep only the names under this taxon, given as a code, a taxid or a name. A
                concept of a loaded terminology gives that terminology's names.
            rank: Keep only the names of taxa with this rank, such as "genus".
        """
        if under is not None and (concept := _term(self.kb, under)):
            terminology = self.kb.terminologies[Label(concept.label)]
            spans = self.once(term_spans, terminology.label)
            return [s for s in spans if s.code and terminology.is_under(s.code, concept)]
        if unknown := set(topics) - TOPICS:
            raise UsageError(
                f"asked for the topic {min(unknown)!r}. Use: {', '.join(sorted(TOPICS))}."
            )
        ancestor = self.within(under, rank)
        return [
            hit
            for hit in self._longest_known
            if hit.name
            and (not topics or hit.name.kind.name in topics)
            and self.kb.fits(hit.name.code, ancestor, rank)
        ]

    def within(self, under: Query | None, rank: str | None) -> Code | None:
        """Check that the KB has the ancestor and the rank, and return the ancestor's code."""
        if rank is not None and rank.lower() not in self.kb.ranks():
            raise UsageError("asked for a rank that the KB lacks. Give one in English, as 'genus'.")
        try:
            return None if under is None else self.kb[under]
        except NotInKbError:
            raise UsageError(
                "asked for names under a taxon or concept that the KB lacks."
            ) from None

    @cached_property
    def _longest_known(self) -> list[Span]:
        return longest(self.known)

    # Context

    def sentence_at(self, token: int) -> range:
        """Return the token positions of a token's sentence."""
        return self.sentences[bisect_right(self._sentence_starts, token) - 1]

    def _is_epithet(self, token: int) -> bool:
        """Return whether a token is the second word of a species' name."""
        species, key = binomials(self.kb), self.keys[token]
        genus = self.keys[token - 1 - (self.keys[token - 1] == ".")]
        return species.is_epithet(key) and bool(
            self.tokens.texts[token].islower()
            or species.abbreviated(genus, key)
            or self.kb.named(f"{genus} {key}")
        )

    def cell_at(self, token: int) -> range:
        """Return the part of a token's sentence that is in its cell, which in prose is all."""
        sentence, borders = self.sentence_at(token), self._borders
        if not borders:
            return sentence
        following = bisect_right(borders, token)
        start = max(sentence.start, borders[following - 1]) if following else sentence.start
        return range(start, min([sentence.stop, *borders[following : following + 1]]))

    def crosses_cells(self, span: Span) -> bool:
        """Return whether the border of a table's cell is inside the span."""
        return bisect_right(self._borders, span.start) < bisect_left(self._borders, span.stop)

    def fills_a_cell(self, span: Span) -> bool:
        """Return whether the span is all that one cell of a table's row holds."""
        return self.cell_at(span.start) == span.tokens != self.sentence_at(span.start)

    def positions(self, test: Callable[[str], object]) -> list[int]:
        """Return the positions of the tokens whose text (NFC, no soft hyphens) passes a test."""
        return among(self.tokens.texts, set(filter(test, self.tokens.distinct)))

    def flagged(self, test: WordTest) -> list[int]:
        """Return the positions of the tokens that pass a test that `word_test` registered."""
        return self.tokens.flags[test]

    def starts_sentence(self, span: Span) -> bool:
        return span.start == 0 or self._folded[self._offsets[span.start] - 1] == "\n"

    def next_token(self, span: Span) -> Span | None:
        """Return the token after the span, or None at the end of its sentence or cell."""
        ends = span.stop == self.cell_at(span.stop - 1).stop
        return None if ends else Span(span.stop, span.stop + 1)

    def find(self, phrase: Phrase | str, within: range | None = None) -> Iterator[Span]:
        """Yield a span for each match of a phrase.

        Args:
            phrase: A `Phrase`, or a regular expression over tokens, ignoring case and accents.
            within: The token positions to search, such as a sentence. Default: the whole note.
        """
        start, stop = (within.start, within.stop) if within else (0, len(self.keys))
        if not (within or as_phrase(phrase).may_be_in(self._distinct_keys)):
            return iter(())
        found = as_phrase(phrase).anywhere.finditer(
            self._folded, self._offsets[start], self._offsets[stop]
        )
        return filter(None, map(self._span, found))

    @cached_property
    def _distinct_keys(self) -> set[str]:
        return set(self.keys)

    def after(self, span: Span, phrase: Phrase | str) -> Span | None:
        """Return the phrase's span if it comes straight after this span, or else None."""
        start = self._offsets[span.stop]
        if self._folded[start - 1] == "\n":
            return None
        return self._span(as_phrase(phrase).here.match(self._folded, start))

    def before(self, span: Span, phrase: Phrase | str) -> Span | None:
        """Return the phrase's span, of ten tokens at most, if it comes straight before this one."""
        return None if self.starts_sentence(span) else self._before(span, phrase, 0)

    def _before(self, span: Span, phrase: Phrase | str, earliest: int) -> Span | None:
        if span.start == earliest:
            return None
        first = self._offsets[max(earliest, span.start - _LOOK_BACK)]
        return self._span(
            as_phrase(phrase).last.search(self._folded, first, self._offsets[span.start] - 1)
        )

    def trailing(self, span: Span, phrase: Phrase | str) -> Span | None:
        """Return the phrase if it comes straight after the span, within the span's cell.

        Use this to lengthen a mention, and `after` to find a cue, which may be in the next cell.
        """
        if not self._borders:
            return self.after(span, phrase)
        end = self._offsets[self.cell_at(span.stop - 1).stop]
        return self._span(as_phrase(phrase).here.match(self._folded, self._offsets[span.stop], end))

    def leading(self, span: Span, phrase: Phrase | str) -> Span | None:
        """Return the phrase if it comes straight before the span, within the span's cell."""
        if not self._borders:
            return self.before(span, phrase)
        return self._before(span, phrase, self.cell_at(span.start).start)

    def beside(self, span: Span, before: Phrase | str, after: Phrase | str) -> bool:
        """Return whether `before` comes straight before the span, or `after` straight after it."""
        return bool(self.before(span, before) or self.after(span, after))

    def extended(self, span: Span, before: Phrase | str, after: Phrase | str) -> Span:
        """Return the span extended over `before` and `after`, where they adjoin it in its cell."""
        for words in filter(None, (self.leading(span, before), self.trailing(span, after))):
            span = span.through(words)
        return span

    def near(self, span: Span, phrase: Phrase | str, *, back: int = 5, ahead: int = 5) -> bool:
        """Return whether a phrase occurs near the span, in the same sentence.

        Args:
            span: The span to look around. Its own tokens are searched too.
            phrase: A `Phrase`, or a regular expression over tokens, ignoring case and accents.
            back: How many tokens to search before the span.
            ahead: How many tokens to search after it.
        """
        sentence = self.sentence_at(span.start)
        start, stop = max(sentence.start, span.start - back), min(sentence.stop, span.stop + ahead)
        return bool(
            as_phrase(phrase).anywhere.search(
                self._folded, self._offsets[start], self._offsets[stop]
            )
        )

    def _span(self, match: re.Match[str] | None) -> Span | None:
        if not match or not match[0] or "\n" in match[0]:
            return None
        return Span(
            bisect_left(self._offsets, match.start()), bisect_left(self._offsets, match.end())
        )
