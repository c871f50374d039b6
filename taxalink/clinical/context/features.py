"""What the context model sees of a mention: the rules' votes, and the text around it."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import accumulate, chain, groupby, islice, pairwise, takewhile
from typing import NamedTuple

from taxalink.clinical.context.hashing import NOWHERE, Features
from taxalink.clinical.context.masked import MASK, Target
from taxalink.clinical.context.reader import Cue, Reader
from taxalink.clinical.context.segments import LINE, SENTENCE
from taxalink.clinical.context.verdict import Verdict
from taxalink.clinical.groups import groups
from taxalink.core import HOMO_SAPIENS, Code, Status, zipf
from taxalink.lexicon.span import Span
from taxalink.support.memo import memoized

_WORD = re.compile(r"(\S+|\n+)")
_ROOT, _STEM = 4, 6  # letters
# These are distances in words.
_FARTHEST, _FARTHEST_PAIR, _CLOSE, _NEIGHBOURING_SENTENCE, _AROUND_A_REPEAT = 60, 20, 6, 35, 4
_LONGEST_HEADING, _SPELT_OUT, _OUTLINE = 5, 8, 5
_FARTHEST_RESULT = 6  # segments
_MOST_REPEATS = 3  # on each side
_PERSON = "person"
_WHO = (_PERSON, Status.OTHER_PERSON)
_MARKS = {mark: mark for mark in (MASK, *",;:()", "y", "que", "pero", "si", "and", "but", "if")}
_IN_A_LIST = frozenset([MASK, *",()/-.", "y", "e", "o", "ni", "and", "or", *"abc", "0", "00"])
_SIDES = ("left", "right")


class _Result(NamedTuple):
    """A test's result in a later segment than a mention's."""

    category: str
    gap: int
    """The number of segments between the two."""
    position: int
    subject: list[str]
    """The stems before it."""


class Surroundings:
    """A note as stems, with its mentions masked. A run of line breaks ends each segment."""

    def __init__(self, reader: Reader, verdicts: Mapping[Target, Verdict]) -> None:
        self._reader, self._verdicts = reader, verdicts
        parts = _WORD.split(reader.masked.text)  # a gap, a word, a gap and so on
        edges = list(accumulate(map(len, parts)))
        self._starts = starts = edges[:-1:2]
        self._ends, self._words = edges[1::2], parts[1::2]
        self._stems = list(map(_stem, self._words))
        self._encoded = list(map(str.encode, self._stems))
        self._pairs = list(map(b" ".join, pairwise(self._encoded)))
        people = (hit.start for hit in reader.note.known if hit.code == HOMO_SAPIENS)
        self._people = {bisect_left(starts, reader.masked.offsets[at]): _PERSON for at in people}
        self._breaks = [at for at, stem in enumerate(self._stems) if stem[0] == SENTENCE]
        self._targets = sorted(verdicts, key=lambda target: (target.start, target.stop))
        self._places = [
            range(*(bisect_left(starts, offset) for offset in reader.masked.extent(target)))
            for target in self._targets
        ]
        self._numbers = {target: number for number, target in enumerate(self._targets)}
        votes = (verdicts[target] for target in self._targets)
        self._votes = [f"{each.assertion.value} {each.status.value}" for each in votes]
        by_subject = defaultdict[Code | str, list[int]](list)
        self._alike = [by_subject[self._subject(target)] for target in self._targets]
        """For each mention, the numbers of all the mentions of its organism."""
        for number, alike in enumerate(self._alike):
            alike.append(number)
        self._later_result = cache(self._find_later_result)
        self._headings = [range(0)]
        """The last heading up to each break."""
        for number in range(1, len(self._breaks)):
            self._headings.append(self._heading_before(number) or self._headings[-1])

    def features(self, target: Target) -> Features:
        number, found = self._numbers[target], Features()
        segment = self._segment(self._places[number].start)
        self._add_name(found, target)
        self._add_votes(found, number, segment)
        self._add_repeats(found, number)
        self._add_later_result(found, number, segment)
        self._add_words(found, self._places[number], segment)
        self._add_note(found, segment)
        self._add_structure(found, number, segment)
        return found

    def written(self, position: int) -> str:
        """Return a word as the note has it. A function word comes with its neighbour."""
        first = last = position
        if self._reader.note.grammar.frequency(self._words[position]) >= zipf.FUNCTION_WORD:
            if self.is_word(position + 1):
                last += 1
            elif self.is_word(position - 1):
                first -= 1
        span = self._reader.masked.span(self._starts[first], self._ends[last])
        return self._reader.note.text(span)

    def is_word(self, position: int) -> bool:
        return position < len(self._stems) and self._stems[position].isalpha()

    def _subject(self, target: Target) -> Code | str:
        code = target.code
        return code if code and code.taxids else self._key(target)

    def _key(self, target: Target) -> str:
        return self._reader.note.key(Span(target.start, target.stop))

    def _add_name(self, found: Features, target: Target) -> None:
        key = self._key(target)
        found.add(f"name={key}", *[f"in name={word[:_STEM]}" for word in key.split()[:_CLOSE]])
        if target.code and target.code.taxids:
            kinds = groups(self._reader.note.kb, target.code)
            found.add(f"code={target.code}", *[f"group={name}" for name in kinds])

    def _add_votes(self, found: Features, number: int, segment: range) -> None:
        target, votes, reader = self._targets[number], self._votes[number], self._reader
        found.add_votes(f"vote={votes}", f"vote={votes} organism={reader.organisms}")
        verdict, start = self._verdicts[target], reader.masked.extent(target)[0]
        for name, answer in (("assertion", verdict.assertion), ("status", verdict.status)):
            found.add_votes(f"vote {name}={answer.value}", f"vote {name} by={answer.source}")
            before, after = reader.around(name, target)
            for side, cues in (("before", before), ("after", after)):
                for cue in cues:
                    between = reader.masked.text.count(" ", *sorted((cue.start, start)))
                    found.add(f"cue {side}={cue.rule.id} far={between > 2 * _CLOSE}")
                if cues:
                    found.add(f"nearest cue {side}={cues[0].rule.id}")
            nearest = [[_role(side[0])] if side else [] for side in (before, after)]
            found.add(f"between {name}={nearest}")
        for other in (number - 1, number + 1):
            if 0 <= other < len(self._targets):
                together = self._places[other].start in segment
                found.add(f"neighbour {other - number}={self._votes[other]} {together}")

    def _add_repeats(self, found: Features, number: int) -> None:
        """Add the features of the note's nearest other mentions of the same organism."""
        alike = self._alike[number]
        at = bisect_left(alike, number)
        found.add(f"repeats={min(len(alike), 5)}", f"first={at == 0}")
        for other in alike[max(0, at - _MOST_REPEATS) : at + _MOST_REPEATS + 1]:
            if other != number:
                side, place = "later" if other > number else "earlier", self._places[other]
                is_cued = bool(self._verdicts[self._targets[other]].assertion.source)
                found.add(f"{side} vote={self._votes[other]} {is_cued}")
                near = slice(max(0, place.start - _AROUND_A_REPEAT), place.stop + _AROUND_A_REPEAT)
                found.add_distant(f"{side} word=", self._encoded[near])

    def _add_later_result(self, found: Features, number: int, segment: range) -> None:
        if later := self._later_result(segment):
            category, gap, at, subject = later
            vote = self._verdicts[self._targets[number]].assertion
            result = f"result={category} after {vote.value} {bool(vote.source)}"
            found.add(result, f"{result} gap={min(gap, 3)}", at=at)
            found.add(*[f"result of={stem} {vote.value}" for stem in subject], at=at)

    def _find_later_result(self, segment: range) -> _Result | None:
        """Return the first result in a later segment that names no organism."""
        for gap in range(_FARTHEST_RESULT):
            if not (segment := self._segment(segment.stop + 1)):
                break
            if MASK in self._stems[segment.start : segment.stop]:
                continue
            if results := self._reader.results_in(self._starts[segment.start]):
                at = bisect_left(self._starts, results[0].start)
                subject = self._stems[max(segment.start, at - _CLOSE) : at]
                return _Result(results[0].category, gap, at, subject)
        return None

    def _add_words(self, found: Features, place: range, segment: range) -> None:
        stems, encoded, sides = self._stems, self._encoded, _sides(place, segment)
        # A list's members share the words at its two ends.
        ends = [list(islice(filter(self._is_unlisted, side), 5)) for side in sides]
        for side, positions, end in zip(_SIDES, sides, ends, strict=True):
            # A word that is repeated counts once, at its nearest position.
            found.add_each(f"{side}=", encoded, positions[::-1])
            found.add_each(f"{side} pair=", self._pairs, positions[:_FARTHEST_PAIR][::-1])
            found.add_each(f"{side} close=", encoded, positions[2:_CLOSE][::-1])
            for distance, at in enumerate(positions[:2], 1):
                found.add(f"{side} {distance}={stems[at]}", at=at)
            words = [stems[at] for at in end]
            for size in (1, 2, 3):
                last = end[:size][-1] if end else NOWHERE
                found.add(f"{side} of list {size}={' '.join(words[:size])}", at=last)
            found.add_each(f"{side} of list=", encoded, end)
        found.add(f"around list={[stems[end[0]] for end in ends if end]}")
        masks = sum(stems[min(side) : max(side) + 1].count(MASK) for side in sides if side)
        found.add(f"mentions={min(8, masks)}")

    def _add_note(self, found: Features, segment: range) -> None:
        stems, encoded = self._stems, self._encoded
        own = stems[segment.start : segment.stop]
        found.add(f"opening={own[:1]}", f"opening={own[:2]}", at=segment.start)
        found.add(f"closing={own[-2:]}", f"closing={own[-3:]}")
        previous, following = self._segment(segment.start - 2), self._segment(segment.stop + 1)
        found.add_each("previous=", encoded, previous[-_NEIGHBOURING_SENTENCE:])
        found.add(f"previous opening={[stems[at] for at in previous[:2]]}")
        # "Vive con su madre" only names her, whereas after "Su madre" the note may go on about her.
        for at in [at for at in previous if at in self._people][-1:]:
            before = stems[max(previous.start, at - 3) : at]
            found.add(*[f"previous person after={before[-size:]}" for size in (1, 2, 3)], at=at)
            found.add(f"previous person at={min(at - previous.start, 4)} {stems[previous[-1]]}")
        found.add_each("next=", encoded, following[:_NEIGHBOURING_SENTENCE])
        heading = self._headings[bisect_left(self._breaks, segment.start) - 1]
        found.add_each("heading=", encoded, heading)
        found.add_distant("title=", encoded[1:_LONGEST_HEADING])
        found.add(f"length={len(stems).bit_length()}", f"fifth={5 * segment.start // len(stems)}")

    def _add_structure(self, found: Features, number: int, segment: range) -> None:
        """Add, for each side, the order of the cues, people and marks, and the nearest clause."""
        stems, roles = self._stems, self._roles(number)
        for side, positions in zip(_SIDES, _sides(self._places[number], segment), strict=True):
            marked = [roles.get(at) or _MARKS.get(stems[at]) for at in positions]
            outline = [role for role, _ in islice(groupby(filter(None, marked)), _OUTLINE)]
            found.add(*[f"{side} outline={outline[:size]}" for size in range(1, _OUTLINE)])
            clause = takewhile(lambda at: stems[at] not in ",;:", positions[:_FARTHEST_PAIR])
            found.add_each(f"{side} in clause=", self._encoded, list(clause))
            for at in positions[:_SPELT_OUT]:
                found.add(*_spelt_out(side, self._words[at]), at=at)
            people = (n for n, role in enumerate(marked) if role and role.startswith(_WHO))
            for rank, n in enumerate(islice(people, 2)):
                self._add_person(found, f"{side} person", rank, positions, n, roles)

    def _add_person(
        self, found: Features, name: str, rank: int, side: range, n: int, roles: Mapping[int, str]
    ) -> None:
        """Add the features of the person who is the `n`th word on one side of a mention."""
        stems, at, distance = self._stems, side[n], min(n, 2 * _CLOSE).bit_length()
        found.add(f"{name} {rank}={stems[at]}", f"{name} {rank}={roles[at]} {distance}", at=at)
        between = side[max(0, n - 2 * _CLOSE) : n]
        found.add_each(f"{name} {rank} between=", self._encoded, between)
        for way, words in (("inner", between[::-1]), ("outer", side[n + 1 :])):
            found.add(*[f"{name} {way}={[stems[w] for w in words[:k]]}" for k in (1, 2)])

    def _roles(self, number: int) -> dict[int, str]:
        """Return, by position, the note's words for people and the cues around a mention."""
        roles = dict(self._people)
        for attribute in ("assertion", "status"):
            for cue in chain(*self._reader.around(attribute, self._targets[number])):
                words = range(*(bisect_left(self._starts, at) for at in (cue.start, cue.end)))
                roles |= dict.fromkeys(words, _role(cue))
        return roles

    def _is_unlisted(self, position: int) -> bool:
        return self._stems[position] not in _IN_A_LIST

    def _segment(self, position: int) -> range:
        """Return the positions of the words in a word's segment, or none outside the note."""
        if not 0 < position < len(self._stems):
            return range(0)
        following = bisect_right(self._breaks, position)
        stops = self._breaks[following : following + 1]
        return range(self._breaks[following - 1] + 1, stops[0] if stops else len(self._stems))

    def _heading_before(self, number: int) -> range:
        """Return the short line with no full stop that ends at this break, if there is one."""
        stop = self._breaks[number]
        line = range(self._breaks[number - 1] + 1, stop)
        is_short = len(line) <= _LONGEST_HEADING and self._stems[stop - 1] != "."
        return line if is_short and self._stems[stop].startswith(LINE) else range(0)


def _sides(place: range, segment: range) -> tuple[range, range]:
    """Return the positions before a mention and after it in its segment, nearest first."""
    before = range(place.start - 1, segment.start - 1, -1)
    return before[:_FARTHEST], range(place.stop, segment.stop)[:_FARTHEST]


def _role(cue: Cue) -> str:
    return f"{cue.category} {cue.direction}"


@lru_cache(100_000)
def _spelt_out(side: str, word: str) -> tuple[str, ...]:
    """Return the features of a long word, whose ending shows its tense, mood and person."""
    parts = f"root={word[:_ROOT]}", f"ending={word[-3:]}", f"word={word}"
    return tuple(f"{side} {part}" for part in parts if len(word) > _ROOT)


@memoized
def _stem(word: str) -> str:
    return "0" * min(len(word), 4) if word.isdigit() else word[:_STEM]
