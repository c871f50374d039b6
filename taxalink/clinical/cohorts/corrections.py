"""People's corrections to the mentions in a results database.

A correction is tied to the words of its sentence, and not to what a model made of them, so it
outlasts the model. It holds in its own note, and where the patient's later notes repeat it.
"""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from taxalink.clinical.cohorts.checks import name_digest
from taxalink.clinical.cohorts.dates import DateColumn
from taxalink.clinical.lab.exports import is_isolate
from taxalink.core import Document, Label, Mention
from taxalink.core.tokens import name_key
from taxalink.formats.results_database import WRONG, ResultsDatabase
from taxalink.formats.roles import DATE, cell_key, column_for
from taxalink.kb import Store
from taxalink.support.errors import TaxalinkError
from taxalink.support.threads import cached_property

log = logging.getLogger(__name__)

_FIELDS = "id, made, note, patient_column, patient, label, start, before, text, after"
_CUES = {"assertion": "cue", **{n: f"{n}_cue" for n in ("status", "specimen", "resistance")}}
_MARKS = "\n\r.!?"
# A sentence that was copied stands alone again: "SARM en orina" is not in "No SARM en orina".
_ENDS_ONE = re.compile(r"(?:^|[\n\r.!?])[^\w\n]*\Z")
_BEGINS_ONE = re.compile(r"[^\w\n]*(?:\Z|[\n\r.!?])")
_DATE = re.compile(r"\d[/.-]\d|\d{4}")
_BARE_RESULT = 8  # words
_COPIED_FOR = timedelta(180)


class Correction(NamedTuple):
    id: int
    made: str
    note: str
    patient_column: str | None
    patient: str | None
    label: str
    start: int
    before: str
    text: str
    after: str
    """The mention's text, with the parts of its sentence that are before and after it."""
    changes: dict[str, Any]
    seen: dict[str, Any]
    """What the person had before them: the note's digest, and the resistance and specimen."""

    def covers(self, note: Document, m: Mention) -> bool:
        """Return whether a mention at its place has nothing new from outside the sentence.

        "Aislado: E. coli" comes again in a later report, with another antibiogram below it.
        """
        if self.seen["note"] == name_digest(note.text):
            return True
        sentence = name_key(self.before + self.text + self.after)
        news = (
            (not {*m.resistance} <= {*self.seen["resistance"]}, m.resistance_cue),
            (m.specimen not in (None, self.seen["specimen"]), m.specimen_cue),
        )
        return not any(is_new and name_key(cue or "") not in sentence for is_new, cue in news)

    def places(self, note: Document) -> list[range]:
        """Return the characters of the note to which it applies."""
        if self._is_refiled(note):
            return []
        before, text, after = map(_pattern, (self.before, self.text, self.after))
        found = list(re.finditer(rf"{before}\s*({text})\s*{after}", note.text, re.IGNORECASE))
        places = [range(*each.span(1)) for each in found if self._stands_alone(each)]
        unmoved = [place for place in places if place.start == self.start]
        return unmoved if unmoved and note.name == self.note else places

    @property
    def may_recur(self) -> bool:
        """Whether its sentence is a culture's bare result, which a new one would repeat."""
        sentence = self.before + self.text + self.after
        is_bare = len(sentence.split()) <= _BARE_RESULT and not _DATE.search(sentence)
        return is_bare and bool(self.seen["specimen"])

    def _is_refiled(self, note: Document) -> bool:
        """Return whether its own note has been rewritten for another patient."""
        if note.name != self.note or not self.patient:
            return False
        theirs = note.metadata.get(self.patient_column or "") or self.patient
        is_moved = cell_key(theirs) != cell_key(self.patient)
        return is_moved and self.seen["note"] != name_digest(note.text)

    def _stands_alone(self, found: re.Match[str]) -> bool:
        text, words = found.string, found[0].strip()
        if is_isolate(text):
            return words == text.strip()
        start = found.start() + found[0].index(words)
        ended = words[-1] in ".!?" or _BEGINS_ONE.match(text, start + len(words))
        return bool(ended and _ENDS_ONE.search(text[:start], max(0, start - 200)))


