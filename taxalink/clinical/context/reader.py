"""The context engine: which cue's scope holds a mention, as in ConText.

The nearest cue that reaches the mention from each side is weighed against any within it and any
heading above it. The higher priority wins, then the nearer cue.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import accumulate, pairwise, takewhile
from operator import attrgetter
from typing import Any, NamedTuple

from taxalink.clinical.context.masked import MASK, MaskedText, Target
from taxalink.clinical.context.segments import Segments
from taxalink.core import Code
from taxalink.core.context_rules import Direction, Rule
from taxalink.core.overlaps import without_overlaps
from taxalink.core.phrase import Phrase
from taxalink.kb import Store
from taxalink.kb.store import per_kb
from taxalink.lexicon.lists import list_marks

_MOST_CUES = 12  # that are tried on each side
_LONGEST_TOKEN = 30  # characters
_LONGEST_LINK = 3  # tokens between two members of a list
_BRACKETS = re.compile(r"[()]")
_ACROSS_SEGMENTS = (Direction.SECTION, Direction.FOOTER)
_IN_A_SEGMENT = (Direction.FORWARD, Direction.BACKWARD, Direction.EITHER)
_START = attrgetter("start")


class Cue(NamedTuple):
    """A rule's match. Offsets count the masked text."""

    start: int
    end: int
    rule: Rule
    direction: Direction

    @property
    def category(self) -> Any:
        return self.rule.category

    @property
    def is_in_segment(self) -> bool:
        """Whether it is in the mention's own sentence or row."""
        return self.direction not in _ACROSS_SEGMENTS


class _Claim(NamedTuple):
    priority: int
    nearness: int
    cue: Cue


