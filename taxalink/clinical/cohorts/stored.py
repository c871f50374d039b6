"""Reading from a results database only the notes that can bear on a question.

This only saves time. `Search` then treats what was read as it treats any results.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from typing import TypeVar

from more_itertools import chunked

from taxalink.clinical.cohorts.criteria import Criteria, unmet
from taxalink.clinical.cohorts.left_out import unsaid
from taxalink.clinical.cohorts.patients import species_of
from taxalink.clinical.cohorts.timeline import Timeline
from taxalink.core import Document, Mention
from taxalink.formats.results import NOTES_A_PART, Results
from taxalink.formats.results_database import ResultsDatabase
from taxalink.formats.results_index import Use, Uses, can_be_queried
from taxalink.formats.roles import cell_key
from taxalink.kb import Store

log = logging.getLogger(__name__)

T = TypeVar("T")
_DayOf = Callable[[str | None, str | None], date | None]

MOST_READ_WHOLE = 2000  # notes


class _Part(Results):
    """Stored notes, which are whole already and so need not be put together from entries."""

    def documents(self) -> list[Document]:
        return [note for note in self.texts if note.mentions]


class StoredParts:
    """A database's notes in parts, as `Parts` gives those of a file."""

    def __init__(self, database: ResultsDatabase) -> None:
        self.database = database
        self._kinds: dict[int, set[int]] | None = None
        """Once narrowed, the notes to read, each with the kinds of mention to read in it."""

    def survey(self, look: Callable[[Iterable[Results]], T]) -> T:
        return look(self)

    def __iter__(self) -> Iterator[Results]:
        ids = self.database.ids() if self._kinds is None else sorted(self._kinds)
        notes = self.database.documents(ids, kinds=self._kinds, texts=False)
        path, layout = self.database.path, self.database.layout()
        yield _Part(path, (), layout)  # so that even an empty database has a layout
        for part in chunked(notes, NOTES_A_PART):
            yield _Part(path, (), layout, texts=part)

    def narrow(
        self, kb: Store, criteria: Criteria, timeline: Timeline, patient: str | None, *, first: bool
    ) -> None:
        """Keep the mentions that meet the criteria, in the period or before a first one in it.

        With `first`, a patient's later repeats of an organism and its resistance are left out too.
        """
        columns = timeline.column.name if timeline.column else None, patient
        is_large = len(self.database) > MOST_READ_WHOLE
        if not (is_large and all(map(can_be_queried, filter(None, columns)))):
            return
        log.info("In a database of this size, the mentions that are left out are not counted.")
        kinds = {
            number: mention
            for number, mention in self.database.kinds(resistant="resistance" in criteria.asked)
            if not unmet(mention, criteria.defaults)
            and unsaid(kb, criteria, kb.with_term(mention)) == []
        }
        uses, day_of = Uses(self.database.connection, kinds, *columns), timeline.day

        def is_open(use: Use) -> bool:
            return not (day := day_of(use.date, use.sampled_on)) or timeline.holds(day)

        # A sample is never later than its note, so earlier notes have no finding in the period.
        start = timeline.period.first if timeline.period else date.min
        hours = uses.hours() if start > date.min else []
        recent = [hour for hour in hours if (day_of(hour, None) or start) >= start]
        found = list(uses.at(recent) if hours else uses)
        if patient and hours:
            patients = {use.patient for use in found if use.patient and is_open(use)}
            found += uses.of_patients(patients, recent)
        if first:
            found = _earliest(kb, found, kinds, day_of)
        active = {_whose(use) for use in found if is_open(use)}
        self._kinds = {}
        for use in found:
            if _whose(use) in active:
                self._kinds.setdefault(use.note, set()).add(use.kind)


def _whose(use: Use) -> str | int:
    """Return the patient's key. A note with no patient stands for one."""
    return cell_key(use.patient) if use.patient else use.note


def _earliest(
    kb: Store, uses: Iterable[Use], kinds: Mapping[int, Mention], day_of: _DayOf
) -> list[Use]:
    """Return each patient's undated uses, and those on the first day of each finding."""
    alike, findings = dict[object, int](), dict[int, int]()
    for number, m in kinds.items():
        words = "" if m.status else m.text  # with no status, the resistance is read from them
        finding = m.label, species_of(kb, kb.with_term(m).code), m.resistance, words
        findings[number] = alike.setdefault(finding, number)
    first: dict[tuple[object, ...], tuple[date, list[Use]]] = {}
    for use in uses:
        day = day_of(use.date, use.sampled_on)
        key, day = (_whose(use), findings[use.kind], day is None), day or date.max
        if key not in first or day < first[key][0]:
            first[key] = day, [use]
        elif day == first[key][0]:
            first[key][1].append(use)
    return [use for _, same in first.values() for use in same]