def _pattern(text: str) -> str:
    return r"\s+".join(map(re.escape, text.split()))


def sentence_around(text: str, mention: Mention) -> tuple[str, str]:
    """Return the parts of a mention's sentence or line that are before it and after it."""
    start, stop = mention.start, mention.end
    if is_isolate(text):  # which is one statement, with all its results
        return text[:start], text[stop:]
    quote = mention.sentence or ""
    if quote and (at := text.find(quote, max(0, stop - len(quote)), start + len(quote))) >= 0:
        start, stop = at, at + len(quote)
    # The quote of a long sentence is cut short.
    if not _ENDS_ONE.search(text[:start]):
        start = 1 + max(text.rfind(mark, 0, start) for mark in _MARKS)
    if text[stop - 1] not in _MARKS and not _BEGINS_ONE.match(text, stop):
        stop = min((at for m in _MARKS if (at := text.find(m, stop)) >= 0), default=len(text))
    return text[start : mention.start], text[mention.end : stop]


class Corrections:
    def __init__(self, database: ResultsDatabase, kb: Store) -> None:
        self._database, self._kb = database, kb

    def all(self) -> list[Correction]:
        return self._stored()

    def _stored(self, where: str = "", *values: object) -> list[Correction]:
        sql = f"SELECT {_FIELDS}, changes, seen FROM corrections {where} ORDER BY id"
        rows = self._database.run(sql, values)
        return [Correction._make([*row[:-2], *map(json.loads, row[-2:])]) for row in rows]

    def add(
        self, note: Document, mention: Mention, changes: dict[str, Any], patient_column: str | None
    ) -> Correction | None:
        """Record a correction, unless the mention has it already. `apply` puts it into effect."""
        changes = json.loads(json.dumps(changes))  # as they will be read back
        stored = _changes(note, self._stored("WHERE note = ?", note.name))
        if changes.items() <= stored.get(note.mentions.index(mention), {}).items():
            return None
        # Each isolate of a laboratory is a fact of its own, however like another it reads.
        follows = patient_column and not is_isolate(note.text)
        patient = note.metadata.get(patient_column or "") if follows else None
        before, after = sentence_around(note.text, mention)
        made = datetime.now().isoformat(" ", "seconds")
        row = made, note.name, patient_column, patient, str(mention.label)
        rest = mention.start, before, mention.text, after
        sql = "INSERT INTO corrections VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        seen = {"note": name_digest(note.text)}
        seen |= {name: getattr(mention, name) for name in ("resistance", "specimen")}
        number = self._database.run(sql, (*row, *rest, *map(json.dumps, (changes, seen)))).lastrowid
        return Correction(number or 0, *row, *rest, changes, seen)

    def undo(self, numbers: Iterable[int]) -> None:
        known = {each.id: each for each in self.all()}
        if unknown := set(numbers := list(numbers)) - known.keys():
            raise TaxalinkError(f"there is no correction {min(unknown)}. See 'correct --list'.")
        for number in numbers:
            self._database.run("DELETE FROM corrections WHERE id = ?", [number])
        self.apply([known[number] for number in numbers])

    def apply(self, changed: Sequence[Correction]) -> None:
        """Work out again the corrections of every note that some new or undone ones bear on."""
        names, patients = {each.note for each in changed}, set(_by_patient(changed))
        columns = {column for column, _ in patients}
        rows = self._database.run("SELECT id, name, metadata FROM notes") if changed else ()
        self._mark(
            [
                number
                for number, name, metadata in rows
                if name in names
                or not patients.isdisjoint(_patients(json.loads(metadata), columns))
            ],
            undoing=True,
        )

    def apply_to_new(self, ids: Sequence[int]) -> None:
        self._mark(ids, undoing=False)

    def stranded(self) -> list[Correction]:
        """Return the corrections whose note no longer says what it did."""

        def applies(correction: Correction, note: Document) -> bool:
            places = correction.places(note)
            found = [n for p in places for n in _mentions_at(note, p, Label(correction.label))]
            return bool(places) and all(correction.covers(note, note.mentions[n]) for n in found)

        return [each for each in self.all() if not applies(each, self._note(each.note))]

    def tell_stranded(self) -> None:
        if numbers := [str(each.id) for each in self.stranded()]:
            log.warning(
                "These corrections no longer apply, since their text has changed: number %s. "
                "See 'correct --list'.",
                ", ".join(numbers),
            )

    def _mark(self, ids: Sequence[int], *, undoing: bool) -> None:
        if not ((corrections := self.all()) or undoing):
            return
        by_patient, by_note = _by_patient(corrections), defaultdict(list)
        for each in corrections:
            by_note[each.note].append(each)
        columns = {column for column, _ in by_patient}
        for number, note in zip(ids, self._database.documents(ids, corrected=False), strict=True):
            theirs = (
                c for key in _patients(note.metadata, columns) for c in by_patient.get(key, ())
            )
            earlier = [c for c in theirs if c.note != note.name and self._is_later(number, note, c)]
            # A correction of the note itself outranks one that follows from another.
            changes = _changes(note, [*earlier, *by_note.get(note.name, ())])
            if changes or undoing:
                whole = {at: _with_effects(note.mentions[at], own) for at, own in changes.items()}
                self._database.mark(number, whole)

    def _is_later(self, number: int, note: Document, correction: Correction) -> bool:
        """Return whether a note may have copied a correction's: by date, or else as stored."""
        days = self._day(note), self._day(self._note(correction.note))
        if days[0] and days[1]:
            is_stale = correction.may_recur and days[0] - days[1] > _COPIED_FOR
            return days[0] >= days[1] and not is_stale
        return number > next(self._database.ids("name = ?", correction.note))

    def _note(self, name: str) -> Document:
        return next(self._database.documents(self._database.ids("name = ?", name), corrected=False))

    def _day(self, note: Document) -> date | None:
        return self._dates.day(note.metadata.get(self._dates.name)) if self._dates else None

    @cached_property
    def _dates(self) -> DateColumn | None:
        samples = self._database.samples()
        grammars = [each.grammar for each in self._kb.in_each_language()]
        name = column_for(DATE, samples)
        return DateColumn(name, samples[name], grammars) if name else None


