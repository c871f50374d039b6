"""Whether a note affirms an organism, denies it or leaves it open.

A cue before a mention speaks of what follows it ("niega", "negativa para"). A result speaks of the
list before it ("VIH, VHB y VHC negativos"). The nearest of each kind is weighed.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from taxalink.clinical.cues import ASSERTION
from taxalink.corpus import Assertion, Label, Mention
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span

_OPENING = {
    "negates": Assertion.NEGATED,
    "doubts": Assertion.UNCERTAIN,
    "affirms": Assertion.AFFIRMED,
}
_RESULTS = {
    "negative": Assertion.NEGATED,
    "pending": Assertion.UNCERTAIN,
    "positive": Assertion.AFFIRMED,
    "normal": Assertion.NEGATED,
    "signed_negative": Assertion.NEGATED,
    "measured": Assertion.AFFIRMED,
}
_LONGEST_LIST = 90  # in tokens
# How many words that name no organism a cue reaches across: outside a list of tests, and inside.
_REACH, _REACH_AMONG_TESTS = 10, 40


class _Cue(NamedTuple):
    kind: str
    span: Span


def with_assertions(note: Note, mentions: Sequence[Mention]) -> list[Mention]:
    """The mentions, each organism with its assertion and the cue that decided it."""
    if all(mention.label == Label.HUMAN for mention in mentions):
        return list(mentions)
    reader = _Reader(
        note, [note.span(m.start, m.end) for m in mentions if m.label == Label.SPECIES]
    )
    return [m if m.label == Label.HUMAN else reader.decide(m) for m in mentions]


class _Reader:
    def __init__(self, note: Note, organisms: list[Span]) -> None:
        self._note = note
        self._named = {token for span in organisms for token in range(span.start, span.stop)}
        self._cues = self._find_cues()
        self._starts = [cue.span.start for cue in self._cues]

    def decide(self, mention: Mention) -> Mention:
        span = self._note.span(mention.start, mention.end)
        among_tests = self._note.near(span, ASSERTION["tests"], back=_LONGEST_LIST, ahead=3)
        before, after = self._opening(span, among_tests), self._result(span, among_tests)
        # A test that was asked for and has a result is no longer open.
        overrules = after and (
            not before
            or before.kind not in ("negates", "affirms")
            or self._words(span.stop, after.span.start) < 1
        )
        if not (cue := after if overrules else before):
            return replace(mention, assertion=Assertion.AFFIRMED)
        assertion = (_OPENING | _RESULTS)[cue.kind]
        return replace(mention, assertion=assertion, cue=self._note.text(cue.span))

    def _opening(self, span: Span, among_tests: bool) -> _Cue | None:
        first = max(self._note.sentence_at(span.start).start, span.start - _LONGEST_LIST)
        crossed = set[str]()
        for cue in reversed(self._between(first, span.start)):
            if cue.kind == "barriers":
                return None
            if cue.kind in _RESULTS:
                return cue if among_tests and self._goes_on(cue, first, crossed) else None
            if cue.kind in _OPENING:
                listing = among_tests and len(self._note.text(cue.span)) > 7  # more than "ninguna"
                reach = _REACH_AMONG_TESTS if listing else _REACH
                near = self._words(cue.span.stop, span.start) <= reach
                return cue if near and (listing or "clauses" not in crossed) else None
            crossed.add(cue.kind)
        return None

    def _goes_on(self, result: _Cue, first: int, crossed: set[str]) -> bool:
        """Whether a result speaks of what follows it too: "fueron negativos: VIH y VHB"."""
        following = self._note.keys[result.span.stop]
        if "likewise" in crossed or following in (":", "("):
            return True
        unclaimed = self._named.isdisjoint(range(first, result.span.start))
        return unclaimed and following not in (",", ";", "y", ")") and "clauses" not in crossed

    def _result(self, span: Span, among_tests: bool) -> _Cue | None:
        for kind in ("signed_negative", "measured"):
            if value := self._note.after(span, ASSERTION[kind]):
                return _Cue(kind, value)
        last = min(self._note.sentence_at(span.start).stop, span.stop + _LONGEST_LIST)
        for cue in self._between(span.stop, last):
            if cue.kind in _RESULTS and (among_tests or cue.kind != "normal"):
                reach = _REACH_AMONG_TESTS if among_tests else _REACH // 2
                return cue if self._words(span.stop, cue.span.start) <= reach else None
            if cue.kind == "barriers" or cue.kind in _OPENING:
                return None
        return None

    def _between(self, start: int, stop: int) -> list[_Cue]:
        return self._cues[bisect_left(self._starts, start) : bisect_left(self._starts, stop)]

    def _words(self, start: int, stop: int) -> int:
        keys = self._note.keys
        return sum(len(keys[i]) > 1 and i not in self._named for i in range(start, stop))

    def _find_cues(self) -> list[_Cue]:
        """In text order. Of cues that overlap the longest stands, and none is inside a mention."""
        found = [
            _Cue(kind, span)
            for kind, phrase in ASSERTION.items()
            if kind not in ("tests", "clauses", "signed_negative", "measured")
            for span in self._note.find(phrase)
        ]
        taken, cues = set(self._named), []
        for cue in sorted(found, key=lambda cue: (-len(cue.span), cue.kind == "negates")):
            if taken.isdisjoint(tokens := range(cue.span.start, cue.span.stop)):
                taken.update(tokens)
                cues.append(cue)
        cues += [_Cue("clauses", span) for span in self._note.find(ASSERTION["clauses"])]
        return sorted(cues, key=lambda cue: cue.span.start)