class Reader:
    """Applies a language's context rules to one set of targets in a note."""

    def __init__(self, segments: Segments, targets: Collection[Target], *, organisms: bool) -> None:
        self.segments, self.note, self.organisms = segments, segments.note, organisms
        self._rules = self.note.language.context
        self.masked = MaskedText(segments, targets)
        self._text = self.masked.text
        self._cues, self._headings = cache(self._find_cues), cache(self._find_headings)
        self._ends, self._triggered = cache(self._find_ends), cache(self._find_triggered)

    def decide(
        self, attribute: str, target: Target, ignoring: Callable[[range], bool] | None = None
    ) -> Cue | None:
        """Return the cue that gives the target its value of the attribute, if any does.

        `ignoring` takes a cue's tokens, and says whether the layout assigns it to something else.
        """
        start, end = self.masked.extent(target)
        before, after = self.around(attribute, target)
        if ignoring:
            before, after = (
                list(takewhile(lambda cue: not ignoring(self.tokens(cue)), side))
                for side in (before, after)
            )
        claims = (
            self._nearest(after, Direction.BACKWARD, end, target),
            self._nearest(before, Direction.FORWARD, start, target),
            self._within(attribute, target, start, end),
            self._heading(attribute, target, start),
            self._footer(attribute, target, end),
        )
        own = (
            c
            for c in claims
            if c and (c.cue.is_in_segment or not (ignoring and ignoring(self.tokens(c.cue))))
        )
        best = max(own, key=lambda claim: claim[:2], default=None)
        return best.cue if best else None

    def around(self, attribute: str, target: Target) -> tuple[list[Cue], list[Cue]]:
        """Return the cues in a target's segment that are before it and after it, nearest first."""
        start, end = self.masked.extent(target)
        cues = self._cues(attribute, self.masked.segment(start))
        at = bisect_left(cues, start, key=_START)
        before = (cue for cue in cues[max(0, at - _MOST_CUES) : at] if cue.end <= start)
        after = [cue for cue in cues[at : at + _MOST_CUES] if cue.start >= end]
        return sorted(before, key=lambda cue: -cue.end), after

    def results_in(self, offset: int) -> list[Cue]:
        """Return the cues in an offset's segment that could be a test's result: "negativo"."""
        segment = self.masked.segment(offset)
        results = (rule.cues for rule in self._rules.facing("assertion", Direction.EITHER))
        if self._triggered(segment).isdisjoint(results):
            return []
        cues = self._cues("assertion", segment)
        return [cue for cue in cues if cue.rule.direction == Direction.EITHER]

    def listed_with(self, attribute: str, cue: Cue) -> Iterator[Cue]:
        """Yield the other cues in this cue's list: "en sangre, orina y esputo"."""
        cues = self._cues(attribute, self.masked.segment(cue.start))
        at = bisect_left(cues, cue.start, key=_START)
        marks = self._list_marks() - {";"}
        before, after = cues[max(0, at - _MOST_CUES) : at][::-1], cues[at + 1 : at + _MOST_CUES]
        for side in (before, after) if cues[at : at + 1] == [cue] else ():
            for last, other in pairwise([cue, *side]):
                link = self._text[min(last.end, other.end) : max(last.start, other.start)].split()
                listed = not link or (link[0] in marks and len(link) <= _LONGEST_LINK)
                listed &= not (side is before and last is cue and link[:1] == [","])
                # After the mention, a cue that more words follow begins another finding.
                trailing = side is after and cue.direction == Direction.BACKWARD
                if not listed or MASK in link or (trailing and not self._closes(other)):
                    break
                yield other

    def _closes(self, cue: Cue) -> bool:
        """Return whether only punctuation or the next member of its list follows a cue."""
        word = self._text[cue.end : cue.end + _LONGEST_TOKEN].partition("\n")[0].split()[:1]
        return not word or word[0] in (*self._list_marks(), ".", ";", ")")

    def _list_marks(self) -> frozenset[str]:
        return self._rules.glosses.among(list_marks(self.note.grammar))

    def written(self, cue: Cue | None) -> str | None:
        """Return a cue's text as the note has it."""
        return self.note.text(self.masked.span(cue.start, cue.end)) if cue else None

    def tokens(self, cue: Cue) -> range:
        return self.masked.span(cue.start, cue.end).tokens

    def applies(self, rule: Rule, target: Target) -> bool:
        inside = not rule.under or is_among(self.note.kb, rule.under, target.code)
        return inside and self.organisms in rule.for_organisms

    def _nearest(self, cues: list[Cue], way: Direction, edge: int, target: Target) -> _Claim | None:
        """Return the deciding cue's claim. `cues` are ordered outwards from the target's `edge`."""
        claim, barring = None, list[Rule]()
        for cue in cues:
            rule = cue.rule
            if not self.applies(rule, target):
                continue
            barred = any(
                b.priority >= rule.priority and b.category != rule.category for b in barring
            )
            if cue.direction != way or barred or not self._reaches(cue, edge):
                # A result closes its list, but a denial may enclose a shorter scope.
                if cue.direction != way or (way == Direction.BACKWARD and not rule.yields):
                    barring.append(rule)
                continue
            gap = self._text[slice(*self._gap(cue, edge))]
            if not claim:
                claim = _Claim(rule.priority, -gap.count(" "), cue)
            elif way == Direction.BACKWARD and (MASK in gap or "," in gap):
                break
            elif rule.priority >= claim.priority or not rule.yields:
                claim = _Claim(rule.priority, claim.nearness, cue)
            if not rule.yields:
                break
            edge = cue.start if way == Direction.FORWARD else cue.end
        return claim

    def _within(self, attribute: str, target: Target, start: int, end: int) -> _Claim | None:
        keys = self._rules.glosses.words(self.note.keys[target.start : target.stop])
        words = " ".join(["", *keys])
        for rule in self._rules.facing(attribute, Direction.WITHIN):
            if rule.cues.spans(words) and self.applies(rule, target):
                return _Claim(rule.priority, -1, Cue(start, end, rule, rule.direction))
        return None

    def _heading(self, attribute: str, target: Target, start: int) -> _Claim | None:
        headings = self._headings(attribute, Direction.SECTION)
        at = bisect_right(headings, start, key=attrgetter("end"))
        for cue in reversed(headings[max(0, at - _MOST_CUES) : at]):
            if self.applies(cue.rule, target):
                if not cue.category:
                    break
                if self._reaches(cue, start):
                    return _Claim(cue.rule.priority, -len(self._text), cue)
        return None

    def _footer(self, attribute: str, target: Target, end: int) -> _Claim | None:
        footers = self._headings(attribute, Direction.FOOTER)
        at = bisect_left(footers, end, key=_START)
        for cue in footers[at : at + 1]:
            if cue.category and self.applies(cue.rule, target) and self._reaches(cue, end):
                return _Claim(cue.rule.priority, -len(self._text), cue)
        return None

    def _reaches(self, cue: Cue, edge: int) -> bool:
        start, end = self._gap(cue, edge)
        far = end - start > _LONGEST_TOKEN * (cue.rule.reach + 1)
        if far or len(self._text[start:end].split()) > cue.rule.reach:
            return False
        if cue.direction == Direction.FORWARD and _leaves_brackets(self._text[start:end]):
            return False
        where = None if cue.direction in _ACROSS_SEGMENTS else self.masked.segment(cue.start)
        for pattern in cue.rule.ends:
            places = self._ends(pattern, where)
            if bisect_left(places, start) < bisect_left(places, end):
                return False
        return True

    def _gap(self, cue: Cue, edge: int) -> tuple[int, int]:
        return (edge, cue.start) if edge <= cue.start else (cue.end, edge)

    def _find_ends(self, ends: Phrase, where: tuple[int, int] | None) -> list[int]:
        return [start for start, _ in ends.spans(self._text, *where or ())]

    def _find_triggered(self, where: tuple[int, ...]) -> set[Phrase]:
        """Return the cues that have a trigger in a segment, or with no bounds in the whole note."""
        text = self._text[slice(*where)] if where else self._text
        return self._rules.index.possible_in(set(text.split()))

    def _matches(self, rules: list[Rule], where: tuple[int, ...]) -> list[Cue]:
        """Return the rules' matches in text order.

        Among overlapping cues the longest is kept, then the earlier rule's. A cue with no priority
        gives way to any other.
        """
        possible = self._triggered(where)
        found = [
            Cue(*span, rule, rule.direction)
            for rule in rules
            if rule.cues in possible and self.organisms in rule.for_organisms
            for span in rule.cues.spans(self._text, *where)
        ]
        found.sort(key=lambda cue: (not cue.rule.priority, cue.start - cue.end))
        # A rule for some taxa displaces no general one, which other mentions may need.
        general = [cue for cue in found if not cue.rule.under]
        kept = without_overlaps(general, lambda cue: range(cue.start, cue.end))
        return sorted([*(cue for cue in found if cue.rule.under), *kept], key=_START)

    def _find_headings(self, attribute: str, direction: Direction) -> list[Cue]:
        return self._matches(self._rules.facing(attribute, direction), ())

    def _find_cues(self, attribute: str, segment: tuple[int, int]) -> list[Cue]:
        rules = self._rules.facing(attribute, *_IN_A_SEGMENT)
        found = (cue for cue in self._matches(rules, segment) if cue.category)
        return [cue._replace(direction=way) for cue in found for way in self._directions(cue)]

    def _directions(self, cue: Cue) -> list[Direction]:
        """Return the directions in which a cue applies.

        A cue that works either way applies to the mention before it, if it reaches one. It applies
        to what follows if it reaches none, or if it opens a list.
        """
        if cue.direction != Direction.EITHER:
            return [cue.direction]
        following = self._text[cue.end + 1 : cue.end + 2 * _LONGEST_TOKEN]
        if cue.rule.forward_if and not cue.rule.forward_if.begins(following):
            return [Direction.BACKWARD]
        end = self.masked.target_before(cue.start)
        if not cue.rule.forward_if and following.startswith(f": {MASK}"):
            return [Direction.FORWARD]  # it is the label of what follows
        if not end or not self._reaches(cue, end):
            return [Direction.FORWARD]
        opens = cue.rule.forward_if and following.startswith((":", "("))
        return [Direction.BACKWARD, *[Direction.FORWARD] * bool(opens)]


@per_kb
def is_among(kb: Store, taxa: Code, code: Code | None) -> bool:
    return bool(code and kb.drift.holds(taxa, code))


def _leaves_brackets(gap: str) -> bool:
    depths = accumulate(1 if mark == "(" else -1 for mark in _BRACKETS.findall(gap))
    return any(depth < 0 for depth in depths)
