"""The one layout of a mention's record, from which every writer and reader derives.

A record is a mention as JSON. A row is the same mention in a table, with its note's name and
metadata: the span's columns, the assertion, the impact and the user's own attributes, the two
probabilities, the other attributes, the note's language, then the kept columns.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Self

from taxalink.core import Attribute, Code, Document, Label, Mention
from taxalink.core.attributes import EMPTY, KeyedAttribute
from taxalink.core.document import BUILT_IN_ATTRIBUTES, Metadata
from taxalink.formats.table import heading_key, unused_heading

Describe = Callable[[Code], str]
Record = dict[str, Any]

SUBMISSION_COLUMNS = ("filename", "mark", "label", "off0", "off1", "span", "NCBITax")
SUSCEPTIBILITIES = "susceptibilities"
"""In results of earlier releases, a kept column or a user's attribute may have this name."""
_DIGITS = 4

_code = lru_cache(10_000)(Label.read_code)
_code_text = lru_cache(10_000)(Code.__str__)
_label = lru_cache(1000)(Label)


@dataclass(frozen=True)
class Entry:
    """A mention as one row of a table."""

    filename: str
    mark: str
    mention: Mention
    metadata: Metadata = field(default_factory=dict, repr=False, hash=False)
    place: str = field(default="", compare=False)
    """For messages: the file and line that it was read from."""
    language: str | None = field(default=None, compare=False)

    def submission_cells(self) -> tuple[object, ...]:
        """Return its cells in the `SUBMISSION_COLUMNS`."""
        m = self.mention
        code = m.code and _code_text(m.code)
        return self.filename, self.mark, str(m.label), m.start, m.end, m.text, code


_FIELDS: dict[str, Callable[[Any], Any]] = {
    "start": int,
    "end": int,
    "text": str,
    "label": _label,
    "code": str,
    "probability": float,
    "voters": tuple,
    "reason": str,
    "confidence": float,
    "runners_up": lambda ranked: [(r["code"], float(r["confidence"])) for r in ranked],
}
"""The fields of `Mention`, each with the function that parses its value in a record."""
_EARLY = [a for a in BUILT_IN_ATTRIBUTES if a.name in ("assertion", "impact")]
_COLUMNS = (*SUBMISSION_COLUMNS, "taxon", "language", *(a.name for a in BUILT_IN_ATTRIBUTES))
_COLUMNS_OF_FIND = ("taxa", "mentions", "notes", "first_date", "last_date")
_RESERVED = frozenset(map(heading_key, (*_FIELDS, *_COLUMNS, *_COLUMNS_OF_FIND)))


def is_reserved(name: str) -> bool:
    return heading_key(name) in _RESERVED


