"""Separating a test's value from its reference range, and comparing them to get the result."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import inf, nextafter
from typing import NamedTuple

from taxalink.clinical.lab.sheet import Cell, Value
from taxalink.core import Assertion
from taxalink.core.phrase import Phrase

_NUMBER = r"\d{1,12}( · \d{1,6}){0,4}"
_QUANTITY = Phrase(
    r"\d+( [-/] \d+){2}"  # a date, which is matched so as to be left out
    rf"|((= )?[<>≤≥](\s=)?\s)?(1 [/:] \d{{1,6}}|{_NUMBER}(\s(-|a|to)\s{_NUMBER})?)"
)
_DATE = re.compile(r"\d+([-/]\d+){2}")
_PARTS = re.compile(r"([<>≤≥=]*)(?:1[/:](?=\d))?([\d·]+)(?:(?:-|a|to)([\d·]+))?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(·\d{3})+")
_OPPOSITES = {Assertion.AFFIRMED: Assertion.NEGATED, Assertion.NEGATED: Assertion.AFFIRMED}
_SMALLEST_COUNT = 10  # from this cut-off up, "18.420" has a thousands mark and not a decimal one


class Part(NamedTuple):
    """A span of one cell that may hold a test's result or reference."""

    cell: Cell
    tokens: range
    is_reference: bool = False
    """Whether a heading or label marks it as a reference value."""

    @property
    def keys(self) -> list[str]:
        return self.cell.row.sheet.keys[self.tokens.start : self.tokens.stop]

    @property
    def values(self) -> list[Value]:
        return [value for value in self.cell.values if value.tokens.start in self.tokens]

    def find(self, words: str | Phrase) -> list[range]:
        return [tokens for tokens in self.cell.find(words) if tokens.start in self.tokens]


class Quantity(NamedTuple):
    tokens: range
    cell: Cell
    sign: str
    digits: str
    upper: str | None
    """The upper end, if this is a range."""

    @property
    def is_bound(self) -> bool:
        return bool(self.sign or self.upper)

    @property
    def value(self) -> float:
        return _number(self.digits, counted=False)

    @property
    def is_index(self) -> bool:
        """Whether it has one or two decimals, like a signal index and unlike a colony count."""
        return self.digits.count("·") == 1 and len(self.digits.partition("·")[2]) < 3

    @property
    def is_below(self) -> bool:
        return "<" in self.sign or "≤" in self.sign


class _Limit(NamedTuple):
    """A cut-off or reference range, and the result that it implies."""

    quantity: Quantity
    meaning: Assertion

    def holds(self, value: float, *, counted: bool) -> bool:
        number, sign = _number(self.quantity.digits, counted=counted), self.quantity.sign
        if self.quantity.upper:
            return number <= value <= _number(self.quantity.upper, counted=counted)
        if value == number:
            return sign not in ("<", ">")
        return (value < number) == self.quantity.is_below


@dataclass
class Measurement:
    """A test's results and numbers, separated from its reference values."""

    results: list[Value] = field(default_factory=list)
    numbers: list[Quantity] = field(default_factory=list)
    limits: list[_Limit] = field(default_factory=list)
    references: list[range] = field(default_factory=list)

    def decided(self) -> list[Value]:
        """Return the result of comparing the test's number with its cut-offs, if it has both."""
        if not (self.numbers and self.limits):
            return []
        # The value has a cell to itself, or is the last number before the reference: "VIH 1/2 0,2".
        alone = (each for each in self.numbers if each.tokens.start == each.cell.tokens.start)
        number = next(alone, self.numbers[-1])
        highest = [limit.quantity.upper or limit.quantity.digits for limit in self.limits]
        counted = min(_number(digits, counted=False) for digits in highest) >= _SMALLEST_COUNT
        value = _number(number.digits, counted=counted)
        if number.sign in ("<", ">"):
            value = nextafter(value, -inf if number.is_below else inf)
        meanings = {limit.meaning for limit in self.limits}
        holding = (limit for limit in self.limits if limit.holds(value, counted=counted))
        meaning = next((limit.meaning for limit in holding), None)
        if not meaning and len(meanings) == 1:
            meaning = _OPPOSITES.get(meanings.pop())
        if not value and self.limits[0].quantity.cell.find("cycle"):
            meaning = Assertion.NEGATED  # an analyser prints 0 for no amplification
        return [Value(meaning or Assertion.UNCERTAIN, number.tokens, number.cell)]


