"""A note as labeling functions see it: tokens, the KB's names in it, and their context."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate

from taxalink.corpus import Document
from taxalink.corpus.tokens import sentences, tokenize
from taxalink.kb import KnowledgeBase, Name
from taxalink.labeling.span import Span, longest

Rule = Callable[["Note", KnowledgeBase], Iterable[Span]]

_LONGEST_NAME = 12  # in words
_VOWELS = set("aeiou")  # alone and in lower case, they are words
_LOOK_BACK = 8  # in tokens
_LONGEST_ABBREVIATION = 5  # the "subsp" of "subsp."


class Phrase:
    """Alternative regular expressions over folded tokens, with a space between tokens.

    A space also matches a hyphen. A match covers whole tokens and stays in one sentence.
    """

    def __init__(self, *alternatives: str) -> None:
        body = f"(?:{'|'.join(alternatives)})".replace(" ", "(?: -)? ")
        self.anywhere = re.compile(rf"(?<!\S){body}(?!\S)")
        self.last = re.compile(rf"(?<!\S){body}\Z")


class Note:
    def __init__(self, document: Document, kb: KnowledgeBase) -> None:
        self.document = document
        self.kb = kb
        self.tokens = tokenize(document.text)
        self.sentences = sentences(document.text, self.tokens)
        self._sentence_at = [sentence for sentence in self.sentences for _ in sentence]
        self._folded = "".join(
            " ".join(self.tokens[i].key for i in sentence) + "\n" for sentence in self.sentences
        )
        self._offsets = [0, *accumulate(len(token.key) + 1 for token in self.tokens)]
        self._results: dict[Rule, list[Span]] = {}

    def spans(self, rule: Rule) -> list[Span]:
        """What a rule yields for this note. It runs once, however many others build on it."""
        if rule not in self._results:
            self._results[rule] = list(rule(self, self.kb))
        return self._results[rule]

    def offsets(self, span: Span) -> tuple[int, int]:
        return self.tokens[span.start].start, self.tokens[span.stop - 1].end

    def text(self, span: Span) -> str:
        return self.document.text[slice(*self.offsets(span))]

    # Names

    @cached_property
    def matches(self) -> list[tuple[Span, Name]]:
        """Each run of words that is a name in the KB, with each such name, likeliest first."""
        return [
            (Span(start, stop, name.code, name), name)
            for start, token in enumerate(self.tokens)
            if token.is_word
            for stop, key in self._runs(start)
            for name in self.kb.named(key)
            if self._fits(Span(start, stop), name)
        ]

    def names(self, *topics: str) -> Iterator[tuple[Span, Name]]:
        """The longest lexicon names in the note, or those of them that have these topics."""
        for span in self._lexicon_names:
            if span.name and (not topics or span.name.kind.name in topics):
                yield span, span.name

    @cached_property
    def _lexicon_names(self) -> list[Span]:
        likeliest = {(s.start, s.stop): s for s, name in reversed(self.matches) if name.in_lexicon}
        return longest(likeliest.values())

    def _runs(self, start: int) -> Iterator[tuple[int, str]]:
        position: int | None = start
        words: list[str] = []
        while position is not None and len(words) < _LONGEST_NAME:
            words.append(self.tokens[position].key)
            key = " ".join(words)
            yield position + 1, key
            position = self._next_word(position) if self.kb.continues(key) else None

    def _next_word(self, position: int) -> int | None:
        """The next word, if only what can stand inside a name comes before it."""
        token, end = self.tokens[position], self._sentence_at[position].stop
        joiners = ("-", ".") if len(token.key) <= _LONGEST_ABBREVIATION else ("-",)
        following = position + 1
        if following < end and self.tokens[following].key in joiners:
            following += 1
        return following if following < end and self.tokens[following].is_word else None

    def _fits(self, span: Span, name: Name) -> bool:
        """Whether the capitals and accents that tell a name from other words are there."""
        first, last = self.tokens[span.start].text, self.tokens[span.stop - 1].text
        if name.ordinary and len(span) == 1:  # "tenia" is not "tenía", nor "TAR" "tar"
            return (first if name.text.isupper() else first.lower()).startswith(name.text)
        following = self.next_token(span)
        goes_on = following is not None and self.tokens[following.start].is_word
        # "hepatitis a los 20 años" has no hepatitis A.
        return not (last in _VOWELS and goes_on)

    # Context

    def next_token(self, span: Span) -> Span | None:
        """The token after the span, in its sentence."""
        inside = span.stop < self._sentence_at[span.stop - 1].stop
        return Span(span.stop, span.stop + 1) if inside else None

    def starts_sentence(self, span: Span) -> bool:
        return span.start == self._sentence_at[span.start].start

    def after(self, span: Span, phrase: Phrase) -> Span | None:
        """The phrase, if it comes straight after the span."""
        if not self.next_token(span):
            return None
        return self._span(phrase.anywhere.match(self._folded, self._offsets[span.stop]))

    def before(self, span: Span, phrase: Phrase) -> Span | None:
        """The phrase, if it comes straight before the span."""
        if self.starts_sentence(span):
            return None
        first = self._offsets[max(0, span.start - _LOOK_BACK)]
        return self._span(phrase.last.search(self._folded, first, self._offsets[span.start] - 1))

    def near(self, span: Span, phrase: Phrase, *, back: int, ahead: int) -> bool:
        """Whether the sentence has the phrase within so many tokens of the span."""
        sentence = self._sentence_at[span.start]
        start, stop = max(sentence.start, span.start - back), min(sentence.stop, span.stop + ahead)
        return bool(phrase.anywhere.search(self._folded, self._offsets[start], self._offsets[stop]))

    def _span(self, match: re.Match[str] | None) -> Span | None:
        if not match:
            return None
        return Span(
            bisect_left(self._offsets, match.start()), bisect_left(self._offsets, match.end())
        )