class RecordLayout:
    """The fields of a record and the columns of a row, for a run's attributes and kept columns."""

    def __init__(self, own: Iterable[Attribute[Any]] = (), kept: Iterable[str] = ()) -> None:
        """Lay out the user's `own` attributes and the `kept` metadata beside the built-in ones."""
        self.own = tuple(own)
        self.attributes = (*BUILT_IN_ATTRIBUTES, *self.own)
        self._unset = {attribute.name: attribute.default for attribute in self.attributes}
        self._keyed = [a.name for a in self.attributes if isinstance(a, KeyedAttribute)]
        self.in_columns = [attribute for attribute in self.attributes if attribute.column]
        self.findings = [a for a in self.in_columns if a.name not in ("sentence", "resistance_cue")]
        """The attributes that have a column, except the two that quote the note as evidence."""
        self._early = [a for a in self.in_columns if a in _EARLY or a in self.own]
        self._late = [a for a in self.in_columns if a not in self._early]
        self.kept: dict[str, str] = {}
        """For each kept name, its heading in a table, prefixed if it would repeat another."""
        taken = {*_RESERVED, *(heading_key(attribute.name) for attribute in self.own)}
        for name in kept:
            heading = unused_heading(name, taken, "note_")
            taken.add(heading_key(heading))
            self.kept[name] = heading
        self.columns: dict[str, type] = {
            **{name: int if name.startswith("off") else str for name in SUBMISSION_COLUMNS},
            "taxon": str,
            **{attribute.name: attribute.cell_kind for attribute in self._early},
            "probability": float,
            "confidence": float,
            **{attribute.name: attribute.cell_kind for attribute in self._late},
            "language": str,
            **dict.fromkeys(self.kept.values(), str),
        }

    @classmethod
    def of_columns(cls, columns: Mapping[str, type], by_mention: Container[str] = ()) -> Self:
        """Return the layout of a table with these headings and types.

        A user's column is an attribute if it lies between `taxon` and `probability`, or is in
        `by_mention`. Any other was kept from the notes.
        """
        keys = list(map(heading_key, columns))
        edges = [keys.index(key) for key in ("taxon", "probability") if key in keys]
        between = list(columns)[slice(*edges)] if edges[1:] else []
        theirs = [name for name in columns if name and not is_reserved(name)]
        own = [name for name in theirs if name in between or name in by_mention]
        attributes = (Attribute[Any](columns[name], name=name) for name in own)
        return cls(attributes, (name for name in theirs if name not in own))

    def keeping(self, kept: Iterable[str]) -> Self:
        return type(self)(self.own, kept)

    def record(self, mention: Mention, digits: int = _DIGITS) -> Record:
        """Return a mention as JSON values, with its probabilities rounded to `digits`."""
        record = {
            "start": mention.start,
            "end": mention.end,
            "text": mention.text,
            "label": str(mention.label),
            "code": mention.code and _code_text(mention.code),
            "probability": mention.probability and round(mention.probability, digits),
            "voters": mention.voters,
            "reason": mention.reason,
            "confidence": mention.confidence and round(mention.confidence, digits),
            "runners_up": [
                {"code": _code_text(code), "confidence": round(share, digits)}
                for code, share in mention.runners_up
            ],
            **self._unset,
        }
        for name in self._keyed:
            record[name] = {}  # a new one, since the caller may change it
        for name, value in mention.attributes.items():
            if name in self._unset:
                record[name] = value
        return record

    def mention(self, record: Mapping[str, Any]) -> Mention:
        """Parse a record. A bad one raises ValueError, TypeError, KeyError or TaxalinkError."""
        values = {k: parse(v) for k, parse in _FIELDS.items() if (v := record.get(k)) is not None}
        label = values["label"]
        if others := values.pop("runners_up", None):
            values["runners_up"] = tuple((_code(label, code), share) for code, share in others)
        if "code" in values:
            values["code"] = code = _code(label, values["code"])
            values["label"] = _label(record["label"], linked=not code.term)
        attributes = {
            a.name: value
            for a in self.attributes
            if a.name in record and (value := a.parse(record[a.name])) not in EMPTY
        }
        return Mention(**values, attributes=attributes)

    def metadata(self, note: Document) -> dict[str, str | None]:
        """Return a note's value for every kept name, with None for one that it lacks."""
        return {name: note.metadata.get(name) for name in self.kept}

    def rows(self, entries: Iterable[Entry], describe: Describe) -> Iterator[tuple[object, ...]]:
        for entry in entries:
            m = entry.mention
            yield (
                *entry.submission_cells(),
                m.code and describe(m.code),
                *(attribute.cell(attribute.of(m)) for attribute in self._early),
                *(share and round(share, _DIGITS) for share in (m.probability, m.confidence)),
                *(attribute.cell(attribute.of(m)) for attribute in self._late),
                entry.language,
                *map(entry.metadata.get, self.kept),
            )


def entries_of(documents: Iterable[Document], place: str = "") -> Iterator[Entry]:
    for document in documents:
        for number, mention in enumerate(document.mentions, 1):
            mark, language = f"T{number}", document.language
            yield Entry(document.name, mark, mention, document.metadata, place, language)


def with_entries(notes: Iterable[Document], entries: Iterable[Entry]) -> list[Document]:
    """Return the notes, each with the mentions of its entries."""
    mentions: dict[str, list[Mention]] = {}
    for entry in entries:
        mentions.setdefault(entry.filename, []).append(entry.mention)
    return [note.with_mentions(mentions.get(note.name, ())) for note in notes]


def own_attributes(records: Iterable[Mapping[str, Any]]) -> list[Attribute[Any]]:
    """Return the user's attributes that occur in some records, typed by their values."""
    found: dict[str, list[Any]] = {}
    for record in records:
        for name in record:
            if not is_reserved(name):
                found.setdefault(name, []).append(record[name])
    return [_attribute(name, values) for name, values in found.items()]


def _attribute(name: str, values: Sequence[Any]) -> Attribute[Any]:
    several = any(isinstance(value, list | tuple) for value in values)
    each = (one for value in values for one in ((value or ()) if several else [value]))
    kinds = {type(one) for one in each if one is not None}
    kind = kinds.pop() if len(kinds) == 1 and kinds <= {int, float, bool} else str
    return Attribute(kind, several=several, name=name)