def _by_patient(corrections: Iterable[Correction]) -> dict[tuple[str, str], list[Correction]]:
    found = defaultdict(list)
    for each in corrections:
        if each.patient_column and each.patient:
            found[each.patient_column, cell_key(each.patient)].append(each)
    return found


def _patients(metadata: Any, columns: Iterable[str]) -> Iterator[tuple[str, str]]:
    return ((column, cell_key(metadata[column])) for column in columns if metadata.get(column))


def _changes(note: Document, corrections: Iterable[Correction]) -> dict[int, dict[str, Any]]:
    """Return what the corrections change in each mention, by its number. The last one wins."""
    changes: dict[int, dict[str, Any]] = {}
    for correction in corrections:
        for place in correction.places(note):
            for number in _mentions_at(note, place, Label(correction.label)):
                if correction.covers(note, note.mentions[number]):
                    earlier = {k: v for k, v in changes.get(number, {}).items() if k != WRONG}
                    changes[number] = earlier | correction.changes
    return changes


def _with_effects(mention: Mention, changes: dict[str, Any]) -> dict[str, Any]:
    """Add to a person's changes what follows from them, so that the record agrees with itself."""
    effects: dict[str, Any] = {cue: None for name, cue in _CUES.items() if name in changes}
    if changes.keys() & {"assertion", "status"}:
        effects["context_confidence"] = 1.0
    if (kinds := changes.get("resistance")) is not None:
        effects["susceptible"] = [kind for kind in mention.susceptible if kind not in kinds]
        effects["enzymes"] = list(mention.enzymes) * ({*mention.resistance} <= {*kinds})
    return effects | changes


def _mentions_at(note: Document, place: range, label: Label) -> list[int]:
    """Return the mention at a place or, if a later model cuts it otherwise, those that touch it."""
    touching = {
        number: m
        for number, m in enumerate(note.mentions)
        if m.start < place.stop and place.start < m.end
        if m.label == label
        or not (m.label.is_own or label.is_own or Label.HUMAN in (label, m.label))
    }
    exact = [n for n, m in touching.items() if (m.start, m.end) == (place.start, place.stop)]
    return exact or list(touching)
