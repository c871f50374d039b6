"""Whether a note affirms a mention, denies it or leaves it open.

A cue before a mention speaks of what follows it ("niega", "negativa para"). A result speaks of the
list before it ("VIH, VHB y VHC negativos"). The nearest of each kind is weighed.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from taxalink.core import Assertion, Label, Mention
from taxalink.core.overlaps import without_overlaps
from taxalink.matching.note import Note
from taxalink.matching.span import Span

_OPENING = {
    "negates": Assertion.NEGATED,
    "doubts": Assertion.UNCERTAIN,
    "affirms": Assertion.AFFIRMED,
    "states": Assertion.AFFIRMED,
}
_RESULTS = {
    "negative": Assertion.NEGATED,
    "pending": Assertion.UNCERTAIN,
    "positive": Assertion.AFFIRMED,
    "normal": Assertion.NEGATED,
    "signed_negative": Assertion.NEGATED,
    "measured": Assertion.AFFIRMED,
}
# The kinds that are not gathered with the rest, since they may overlap them.
_APART = ("tests", "other_test", "nor", "and", "copula", "clauses", "signed_negative", "measured")
_NOT_FOR_ORGANISMS = ("introduces", "own_barriers")
_BARRIERS = ("barriers", "own_barriers")
_BULLETS = ("-", "•", "·", "*")
_LONGEST_LIST = 90  # in tokens
# How many words outside mentions a cue reaches across: outside a list of tests, and inside.
_REACH, _REACH_AMONG_TESTS = 10, 40
# In characters: a cue that may open a list of tests is longer than the first, and one that a comma
# ends is no longer than the second.
_SHORT_CUE, _PARTICLE = 7, 3


class _Cue(NamedTuple):
    kind: str
    span: Span


def with_assertions(note: Note, mentions: Sequence[Mention]) -> list[Mention]:
    """The mentions, each but the people with its assertion and the cue that decided it.

    Organisms are read together and each other label by itself, so that a label of the user's own
    changes no other's assertions.
    """
    groups: dict[Label, list[Span]] = {}
    for m in mentions:
        if m.label != Label.HUMAN:
            groups.setdefault(_group(m.label), []).append(note.span(m.start, m.end))
    readers = {label: _Reader(note, spans, label.is_organism) for label, spans in groups.items()}
    return [m if m.label == Label.HUMAN else readers[_group(m.label)].decide(m) for m in mentions]


def _group(label: Label) -> Label:
    return Label.SPECIES if label.is_organism else label


class _Reader:
    def __init__(self, note: Note, spans: list[Span], organisms: bool) -> None:
        self._note, self._phrases, self._organisms = note, note.language.assertion_cues, organisms
        self._named = {token for span in spans for token in span.tokens}
        self._cues_in = cache(self._find_cues)

    def decide(self, mention: Mention) -> Mention:
        span = self._note.span(mention.start, mention.end)
        among_tests = self._organisms and self._note.near(
            span, self._phrases["tests"], back=_LONGEST_LIST, ahead=3
        )
        before, after = self._opening(span, among_tests), self._result(span, among_tests)
        # A result settles a doubt. It overrules a firm cue only from straight after the mention.
        if before and after and before.kind in ("negates", "affirms", "states"):
            after = after if after.span.start <= span.stop else None
        if not (cue := after or before or self._heading(span)):
            return mention.with_attributes(assertion=Assertion.AFFIRMED)
        assertion = (_OPENING | _RESULTS)[cue.kind]
        return mention.with_attributes(assertion=assertion, cue=self._note.text(cue.span))

    def _opening(self, span: Span, among_tests: bool) -> _Cue | None:
        first = max(self._note.sentence_at(span.start).start, span.start - _LONGEST_LIST)
        crossed, stated = set[str](), None
        for cue in reversed(self._between(first, span.start)):
            if cue.kind in _BARRIERS:
                break
            if cue.kind in _RESULTS:
                goes_on = among_tests and not stated and self._goes_on(cue, first, crossed)
                return cue if goes_on else stated
            if cue.kind == "states":
                stated, crossed = (stated, crossed) if stated else (cue, set())
            elif cue.kind in _OPENING:
                target = stated.span if stated else span
                reaches = self._reaches(cue, target, among_tests and not stated, crossed)
                return cue if reaches else stated
            crossed.add(cue.kind)
        return stated

    def _reaches(self, cue: _Cue, span: Span, among_tests: bool, crossed: set[str]) -> bool:
        length, words = len(self._note.text(cue.span)), self._words(cue.span.stop, span.start)
        if among_tests and length > _SHORT_CUE:
            return words <= _REACH_AMONG_TESTS
        # A bare "sin" passes a comma only in a list: not in "sin alergias, VIH desde 2005".
        gap = range(cue.span.stop, span.start)
        ends = length <= _PARTICLE and "," in self._note.keys[gap.start : gap.stop]
        listed = not self._named.isdisjoint(gap) or self._note.near(
            span, self._phrases["nor"], back=0, ahead=8
        )
        return words <= _REACH and "clauses" not in crossed and (listed or not ends)

    def _heading(self, span: Span) -> _Cue | None:
        """The cue of the line above a list of bullets: "Serologías negativas:"."""
        keys, line = self._note.keys, self._note.sentence_at(span.start)
        for _ in range(_LONGEST_LIST):
            if keys[line.start] not in _BULLETS or not line.start:
                break
            line = self._note.sentence_at(line.start - 1)
            if keys[line[-1]] == ":":
                cues = self._between(line.start, line.stop)
                return next((c for c in reversed(cues) if c.kind in _OPENING | _RESULTS), None)
        return None

    def _goes_on(self, result: _Cue, first: int, crossed: set[str]) -> bool:
        """Whether a result speaks of what follows it too: "fueron negativos: VIH y VHB"."""
        following = self._note.keys[result.span.stop]
        if "likewise" in crossed or following in (":", "("):
            return True
        unclaimed = self._named.isdisjoint(range(first, result.span.start))
        ended = following in (",", ";", ")") or self._note.after(result.span, self._phrases["and"])
        return unclaimed and not ended and "clauses" not in crossed

    def _result(self, span: Span, among_tests: bool) -> _Cue | None:
        for kind in ("signed_negative", "measured"):
            if value := self._note.after(span, self._phrases[kind]):
                return _Cue(kind, value)
        last = min(self._note.sentence_at(span.start).stop, span.stop + _LONGEST_LIST)
        clause = None
        for cue in self._between(span.stop, last):
            if cue.kind == "clauses" and self._note.keys[cue.span.start] != ")":
                clause = clause or cue.span
            if cue.kind in _RESULTS and (among_tests or cue.kind != "normal"):
                # It is another test's in "E. coli; hemocultivos negativos".
                if clause and self._note.near(clause, self._phrases["other_test"], back=0, ahead=2):
                    return None
                if not self._organisms and not self._is_result_of(span, cue):
                    return None
                reach = _REACH_AMONG_TESTS if among_tests else _REACH // 2
                return cue if self._words(span.stop, cue.span.start) <= reach else None
            if cue.kind in _BARRIERS or (cue.kind in _OPENING and cue.kind != "states"):
                return None
        return None

    def _is_result_of(self, span: Span, result: _Cue) -> bool:
        """Whether only its own list or a verb is between: not in "amoxicilina, VIH negativo"."""
        link = self._note.before(result.span, self._phrases["copula"])
        return not self._words(span.stop, (link or result.span).start)

    def _between(self, start: int, stop: int) -> list[_Cue]:
        """The cues that begin among these tokens, which are of one sentence."""
        cues = self._cues_in(self._note.sentence_at(start)) if start < stop else []
        first, last = (
            bisect_left(cues, at, key=lambda cue: cue.span.start) for at in (start, stop)
        )
        return cues[first:last]

    def _words(self, start: int, stop: int) -> int:
        keys = self._note.keys
        return sum(len(keys[i]) > 1 and i not in self._named for i in range(start, stop))

    def _find_cues(self, sentence: range) -> list[_Cue]:
        """In text order. Of cues that overlap the longest is kept, and none is inside a mention."""
        found = [
            _Cue(kind, span)
            for kind, phrase in self._phrases.items()
            if kind not in _APART and not (kind in _NOT_FOR_ORGANISMS and self._organisms)
            for span in self._note.find(phrase, sentence)
            if kind == "neutral" or self._named.isdisjoint(span.tokens)
        ]
        found.sort(key=lambda cue: (-len(cue.span), cue.kind == "negates"))
        cues = without_overlaps(found, lambda cue: cue.span.tokens)
        taken = {token for cue in cues for token in cue.span.tokens}
        clauses = self._note.find(self._phrases["clauses"], sentence)
        cues += [
            _Cue("clauses", span) for span in clauses if span.stop - 1 not in taken or len(span) > 1
        ]
        return sorted(cues, key=lambda cue: cue.span.start)
