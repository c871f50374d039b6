"""Segments, within which a cue applies: sentences of prose, and rows of forms and printouts.

They differ from `Note.sentences`, which must never cut a name and so ignores uncertain breaks.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from taxalink.core.tables import BAR
from taxalink.lexicon.note import Note

SENTENCE, LINE, PARAGRAPH = "\n", "\n\n", "\n\n\n"
"""The separator after a segment, by whether a sentence, a line or a paragraph begins next."""

BOXES = frozenset("[]☐□○◻☒☑■●")

_LINE_BREAK = re.compile(r"\r\n?|\n")
_BREAKS = re.compile(r"[.?!](?!\.)|[\r\n]\s*")
_DECIMAL = re.compile(r"[.,](?<=\d.)(?=\d)")
# Dots that lead to a value, a ruled line, or the border of a cell in a table or an export.
_LEADER = re.compile(
    r"""[-._=·…|;"](?:(?<=\.)(?: ?\.){3,}|(?<= \.)\.\.?(?= )|(?<=[-_=·])[-_=·]{2,}|(?<=…)…+"""
    r"""|(?<=\|)|(?<=;);{0,9}(?=[\w"<>])|(?<=")[,;]")"""
)
_FRAME = re.compile(BAR)
_COLUMNS = re.compile(r"\S(?:   |\t|\.{4}| \| )\s*\S")
_ITEM = re.compile(r"[a-h]\) ")
_FIELD = re.compile(r"[^:.,;]{1,40}: ")
_ROW = re.compile(r"(?:\S+ ){0,2}\S+(?::|  )")
_SHORTEST_WRAPPED = 40  # characters of a line
_EDGE = 6  # tokens at a line's end or start that show whether it goes on
_MOST_QUOTED = 200  # characters on each side of a mention


