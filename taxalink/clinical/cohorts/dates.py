"""Parsing the notes' dates from a kept column, and the periods to filter them by."""

import logging
import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from functools import cache
from itertools import chain
from typing import NamedTuple, Self

from dateutil.parser import parser, parserinfo

from taxalink.core.grammar import Grammar
from taxalink.core.tokens import name_key
from taxalink.support.errors import TaxalinkError

log = logging.getLogger(__name__)

_LONGEST = 60  # characters
_A_DAY = 86_400  # seconds
_EARLIEST, _LATEST = datetime(4, 1, 1), datetime(4, 12, 31)  # defaults for a date's missing parts
_YEARS = range(1900, 2200)
_HEADING = re.compile(r"fecha|date|^data$|^dia$")
_BIRTH = re.compile(r"nac|birth|naix")
_YEAR_FIRST = re.compile(r"\d{4}")
_ISO_DAY = re.compile(r"\d{4}-(0[1-9]|1[0-2])-\d\d", re.ASCII)
_TWO_NUMBERS = re.compile(r"(\d\d?)[-/. ](\d\d?)[-/. ]\d\d")
_QUARTER = re.compile(r"(?P<year>\d{4})\W?[qt](?P<n>[1-4])|[qt](?P<m>[1-4])\W?(?P<of>\d{4})")
_WEEK = re.compile(r"(\d{4})-?[ws](\d\d?)")
_HAS_A_YEAR = re.compile(r"\d{4}|[/.-]\w+[/.-]\d\d")
_OLDEST_WITHOUT_YEAR = timedelta(300)
_CLOCK = re.compile(r"(?<=\d)[\s,t-]+(?:a las? )?(?P<time>\d\d?:\d\d.*)")
_TIME = re.compile(r"(?P<digits>[\d:]+)(?:\.0+)? ?(?:(?P<half>[ap])\.? ?m\.?|h|hrs?)?")
_WHOLE_DATE = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\w+\2\d{4}|\d\d? [^\d]+ \d{4}")
_SERIAL, _SERIAL_ZERO = (
    re.compile(r"[2-6]\d{4}([.,]\d+)?"),
    datetime(1899, 12, 30),
)  # as Excel counts
_UNACCENTED = str.maketrans("áéíóúç", "aeiouc", "º°")


class Period(NamedTuple):
    first: date = date.min
    last: date = date.max


