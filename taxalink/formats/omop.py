"""Mentions as rows of NOTE_NLP, in version 5.4 of the OMOP Common Data Model."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime
from functools import cache
from importlib.metadata import version
from itertools import accumulate
from typing import TextIO

from taxalink.core import Assertion, Code, Document, Mention, Status
from taxalink.formats.concepts import NO_CONCEPT, Concepts
from taxalink.formats.record import RecordLayout
from taxalink.support.errors import TaxalinkError
from taxalink.support.spreadsheet import FORMULA_START, csv_cell

log = logging.getLogger(__name__)

COLUMNS: dict[str, type] = {
    "note_nlp_id": int,
    "note_id": int,
    "section_concept_id": int,
    "snippet": str,
    "offset": str,
    "lexical_variant": str,
    "note_nlp_concept_id": int,
    "note_nlp_source_concept_id": int,
    "nlp_system": str,
    "nlp_date": date,
    "nlp_datetime": datetime,
    "term_exists": str,
    "term_temporal": str,
    "term_modifiers": str,
}
_LONGEST_TEXT, _LONGEST_MODIFIERS = 250, 2000  # the CDM's
LARGEST_ID = 2**31 - 1
TOO_MANY_IDS = f"note_nlp_id would pass {LARGEST_ID:,}, the largest that OMOP's integer holds."
_AROUND = 80  # characters of snippet on each side
_NOTE_ID = re.compile(r"-?[0-9]{1,18}")
_PUNCTUATION = re.compile(r"[;,=\s\x00]+")
_TEMPORAL = (Status.PRESENT, Status.PAST)


def note_id(name: str, place: str) -> int:
    if not _NOTE_ID.fullmatch(name):
        raise TaxalinkError(
            f"{place}: the note's id is not a whole number, as OMOP's note_id must be. Give the "
            "NOTE table, or --id-column."
        )
    return int(name)


def check_id(number: int) -> None:
    if number > LARGEST_ID:
        raise TaxalinkError(f"{TOO_MANY_IDS} Give a lower --first-id.")


class NoteNlp:
    """A maker of the NOTE_NLP rows of one run."""

    def __init__(
        self,
        layout: RecordLayout,
        describe: Callable[[Code], str],
        concepts: Concepts | None = None,
        now: datetime | None = None,
    ) -> None:
        self._describe, self._concepts = cache(describe), concepts
        now = (now or datetime.now()).replace(microsecond=0)
        self._provenance = (f"taxalink {version('taxalink')}", now.date(), now)
        self._attributes = layout.findings

    def rows(self, notes: Iterable[Document], first_id: int = 1) -> Iterator[tuple[object, ...]]:
        number, counts = first_id, Counter[str]()
        for note in notes:
            name, offsets = note_id(note.name, "a note"), _stored_offsets(note)
            for mention in note.mentions:
                check_id(number)
                concept, source = NO_CONCEPT, NO_CONCEPT
                if self._concepts:
                    concept, source = self._concepts.of(mention)
                    counts["Mentions that the mapping lacks, with concept 0"] += not concept
                offset = offsets.get((mention.start, mention.text))
                counts["Mentions with no offset, since note_text has markup there"] += not offset
                yield (
                    *(number, name, NO_CONCEPT, _snippet(note.text, mention), offset),
                    *(_storable(mention.text), concept, source, *self._provenance),
                    _exists(mention),
                    str(mention.status) if mention.status in _TEMPORAL else None,
                    self._modifiers(mention),
                )
                number += 1
        for what, count in (+counts).items():
            log.warning("%s: %d.", what, count)

    def _modifiers(self, mention: Mention) -> str:
        code, values = mention.code, dict[str, object]()
        if code and code.taxids:
            values |= {"taxid": Code(code.taxids), "code": code, "taxon": self._describe(code)}
        elif code:
            values |= {"code": code, "term": self._describe(code) if code.term else None}
        values["label"] = mention.label
        if _was_read(mention):
            uncertain = mention.assertion == Assertion.UNCERTAIN
            values |= {
                "negation": mention.assertion == Assertion.NEGATED,
                "subject": "other" if mention.status == Status.OTHER_PERSON else "patient",
                "conditional": mention.status in (Status.PREVENTION, Status.GENERAL),
                "rule_out": uncertain,
                "uncertain": uncertain,
            }
        own = {a.name: a.cell(a.of(mention)) for a in self._attributes}
        values |= {name: value for name, value in own.items() if name not in values}
        items = [f"{_word(k)}={_word(v)}" for k, v in values.items() if v not in (None, "")]
        ends = accumulate(len(item) + 1 for item in items)
        return ";".join(
            item for item, end in zip(items, ends, strict=True) if end <= _LONGEST_MODIFIERS + 1
        )


def write_note_nlp(rows: Iterable[Iterable[object]], file: TextIO, separator: str = ",") -> None:
    """Write the rows for a database's loader: with no BOM, and with NULL as an empty cell."""
    writer = csv.writer(file, delimiter=separator)
    writer.writerow(COLUMNS)
    for row in rows:
        writer.writerow(str(csv_cell(c))[:_LONGEST_TEXT] if _has_formula(c) else c for c in row)


def _has_formula(cell: object) -> bool:
    return isinstance(cell, str) and bool(FORMULA_START.search(cell))


def _was_read(mention: Mention) -> bool:
    return mention.assertion not in (None, Assertion.UNKNOWN)


def _exists(mention: Mention) -> str | None:
    """Return Y if the patient has or had it, else N; or None if its context was not read."""
    if not _was_read(mention):
        return None
    affirmed = mention.assertion == Assertion.AFFIRMED
    return "Y" if affirmed and mention.status in (None, *_TEMPORAL) else "N"


def _word(value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return _PUNCTUATION.sub(" ", text).strip()


def _snippet(text: str, mention: Mention) -> str:
    """Return a mention with the whole words around it, cut where a formula could begin."""
    reach = max(0, min(_AROUND, (_LONGEST_TEXT - len(mention.text)) // 2))
    start, end = max(0, mention.start - reach), mention.end + reach
    before, after = text[start : mention.start], text[mention.end : end]
    if start:
        before = re.sub(r"^\S*", "", before)
    if end < len(text):
        after = re.sub(r"(?<!\S)\S+\Z", "", after)
    *_, before = FORMULA_START.split(before)
    after = FORMULA_START.split(f"x{after}")[0][1:]
    before = re.sub(r"^\W+", "", before)
    return _storable(before + mention.text + after.rstrip())


def _storable(text: str) -> str:
    """Return text that PostgreSQL can COPY: no NUL, and no line of a backslash and a stop."""
    return text[:_LONGEST_TEXT].replace("\0", " ").replace("\n\\.", "\n .")


def _stored_offsets(note: Document) -> dict[tuple[int, str], str]:
    """Return where each mention starts in note_text as stored, which may have markup."""
    if note.stored is None:
        return {(m.start, m.text): str(m.start) for m in note.mentions}
    offsets: dict[tuple[int, str], str] = {}
    for span in {mention.text for mention in note.mentions}:
        plain, stored = (
            [found.start() for found in re.finditer(re.escape(span), text)]
            for text in (note.text, note.stored)
        )
        if len(plain) == len(stored):
            offsets |= {(at, span): str(to) for at, to in zip(plain, stored, strict=True)}
    return offsets
