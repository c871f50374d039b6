"""The one layout of a mention's record, from which every writer and reader derives.

A record is a mention as JSON. A row is the same mention in a table, with its note's name and
metadata: the span's columns, the assertion, the impact and the user's own attributes, the two
probabilities, the other attributes, the note's language, then the kept columns.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple, Self

from taxalink.core import Attribute, Code, Document, Label, Mention
from taxalink.core.attributes import EMPTY
from taxalink.core.document import BUILT_IN_ATTRIBUTES, Metadata
from taxalink.formats.table import heading_key, unused_heading

Describe = Callable[[Code], str]
Record = dict[str, Any]

SUBMISSION_COLUMNS = ("filename", "mark", "label", "off0", "off1", "span", "NCBITax")
_DIGITS = 4

_code = lru_cache(10_000)(Code.parse)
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


class _Field(NamedTuple):
    """One of `Mention`'s own."""

    name: str
    parse: Callable[[Any], Any]
    plain: Callable[[Any, int], Any] = lambda value, digits: value
    """Its value in JSON and in a cell, with probabilities rounded to so many digits."""
    column: str | None = None
    kind: type = str


def _ranked(pairs: Iterable[tuple[Code, float]], digits: int) -> list[Record]:
    return [{"code": str(code), "confidence": round(share, digits)} for code, share in pairs]


def _pairs(ranked: Iterable[Record]) -> tuple[tuple[Code, float], ...]:
    return tuple((_code(each["code"]), float(each["confidence"])) for each in ranked)


_FIELDS = (
    _Field("start", int, column="off0", kind=int),
    _Field("end", int, column="off1", kind=int),
    _Field("text", str, column="span"),
    _Field("label", _label, lambda label, _: str(label), "label"),
    _Field("code", lambda code: _code(str(code)), lambda code, _: str(code), "NCBITax"),
    _Field("probability", float, round, "probability", float),
    _Field("voters", tuple),
    _Field("reason", str),
    _Field("confidence", float, round, "confidence", float),
    _Field("runners_up", _pairs, _ranked),
)
_BY_COLUMN = {each.column: each for each in _FIELDS if each.column}
_LEADING = [_BY_COLUMN[column] for column in SUBMISSION_COLUMNS[2:]]
_TRAILING = [each for each in _BY_COLUMN.values() if each not in _LEADING]
_EARLY = [a for a in BUILT_IN_ATTRIBUTES if a.name in ("assertion", "impact")]
_NAMES = frozenset(each.name for each in _FIELDS)
# With the columns that `find` adds.
_RESERVED = frozenset(
    map(
        heading_key,
        (
            *_NAMES,
            *SUBMISSION_COLUMNS,
            "taxon",
            "language",
            "taxa",
            "mentions",
            *("notes", "first_date", "last_date"),
            *(a.name for a in BUILT_IN_ATTRIBUTES),
        ),
    )
)


def is_reserved(name: str) -> bool:
    return heading_key(name) in _RESERVED


class RecordLayout:
    def __init__(self, own: Iterable[Attribute[Any]] = (), kept: Iterable[str] = ()) -> None:
        """With the user's own attributes, and the names of the notes' metadata."""
        self.own = tuple(own)
        self.attributes = (*BUILT_IN_ATTRIBUTES, *self.own)
        self.in_columns = [attribute for attribute in self.attributes if attribute.column]
        self.findings = [a for a in self.in_columns if a.name not in ("sentence", "resistance_cue")]
        """Those, less the two that quote the note as evidence."""
        self._early = [a for a in self.in_columns if a in _EARLY or a in self.own]
        self._late = [a for a in self.in_columns if a not in self._early]
        self.kept: dict[str, str] = {}
        """Each with its heading in a table, which must not be that of another column."""
        taken = {*_RESERVED, *(heading_key(attribute.name) for attribute in self.own)}
        for name in kept:
            heading = unused_heading(name, taken, "note_")
            taken.add(heading_key(heading))
            self.kept[name] = heading
        self.columns: dict[str, type] = {
            "filename": str,
            "mark": str,
            **{str(each.column): each.kind for each in _LEADING},
            "taxon": str,
            **{attribute.name: attribute.cell_kind for attribute in self._early},
            **{str(each.column): each.kind for each in _TRAILING},
            **{attribute.name: attribute.cell_kind for attribute in self._late},
            "language": str,
            **dict.fromkeys(self.kept.values(), str),
        }

    @classmethod
    def of_columns(cls, columns: Mapping[str, type], by_mention: Container[str] = ()) -> Self:
        """The layout of a table with these headings and types.

        A column of the user's is an attribute if it is where ours are, or if it is `by_mention`.
        Any other was kept from the notes.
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
        record = {each.name: _plain(each, mention, digits) for each in _FIELDS}
        return record | {attribute.name: attribute.of(mention) for attribute in self.attributes}

    def mention(self, record: Mapping[str, Any]) -> Mention:
        """A record that is not one gives a ValueError, a TypeError, a KeyError or our own error."""
        values = {f.name: f.parse(v) for f in _FIELDS if (v := record.get(f.name)) is not None}
        if "code" in values:
            values["label"] = _label(record["label"], linked=True)
        parsed = ((a.name, a.parse(record.get(a.name))) for a in self.attributes)
        return Mention(**values, attributes={k: v for k, v in parsed if v not in EMPTY})

    def metadata(self, note: Document) -> dict[str, str | None]:
        """A note's, with every kept name. One that it lacks is None."""
        return {name: note.metadata.get(name) for name in self.kept}

    def rows(self, entries: Iterable[Entry], describe: Describe) -> Iterator[tuple[object, ...]]:
        for entry in entries:
            mention = entry.mention
            yield (
                entry.filename,
                entry.mark,
                *(_plain(each, mention) for each in _LEADING),
                mention.code and describe(mention.code),
                *(attribute.cell(attribute.of(mention)) for attribute in self._early),
                *(_plain(each, mention) for each in _TRAILING),
                *(attribute.cell(attribute.of(mention)) for attribute in self._late),
                entry.language,
                *map(entry.metadata.get, self.kept),
            )


def entries_of(documents: Iterable[Document]) -> Iterator[Entry]:
    for document in documents:
        for number, mention in enumerate(document.mentions, 1):
            mark, language = f"T{number}", document.language
            yield Entry(document.name, mark, mention, document.metadata, language=language)


def with_entries(notes: Iterable[Document], entries: Iterable[Entry]) -> list[Document]:
    """The notes, each with its entries as its mentions."""
    mentions: dict[str, list[Mention]] = {}
    for entry in entries:
        mentions.setdefault(entry.filename, []).append(entry.mention)
    return [note.with_mentions(mentions.get(note.name, ())) for note in notes]


def own_attributes(records: Iterable[Mapping[str, Any]]) -> list[Attribute[Any]]:
    """Those that some records have beyond ours, each with the type of its values."""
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


def _plain(field: _Field, mention: Mention, digits: int = _DIGITS) -> Any:
    return None if (value := getattr(mention, field.name)) is None else field.plain(value, digits)
