"""What the context model sees of a mention: the rules' votes, and the words and mentions around it.

Stored models hold weights by a hash of each feature's name, so a name must keep its meaning.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate, chain, groupby, islice, takewhile

from taxalink.clinical.context.masked import MASK, Target
from taxalink.clinical.context.reader import Reader
from taxalink.clinical.context.segments import LINE, SENTENCE
from taxalink.clinical.context.verdict import Verdict
from taxalink.clinical.groups import groups
from taxalink.core import HOMO_SAPIENS, Code, Status
from taxalink.lexicon.span import Span
from taxalink.support.memo import memoized

Features = dict[str, int | None]
"""Each feature's name, with the position of the word that it comes from, if there is one."""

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


class Surroundings:
    """A note as stems, with its mentions masked. A run of line breaks ends each segment."""

    def __init__(self, reader: Reader, verdicts: Mapping[Target, Verdict]) -> None:
        self._reader, self._verdicts = reader, verdicts
        parts = _WORD.split(reader.masked.text)  # a gap, a word, a gap and so on
        edges = list(accumulate(map(len, parts)))
        self._starts = starts = edges[:-1:2]
        self._ends, self._words = edges[1::2], parts[1::2]
        self._stems = list(map(_stem, self._words))
        people = (hit.start for hit in reader.note.known if hit.code == HOMO_SAPIENS)
        self._people = {bisect_left(starts, reader.masked.offsets[at]): _PERSON for at in people}
        self._breaks = [at for at, stem in enumerate(self._stems) if stem[0] == SENTENCE]
        self._targets = sorted(verdicts, key=lambda target: (target.start, target.stop))
        self._places = [
            range(*(bisect_left(starts, offset) for offset in reader.masked.extent(target)))
            for target in self._targets
        ]
        self._by_code = defaultdict[Code | str, list[int]](list)
        for number, target in enumerate(self._targets):
            self._by_code[self._subject(target)].append(number)
        self._headings = [range(0)]
        """The last heading up to each break."""
        for number in range(1, len(self._breaks)):
            self._headings.append(self._heading_before(number) or self._headings[-1])

    def features(self) -> Iterator[tuple[Target, Features]]:
        for number, target in enumerate(self._targets):
            whole = (*self._of_name(target), *self._of_votes(number), *self._of_repeats(number))
            worded = (*self._of_words(self._places[number]), *self._of_later_result(number))
            yield target, dict.fromkeys(whole) | dict(worded) | dict(self._of_structure(number))

    def written(self, position: int) -> str:
        """Return a word as the note has it."""
        span = self._reader.masked.span(self._starts[position], self._ends[position])
        return self._reader.note.text(span)

    def is_word(self, position: int) -> bool:
        return self._stems[position].isalpha()

    def _subject(self, target: Target) -> Code | str:
        code = target.code
        return code if code and code.taxids else self._key(target)

    def _key(self, target: Target) -> str:
        return self._reader.note.key(Span(target.start, target.stop))

    def _votes(self, number: int) -> str:
        verdict = self._verdicts[self._targets[number]]
        return f"{verdict.assertion.value} {verdict.status.value}"

    def _of_name(self, target: Target) -> Iterator[str]:
        yield f"name={(key := self._key(target))}"
        yield from (f"in name={word[:_STEM]}" for word in key.split()[:_CLOSE])
        if target.code and target.code.taxids:
            yield f"code={target.code}"
            yield from (
                f"group={name}" for name in sorted(groups(self._reader.note.kb, target.code))
            )

    def _of_votes(self, number: int) -> Iterator[str]:
        target, votes = self._targets[number], self._votes(number)
        yield from (f"vote={votes}", f"vote={votes} organism={self._reader.organisms}")
        verdict, start = self._verdicts[target], self._reader.masked.extent(target)[0]
        for name, answer in (("assertion", verdict.assertion), ("status", verdict.status)):
            yield from (f"vote {name}={answer.value}", f"vote {name} by={answer.source}")
            before, after = self._reader.around(name, target)
            for side, cues in (("before", before), ("after", after)):
                for cue in cues:
                    between = self._reader.masked.text.count(" ", *sorted((cue.start, start)))
                    yield f"cue {side}={cue.rule.id} far={between > 2 * _CLOSE}"
                yield from (f"nearest cue {side}={cue.rule.id}" for cue in cues[:1])
            nearest = (
                [f"{c.category} {c.direction}" for c in side[:1]] for side in (before, after)
            )
            yield f"between {name}={list(nearest)}"
        segment = self._segment(self._places[number].start)
        for other in (number - 1, number + 1):
            if 0 <= other < len(self._targets):
                together = self._places[other].start in segment
                yield f"neighbour {other - number}={self._votes(other)} {together}"

    def _of_repeats(self, number: int) -> Iterator[str]:
        """Yield the features of the note's nearest other mentions of the same organism."""
        alike = self._by_code[self._subject(self._targets[number])]
        at = bisect_left(alike, number)
        yield from (f"repeats={min(len(alike), 5)}", f"first={at == 0}")
        for other in alike[max(0, at - _MOST_REPEATS) : at + _MOST_REPEATS + 1]:
            if other != number:
                side, place = "later" if other > number else "earlier", self._places[other]
                is_cued = bool(self._verdicts[self._targets[other]].assertion.source)
                yield f"{side} vote={self._votes(other)} {is_cued}"
                near = slice(max(0, place.start - _AROUND_A_REPEAT), place.stop + _AROUND_A_REPEAT)
                yield from (f"{side} word={stem}" for stem in self._stems[near])

    def _of_later_result(self, number: int) -> Iterator[tuple[str, int | None]]:
        """Yield the features of the first result in a later segment that names no organism."""
        segment = self._segment(self._places[number].start)
        for gap in range(_FARTHEST_RESULT):
            if not (segment := self._segment(segment.stop + 1)):
                return
            if MASK in self._stems[segment.start : segment.stop]:
                continue
            if results := self._reader.results_in(self._starts[segment.start]):
                at = bisect_left(self._starts, results[0].start)
                vote = self._verdicts[self._targets[number]].assertion
                result = f"{results[0].category} after {vote.value} {bool(vote.source)}"
                yield from ((f"result={result}", at), (f"result={result} gap={min(gap, 3)}", at))
                subject = range(max(segment.start, at - _CLOSE), at)
                yield from ((f"result of={self._stems[word]} {vote.value}", at) for word in subject)
                return

    def _of_words(self, place: range) -> Iterator[tuple[str, int | None]]:
        stems, segment = self._stems, self._segment(place.start)
        before, after = self._sides(place)
        # A list's members share the words at its two ends.
        ends = [[at for at in side if stems[at] not in _IN_A_LIST][:5] for side in (before, after)]
        for side, positions, end in (("left", before, ends[0]), ("right", after, ends[1])):
            for distance, at in reversed(list(enumerate(positions, 1))):
                yield f"{side}={stems[at]}", at
                if distance <= _FARTHEST_PAIR:
                    yield f"{side} pair={stems[at]} {stems[at + 1]}", at
                if distance <= _CLOSE:
                    yield f"{side} {distance if distance <= 2 else 'close'}={stems[at]}", at
            for size in (1, 2, 3):
                phrase = " ".join(stems[at] for at in end[:size])
                yield f"{side} of list {size}={phrase}", end[:size][-1] if end else None
            yield from ((f"{side} of list={stems[at]}", at) for at in end)
        yield f"around list={[stems[at] for end in ends for at in end[:1]]}", None
        for size in (1, 2):
            yield f"opening={[stems[at] for at in segment[:size]]}", segment.start
            yield f"closing={[stems[at] for at in segment[-size - 1 :]]}", None
        yield f"mentions={min(8, sum(stems[at] == MASK for at in (*before, *after)))}", None
        yield from self._of_note(segment)

    def _of_structure(self, number: int) -> Iterator[tuple[str, int | None]]:
        """Yield, for each side, the order of the cues, people and marks, and the nearest clause."""
        place, stems, roles = self._places[number], self._stems, self._roles(number)
        for side, positions in zip(("left", "right"), self._sides(place), strict=True):
            marked = (roles.get(at) or _MARKS.get(stems[at]) for at in positions)
            outline = [role for role, _ in groupby(filter(None, marked))]
            yield from ((f"{side} outline={outline[:size]}", None) for size in range(1, _OUTLINE))
            clause = takewhile(lambda at: stems[at] not in ",;:", positions[:_FARTHEST_PAIR])
            yield from ((f"{side} in clause={stems[at]}", at) for at in clause)
            for at in positions[:_SPELT_OUT]:
                if len(word := self._words[at]) > _ROOT:  # its ending shows tense, mood and person
                    parts = f"root={word[:_ROOT]}", f"ending={word[-3:]}", f"word={word}"
                    yield from ((f"{side} {part}", at) for part in parts)
            people = (n for n, at in enumerate(positions) if roles.get(at, "").startswith(_WHO))
            for rank, n in enumerate(islice(people, 2)):
                yield from self._of_person(f"{side} person", rank, positions, n, roles)

    def _of_person(
        self, name: str, rank: int, side: range, n: int, roles: Mapping[int, str]
    ) -> Iterator[tuple[str, int | None]]:
        """Yield the features of the person who is the `n`th word on one side of a mention."""
        stems, at = self._stems, side[n]
        yield f"{name} {rank}={stems[at]}", at
        yield f"{name} {rank}={roles[at]} {min(n, 2 * _CLOSE).bit_length()}", at
        between = side[max(0, n - 2 * _CLOSE) : n]
        yield from ((f"{name} {rank} between={stems[each]}", each) for each in between)
        for way, words in (("inner", between[::-1]), ("outer", side[n + 1 :])):
            yield from ((f"{name} {way}={[stems[w] for w in words[:k]]}", None) for k in (1, 2))

    def _roles(self, number: int) -> dict[int, str]:
        """Return, by position, the note's words for people and the cues around a mention."""
        roles = dict(self._people)
        for attribute in ("assertion", "status"):
            for cue in chain(*self._reader.around(attribute, self._targets[number])):
                words = range(*(bisect_left(self._starts, at) for at in (cue.start, cue.end)))
                roles |= dict.fromkeys(words, f"{cue.category} {cue.direction}")
        return roles

    def _of_note(self, segment: range) -> Iterator[tuple[str, int | None]]:
        stems = self._stems
        previous = self._segment(segment.start - 2)[-_NEIGHBOURING_SENTENCE:]
        following = self._segment(segment.stop + 1)[:_NEIGHBOURING_SENTENCE]
        yield from ((f"previous={stems[at]}", at) for at in previous)
        yield from ((f"next={stems[at]}", at) for at in following)
        heading = self._headings[bisect_left(self._breaks, segment.start) - 1]
        yield from ((f"heading={stems[at]}", at) for at in heading)
        yield from ((f"title={stem}", None) for stem in stems[1:_LONGEST_HEADING])
        yield f"length={len(stems).bit_length()}", None
        yield f"fifth={5 * segment.start // len(stems)}", None

    def _sides(self, place: range) -> tuple[range, range]:
        """Return the positions before a mention and after it in its segment, nearest first."""
        segment = self._segment(place.start)
        before = range(place.start - 1, segment.start - 1, -1)
        return before[:_FARTHEST], range(place.stop, segment.stop)[:_FARTHEST]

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


@memoized
def _stem(word: str) -> str:
    return "0" * min(len(word), 4) if word.isdigit() else word[:_STEM]
