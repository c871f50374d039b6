"""When each finding was made, and whether that is in the period that was asked for."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import Self

from taxalink.clinical.cohorts.dates import DateColumn, Period
from taxalink.core import Document, Mention
from taxalink.core.grammar import Grammar
from taxalink.support.errors import TaxalinkError


class Timeline:
    def __init__(self, column: DateColumn | None = None, period: Period | None = None) -> None:
        self.column, self.period = column, period
        self.day = lru_cache(100_000)(self._day)

    @classmethod
    def of(
        cls,
        columns: Mapping[str, Collection[str]],
        grammars: Sequence[Grammar],
        chosen: str | None,
        limits: tuple[str | None, str | None],
        *,
        needed: bool,
    ) -> Self:
        """Find the kept column that has the notes' dates, and read --since and --until."""
        if chosen:
            column: DateColumn | None = DateColumn(chosen, columns[chosen], grammars)
        else:
            column = DateColumn.among(columns, grammars, needed=needed or any(limits))
        if not column:
            return cls()
        column.check()
        if not any(limits):
            return cls(column)
        start, end = (column.limit(text) if text else Period() for text in limits)
        if start.first > end.last:
            raise TaxalinkError("--since is after --until. Swap them.")
        return cls(column, Period(start.first, end.last))

    def day_of(self, note: Document, mention: Mention) -> date | None:
        cell = note.metadata.get(self.column.name) if self.column else None
        return self.day(cell, mention.sampled_on)

    def _day(self, cell: str | None, sampled_on: str | None) -> date | None:
        """Return a finding's date: its sample's, or else its note's."""
        if not self.column:
            return None
        written = self.column.day(cell)
        return (sampled_on and self.column.day_before(sampled_on, written)) or written

    def holds(self, day: date | None) -> bool:
        return not self.period or bool(day and self.period.first <= day <= self.period.last)
