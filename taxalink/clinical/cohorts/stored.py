"""Reading from a results database only the notes that can bear on a question.

This only saves time. `Search` then treats what was read as it treats any results.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import cache
from typing import TypeVar

from taxalink.clinical.cohorts.criteria import Criteria, unmet
from taxalink.clinical.cohorts.left_out import unsaid
from taxalink.clinical.cohorts.timeline import Timeline
from taxalink.formats.results import Results
from taxalink.formats.results_database import ResultsDatabase
from taxalink.formats.roles import cell_key
from taxalink.kb import Store

log = logging.getLogger(__name__)

T = TypeVar("T")

MOST_READ_WHOLE = 2000  # notes


class StoredParts:
    """A database's notes in parts, as `Parts` gives those of a file."""

    def __init__(self, database: ResultsDatabase) -> None:
        self.database = database
        self._ids: list[int] | None = None
        self._kinds: set[int] | None = None

    def survey(self, look: Callable[[Iterable[Results]], T]) -> T:
        return look(self)

    def __iter__(self) -> Iterator[Results]:
        ids = self.database.ids() if self._ids is None else self._ids
        return self.database.parts(ids, kinds=self._kinds, texts=False)

    def narrow(
        self, kb: Store, criteria: Criteria, timeline: Timeline, patient: str | None, *, first: bool
    ) -> None:
        """Keep the mentions that meet the criteria, in the period or before a first one in it.

        With `first`, a patient's repeats of one kind of mention are left out too.
        """
        columns = timeline.column.name if timeline.column else None, patient
        if len(self.database) <= MOST_READ_WHOLE or {*'"\\'} & {*"".join(filter(None, columns))}:
            return
        log.info("In a database of this size, the mentions that are left out are not counted.")
        self._kinds = {
            number
            for number, mention in self.database.kinds(resistant="resistance" in criteria.asked)
            if not unmet(mention, criteria.defaults)
            and unsaid(kb, criteria, kb.with_term(mention)) == []
        }
        rows, day_of = self.database.uses(self._kinds, *columns), cache(timeline.day)
        if not patient:
            days = ((note, day_of(cell, sampled)) for _, note, sampled, cell, _ in rows)
            self._ids = sorted({note for note, day in days if not day or timeline.holds(day)})
            return
        earliest: dict[tuple[object, ...], tuple[date, list[int]]] = {}
        for kind, note, sampled, cell, who in rows:
            key = (cell_key(who) if who else note, kind, 0 if first else note)
            day, known = day_of(cell, sampled) or date.max, earliest.get(key)
            if not known or day < known[0]:
                earliest[key] = day, [note]
            elif day == known[0]:
                known[1].append(note)
        active = {
            key[0] for key, (day, _) in earliest.items() if day == date.max or timeline.holds(day)
        }
        self._ids = sorted(
            {n for key, (_, notes) in earliest.items() if key[0] in active for n in notes}
        )