class Segments:
    def __init__(self, note: Note) -> None:
        self.note, self._rules = note, note.language.context
        self._text, self._tokens = note.document.text, note.tokens
        self.table_rows = note.table_rows
        self.borders = {cell.tokens.start for row in self.table_rows for cell in row.cells[1:]}
        """The tokens that begin a cell, except in the first column."""
        self.keys = self._plain_keys()
        """The folded tokens. A decimal mark is "·", a leader is ":", and a table's frame is ""."""
        self.breaks = dict(self._breaks()) | {len(self.keys): PARAGRAPH}
        """The separator before each segment, by the segment's first token."""
        self.starts = [0, *self.breaks]

    def at(self, token: int) -> range:
        """Return the token positions of a token's segment."""
        following = bisect_right(self.starts, token)
        return range(self.starts[following - 1], self.starts[following])

    def quote(self, start: int, stop: int) -> str:
        """Return the sentence around these tokens, shortened on each side if it is long."""
        starts, ends = self._tokens.starts, self._tokens.ends
        first = max(self.at(start).start, bisect_left(starts, starts[start] - _MOST_QUOTED))
        last = min(self.at(stop - 1).stop, bisect_right(ends, ends[stop - 1] + _MOST_QUOTED))
        quoted = self.trimmed(range(first, last))
        return self._text[starts[min(quoted.start, start)] : ends[max(quoted.stop, stop) - 1]]

    def trimmed(self, tokens: range) -> range:
        """Return the tokens without any of a table's frame at either end."""
        start = next((at for at in tokens if self.keys[at]), tokens.start)
        return range(start, next((at for at in reversed(tokens) if self.keys[at]), start) + 1)

    def _plain_keys(self) -> list[str]:
        keys = list(self._tokens.keys)
        for mark in _DECIMAL.finditer(self._text):
            keys[bisect_left(self._tokens.starts, mark.start())] = "·"
        for leader in _LEADER.finditer(self._text):
            covered = self._tokens.touching(*leader.span())
            keys[covered.start : covered.stop] = [":", *[""] * (len(covered) - 1)]
        for row in self.table_rows:
            for before, after in pairwise(cell.tokens for cell in row.cells):
                keys[before.stop : after.start] = [""] * (after.start - before.stop)
        for frame in _FRAME.finditer(self._text) if self.table_rows else ():
            covered = self._tokens.touching(*frame.span())
            keys[covered.start : covered.stop] = [""] * len(covered)
        return keys

    def _breaks(self) -> Iterator[tuple[int, str]]:
        starts, ends = self._tokens.starts, self._tokens.ends
        places = {bisect_left(starts, found.end()) for found in _BREAKS.finditer(self._text)}
        rows = [row.tokens for row in self.table_rows]
        firsts = {row.start for row in rows}
        in_rows = {at for row in rows for at in row}
        for at in sorted((places | firsts) - {0, len(starts)}):
            last = at - 1
            while last and not self.keys[last]:
                last -= 1
            lines = len(_LINE_BREAK.findall(self._text, ends[last], starts[at]))
            if not self.keys[at] or not self.keys[last]:
                continue
            if at in firsts or (lines and last in in_rows):
                if at in firsts or not self._continues_row(at, last):
                    yield at, PARAGRAPH if lines > 1 else LINE
                continue
            may_go_on = lines < 2 or not self.keys[last].isalnum()
            if may_go_on and self._rules.continuations.begins(self._window(at - 1, at + _EDGE)):
                continue
            if lines > 1:
                yield at, PARAGRAPH
            elif self._ends_sentence(at) or (lines and not self._is_wrapped(at)):
                yield at, LINE if lines else SENTENCE

    def _continues_row(self, at: int, last: int) -> bool:
        """Return whether a line continues the row above it, as an answer continues its label."""
        if self.keys[last] == ",":
            return True  # a list that did not fit in its cell
        return self.keys[last] in ":?" and self._rules.continuations.begins(
            self._window(last, at + _EDGE)
        )

    def _ends_sentence(self, at: int) -> bool:
        if self.keys[at - 1] not in (".", "?", "!") or self.keys[at] in (",", ")", ".", "?", ":"):
            return False
        if self.keys[at - 1] != "." or at < 2:
            return True
        if self._rules.abbreviations.fills(word := self.keys[at - 2]):
            return False
        if (
            (len(word) == 1 or word.isdigit())
            and self._begins_line(at - 2)
            and not self._begins_line(at)
        ):
            return False  # a list's number or letter
        if len(word) == 1 and self._tokens.starts[at] == self._tokens.ends[at - 1]:
            return False  # "S.A.R.M."
        # After an initial, a capital begins a sentence: "hepatitis B. Se", but not "M. bovis".
        return len(word) > 1 or word.isdigit() or not self._tokens.texts[at][0].islower()

    def _begins_line(self, at: int) -> bool:
        starts, ends = self._tokens.starts, self._tokens.ends
        return not at or bool(_LINE_BREAK.search(self._text, ends[at - 1], starts[at]))

    def _is_wrapped(self, at: int) -> bool:
        """Return whether the line that begins at this token continues the one above."""
        tokens = self._tokens
        start, end = tokens.starts[at], tokens.ends[at - 1]
        above = self._text[max(0, end - _MOST_QUOTED) : end].splitlines()[-1]
        line = self._text[start : start + _MOST_QUOTED].splitlines()[0]
        if _COLUMNS.search(above) or _COLUMNS.search(line):
            return False
        long = len(above) >= _SHORTEST_WRAPPED
        if _ITEM.match(line):
            return False
        both_fields = _FIELD.match(above) and _FIELD.match(line)
        if (start in tokens.wraps and not both_fields) or (long and line[0] == "("):
            return True
        first = max(at - _EDGE, bisect_left(tokens.starts, end - len(above)))
        if self._rules.open_ends.ends(self._window(first, at)):
            return line[0].isalnum() or line[0] == "("
        prose = long or not (self.note.typography.in_lower_case or _ROW.match(line))
        return prose and line[0].islower() and line.split()[0].islower()

    def _window(self, start: int, stop: int) -> str:
        """Return these tokens' glossed text, cut at the end of the second token's line."""
        starts, stop = self._tokens.starts, min(stop, len(self.keys))
        if start + 1 < stop and (
            end := _LINE_BREAK.search(self._text, starts[start + 1], starts[stop - 1])
        ):
            stop = bisect_left(starts, end.start())
        return " ".join(filter(None, self._rules.glosses.words(self.keys[start:stop])))