def measured(parts: Sequence[Part]) -> Measurement:
    """Separate these parts' results and numbers into the test's own and its reference values."""
    read = Measurement()
    items = [(part, item) for part in parts for item in _items(part)]
    several_pairs = sum(bool(result and quantity) for _, (result, quantity) in items) > 1
    for part, (result, quantity) in items:
        start = min(each.tokens.start for each in (result, quantity) if each)
        labelled = part.is_reference or _is_labelled(part, start)
        has_value = bool(read.results or read.numbers)
        if result and quantity:
            # "Positivo >250" is a result. It is a reference beside a value, or in brackets.
            agrees = quantity.upper or quantity.is_below == (result.meaning == Assertion.NEGATED)
            apart = _is_bracketed(part, start) or (agrees and (has_value or several_pairs))
        else:
            beside = read.numbers and (
                _is_bracketed(part, start) or read.numbers[-1].cell != part.cell
            )
            apart = bool(quantity and quantity.is_bound and beside)
        if not (labelled or apart):
            read.results += filter(None, [result])
            read.numbers += filter(None, [quantity])
            continue
        read.references += (each.tokens for each in (result, quantity) if each)
        if quantity:
            # A PCR is positive below its threshold cycle.
            of_cycles = any(each.cell.find("cycle") for each in parts)
            normal = bool(quantity.is_below or quantity.upper) != of_cycles
            implied = Assertion.NEGATED if normal else Assertion.AFFIRMED
            read.limits.append(_Limit(quantity, Assertion(result.meaning) if result else implied))
    return read


def is_limit(cell: Cell) -> bool:
    """Return whether a cell begins with a result and its bound, as a line of cut-offs does."""
    result, quantity = next(_items(Part(cell, cell.tokens)), (None, None))
    if not (result and quantity):
        return False
    return not cell.words(stop=min(result.tokens.start, quantity.tokens.start))


def _quantities(part: Part) -> Iterator[Quantity]:
    """Yield the part's numbers, except dates and digits in a name such as "p24"."""
    sheet = part.cell.row.sheet
    starts, ends = sheet.note.tokens.starts, sheet.note.tokens.ends
    for tokens in part.find(_QUANTITY):
        at, written = tokens.start, "".join(sheet.keys[tokens.start : tokens.stop])
        glued = at and starts[at] == ends[at - 1] and sheet.keys[at - 1].isalpha()
        parsed = _PARTS.fullmatch(written)
        if parsed and not _DATE.fullmatch(written) and (parsed[1] or not glued):
            yield _with_words(Quantity(tokens, part.cell, parsed[1], parsed[2], parsed[3]))


def _with_words(quantity: Quantity) -> Quantity:
    """Give a number the sign that is spelt out before it: "inferior a 1,0"."""
    for name, sign in (("below", "<"), ("above", "≥")):
        for words in quantity.cell.find(name):
            if words.stop == quantity.tokens.start:
                return quantity._replace(tokens=range(words.start, quantity.tokens.stop), sign=sign)
    return quantity


def _items(part: Part) -> Iterator[tuple[Value | None, Quantity | None]]:
    """Yield each result and number in order, and a result with its bound as a pair: "Pos >=1"."""
    results = [value for value in part.values if isinstance(value.meaning, Assertion)]
    if (
        results
        and results[0].meaning == Assertion.UNCERTAIN
        and not any(map(str.isdigit, part.keys))
    ):
        del results[1:]  # "invalid: inhibitors present"
    waiting: list[Value | Quantity] = sorted(
        [*results, *_quantities(part)], key=lambda item: -item.tokens.start
    )
    keys = part.cell.row.sheet.keys
    while waiting:
        taken = [waiting.pop()]
        if waiting and type(waiting[-1]) is not type(taken[0]):
            pair = taken[0], waiting[-1]
            between = keys[pair[0].tokens.stop : pair[1].tokens.start]
            bound = any(isinstance(each, Quantity) and each.is_bound for each in pair)
            if bound and len(between) <= 2 and not {",", ";", "(", ")"}.intersection(between):
                taken.append(waiting.pop())
        yield (
            next((each for each in taken if isinstance(each, Value)), None),
            next((each for each in taken if isinstance(each, Quantity)), None),
        )


def _is_labelled(part: Part, at: int) -> bool:
    """Return whether a label such as "VR:" comes before this token, within the same brackets."""
    keys = part.cell.row.sheet.keys
    labels = part.find("reference_label")
    return any(label.stop <= at and ")" not in keys[label.stop : at] for label in labels)


def _is_bracketed(part: Part, at: int) -> bool:
    before = part.cell.row.sheet.keys[part.tokens.start : at]
    return sum(map(before.count, "([")) > sum(map(before.count, ")]"))


def _number(digits: str, *, counted: bool) -> float:
    """Parse digits in which "·" was a comma or point. If `counted`, it may separate thousands."""
    if counted and _THOUSANDS.fullmatch(digits):
        return float(digits.replace("·", ""))
    whole, _, fraction = digits.rpartition("·")
    return float(f"{whole.replace('·', '')}.{fraction}" if whole else digits)