class DateColumn:
    """One column's dates. The order of day and month is decided once for the whole column."""

    def __init__(self, name: str, cells: Collection[str], grammars: Sequence[Grammar]) -> None:
        class Words(parserinfo):
            JUMP = [*parserinfo.JUMP, *(word for each in grammars for word in each.date_words)]  # noqa: RUF012
            MONTHS = [  # noqa: RUF012
                tuple(chain.from_iterable(names))
                for names in zip(
                    parserinfo.MONTHS, *(g.months for g in grammars if g.months), strict=True
                )
            ]

        self.name, self._parser, self._cells = name, parser(Words()), cells
        self._day, self._period = cache(self._whole_day), cache(self._with_a_year)
        pairs = [found.groups() for cell in cells if (found := _TWO_NUMBERS.match(cell.strip()))]
        day_first, month_first = (sum(int(pair[at]) > 12 for pair in pairs) for at in (0, 1))
        self.day_first = not month_first
        # A single month-first date may be a typo, so it does not set the order of the others.
        self.mixed = bool(month_first and (day_first or (month_first == 1 and len(pairs) > 2)))
        self.guessed = not day_first and any(int(a) != int(b) for a, b in pairs)

    def day(self, cell: str | None) -> date | None:
        return self._day(_without_clock(cell)) if cell else None

    def day_before(self, words: str, latest: date | None) -> date | None:
        """Return the last day that some words of a note can mean, up to the note's own date."""
        if period := self._period(words):
            if not latest:
                return period.last
            return min(period.last, latest) if period.first <= latest else None
        for year in (latest.year, latest.year - 1) if latest else ():
            day = self._day(f"{words}{'/' if '/' in words else ' '}{year}")
            if day and latest and day <= latest:
                # A day just ahead is an appointment or a slip, and not one of last year.
                return day if latest - day <= _OLDEST_WITHOUT_YEAR else None
        return None

    @classmethod
    def among(
        cls, columns: Mapping[str, Collection[str]], grammars: Sequence[Grammar], *, needed: bool
    ) -> Self | None:
        """Return the column of the notes' dates. Bare numbers count only under a date heading."""
        found = []
        for name, cells in columns.items():
            headed = _HEADING.search(name_key(name))
            if _BIRTH.search(name_key(name)) or (not headed and all(map(str.isdigit, cells))):
                continue
            sample = sorted(cells)[:: len(cells) // 20 + 1]
            if 2 * sum(map(bool, map(cls(name, sample, grammars).day, sample))) >= len(sample) > 0:
                found.append(name)
        if len(found) == 1:
            return cls(found[0], columns[found[0]], grammars)
        problem = (
            f"several kept columns have dates ({', '.join(found)}). Give --date-column."
            if found
            else "no kept column has dates. Run 'annotate' with --keep, or give --date-column."
        )
        if needed:
            raise TaxalinkError(problem)
        if found:
            log.warning("No first and last date, since %s", problem)
        return None

    def check(self) -> None:
        """Log the order of day and month. Raise an error if there are no dates or mixed orders."""
        if self._cells and not any(map(self.day, self._cells)):
            raise TaxalinkError(f"the column {self.name} has no dates. Give another --date-column.")
        if self.mixed:
            raise TaxalinkError(
                f"the column {self.name} seems to have the day first in some dates and the month "
                "in others. Correct any typo, or write them as 2025-03-31."
            )
        self.tell_order()

    def tell_order(self) -> None:
        if self.guessed or not self.day_first:
            order = "day" if self.day_first else "month"
            log.info("The dates in %s are read with the %s first.", self.name, order)

    def moment(self, cell: str, *, sure: bool) -> date | None:
        """Return a cell's date, with its time if any, or None if that would lose part of the cell.

        Unless the column is `sure` to hold the notes' dates, a cell needs a four-digit year: a bed
        number may look like a short date, and a date of birth may be in either century.
        """
        key, text = name_key(self.name), cell.strip().lower()
        sure = sure or bool(_HEADING.search(key) and not _BIRTH.search(key))
        if self.mixed or len(text) > _LONGEST or not (sure or _WHOLE_DATE.match(text)):
            return None
        if not (day := self._day(text)):
            return None
        whole = _serial(bare := _without_clock(text)) or self._parsed(bare, _EARLIEST)
        if clock := _CLOCK.search(text):
            if not (plain := _TIME.fullmatch(clock["time"])):
                return None
            try:
                whole = self._parser.parse(f"{plain['digits']}{plain['half'] or ''}", whole)
            except ValueError:
                return None
        return whole if whole.time() != time() else day

    def _with_a_year(self, words: str) -> Period | None:
        return self.period(words) if _HAS_A_YEAR.search(words) else None

    def _whole_day(self, cell: str) -> date | None:
        period = self.period(cell)
        return period.first if period and period.first == period.last else None

    def limit(self, text: str) -> Period:
        """Return the period that the user gave to --since or --until."""
        if not (period := self.period(text)):
            raise TaxalinkError(
                "--since and --until take a date, a week, a month, a quarter or a year, such as "
                "2025-03-31, 2025-W14, 2025-03, 2025-Q1 or 2025."
            )
        return period

    def period(self, text: str) -> Period | None:
        """Return the days that a date, ISO week, month, quarter or year covers, at any time."""
        text = _without_clock(text)
        if serial := _serial(text):
            return Period(serial.date(), serial.date())
        if quarter := _QUARTER.fullmatch(text):
            year, last = quarter["year"] or quarter["of"], 3 * int(quarter["n"] or quarter["m"])
            start, end = (self.period(f"{year}-{month:02}") for month in (last - 2, last))
            return start and end and Period(start.first, end.last)
        try:
            if week := _WEEK.fullmatch(text):
                return Period(
                    *(date.fromisocalendar(int(week[1]), int(week[2]), d) for d in (1, 7))
                )
            first, last_day = (self._parsed(text, each).date() for each in (_EARLIEST, _LATEST))
        except (ValueError, OverflowError):
            return None
        return Period(first, last_day) if first.year in _YEARS else None

    def _parsed(self, text: str, default: datetime) -> datetime:
        if _ISO_DAY.fullmatch(text):  # as databases write them; dateutil takes 100 times as long
            return datetime.fromisoformat(text)
        year_first = bool(_YEAR_FIRST.match(text))
        day_first = self.day_first and not year_first
        return self._parser.parse(
            text, default, ignoretz=True, dayfirst=day_first, yearfirst=year_first
        )


def _without_clock(text: str) -> str:
    return _CLOCK.sub("", text[:_LONGEST].strip().lower()).translate(_UNACCENTED)


def _serial(text: str) -> datetime | None:
    """Return the moment that one of Excel's day numbers stands for, with either decimal mark."""
    if not _SERIAL.fullmatch(text):
        return None
    days, fraction = divmod(float(text.replace(",", ".")), 1)
    return _SERIAL_ZERO + timedelta(days, min(round(fraction * _A_DAY), _A_DAY - 1))
